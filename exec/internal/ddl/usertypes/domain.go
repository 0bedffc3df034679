package usertypes

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// CreateDomain runs CREATE DOMAIN.
func CreateDomain(c *command.Command, stmt *pg.CreateDomainStmt) error {
	domain, err := newType(c, stmt.Domainname, catalog.Domain)
	if err != nil {
		return err
	}
	base, err := columns.Type(c, &pg.ColumnDef{TypeName: stmt.TypeName, CollClause: stmt.CollClause})
	if err != nil {
		return err
	}
	if columns.CheckType("", base) != nil {
		return pgerr.New(pgerr.DatatypeMismatch, `"%s" is not a valid base type for a domain`, base)
	}
	domain.Base = &base
	if base.Domain != nil {
		domain.Default = catalog.Get[*catalog.Type](c.Catalog(), base.ID()).Default
	}
	var nullable, hasDefault bool
	for _, node := range stmt.Constraints {
		switch def := node.GetConstraint(); def.Contype {
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			domain.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT:
			if hasDefault {
				return command.ErrSyntax("multiple default expressions")
			}
			hasDefault, err = true, setDomainDefault(c, domain, def.RawExpr)
		default:
			err = addDomainCheck(c, domain, def)
		}
		if err != nil {
			return err
		}
	}
	if nullable && domain.NotNull {
		return command.ErrSyntax("conflicting NULL/NOT NULL constraints")
	}
	c.Put(domain)
	return nil
}

func refuseSelfReference(domain *catalog.Type, e *catalog.Expression) error {
	if e != nil && slices.ContainsFunc(e.Types, func(t types.Type) bool { return columns.Mentions(t, domain.OID) }) {
		return pgerr.Unsupported("a domain whose definition names the domain itself")
	}
	return nil
}

func setDomainDefault(c *command.Command, domain *catalog.Type, node *pg.Node) (err error) {
	domain.Default = nil
	if node != nil {
		domain.Default, err = columns.BindDefault(c, nil, &catalog.Column{Name: domain.Name, Type: *domain.Base}, node)
	}
	return cmp.Or(err, refuseSelfReference(domain, domain.Default))
}

func checkIndex(domain *catalog.Type, name string) int {
	return slices.IndexFunc(domain.Checks, func(k catalog.DomainCheck) bool { return k.Name == name })
}

func checkDomainCheckName(domain *catalog.Type, name string) error {
	if checkIndex(domain, name) >= 0 {
		return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for domain "%s" already exists`, name, domain.Name)
	}
	return nil
}

func addDomainCheck(c *command.Command, domain *catalog.Type, def *pg.Constraint) error {
	switch def.Contype {
	case pg.ConstrType_CONSTR_CHECK:
	case pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_FOREIGN, pg.ConstrType_CONSTR_EXCLUSION:
		return command.ErrSyntax("key constraints not possible for domains")
	default:
		return command.ErrFeature("specifying constraint deferrability not supported for domains")
	}
	if def.IsNoInherit {
		return pgerr.New(pgerr.InvalidObjectDefinition, "check constraints for domains cannot be marked NO INHERIT")
	}
	e, err := c.Binder().Condition(def.RawExpr, domain.AsTable(), "check constraints", "CHECK")
	if err := cmp.Or(err, checkDomainCheckName(domain, def.Conname)); err != nil {
		return err
	}
	check := catalog.DomainCheck{OID: c.NewOID(), Name: def.Conname, NotValid: def.SkipValidation}
	if check.Name == "" {
		check.Name, _ = command.ChooseName(domain.Name, nil, "check", func(name string) (bool, error) { return checkIndex(domain, name) < 0, nil })
	}
	check.Check, err = expressions.Store(c, e)
	domain.Checks = append(domain.Checks, check)
	return cmp.Or(err, refuseSelfReference(domain, check.Check))
}

// lockDomain returns a copy of a domain that may be changed.
func lockDomain(c *command.Command, path []*pg.Node) (*catalog.Type, error) {
	found, err := c.LockTypeOfKind(path, catalog.Domain, txn.AccessExclusive)
	if err != nil {
		return nil, err
	}
	domain := *found
	domain.Checks = slices.Clone(domain.Checks)
	return &domain, nil
}

func errNoDomainCheck(domain *catalog.Type, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" of domain "%s" does not exist`, name, domain.Name)
}

// AlterDomain runs ALTER DOMAIN.
func AlterDomain(c *command.Command, stmt *pg.AlterDomainStmt) error {
	domain, err := lockDomain(c, stmt.TypeName)
	if err != nil {
		return err
	}
	switch i := checkIndex(domain, stmt.Name); {
	case stmt.Subtype == "T":
		err = setDomainDefault(c, domain, stmt.Def)
	case stmt.Subtype == "N":
		domain.NotNull = false
	case stmt.Subtype == "O":
		domain.NotNull, err = true, validate.Domain(c, domain, nil)
	case stmt.Subtype == "C":
		if err = addDomainCheck(c, domain, stmt.Def.GetConstraint()); err == nil && !stmt.Def.GetConstraint().SkipValidation {
			err = validate.Domain(c, domain, domain.Checks[len(domain.Checks)-1].Check)
		}
	case i < 0:
		return c.SkipIf(stmt.MissingOk, errNoDomainCheck(domain, stmt.Name))
	case stmt.Subtype == "X":
		domain.Checks = slices.Delete(domain.Checks, i, i+1)
	default:
		domain.Checks[i].NotValid, err = false, validate.Domain(c, domain, domain.Checks[i].Check)
	}
	if err == nil {
		c.Put(domain)
	}
	return err
}

// RenameDomainCheck runs ALTER DOMAIN RENAME CONSTRAINT.
func RenameDomainCheck(c *command.Command, stmt *pg.RenameStmt) error {
	domain, err := lockDomain(c, stmt.Object.GetList().Items)
	if err != nil {
		return err
	}
	i := checkIndex(domain, stmt.Subname)
	if i < 0 {
		return errNoDomainCheck(domain, stmt.Subname)
	}
	if err = checkDomainCheckName(domain, stmt.Newname); err == nil {
		domain.Checks[i].Name = stmt.Newname
		c.Put(domain)
	}
	return err
}
