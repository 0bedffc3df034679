package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/option"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
)

const importQuery = `SELECT c.relname::text, c.relispartition::text, a.attname::text, format_type(a.atttypid, a.atttypmod),
		a.attnotnull::text, a.attgenerated::text, pg_get_expr(d.adbin, d.adrelid),
		(SELECT collname::text FROM pg_collation k WHERE k.oid = a.attcollation AND collnamespace = 11 AND collname <> 'default')
	FROM pg_namespace n
	LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
	LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
	LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
	WHERE n.nspname = $1 ORDER BY c.relname, a.attnum`

// The columns of importQuery.
const (
	importTable = iota
	importIsPartition
	importColumn
	importType
	importNotNull
	importGenerated
	importExpression
	importCollation
	importWidth
)

// Import implements fdw.Administration. A collation is left behind unless it is built in, both there and here.
func (w *wrapper) Import(ctx context.Context, statement *fdw.Statement, server *catalog.Server, request fdw.Import) (commands []string, err error) {
	wanted := map[string]bool{"import_collate": true, "import_default": false, "import_generated": true, "import_not_null": true}
	for _, o := range request.Options {
		if _, known := wanted[o.Name]; !known {
			return nil, pgerr.New(pgerr.FDWInvalidOptionName, `invalid option "%s"`, o.Name)
		} else if err := option.CheckBool(o.Name, o.Value); err != nil {
			return nil, err
		}
		wanted[o.Name], _ = option.ParseBool(o.Value)
	}
	from, err := w.lenderFor(statement, server)
	if err != nil {
		return nil, err
	}
	rows, err := ask(ctx, from, sqlgen.Table{LocalName: request.RemoteSchema}, importQuery, importWidth, request.RemoteSchema)
	if err != nil {
		return nil, err
	} else if len(rows) == 0 {
		return nil, pgerr.New(pgerr.FDWSchemaNotFound,
			`schema "%s" is not present on foreign server "%s"`, request.RemoteSchema, server.Name)
	}
	var columns []string
	for i, row := range rows {
		name := row[importTable]
		if row[importColumn] != "" {
			columns = append(columns, columnDefinition(row, wanted))
		}
		if i+1 < len(rows) && rows[i+1][importTable] == name {
			continue
		}
		// A partition's rows come with its parent's, so it is left out unless it is named.
		if slices.Contains(request.Only, name) ||
			request.Only == nil && row[importIsPartition] == "false" && !slices.Contains(request.Except, name) {
			commands = append(commands, fmt.Sprintf("CREATE FOREIGN TABLE %s.%s (%s) SERVER %s OPTIONS (schema_name %s, table_name %s)",
				quote.QuoteIdent(request.LocalSchema), quote.QuoteIdent(name), strings.Join(columns, ", "),
				quote.QuoteIdent(server.Name), quote.QuoteLiteral(request.RemoteSchema), quote.QuoteLiteral(name)))
		}
		columns = nil
	}
	return commands, nil
}

func columnDefinition(row []string, wanted map[string]bool) string {
	text := fmt.Sprintf("%s %s OPTIONS (column_name %s)",
		quote.QuoteIdent(row[importColumn]), row[importType], quote.QuoteLiteral(row[importColumn]))
	if wanted["import_collate"] && catalog.BuiltInCollation(row[importCollation]) != nil {
		text += " COLLATE pg_catalog." + quote.QuoteIdent(row[importCollation])
	}
	switch generated := row[importGenerated] != ""; {
	case generated && wanted["import_generated"]:
		text += " GENERATED ALWAYS AS (" + row[importExpression] + ") STORED"
	case !generated && wanted["import_default"]:
		text += choose(row[importExpression] == "", "", " DEFAULT "+row[importExpression])
	}
	return text + choose(row[importNotNull] == "true" && wanted["import_not_null"], " NOT NULL", "")
}
