package catalogs

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/vector"
)

// Tools ask these how to define an index again, so they describe the access method as PostgreSQL has it.
func init() {
	syscat.DefineFunction("pg_indexam_has_property(oid, text) bool", func(c syscat.Call) (vector.Value, error) {
		i := slices.IndexFunc(index.Methods, func(m index.Method) bool { return m.OID == c.OID(0) })
		if i < 0 {
			return vector.Null, nil
		}
		m := index.Methods[i]
		return indexProperty(c, map[string]bool{
			"can_order": m.Sorts, "can_unique": m.Unique, "can_multi_col": m.Multicolumn, "can_exclude": m.Excludes, "can_include": m.Includes,
		}), nil
	})
	syscat.DefineFunction("pg_index_has_property(regclass, text) bool", func(c syscat.Call) (vector.Value, error) {
		x := syscat.Object[*catalog.Index](c)
		if x == nil {
			return vector.Null, nil
		}
		m := index.MethodNamed(x.Method())
		return indexProperty(c, map[string]bool{
			"clusterable": m.Multicolumn && m.Excludes, "index_scan": m.Excludes, "bitmap_scan": true, "backward_scan": m.Ordered,
		}), nil
	})
	syscat.DefineFunction("pg_index_column_has_property(regclass, int4, text) bool", func(c syscat.Call) (vector.Value, error) {
		x, i := syscat.Object[*catalog.Index](c), int(c.Args[1].Word)-1
		if x == nil || i < 0 || i >= len(x.Keys)+len(x.Include) {
			return vector.Null, nil
		} else if i >= len(x.Keys) {
			return indexProperty(c, map[string]bool{"orderable": false, "distance_orderable": false, "returnable": true}), nil
		}
		m, order := index.MethodNamed(x.Method()), x.Keys[i].Direction
		return indexProperty(c, map[string]bool{
			"asc": m.Sorts && !order.Descending, "desc": m.Sorts && order.Descending,
			"nulls_first": m.Sorts && order.NullsFirst, "nulls_last": m.Sorts && !order.NullsFirst,
			"orderable": m.Sorts, "distance_orderable": false, "returnable": m.Sorts, "search_array": m.Sorts,
			"search_nulls": m.Name != "hash" && m.Name != "gin",
		}), nil
	})
}

// indexProperty looks up the one that the last argument names. An unknown one is NULL.
func indexProperty(c syscat.Call, all map[string]bool) vector.Value {
	has, known := all[strings.ToLower(c.Args[len(c.Args)-1].Text())]
	return vector.Value{Word: vector.BoolWord(has), Null: !known}
}
