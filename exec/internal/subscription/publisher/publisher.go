// Package publisher reaches the server that a subscription follows, and asks what it publishes.
package publisher

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// oldestVersion is the first that has all the catalog columns which are read here.
const oldestVersion = 13

// Dial connects for replication.
func Dial(ctx context.Context, wrapper fdw.Wrapper, c *catalog.Catalog, s *catalog.Subscription) (fdw.Link, error) {
	to, err := Endpoint(wrapper, s, c.RoleName(s.Owner))
	if err != nil {
		return nil, err
	}
	owner := catalog.Get[*catalog.Role](c, s.Owner)
	to.NeedsPassword = !s.PasswordOptional && (owner == nil || !owner.Superuser)
	if password, _ := to.Login.Get("password"); to.NeedsPassword && password == "" {
		return nil, pgerr.New(pgerr.ProhibitedSQLStatementAttempted, "password is required").
			WithDetail("Non-superusers must provide a password in the connection string.")
	}
	link, err := wrapper.(fdw.Replicator).Dial(ctx, to)
	if err == nil && link.Version() < oldestVersion {
		link.Close()
		return nil, pgerr.Unsupported("a publisher older than PostgreSQL %d", oldestVersion)
	}
	return link, err
}

// Table is a published one.
type Table struct {
	OID          uint32
	Schema, Name string
	// Columns has those that are published.
	Columns     []Column
	Partitioned bool
	// Filter is the condition on its published rows, or "".
	Filter string
}

// Column is one of a Table.
type Column struct {
	// Type is spelled with its schema. It is the base type of a domain, also in an array. An array of a domain over arrays is one of text.
	Name, Type string
	NotNull    bool
	// KeyPosition is its place in the table's replica identity or else its primary key, from 1, or 0.
	KeyPosition int
}

// SQLName spells it, on either side.
func (t *Table) SQLName() string { return quote.QuoteIdent(t.Schema) + "." + quote.QuoteIdent(t.Name) }

// ColumnList spells its columns.
func (t *Table) ColumnList() string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = quote.QuoteIdent(column.Name)
	}
	return strings.Join(names, ", ")
}

// CopyCommand spells the COPY of its published rows.
func (t *Table) CopyCommand() string {
	switch {
	case t.Filter == "" && !t.Partitioned:
		return fmt.Sprintf("COPY %s (%s) TO STDOUT", t.SQLName(), t.ColumnList())
	case t.Partitioned:
		return fmt.Sprintf("COPY (SELECT %s FROM %s WHERE %s) TO STDOUT", t.ColumnList(), t.SQLName(), cmp.Or(t.Filter, "true"))
	}
	return fmt.Sprintf("COPY (SELECT %s FROM ONLY %s WHERE %s) TO STDOUT", t.ColumnList(), t.SQLName(), t.Filter)
}

func nameList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote.QuoteLiteral(name)
	}
	return "ARRAY[" + strings.Join(quoted, ", ") + "]::name[]"
}

// tablesQuery leaves out a partition whose changes one of the publications sends as its ancestor's.
const tablesQuery = `WITH listed AS (SELECT format('%%I.%%I', schemaname, tablename)::regclass AS id, * FROM (SELECT *%s FROM pg_publication_tables) p WHERE pubname = ANY (%s)),
	t AS (SELECT id, schemaname, tablename, CASE WHEN bool_and(rowfilter IS NOT NULL) THEN string_agg('(' || rowfilter || ')', ' OR ') END AS filter, max(attnames::text)::name[] AS attnames
		FROM listed l WHERE NOT EXISTS (SELECT FROM pg_partition_ancestors(l.id) WHERE relid <> l.id AND relid IN (SELECT id FROM listed)) GROUP BY 1, 2, 3)
	SELECT schemaname, tablename, c.relkind = 'p', filter, attname, attnotnull,
		(WITH RECURSIVE d (base, mod, element, depth) AS (SELECT atttypid, atttypmod, false, 0 UNION ALL
				SELECT y.typbasetype, y.typtypmod, element OR y.oid <> base, depth + 1 FROM d JOIN pg_type b ON b.oid = base JOIN pg_type y ON y.oid IN (base, b.typelem) WHERE y.typtype = 'd')
			SELECT CASE WHEN NOT element THEN format_type(base, mod) WHEN typcategory = 'A' THEN 'text[]' ELSE format_type(base, mod) || '[]' END
			FROM d JOIN pg_type y ON y.oid = base ORDER BY depth DESC LIMIT 1),
		(SELECT array_position(indkey[0:indnkeyatts - 1], attnum) FROM pg_index WHERE indrelid = id AND (indisreplident OR indisprimary AND indimmediate) ORDER BY indisreplident DESC LIMIT 1), id::oid
	FROM t JOIN pg_class c ON c.oid = id LEFT JOIN pg_attribute ON attrelid = id
		AND attnum > 0 AND NOT attisdropped AND (attgenerated = '' OR %t) AND (attnames IS NULL OR attname = ANY (attnames)) ORDER BY 1, 2, attnum`

// Tables lists those of some publications, all of which must exist.
func Tables(ctx context.Context, link fdw.Link, publications []string) (tables []*Table, _ error) {
	missing, err := link.Query(ctx, "SELECT unnest("+nameList(publications)+") EXCEPT SELECT pubname FROM pg_publication")
	if err != nil {
		return nil, err
	} else if len(missing) > 0 {
		return nil, pgerr.New(pgerr.UndefinedObject, `publication "%s" does not exist on the publisher`, missing[0][0]).WithHint("Run CREATE PUBLICATION there first.")
	}
	var lacking string
	if link.Version() < 15 {
		lacking = ", NULL::name[] AS attnames, NULL::text AS rowfilter"
	}
	rows, err := link.Query(ctx, fmt.Sprintf(tablesQuery, lacking, nameList(publications), link.Version() >= 18))
	for _, row := range rows {
		if n := len(tables); n == 0 || tables[n-1].Schema != row[0] || tables[n-1].Name != row[1] {
			oid, _ := strconv.ParseUint(row[8], 10, 32) // never NULL
			tables = append(tables, &Table{OID: uint32(oid), Schema: row[0], Name: row[1], Partitioned: row[2] == "t", Filter: row[3]})
		}
		if row[4] == "" {
			return nil, pgerr.Unsupported(`a subscription to table "%s", which publishes no columns,`, row[1]).
				WithHint("Give it a column, or take it out of the publication.")
		}
		position, _ := strconv.Atoi(row[7]) // 0 for NULL
		t := tables[len(tables)-1]
		t.Columns = append(t.Columns, Column{Name: row[4], NotNull: row[5] == "t", Type: row[6], KeyPosition: position})
	}
	return tables, err
}

// Find returns one of some tables, or nil.
func Find(tables []*Table, schema, name string) *Table {
	if i := slices.IndexFunc(tables, func(t *Table) bool { return t.Schema == schema && t.Name == name }); i >= 0 {
		return tables[i]
	}
	return nil
}

// Local returns the table here that takes the rows of a published one, or nil.
func Local(c *catalog.Catalog, database types.OID, schema, name string) *catalog.Table {
	if scope := catalog.Find[*catalog.Schema](c, database, schema); scope != nil {
		return catalog.Find[*catalog.Table](c, scope.OID, name)
	}
	return nil
}

// CheckDurable is for a coordinator with a home. It refuses a table whose rows a takeover would lose, while the subscription's position lasted.
func CheckDurable(c *catalog.Catalog, table *catalog.Table) error {
	for _, t := range c.Descendants(table) {
		if t.Kind == catalog.Heap && t.Unlogged && t.Distribution == nil {
			return pgerr.Unsupported(`subscribing to unlogged table "%s" on a coordinator with a home`, t.Name).
				WithDetail("A takeover would empty it, and its rows would not be sent again.").WithHint("Run ALTER TABLE %s SET LOGGED.", c.SQLName(t))
		}
	}
	return nil
}

// ParseLSN reads a position as PostgreSQL writes it.
func ParseLSN(text string) (fdw.LSN, bool) {
	high, low, _ := strings.Cut(text, "/")
	h, highErr := strconv.ParseUint(high, 16, 32)
	l, lowErr := strconv.ParseUint(low, 16, 32)
	return fdw.LSN(h<<32 | l), highErr == nil && lowErr == nil
}
