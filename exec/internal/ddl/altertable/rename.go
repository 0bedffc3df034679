package altertable

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// RenameColumn renames a column of a table and of those below it.
func RenameColumn(c *command.Command, table *catalog.Table, from, to string, only bool) error {
	switch _, err := columnToAlter(table, from, "rename"); {
	case only:
		return command.ErrDefinition(`inherited column "%s" must be renamed in child tables too`, from)
	case pgerr.Is(err, pgerr.UndefinedColumn):
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, from)
	case err != nil:
		return err
	case inheritsFromOutside(c, table, from):
		return command.ErrDefinition(`cannot rename inherited column "%s"`, from)
	}
	for _, member := range c.Descendants(table.OID) {
		if member.Position(to) >= 0 {
			return errColumnExists(member, to)
		}
		options, err := shards.OptionsAfterRename(c, member, from, to)
		if err != nil {
			return err
		}
		c.EditColumn(member.OID, from, func(column *catalog.Column) { column.Name, column.Options = to, options })
	}
	return columns.CheckName(table, to)
}

// RenameConstraint renames a constraint and its copies.
func RenameConstraint(c *command.Command, table *catalog.Table, from, to string, only bool) error {
	k := c.Constraint(table.OID, from)
	switch {
	case k == nil:
		return pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, from, table.Name)
	case k.Kind == catalog.PrimaryKey || k.Kind == catalog.Unique || k.Kind == catalog.Exclusion:
		return tables.Rename(c, c.Catalog().Object(k.Index), to)
	case k.Parent != 0, slices.ContainsFunc(constraints.WithCopies(c, k), func(copied *catalog.Constraint) bool {
		return slices.ContainsFunc(c.Catalog().CheckSources(copied), func(source *catalog.Constraint) bool {
			return !slices.Contains(constraints.WithCopies(c, k), source)
		})
	}):
		return command.ErrDefinition(`cannot rename inherited constraint "%s"`, from)
	case only && k.Kind == catalog.Check && !k.NoInherit:
		return command.ErrDefinition(`inherited constraint "%s" must be renamed in child tables too`, from)
	}
	return command.Each(constraints.WithCopies(c, k), func(k *catalog.Constraint) error {
		err := c.CheckConstraintName(c.Table(k.Scope), to)
		if err == nil {
			command.Edit(c, k, func(k *catalog.Constraint) { k.Name = to })
		}
		return err
	})
}
