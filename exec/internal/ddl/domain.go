package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func (c *command) createDomain(stmt *pg.CreateDomainStmt) error {
	domain, err := c.newType(stmt.Domainname, catalog.Domain)
	if err != nil {
		return err
	}
	base, err := c.columnType(&pg.ColumnDef{TypeName: stmt.TypeName, CollClause: stmt.CollClause})
	if err != nil {
		return err
	}
	if checkColumnType("", base) != nil {
		return pgerr.New(pgerr.DatatypeMismatch, `"%s" is not a valid base type for a domain`, base)
	}
	domain.Base = &base
	if base.Domain != nil {
		domain.Default = catalog.Get[*catalog.Type](c.catalog(), base.ID()).Default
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
				return errSyntax("multiple default expressions")
			}
			hasDefault, err = true, c.setDomainDefault(domain, def.RawExpr)
		default:
			err = c.addDomainCheck(domain, def)
		}
		if err != nil {
			return err
		}
	}
	if nullable && domain.NotNull {
		return errSyntax("conflicting NULL/NOT NULL constraints")
	}
	c.Put(domain)
	return nil
}

func refuseSelfReference(domain *catalog.Type, e *catalog.Expression) error {
	if e != nil && slices.ContainsFunc(e.Types, func(t types.Type) bool { return mentions(t, domain.OID) }) {
		return pgerr.Unsupported("a domain whose definition names the domain itself")
	}
	return nil
}

func (c *command) setDomainDefault(domain *catalog.Type, node *pg.Node) (err error) {
	domain.Default = nil
	if node != nil {
		domain.Default, err = c.bindDefault(nil, &catalog.Column{Name: domain.Name, Type: *domain.Base}, node)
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

func (c *command) addDomainCheck(domain *catalog.Type, def *pg.Constraint) error {
	switch def.Contype {
	case pg.ConstrType_CONSTR_CHECK:
	case pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_FOREIGN, pg.ConstrType_CONSTR_EXCLUSION:
		return errSyntax("key constraints not possible for domains")
	default:
		return errFeature("specifying constraint deferrability not supported for domains")
	}
	if def.IsNoInherit {
		return pgerr.New(pgerr.InvalidObjectDefinition, "check constraints for domains cannot be marked NO INHERIT")
	}
	e, err := c.Binder().Condition(def.RawExpr, domain.AsTable(), "check constraints", "CHECK")
	if err := cmp.Or(err, checkDomainCheckName(domain, def.Conname)); err != nil {
		return err
	}
	check := catalog.DomainCheck{OID: c.newOID(), Name: def.Conname, NotValid: def.SkipValidation}
	if check.Name == "" {
		check.Name, _ = chooseName(domain.Name, nil, "check", func(name string) (bool, error) { return checkIndex(domain, name) < 0, nil })
	}
	check.Check, err = c.store(e)
	domain.Checks = append(domain.Checks, check)
	return cmp.Or(err, refuseSelfReference(domain, check.Check))
}

// lockDomain returns a copy of a domain that may be changed.
func (c *command) lockDomain(path []*pg.Node) (*catalog.Type, error) {
	found, err := c.lockTypeOfKind(path, catalog.Domain, txn.AccessExclusive)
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

func (c *command) alterDomain(stmt *pg.AlterDomainStmt) error {
	domain, err := c.lockDomain(stmt.TypeName)
	if err != nil {
		return err
	}
	switch i := checkIndex(domain, stmt.Name); {
	case stmt.Subtype == "T":
		err = c.setDomainDefault(domain, stmt.Def)
	case stmt.Subtype == "N":
		domain.NotNull = false
	case stmt.Subtype == "O":
		domain.NotNull, err = true, c.validateDomain(domain, nil)
	case stmt.Subtype == "C":
		if err = c.addDomainCheck(domain, stmt.Def.GetConstraint()); err == nil && !stmt.Def.GetConstraint().SkipValidation {
			err = c.validateDomain(domain, domain.Checks[len(domain.Checks)-1].Check)
		}
	case i < 0:
		return c.skipIf(stmt.MissingOk, errNoDomainCheck(domain, stmt.Name))
	case stmt.Subtype == "X":
		domain.Checks = slices.Delete(domain.Checks, i, i+1)
	default:
		domain.Checks[i].NotValid, err = false, c.validateDomain(domain, domain.Checks[i].Check)
	}
	if err == nil {
		c.Put(domain)
	}
	return err
}

func (c *command) renameDomainCheck(stmt *pg.RenameStmt) error {
	domain, err := c.lockDomain(stmt.Object.GetList().Items)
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

// validateDomain fails if a stored value of a domain violates a check, or without one, is NULL.
func (c *command) validateDomain(domain *catalog.Type, check *catalog.Expression) error {
	return each(c.storedUses(domain), func(use storedUse) error {
		t := use.column.Type
		for t.ID() != domain.OID && t.Domain != nil {
			t = t.Domain.Base
		}
		if t.ID() != domain.OID {
			return errFeature(`cannot alter type "%s" because column "%s.%s" uses it`, domain.Name, use.table.Name, use.column.Name)
		}
		if err := c.lock(use.table.OID, txn.Share); err != nil || !(depend.Target{OID: use.table.OID, Column: use.column.ID}).ExistsIn(c.catalog()) {
			return err
		}
		table := c.table(use.table.OID)
		return c.checkDomainColumn(table, table.ColumnOf(use.column.ID), domain, check)
	})
}

// checkDomainColumn fails if a column's value violates a check of its domain, or without one, is NULL.
func (c *command) checkDomainColumn(table *catalog.Table, column *catalog.Column, domain *catalog.Type, check *catalog.Expression) error {
	condition := isNull(column)
	violation := pgerr.New(pgerr.NotNullViolation, `column "%s" of table "%s" contains null values`, column.Name, table.Name)
	if check != nil {
		subject := catalog.Column{ID: catalog.ColumnID(expr.InnerValue(column.Type).ID), Name: column.Name, Type: *domain.Base}
		spelled, err := c.spell(check, &catalog.Table{Columns: []catalog.Column{subject}})
		if err != nil {
			return err
		}
		condition = "NOT " + spelled
		violation = pgerr.New(pgerr.CheckViolation,
			`column "%s" of table "%s" contains values that violate the new constraint`, column.Name, table.Name)
	}
	if found, err := c.anyRow(table, condition); err != nil || !found {
		return err
	}
	return violation
}
