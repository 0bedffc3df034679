package constraints

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

func addCheck(c *command.Command, table *catalog.Table, def *pg.Constraint) error {
	if def.IsNoInherit && table.Kind == catalog.Partitioned {
		return command.ErrDefinition(`cannot add NO INHERIT constraint to partitioned table "%s"`, table.Name)
	}
	e, err := c.Binder().Condition(def.RawExpr, table, "check constraints", "CHECK")
	if pgerr.Is(err, pgerr.UndefinedColumn) && strings.Contains(err.Error(), `"tableoid"`) {
		return pgerr.Unsupported("tableoid in a check constraint")
	}
	if err != nil {
		return err
	}
	check := &catalog.Constraint{Kind: catalog.Check, NoInherit: def.IsNoInherit, NotValid: def.SkipValidation && table.OID != c.Fresh}
	if check.Check, err = expressions.Store(c, e); err != nil {
		return err
	}
	if old := c.Constraint(table.OID, def.Conname); old != nil && old.Inherited && expressions.Same(old.Check, check.Check) {
		return mergeCheck(c, old, check, table)
	} else if old != nil && table.OID == c.Fresh {
		if old.Parent == 0 && !old.Inherited {
			return pgerr.New(pgerr.DuplicateObject, `check constraint "%s" already exists`, old.Name)
		}
		if expressions.Same(old.Check, check.Check) {
			noteMerge(c, old)
			return nil
		}
	}
	named := check.Check.Columns
	if len(named) > 1 {
		named = nil
	}
	name, err := nameConstraint(c, table, def.Conname, named, "check")
	if err != nil {
		return err
	}
	check.Header = c.NewHeader(table, name)
	return putCheck(c, check)
}

// AddProvenCheck gives a table a check that its rows are known to meet, unless it has that one.
func AddProvenCheck(c *command.Command, oid types.OID, condition *pg.Node) error {
	table := c.Table(oid)
	e, err := c.Binder().Condition(condition, table, "check constraints", "CHECK")
	if err != nil {
		return err
	}
	stored := binder.Store(e)
	if slices.ContainsFunc(c.Catalog().Constraints(oid), func(k *catalog.Constraint) bool { return !k.NotValid && expressions.Same(k.Check, stored) }) {
		return nil
	}
	if err := addCheck(c, table, &pg.Constraint{RawExpr: condition, SkipValidation: true}); err != nil {
		return err
	}
	checks := c.Catalog().Constraints(oid)
	name := checks[len(checks)-1].Name
	for _, member := range c.Family(oid) {
		command.Edit(c, c.Constraint(member.OID, name), func(k *catalog.Constraint) { k.NotValid = false })
	}
	return nil
}

func noteMerge(c *command.Command, check *catalog.Constraint) {
	c.Notice(pgerr.Notice(`merging constraint "%s" with inherited definition`, check.Name))
}

// putCheck stores a new check and its copies in all partitions or children.
func putCheck(c *command.Command, check *catalog.Constraint) error {
	if !check.NotValid {
		if err := validate.Check(c, check); err != nil {
			return err
		}
	}
	c.Put(check)
	return command.Each(c.Catalog().Below(check.Scope), func(child *catalog.Table) error {
		if child.Parent == 0 {
			return InheritCheck(c, check, child.OID)
		}
		return CopyCheck(c, check, child.OID, check.OID)
	})
}

// CopyCheck gives a table the same check as another has. A partition's own equal check becomes its copy.
func CopyCheck(c *command.Command, check *catalog.Constraint, oid, parent types.OID) error {
	table := c.Table(oid)
	stored, err := expressions.Map(c.Table(check.Scope), table).Stored(check.Check)
	if err != nil {
		return err
	}
	if own := c.Constraint(oid, check.Name); own != nil && own.Inherited && expressions.Same(own.Check, stored) {
		return mergeCheck(c, own, check, table)
	} else if own != nil && parent != 0 && expressions.Same(own.Check, stored) {
		if own.NotValid && !check.NotValid {
			return errNotValidInChild(own, table)
		}
		noteMerge(c, command.Edit(c, own, func(own *catalog.Constraint) { own.Parent = parent }))
		return nil
	}
	if err := c.CheckConstraintName(table, check.Name); err != nil {
		return err
	}
	return putCheck(c, &catalog.Constraint{
		Header: c.NewHeader(table, check.Name), Kind: catalog.Check, Parent: parent, Check: stored,
		NoInherit: check.NoInherit, NotValid: check.NotValid && oid != c.Fresh,
	})
}

func errNotValidInChild(check *catalog.Constraint, table *catalog.Table) error {
	return pgerr.New(pgerr.InvalidObjectDefinition,
		`constraint "%s" conflicts with NOT VALID constraint on relation "%s"`, check.Name, table.Name)
}

// AdoptChecks makes a table's own checks the copies of its new parent's, all of which it must have.
func AdoptChecks(c *command.Command, table, parent *catalog.Table) error {
	return command.Each(c.Catalog().Constraints(parent.OID), func(check *catalog.Constraint) error {
		if check.Kind != catalog.Check || check.NoInherit {
			return nil
		}
		wanted, err := expressions.Map(parent, table).Stored(check.Check)
		switch own := c.Constraint(table.OID, check.Name); {
		case err != nil:
			return err
		case own == nil || own.Kind != catalog.Check:
			return pgerr.New(pgerr.DatatypeMismatch, `child table is missing constraint "%s"`, check.Name)
		case !expressions.Same(own.Check, wanted):
			return pgerr.New(pgerr.DatatypeMismatch,
				`child table "%s" has different definition for check constraint "%s"`, table.Name, check.Name)
		case own.NoInherit:
			return errNotInheritable(own, table)
		case own.NotValid && !check.NotValid:
			return pgerr.New(pgerr.InvalidObjectDefinition,
				`constraint "%s" conflicts with NOT VALID constraint on child table "%s"`, check.Name, table.Name)
		case parent.Kind == catalog.Partitioned:
			command.Edit(c, own, func(own *catalog.Constraint) { own.Parent = check.OID })
		}
		return nil
	})
}

// InheritCheck gives a child, and those below it, a constraint of its parent if that is one to inherit.
func InheritCheck(c *command.Command, check *catalog.Constraint, oid types.OID) error {
	if check.Kind != catalog.Check || check.NoInherit {
		return nil
	}
	child := c.Table(oid)
	stored, err := expressions.Map(c.Table(check.Scope), child).Stored(check.Check)
	if err != nil {
		return err
	}
	switch own := c.Constraint(oid, check.Name); {
	case own == nil:
		return putCheck(c, &catalog.Constraint{
			Header: c.NewHeader(child, check.Name), Kind: catalog.Check, Check: stored, Inherited: true,
			NotValid: check.NotValid && oid != c.Fresh,
		})
	case !expressions.Same(own.Check, stored):
		return c.CheckConstraintName(child, check.Name)
	case own.NoInherit:
		return errNotInheritable(own, child)
	case own.NotValid && !check.NotValid:
		return errNotValidInChild(own, child)
	case oid != c.Fresh:
		noteMerge(c, own)
	}
	return nil
}

func errNotInheritable(check *catalog.Constraint, table *catalog.Table) error {
	return pgerr.New(pgerr.InvalidObjectDefinition,
		`constraint "%s" conflicts with non-inherited constraint on relation "%s"`, check.Name, table.Name)
}

// mergeCheck makes a check that a table only inherits its own as well.
func mergeCheck(c *command.Command, old, check *catalog.Constraint, table *catalog.Table) error {
	switch {
	case check.NoInherit:
		return pgerr.New(pgerr.InvalidObjectDefinition,
			`constraint "%s" conflicts with inherited constraint on relation "%s"`, old.Name, table.Name)
	case old.NotValid && !check.NotValid:
		return errNotValidInChild(old, table)
	}
	noteMerge(c, command.Edit(c, old, func(k *catalog.Constraint) { k.Inherited = false }))
	return nil
}
