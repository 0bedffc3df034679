package move

import (
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
)

// To find a row in a table with no index takes a scan, and a scan for each change would never catch up with the writers.
// But such a table is only a bag of rows, with no constraint between them. So a batch's new rows go in first,
// and then one scan deletes all of its old ones.

// unindexed reports whether the table is such a one.
func (s *shape) unindexed() bool { return len(s.from.Owner.Indexes) == 0 }

// deleteAll deletes as many copies of each row as there are among rows. It compares text, as where does.
func (s *shape) deleteAll(target int, rows []fdw.Row) fdw.Call {
	var call fdw.Call
	var arrays, names, values []string
	for i := range s.names {
		arrays = append(arrays, param(&call, fdw.Datum{Text: columnAsArray(rows, i)})+"::text[]")
		names, values = append(names, fmt.Sprint("c", i)), append(values, fmt.Sprintf("c%d::%s", i, s.types[i]))
	}
	call.SQL = fmt.Sprintf(`DELETE FROM %[1]s WHERE ctid = ANY (ARRAY(
		SELECT place FROM (
			SELECT place, copies, row_number() OVER (PARTITION BY image) AS number
			FROM (SELECT ctid, ROW(%[2]s)::text FROM %[1]s) present (place, image)
			JOIN (SELECT ROW(%[3]s)::text, count(*) FROM unnest(%[4]s) sent (%[5]s) GROUP BY 1) gone (image, copies) USING (image)
		) numbered WHERE number <= copies))`,
		layout.Name(s.to[target]), strings.Join(s.names, ", "), strings.Join(values, ", "), strings.Join(arrays, ", "), strings.Join(names, ", "))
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
