package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// lockParent finds a table that child is to inherit from.
func (c *command) lockParent(name *pg.RangeVar, child *catalog.Table) (*catalog.Table, error) {
	object, err := LockRelation(c.Session, name, txn.ShareUpdateExclusive, true)
	if err != nil {
		return nil, err
	}
	parent, _ := object.(*catalog.Table)
	switch kind := kindOf(object); {
	case kind != kindTable && kind != kindForeign:
		return nil, errWrongType(`inherited relation "%s" is not a table or foreign table`, name.Relname)
	case parent.Kind == catalog.Partitioned:
		return nil, errWrongType(`cannot inherit from partitioned table "%s"`, parent.Name)
	case parent.Parent != 0:
		return nil, errWrongType(`cannot inherit from partition "%s"`, parent.Name)
	case parent.Temporary && !child.Temporary:
		return nil, errWrongType(`cannot inherit from temporary relation "%s"`, parent.Name)
	case slices.Contains(child.Inherits, parent.OID):
		return nil, pgerr.New(pgerr.DuplicateTable, `relation "%s" would be inherited from more than once`, parent.Name)
	}
	return parent, nil
}

func checkSameType(what string, a, b catalog.Column) error {
	if !a.Type.Same(b.Type) {
		return pgerr.New(pgerr.DatatypeMismatch, `%s "%s" has a type conflict`, what, a.Name).WithDetail("%s versus %s", a.Type, b.Type)
	}
	return nil
}

// inherit gives a new table the columns of one more parent.
func (c *command) inherit(d *draft, name *pg.RangeVar) error {
	if d.Kind == catalog.Partitioned {
		return pgerr.New(pgerr.InvalidObjectDefinition, "cannot create partitioned table as inheritance child")
	}
	parent, err := c.lockParent(name, d.Table)
	if err != nil {
		return err
	}
	d.Inherits = append(d.Inherits, parent.OID)
	for _, column := range parent.Columns {
		if own := d.ColumnNamed(column.Name); own == nil {
			err = appendColumn(d.Table, catalog.Column{Name: column.Name, Type: column.Type, Generated: column.Generated, Inherited: true})
		} else if err = checkSameType("inherited column", *own, column); own.Generated != column.Generated {
			err = pgerr.New(pgerr.DatatypeMismatch, `inherited column "%s" has a generation conflict`, column.Name)
		} else {
			c.Notice(pgerr.Notice(`merging multiple inherited definitions of column "%s"`, column.Name))
		}
		if err != nil {
			return err
		}
	}
	return each(parent.Columns, func(column catalog.Column) error {
		own := d.ColumnNamed(column.Name)
		own.NotNull = own.NotNull || column.NotNull
		if column.Default == nil || column.Identity != catalog.NotIdentity {
			return nil
		}
		stored, err := mapping{parent, d.Table}.stored(column.Default)
		if own.Default != nil && !sameExpression(own.Default, stored) {
			d.conflicts = append(d.conflicts, column.Name)
		}
		own.Default = stored
		return err
	})
}

// mergeColumn applies a child's own definition of a column that it inherits.
func (c *command) mergeColumn(d *draft, spec *columnSpec) error {
	column := d.ColumnNamed(spec.Name)
	if d.Position(spec.Name) == len(d.specs) {
		c.Notice(pgerr.Notice(`merging column "%s" with inherited definition`, spec.Name))
	} else {
		c.Notice(pgerr.Notice(`moving and merging column "%s" with inherited definition`, spec.Name).
			WithDetail("User-specified column moved to the position of the inherited column."))
	}
	if err := cmp.Or(checkSameType("column", *column, spec.Column), checkGeneration(column, spec)); err != nil {
		return err
	}
	column.Inherited = false
	column.NotNull = column.NotNull || spec.NotNull
	column.Options = spec.Options
	if spec.value != nil || spec.serial || spec.Identity != catalog.NotIdentity {
		d.conflicts = slices.DeleteFunc(d.conflicts, func(name string) bool { return name == spec.Name })
	}
	return nil
}

// finishChild gives a new table the checks of the tables that it inherits from.
func (c *command) finishChild(d *draft) error {
	if len(d.conflicts) > 0 {
		return pgerr.New(pgerr.InvalidColumnDefinition, `column "%s" inherits conflicting default values`, d.conflicts[0]).
			WithHint("To resolve the conflict, specify a default explicitly.")
	}
	return each(d.Inherits, func(parent types.OID) error {
		return each(c.catalog().Constraints(parent), func(check *catalog.Constraint) error { return c.inheritCheck(check, d.OID) })
	})
}

// inheritCheck gives a child, and those below it, a constraint of its parent if that is one to inherit.
func (c *command) inheritCheck(check *catalog.Constraint, oid types.OID) error {
	if check.Kind != catalog.Check || check.NoInherit {
		return nil
	}
	child := c.table(oid)
	stored, err := mapping{c.table(check.Scope), child}.stored(check.Check)
	if err != nil {
		return err
	}
	switch own := c.constraint(oid, check.Name); {
	case own == nil:
		return c.putCheck(&catalog.Constraint{
			Header: c.newHeader(child, check.Name), Kind: catalog.Check, Check: stored, Inherited: true,
			NotValid: check.NotValid && oid != c.fresh,
		})
	case !sameExpression(own.Check, stored):
		return c.checkConstraintName(child, check.Name)
	case own.NoInherit:
		return errNotInheritable(own, child)
	case own.NotValid && !check.NotValid:
		return errNotValidInChild(own, child)
	case oid != c.fresh:
		c.noteMerge(own)
	}
	return nil
}

func errNotInheritable(check *catalog.Constraint, table *catalog.Table) error {
	return pgerr.New(pgerr.InvalidObjectDefinition,
		`constraint "%s" conflicts with non-inherited constraint on relation "%s"`, check.Name, table.Name)
}

// mergeCheck makes a check that a table only inherits its own as well.
func (c *command) mergeCheck(old, check *catalog.Constraint, table *catalog.Table) error {
	switch {
	case check.NoInherit:
		return pgerr.New(pgerr.InvalidObjectDefinition,
			`constraint "%s" conflicts with inherited constraint on relation "%s"`, old.Name, table.Name)
	case old.NotValid && !check.NotValid:
		return errNotValidInChild(old, table)
	}
	c.noteMerge(edit(c, old, func(k *catalog.Constraint) { k.Inherited = false }))
	return nil
}

func (a *alteration) addParent(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	switch {
	case table.Parent != 0:
		return errWrongType("cannot change inheritance of a partition")
	case table.Kind == catalog.Partitioned:
		return errWrongType("cannot change inheritance of partitioned table")
	}
	parent, err := a.lockParent(cmd.Def.GetRangeVar(), table)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(a.descendants(table.OID), func(t *catalog.Table) bool { return t.OID == parent.OID }) {
		return pgerr.New(pgerr.DuplicateTable, "circular inheritance not allowed").
			WithDetail(`"%s" is already a child of "%s".`, parent.Name, table.Name)
	}
	if err := matchColumns(table, parent); err != nil {
		return err
	}
	edit(a.command, table, func(t *catalog.Table) { t.Inherits = append(slices.Clip(t.Inherits), parent.OID) })
	if err := a.adoptChecks(table, parent); err != nil {
		return err
	}
	return a.admitShard(table.OID)
}

func (a *alteration) dropParent(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	if table.Parent != 0 {
		return errWrongType("cannot change inheritance of a partition")
	}
	parent, err := LockRelation(a.Session, cmd.Def.GetRangeVar(), txn.AccessShare, true)
	if err != nil {
		return err
	}
	i := slices.Index(table.Inherits, parent.Head().OID)
	if i < 0 {
		return pgerr.New(pgerr.UndefinedTable, `relation "%s" is not a parent of relation "%s"`, parent.Head().Name, table.Name)
	}
	table = table.Clone()
	table.Inherits = slices.Delete(slices.Clone(table.Inherits), i, i+1)
	for i := range table.Columns {
		column := &table.Columns[i]
		column.Inherited = column.Inherited && len(a.catalog().ColumnSources(table, column.Name)) > 0
	}
	a.Put(table)
	for _, k := range a.catalog().Constraints(table.OID) {
		if k.Inherited && len(a.catalog().CheckSources(k)) == 0 {
			edit(a.command, k, func(k *catalog.Constraint) { k.Inherited = false })
		}
	}
	return nil
}

// inheritsFromOutside reports whether a table, or one below it, has a column from a parent that a change of the table would not reach.
func (c *command) inheritsFromOutside(table *catalog.Table, column string) bool {
	all := c.descendants(table.OID)
	return slices.ContainsFunc(all, func(t *catalog.Table) bool {
		return slices.ContainsFunc(c.catalog().ColumnSources(t, column), func(parent *catalog.Table) bool {
			return !slices.Contains(all, parent)
		})
	})
}

// spreadColumn adds a column to a table and those below it. It lists, as they were, those that did not have it.
func (c *command) spreadColumn(table *catalog.Table, column catalog.Column) (added []*catalog.Table, err error) {
	if own := table.ColumnNamed(column.Name); own != nil {
		if !own.Type.Same(column.Type) {
			return nil, pgerr.New(pgerr.DatatypeMismatch, `child table "%s" has different type for column "%s"`, table.Name, column.Name)
		}
		c.Notice(pgerr.Notice(`merging definition of column "%s" for child "%s"`, column.Name, table.Name))
		return nil, nil
	}
	added, table = []*catalog.Table{table}, table.Clone()
	if err := appendColumn(table, column); err != nil {
		return nil, err
	}
	c.Put(table)
	for _, child := range c.catalog().Below(table.OID) {
		column.Inherited = child.Parent == 0
		more, err := c.spreadColumn(c.table(child.OID), column)
		added = append(added, more...)
		if err != nil {
			return nil, err
		}
	}
	return added, nil
}
