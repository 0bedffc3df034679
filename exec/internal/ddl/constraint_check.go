package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

func (c *command) addCheck(table *catalog.Table, def *pg.Constraint) error {
	if def.IsNoInherit && table.Kind == catalog.Partitioned {
		return errDefinition(`cannot add NO INHERIT constraint to partitioned table "%s"`, table.Name)
	}
	e, err := c.Binder().Condition(def.RawExpr, table, "check constraints", "CHECK")
	if pgerr.Is(err, pgerr.UndefinedColumn) && strings.Contains(err.Error(), `"tableoid"`) {
		return pgerr.Unsupported("tableoid in a check constraint")
	}
	if err != nil {
		return err
	}
	check := &catalog.Constraint{Kind: catalog.Check, NoInherit: def.IsNoInherit, NotValid: def.SkipValidation && table.OID != c.fresh}
	if check.Check, err = c.store(e); err != nil {
		return err
	}
	if old := c.constraint(table.OID, def.Conname); old != nil && old.Inherited && sameExpression(old.Check, check.Check) {
		return c.mergeCheck(old, check, table)
	} else if old != nil && table.OID == c.fresh {
		if old.Parent == 0 && !old.Inherited {
			return pgerr.New(pgerr.DuplicateObject, `check constraint "%s" already exists`, old.Name)
		}
		if sameExpression(old.Check, check.Check) {
			c.noteMerge(old)
			return nil
		}
	}
	named := check.Check.Columns
	if len(named) > 1 {
		named = nil
	}
	name, err := c.nameConstraint(table, def.Conname, named, "check")
	if err != nil {
		return err
	}
	check.Header = c.newHeader(table, name)
	return c.putCheck(check)
}

func (c *command) noteMerge(check *catalog.Constraint) {
	c.Notice(pgerr.Notice(`merging constraint "%s" with inherited definition`, check.Name))
}

// putCheck stores a new check and its copies in all partitions or children.
func (c *command) putCheck(check *catalog.Constraint) error {
	if !check.NotValid {
		if err := c.checkRows(check); err != nil {
			return err
		}
	}
	c.Put(check)
	return each(c.catalog().Below(check.Scope), func(child *catalog.Table) error {
		if child.Parent == 0 {
			return c.inheritCheck(check, child.OID)
		}
		return c.copyCheck(check, child.OID, check.OID)
	})
}

// copyCheck gives a table the same check as another has. A partition's own equal check becomes its copy.
func (c *command) copyCheck(check *catalog.Constraint, oid, parent types.OID) error {
	table := c.table(oid)
	stored, err := mapping{c.table(check.Scope), table}.stored(check.Check)
	if err != nil {
		return err
	}
	if own := c.constraint(oid, check.Name); own != nil && own.Inherited && sameExpression(own.Check, stored) {
		return c.mergeCheck(own, check, table)
	} else if own != nil && parent != 0 && sameExpression(own.Check, stored) {
		if own.NotValid && !check.NotValid {
			return errNotValidInChild(own, table)
		}
		c.noteMerge(edit(c, own, func(own *catalog.Constraint) { own.Parent = parent }))
		return nil
	}
	if err := c.checkConstraintName(table, check.Name); err != nil {
		return err
	}
	return c.putCheck(&catalog.Constraint{
		Header: c.newHeader(table, check.Name), Kind: catalog.Check, Parent: parent, Check: stored,
		NoInherit: check.NoInherit, NotValid: check.NotValid && oid != c.fresh,
	})
}

func errNotValidInChild(check *catalog.Constraint, table *catalog.Table) error {
	return pgerr.New(pgerr.InvalidObjectDefinition,
		`constraint "%s" conflicts with NOT VALID constraint on relation "%s"`, check.Name, table.Name)
}

// checkRows fails if a row of a check's own table violates it.
func (c *command) checkRows(check *catalog.Constraint) error {
	table := c.table(check.Scope)
	if !c.hasRowsToCheck(table) {
		return nil
	}
	condition, err := c.spell(check.Check, table)
	if err != nil {
		return err
	}
	if found, err := c.anyRow(table, "NOT "+condition); err != nil || !found {
		return err
	}
	return pgerr.New(pgerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, check.Name, table.Name).
		WithObject(c.catalog().SchemaName(table), table.Name, "", check.Name)
}
