package move

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
)

// To find a row in a table with no key may take a scan, and a scan for each change would never catch up with the writers.
// But such a table is only a bag of rows, with no constraint between them. So the new rows go in first,
// and then one statement deletes many of the old ones.

// goneBytes bounds the old rows that are kept for that statement. The more it has, the fewer scans there are.
var goneBytes = threshold.Of(32<<20, 300)

// isBag reports whether the table is such a one.
func (s *shape) isBag() bool {
	return !slices.ContainsFunc(s.from.Owner.Indexes, func(ix *plan.Index) bool { return ix.Unique || ix.Excludes != nil })
}

// narrowing returns conditions that all of some rows meet, on the columns that are indexed or quick to compare.
// They spare most other rows being printed whole.
func (s *shape) narrowing(call *fdw.Call, rows []fdw.Row) string {
	const most = 6
	conditions := []string{"true"}
	for i, name := range s.names {
		if len(conditions) <= most && slices.Contains(s.comparable, i) && !slices.ContainsFunc(rows, func(row fdw.Row) bool { return row[i].Text == nil }) {
			values := param(call, fdw.Datum{Text: columnAsArray(rows, i)})
			conditions = append(conditions, fmt.Sprintf("%s IN (SELECT unnest(%s::text[])::%s)", name, values, s.types[i]))
		}
	}
	return strings.Join(conditions, " AND ")
}

// deleteAll deletes as many copies of each row as there are among rows. It compares text, as where does.
func (s *shape) deleteAll(target int, rows []fdw.Row) fdw.Call {
	var call fdw.Call
	var arrays, names, values []string
	for i := range s.names {
		arrays = append(arrays, param(&call, fdw.Datum{Text: columnAsArray(rows, i)})+"::text[]")
		names, values = append(names, fmt.Sprint("c", i)), append(values, fmt.Sprintf("c%d::%s", i, s.types[i]))
	}
	narrowing := s.narrowing(&call, rows)
	call.SQL = fmt.Sprintf(`DELETE FROM %[1]s WHERE ctid = ANY (ARRAY(
		SELECT place FROM (
			SELECT place, copies, row_number() OVER (PARTITION BY image) AS number
			FROM (SELECT ctid, ROW(%[2]s)::text FROM %[1]s WHERE %[6]s) present (place, image)
			JOIN (SELECT ROW(%[3]s)::text, count(*) FROM unnest(%[4]s) sent (%[5]s) GROUP BY 1) gone (image, copies) USING (image)
		) numbered WHERE number <= copies))`,
		layout.Name(s.to[target]), strings.Join(s.names, ", "), strings.Join(values, ", "), strings.Join(arrays, ", "), strings.Join(names, ", "), narrowing)
	return call
}

var elementEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// columnAsArray returns the literal of an array of text.
func columnAsArray(rows []fdw.Row, column int) []byte {
	elements := make([]string, len(rows))
	for k, row := range rows {
		elements[k] = "NULL"
		if text := row[column].Text; text != nil {
			elements[k] = `"` + elementEscapes.Replace(string(text)) + `"`
		}
	}
	return []byte("{" + strings.Join(elements, ",") + "}")
}
