package postgres

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/option"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// Two queries describe columns in the same way. Each names them a, and adds two values of its own in front.
const (
	columnValues = `a.attname::text, format_type(a.atttypid, a.atttypmod),
		(SELECT e.oid::text FROM pg_type e WHERE e.oid IN (t.oid, t.typelem) AND e.typtype IN ('e', 'd', 'c') ORDER BY e.oid = t.oid DESC LIMIT 1),
		nullif(a.attcollation, t.typcollation)::text, a.attnotnull::text, a.attgenerated::text, a.expression`
	attributes = `SELECT attrelid, attnum, attname, atttypid, atttypmod, attcollation, attnotnull, attgenerated::text,
			pg_get_expr(adbin, adrelid) AS expression
		FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attnum > 0 AND NOT attisdropped`

	tablesQuery = `SELECT c.relname::text, c.relispartition::text, ` + columnValues + ` FROM pg_namespace n
		LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
		LEFT JOIN (` + attributes + `) a ON a.attrelid = c.oid LEFT JOIN pg_type t ON t.oid = a.atttypid
		WHERE n.nspname = $1 ORDER BY c.relname, a.attnum`
	// A composite type has its fields, and a domain one column without a name.
	partsQuery = `SELECT o.oid::text, o.typtype::text, ` + columnValues + ` FROM pg_type o
		JOIN (` + attributes + ` UNION ALL SELECT oid, 0, '', typbasetype, typtypmod, typcollation, typnotnull, '', pg_get_expr(typdefaultbin, 0)
			FROM pg_type WHERE typtype = 'd') a ON CASE a.attnum WHEN 0 THEN o.oid ELSE o.typrelid END = a.attrelid
		JOIN pg_type t ON t.oid = a.atttypid WHERE o.oid = ANY ($1::oid[]) ORDER BY a.attnum`
	// A type has a row for each label or check, or else one.
	typesQuery = `SELECT t.oid::text, typtype::text, nspname::text, typname::text, (e.oid IS NOT NULL)::text,
			coalesce(enumlabel, conname)::text, pg_get_constraintdef(k.oid)
		FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace LEFT JOIN pg_enum e ON enumtypid = t.oid
		LEFT JOIN pg_constraint k ON contypid = t.oid AND contype = 'c' WHERE t.oid = ANY ($1::oid[]) ORDER BY enumsortorder, conname`
	// The column for ICU's locale has had three names.
	collationsQuery = `SELECT k.oid::text, nspname::text, collname::text, collprovider::text, collisdeterministic::text, collcollate::text,
			collctype::text, coalesce(to_jsonb(k) ->> 'colllocale', to_jsonb(k) ->> 'colliculocale', collcollate::text)
		FROM pg_collation k JOIN pg_namespace n ON n.oid = collnamespace WHERE k.oid = ANY ($1::oid[])`
)

// The positions of columnValues.
const (
	importColumn = iota + 2
	importType
	importDefinition
	importCollation
	importNotNull
	importGenerated
	importExpression
	importWidth
)

// importer reads the description of tables, and then of the types and collations that they were found to use.
type importer struct {
	ask    func(sql string, width int, argument string) ([][]string, error)
	wanted map[string]bool
	// These are by OID. Each is empty until it has been read.
	types       map[string]*fdw.ImportedType
	collations  map[string]*fdw.ImportedCollation
	unreadTypes []string
}

// Import implements fdw.Administration.
func (w *wrapper) Import(ctx context.Context, statement *fdw.Statement, server *catalog.Server, request fdw.Import) ([]fdw.ImportedTable, error) {
	im := &importer{
		wanted: map[string]bool{"import_collate": true, "import_default": false, "import_generated": true, "import_not_null": true},
		types:  map[string]*fdw.ImportedType{}, collations: map[string]*fdw.ImportedCollation{},
	}
	for _, o := range request.Options {
		if _, known := im.wanted[o.Name]; !known {
			return nil, pgerr.New(pgerr.FDWInvalidOptionName, `invalid option "%s"`, o.Name)
		} else if err := option.CheckBool(o.Name, o.Value); err != nil {
			return nil, err
		}
		im.wanted[o.Name], _ = option.ParseBool(o.Value)
	}
	im.ask = func(sql string, width int, argument string) ([][]string, error) {
		from, err := w.lenderFor(statement, server)
		if err != nil {
			return nil, err
		}
		return ask(ctx, from, sqlgen.Table{LocalName: request.RemoteSchema}, sql, width, argument)
	}
	rows, err := im.ask(tablesQuery, importWidth, request.RemoteSchema)
	if err != nil {
		return nil, err
	} else if len(rows) == 0 {
		return nil, pgerr.New(pgerr.FDWSchemaNotFound,
			`schema "%s" is not present on foreign server "%s"`, request.RemoteSchema, server.Name)
	}
	tables := im.tables(rows, request)
	for len(im.unreadTypes) > 0 {
		if err := im.readTypes(); err != nil {
			return nil, err
		}
	}
	return tables, im.readCollations()
}

func (im *importer) tables(rows [][]string, request fdw.Import) (tables []fdw.ImportedTable) {
	for _, row := range rows {
		// A partition's rows come with its parent's, so it is left out unless it is named.
		name, isPartition := row[0], row[1]
		if !slices.Contains(request.Only, name) && (request.Only != nil || isPartition != "false" || slices.Contains(request.Except, name)) {
			continue
		}
		if len(tables) == 0 || tables[len(tables)-1].Name != name {
			tables = append(tables, fdw.ImportedTable{Name: name, Options: catalog.Options{
				{Name: fdw.SchemaNameOption, Value: request.RemoteSchema}, {Name: fdw.TableNameOption, Value: name},
			}})
		}
		if table := &tables[len(tables)-1]; row[importColumn] != "" {
			column := im.column(row)
			column.Options = catalog.Options{{Name: fdw.ColumnNameOption, Value: column.Name}}
			table.Columns = append(table.Columns, column)
		}
	}
	return tables
}

func (im *importer) column(row []string) fdw.ImportedColumn {
	c := fdw.ImportedColumn{Name: row[importColumn], Type: row[importType], NotNull: row[importNotNull] == "true" && im.wanted["import_not_null"]}
	if oid := row[importDefinition]; oid != "" {
		if im.types[oid] == nil {
			im.types[oid], im.unreadTypes = &fdw.ImportedType{}, append(im.unreadTypes, oid)
		}
		c.Definition = im.types[oid]
	}
	if oid := row[importCollation]; oid != "" && im.wanted["import_collate"] {
		c.Collation = cmp.Or(im.collations[oid], &fdw.ImportedCollation{})
		im.collations[oid] = c.Collation
	}
	switch generated := row[importGenerated] != ""; {
	case generated && im.wanted["import_generated"]:
		c.Generated = row[importExpression]
	case !generated && im.wanted["import_default"]:
		c.Default = row[importExpression]
	}
	return c
}

func oidArray(oids []string) string { return "{" + strings.Join(oids, ",") + "}" }

// readTypes reads those that are unread, which may use others.
func (im *importer) readTypes() error {
	oids := oidArray(im.unreadTypes)
	im.unreadTypes = nil
	rows, err := im.ask(typesQuery, 7, oids)
	if err != nil {
		return err
	}
	for _, row := range rows {
		t, kind, isLabel, member, check := im.types[row[0]], row[1], row[4] == "true", row[5], row[6]
		if t == nil {
			return errMalformed
		}
		switch t.Schema, t.Name = row[2], row[3]; {
		case isLabel:
			t.Labels = append(t.Labels, member)
		case kind == "e":
			t.Labels = []string{}
		case check != "":
			t.Checks = append(t.Checks, catalog.Option{Name: member, Value: check})
		}
	}
	rows, err = im.ask(partsQuery, importWidth, oids)
	for _, row := range rows {
		switch t, column := im.types[row[0]], im.column(row); {
		case t == nil:
			return errMalformed
		case row[1] == "d":
			t.Base = &column
		default:
			t.Fields = append(t.Fields, fdw.ImportedColumn{Name: column.Name, Type: column.Type, Definition: column.Definition, Collation: column.Collation})
		}
	}
	return err
}

func (im *importer) readCollations() error {
	if len(im.collations) == 0 {
		return nil
	}
	rows, err := im.ask(collationsQuery, 8, oidArray(slices.Collect(maps.Keys(im.collations))))
	for _, row := range rows {
		c, provider, deterministic, collate, ctype, locale := im.collations[row[0]], row[3], row[4], row[5], row[6], row[7]
		if c == nil {
			return errMalformed
		}
		c.Schema, c.Name, c.Options = row[1], row[2], catalog.Options{{Name: "deterministic", Value: deterministic}}
		if provider == "i" {
			c.Options = append(c.Options, catalog.Option{Name: "provider", Value: "icu"}, catalog.Option{Name: "locale", Value: locale})
		} else {
			c.Options = append(c.Options,
				catalog.Option{Name: "lc_collate", Value: cmp.Or(collate, locale)}, catalog.Option{Name: "lc_ctype", Value: cmp.Or(ctype, locale)})
		}
	}
	return err
}
