package tables

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// LockParent finds a table that child is to inherit from.
func LockParent(c *command.Command, name *pg.RangeVar, child *catalog.Table) (*catalog.Table, error) {
	object, err := c.LockRelation(name, txn.ShareUpdateExclusive, true)
	if err != nil {
		return nil, err
	}
	parent, _ := object.(*catalog.Table)
	switch kind := command.KindOf(object); {
	case kind != command.KindTable && kind != command.KindForeign:
		return nil, command.ErrWrongType(`inherited relation "%s" is not a table or foreign table`, name.Relname)
	case parent.Kind == catalog.Partitioned:
		return nil, command.ErrWrongType(`cannot inherit from partitioned table "%s"`, parent.Name)
	case parent.Parent != 0:
		return nil, command.ErrWrongType(`cannot inherit from partition "%s"`, parent.Name)
	case parent.Temporary && !child.Temporary:
		return nil, command.ErrWrongType(`cannot inherit from temporary relation "%s"`, parent.Name)
	case slices.Contains(child.Inherits, parent.OID):
		return nil, pgerr.New(pgerr.DuplicateTable, `relation "%s" would be inherited from more than once`, parent.Name)
	}
	return parent, nil
}

// inherit gives a new table the columns of one more parent.
func inherit(c *command.Command, d *draft, name *pg.RangeVar) error {
	if d.Kind == catalog.Partitioned {
		return pgerr.New(pgerr.InvalidObjectDefinition, "cannot create partitioned table as inheritance child")
	}
	parent, err := LockParent(c, name, d.Table)
	if err != nil {
		return err
	}
	d.Inherits = append(d.Inherits, parent.OID)
	for _, column := range parent.Columns {
		if own := d.ColumnNamed(column.Name); own == nil {
			err = columns.Append(d.Table, catalog.Column{
				Name: column.Name, Type: column.Type, Generated: column.Generated, Inherited: true, Hints: column.Hints.Heritable(),
			})
		} else if err = columns.CheckSameType("inherited column", *own, column); own.Generated != column.Generated {
			err = pgerr.New(pgerr.DatatypeMismatch, `inherited column "%s" has a generation conflict`, column.Name)
		} else {
			c.Notice(pgerr.Notice(`merging multiple inherited definitions of column "%s"`, column.Name))
		}
		if err != nil {
			return err
		}
	}
	return command.Each(parent.Columns, func(column catalog.Column) error {
		own := d.ColumnNamed(column.Name)
		own.NotNull = own.NotNull || column.NotNull
		if column.Default == nil || column.Identity != catalog.NotIdentity {
			return nil
		}
		stored, err := expressions.Map(parent, d.Table).Stored(column.Default)
		if own.Default != nil && !expressions.Same(own.Default, stored) {
			d.conflicts = append(d.conflicts, column.Name)
		}
		own.Default = stored
		return err
	})
}

// mergeColumn applies a child's own definition of a column that it inherits.
func mergeColumn(c *command.Command, d *draft, spec *columns.Spec) error {
	column := d.ColumnNamed(spec.Name)
	if d.Position(spec.Name) == len(d.specs) {
		c.Notice(pgerr.Notice(`merging column "%s" with inherited definition`, spec.Name))
	} else {
		c.Notice(pgerr.Notice(`moving and merging column "%s" with inherited definition`, spec.Name).
			WithDetail("User-specified column moved to the position of the inherited column."))
	}
	if err := cmp.Or(columns.CheckSameType("column", *column, spec.Column), checkGeneration(column, spec)); err != nil {
		return err
	}
	column.Inherited = false
	column.NotNull = column.NotNull || spec.NotNull
	column.Options = spec.Options
	if spec.Value != nil || spec.Serial || spec.Identity != catalog.NotIdentity {
		d.conflicts = slices.DeleteFunc(d.conflicts, func(name string) bool { return name == spec.Name })
	}
	return nil
}

// finishChild gives a new table the checks of the tables that it inherits from.
func finishChild(c *command.Command, d *draft) error {
	if len(d.conflicts) > 0 {
		return pgerr.New(pgerr.InvalidColumnDefinition, `column "%s" inherits conflicting default values`, d.conflicts[0]).
			WithHint("To resolve the conflict, specify a default explicitly.")
	}
	return command.Each(d.Inherits, func(parent types.OID) error {
		return command.Each(c.Catalog().Constraints(parent), func(check *catalog.Constraint) error { return constraints.InheritCheck(c, check, d.OID) })
	})
}
