package columns

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

const maxColumns = 1600

// ErrRepeated refuses a name that two columns have.
func ErrRepeated(name string) error {
	return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name)
}

// CheckName refuses the name of a system column.
func CheckName(table *catalog.Table, name string) error {
	if table.Kind != catalog.View && table.Kind != catalog.Composite && slices.Contains(command.SystemColumns, name) {
		return pgerr.New(pgerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, name)
	}
	return nil
}

// CheckType refuses a pseudo-type.
func CheckType(name string, t types.Type) error {
	if t.Category == types.CategoryPseudo || t.Is(types.Unknown) || t.Elem != nil && t.Elem.Category == types.CategoryPseudo {
		return command.ErrDefinition(`column "%s" has pseudo-type %s`, name, t)
	}
	return binder.CheckCollation(name, t)
}

// Append adds a column to a table that is not yet in the catalog, and gives it its ID.
func Append(table *catalog.Table, column catalog.Column) error {
	switch {
	case table.LastColumn >= maxColumns:
		return pgerr.New(pgerr.TooManyColumns, "tables can have at most %d columns", maxColumns)
	case table.Position(column.Name) >= 0:
		return ErrRepeated(column.Name)
	}
	table.LastColumn++
	column.ID = table.LastColumn
	table.Columns = append(table.Columns, column)
	return cmp.Or(CheckName(table, column.Name), CheckType(column.Name, column.Type), CheckNotOwnMember(table, column.Type))
}

// CheckSameType fails if two columns that are to merge differ in type. what is the message's word for them.
func CheckSameType(what string, a, b catalog.Column) error {
	if !a.Type.Same(b.Type) {
		return pgerr.New(pgerr.DatatypeMismatch, `%s "%s" has a type conflict`, what, a.Name).WithDetail("%s versus %s", a.Type, b.Type)
	} else if !SameCollation(a, b) {
		return pgerr.New(pgerr.CollationMismatch, `%s "%s" has a collation conflict`, what, a.Name)
	}
	return nil
}

// SameCollation reports whether two columns have one collation. An older data directory has only its name, and none but C.
func SameCollation(a, b catalog.Column) bool {
	return a.Type.Collation == b.Type.Collation || a.Collation+b.Collation != "" && a.Type.Collation.OrdersLike(b.Type.Collation)
}

// ErrChildCollation refuses a partition or a child whose column differs from its parent's.
func ErrChildCollation(table, column string) error {
	return pgerr.New(pgerr.CollationMismatch, `child table "%s" has different collation for column "%s"`, table, column)
}

// Copy appends the columns of source to a table, with the defaults that keep accepts.
func Copy(table, source *catalog.Table, keep func(catalog.Column) bool) (err error) {
	for _, column := range source.Columns {
		if own := table.ColumnNamed(column.Name); own != nil && own.Inherited {
			own.Inherited, own.NotNull, err = false, own.NotNull || column.NotNull, CheckSameType("column", *own, column)
		} else {
			err = Append(table, catalog.Column{
				Name:      column.Name,
				Type:      column.Type,
				Collation: column.Collation,
				NotNull:   column.NotNull,
				Hints:     column.Hints.Heritable(),
			})
		}
		if err != nil {
			return err
		}
	}
	for _, column := range source.Columns {
		if column.Identity == catalog.NotIdentity && keep(column) {
			copied := table.ColumnNamed(column.Name)
			copied.Generated = column.Generated
			if copied.Default, err = expressions.Map(source, table).Stored(column.Default); err != nil {
				return err
			}
		}
	}
	return nil
}

// AppendOutputs gives a table the columns of a query. The first of them take the given names.
func AppendOutputs(table *catalog.Table, outputs []plan.Output, names []string) error {
	for i, output := range outputs {
		column := catalog.Column{Name: output.Name, Type: output.Type}
		if i < len(names) {
			column.Name = names[i]
		}
		if column.Type.Is(types.Unknown) {
			column.Type = types.Text
		}
		if err := Append(table, column); err != nil {
			return err
		}
	}
	return nil
}

// Mentions reports whether t is made of, or has constraints that name, the type with an OID.
func Mentions(t types.Type, oid types.OID) bool {
	within := func(ts []types.Type) bool {
		return slices.ContainsFunc(ts, func(t types.Type) bool { return Mentions(t, oid) })
	}
	return t.Has(func(t types.Type) bool {
		d := t.Domain
		return t.ID() == oid || d != nil && (d.Default != nil && within(d.Default.Types) ||
			slices.ContainsFunc(d.Checks, func(c types.Check) bool { return within(c.Types) }))
	})
}

// CheckNotOwnMember refuses a column whose type contains its table's row type.
func CheckNotOwnMember(table *catalog.Table, t types.Type) error {
	if Mentions(t, table.RowType) {
		return command.ErrDefinition("composite type %s cannot be made a member of itself", table.Name)
	}
	return nil
}

// Collate gives the database's collation to the columns of a new table that came without one, as those of a system catalog do.
func Collate(c *command.Command, table *catalog.Table) {
	b := c.Binder()
	for i := range table.Columns {
		table.Columns[i].Type, _ = b.Collated(table.Columns[i].Type, nil) // only a name can be wrong
	}
}
