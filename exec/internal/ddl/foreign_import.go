package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

func (c *command) importForeignSchema(stmt *pg.ImportForeignSchemaStmt) error {
	server, err := c.needing(catalog.Usage).lockServer(stmt.ServerName, txn.AccessShare)
	if err != nil {
		return err
	}
	if c.Names().Schema(stmt.LocalSchema) == nil {
		return errNoSchema(stmt.LocalSchema)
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
	return each(commands, func(text string) error {
		// The text holds the server's spelling of types and defaults, so it is checked to be no more than it should.
		parsed, err := parser.Parse(text)
		if err != nil || len(parsed) != 1 || parsed[0].Node.GetCreateForeignTableStmt() == nil {
			return pgerr.New(pgerr.SyntaxError, `server "%s" described a table that cannot be read: %s`, server.Name, text)
		}
		if _, err = Execute(c.Session, parsed[0]); err != nil {
			name := parsed[0].Node.GetCreateForeignTableStmt().BaseStmt.Relation.Relname
			return pgerr.From(err).WithWhere(`importing foreign table "%s"`, name)
		}
		return nil
	})
}
