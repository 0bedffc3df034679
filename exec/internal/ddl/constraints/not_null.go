package constraints

import (
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// SetNotNull makes columns NOT NULL in a table and those below it that the statement reaches.
func SetNotNull(c *command.Command, oid types.OID, names ...string) error {
	return command.Each(c.Reach(oid), func(table *catalog.Table) error {
		return command.Each(names, func(name string) error { return RequireValues(c, table, name) })
	})
}

// RequireValues makes a column of one table NOT NULL, and checks its rows.
func RequireValues(c *command.Command, table *catalog.Table, name string) error {
	if table.ColumnNamed(name).NotNull {
		return nil
	}
	// The rows are read first: a query may take the catalog's word for it that there are no NULLs.
	if err := validate.NotNull(c, table, name); err != nil {
		return err
	}
	c.EditColumn(table.OID, name, func(column *catalog.Column) { column.NotNull = true })
	return nil
}
