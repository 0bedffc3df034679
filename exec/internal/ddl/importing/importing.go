// Package importing runs IMPORT FOREIGN SCHEMA.
//   - It works by ordinary statements, so the user needs the privileges for all that it creates.
//   - A type or a collation keeps its schema and its name, since the server's expressions use them. One that exists here is trusted.
//   - What cannot be made here is left out with a warning, and does not stop the rest.
package importing

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

// executor runs a DDL statement.
type executor func(command.Session, parser.Statement) (string, error)

type importer struct {
	*command.Command
	execute executor
	stmt    *pg.ImportForeignSchemaStmt
	// waiting has the tables that have not been begun, by name.
	waiting map[string]fdw.ImportedTable
	// triedTypes has those that have been begun.
	triedTypes map[*fdw.ImportedType]bool
	// collationNames has what each is called here, or "" if it could not be made.
	collationNames map[*fdw.ImportedCollation]string
}

// Run runs the statement.
func Run(c *command.Command, stmt *pg.ImportForeignSchemaStmt, execute executor) error {
	server, err := foreign.LockServer(c.Needing(catalog.Usage), stmt.ServerName, txn.AccessShare)
	if err != nil {
		return err
	}
	if c.Names().Schema(stmt.LocalSchema) == nil {
		return command.ErrNoSchema(stmt.LocalSchema)
	}
	tables, err := c.Wrapper(server.Wrapper).Import(c.Context(), c.Remote(), server, requestOf(stmt))
	if err != nil {
		return err
	}
	im := &importer{c, execute, stmt, map[string]fdw.ImportedTable{}, map[*fdw.ImportedType]bool{}, map[*fdw.ImportedCollation]string{}}
	for _, table := range tables {
		im.waiting[table.Name] = table
	}
	return command.Each(tables, func(table fdw.ImportedTable) error { return im.createTable(table.Name) })
}

func requestOf(stmt *pg.ImportForeignSchemaStmt) fdw.Import {
	request := fdw.Import{RemoteSchema: stmt.RemoteSchema}
	listed := &request.Except
	if stmt.ListType == pg.ImportForeignSchemaType_FDW_IMPORT_SCHEMA_LIMIT_TO {
		listed = &request.Only
	}
	for _, node := range stmt.TableList {
		*listed = append(*listed, node.GetRangeVar().Relname)
	}
	for _, node := range stmt.Options {
		request.Options = append(request.Options, catalog.Option{Name: node.GetDefElem().Defname, Value: syntax.OptionText(node.GetDefElem())})
	}
	return request
}

// run runs one statement. Its text holds the server's spelling of types and expressions, so it is checked to be no more than one.
func (im *importer) run(format string, args ...any) error {
	text := fmt.Sprintf(format, args...)
	parsed, err := parser.Parse(text)
	if err != nil || len(parsed) != 1 {
		return pgerr.New(pgerr.SyntaxError, `server "%s" described an object that cannot be read: %s`, im.stmt.ServerName, text)
	}
	_, err = im.execute(im.Session, parsed[0])
	return err
}

// createTable creates one, unless that has been done.
func (im *importer) createTable(name string) error {
	table, waits := im.waiting[name]
	if !waits {
		return nil
	}
	delete(im.waiting, name)
	columns, err := im.columns(table)
	if err == nil {
		err = im.run("CREATE FOREIGN TABLE %s (%s) SERVER %s%s",
			qualified(im.stmt.LocalSchema, name), strings.Join(columns, ", "), quote.QuoteIdent(im.stmt.ServerName), optionsClause(table.Options))
	}
	if err != nil {
		return pgerr.From(err).WithWhere(`importing foreign table "%s"`, name)
	}
	return nil
}

func (im *importer) columns(table fdw.ImportedTable) (definitions []string, _ error) {
	var kept []fdw.ImportedColumn
	for _, column := range table.Columns {
		if known, err := im.provideType(column); err != nil {
			return nil, err
		} else if known {
			kept = append(kept, column)
		} else {
			im.Warn(pgerr.Warning, `column "%s" of table "%s" is left out, since type %s is not available`, column.Name, table.Name, column.Type)
		}
	}
	for _, column := range kept {
		if len(kept) < len(table.Columns) { // the server computes it, perhaps from a column that is not here
			column.Generated = ""
		}
		clauses, err := im.clauses(column)
		if err != nil {
			return nil, err
		}
		definitions = append(definitions, quote.QuoteIdent(column.Name)+" "+column.Type+optionsClause(column.Options)+clauses)
	}
	return definitions, nil
}

// clauses spells what follows the type of a column.
func (im *importer) clauses(column fdw.ImportedColumn) (string, error) {
	text, err := im.provideCollation(column.Collation)
	if text != "" {
		text = " COLLATE " + text
	}
	if column.Generated != "" {
		text += " GENERATED ALWAYS AS (" + column.Generated + ") STORED"
	}
	if column.Default != "" {
		text += " DEFAULT " + column.Default
	}
	if column.NotNull {
		text += " NOT NULL"
	}
	return text, err
}

func qualified(schema, name string) string {
	return quote.QuoteIdent(schema) + "." + quote.QuoteIdent(name)
}

func optionsClause(options catalog.Options) string {
	if options == nil {
		return ""
	}
	return " OPTIONS (" + spellOptions(options, " ") + ")"
}

func spellOptions(options catalog.Options, between string) string {
	var spelled []string
	for _, o := range options {
		spelled = append(spelled, quote.QuoteIdent(o.Name)+between+quote.QuoteLiteral(o.Value))
	}
	return strings.Join(spelled, ", ")
}
