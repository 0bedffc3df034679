package usertypes

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/sql/catalog"
)

// CreateComposite runs CREATE TYPE AS.
func CreateComposite(c *command.Command, stmt *pg.CompositeTypeStmt) error {
	schema, err := c.CreationSchema(stmt.Typevar)
	if err != nil {
		return err
	}
	if err := c.ClaimType(schema.OID, stmt.Typevar.Relname); err != nil {
		return err
	}
	table, err := tables.New(c, &pg.CreateStmt{Relation: stmt.Typevar})
	if err != nil {
		return err
	}
	table.Kind = catalog.Composite
	for _, node := range stmt.Coldeflist {
		t, err := columns.Type(c, node.GetColumnDef())
		if err != nil {
			return err
		}
		if err := columns.Append(table, catalog.Column{Name: node.GetColumnDef().Colname, Type: t}); err != nil {
			return err
		}
	}
	c.Put(table)
	return nil
}
