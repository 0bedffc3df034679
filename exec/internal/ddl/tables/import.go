package tables

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

// ImportForeignSchema runs IMPORT FOREIGN SCHEMA.
func ImportForeignSchema(c *command.Command, stmt *pg.ImportForeignSchemaStmt) error {
	server, err := foreign.LockServer(c.Needing(catalog.Usage), stmt.ServerName, txn.AccessShare)
	if err != nil {
		return err
	}
	if c.Names().Schema(stmt.LocalSchema) == nil {
		return command.ErrNoSchema(stmt.LocalSchema)
	}
	request := fdw.Import{RemoteSchema: stmt.RemoteSchema, LocalSchema: stmt.LocalSchema}
	listed := &request.Except
	if stmt.ListType == pg.ImportForeignSchemaType_FDW_IMPORT_SCHEMA_LIMIT_TO {
		listed = &request.Only
	}
	for _, node := range stmt.TableList {
		*listed = append(*listed, node.GetRangeVar().Relname)
	}
	for _, node := range stmt.Options {
		request.Options = append(request.Options,
			catalog.Option{Name: node.GetDefElem().Defname, Value: syntax.OptionText(node.GetDefElem())})
	}
	commands, err := c.Wrapper(server.Wrapper).Import(c.Context(), c.Remote(), server, request)
	if err != nil {
		return err
	}
	return command.Each(commands, func(text string) error {
		// The text holds the server's spelling of types and defaults, so it is checked to be no more than it should.
		parsed, err := parser.Parse(text)
		if err != nil || len(parsed) != 1 || parsed[0].Node.GetCreateForeignTableStmt() == nil {
			return pgerr.New(pgerr.SyntaxError, `server "%s" described a table that cannot be read: %s`, server.Name, text)
		}
		create := parsed[0].Node.GetCreateForeignTableStmt()
		if err := Create(command.New(c.Session), create.BaseStmt, create); err != nil {
			return pgerr.From(err).WithWhere(`importing foreign table "%s"`, create.BaseStmt.Relation.Relname)
		}
		return nil
	})
}
