package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
)

// rowKey names the columns of an index that tells all of a view's rows apart, or returns nil.
func rowKey(c *command.Command, view *catalog.Table) []string {
	for _, index := range c.Catalog().Indexes(view.OID) {
		if columns := expressions.KeyColumns(index); index.Unique && !index.Invalid && index.Predicate == nil && !slices.Contains(columns, 0) {
			return expressions.ColumnNames(view, columns)
		}
	}
	return nil
}

// RefreshConcurrently changes the rows of a materialized view that differ from those which fill puts into an empty table.
// That table ends with the command, and the comparisons are joins, which spill. So no memory need hold the view.
func RefreshConcurrently(s command.Session, view *catalog.Table, fill func(*catalog.Table) error) error {
	c := command.New(s)
	name, err := c.ChooseRelationName(view, nil, "refresh")
	if err != nil {
		return err
	}
	fresh := &catalog.Table{
		Header: c.NewHeader(c.Catalog().Object(view.Scope), name), Kind: catalog.Heap, Storage: c.NewStorage(),
		Columns: view.Columns, LastColumn: view.LastColumn, Unlogged: true,
	}
	c.Put(fresh)
	if err := fill(fresh); err != nil {
		return err
	}
	var keys, matches []string
	for _, column := range rowKey(c, view) {
		keys = append(keys, quote.QuoteIdent(column))
		matches = append(matches, fmt.Sprintf("n.%s = o.%[1]s", quote.QuoteIdent(column)))
	}
	// Equal is not enough: 1.0 must give way to 1.00. A row with a NULL in its key matches none, and is always replaced.
	same := strings.Join(matches, " AND ") + " AND pg_catalog.record_image_eq(ROW(n.*), ROW(o.*))"
	oldRows, newRows := c.Catalog().SQLName(view), c.Catalog().SQLName(fresh)

	// The index would not notice two new rows that both match one which stays.
	repeated, err := c.FirstRow(fmt.Sprintf(`SELECT ROW(n.*)::pg_catalog.text FROM %s n WHERE ROW(n.*) IS NOT NULL
		AND (%s) IN (SELECT %[2]s FROM %[1]s GROUP BY %[2]s HAVING pg_catalog.count(*) > 1)
		GROUP BY 1 HAVING pg_catalog.count(*) > 1 LIMIT 1`, newRows, strings.Join(keys, ", ")))
	if repeated != nil {
		return pgerr.New(pgerr.CardinalityViolation, `new data for materialized view "%s" contains duplicate rows without any null columns`, view.Name).
			WithDetail("Row: %s", repeated[0])
	}
	if err == nil {
		_, err = c.FirstRow(fmt.Sprintf("DELETE FROM %s o WHERE NOT EXISTS (SELECT FROM %s n WHERE %s)", oldRows, newRows, same))
	}
	if err == nil {
		_, err = c.FirstRow(fmt.Sprintf("INSERT INTO %s SELECT * FROM %s n WHERE NOT EXISTS (SELECT FROM %[1]s o WHERE %[3]s)", oldRows, newRows, same))
	}
	c.Delete(fresh.OID)
	return err
}
