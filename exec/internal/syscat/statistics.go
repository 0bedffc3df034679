package syscat

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/vector"
)

const pgStatistics = 3381

func init() {
	define(pgStatistics, "pg_statistic_ext", statisticsRows)
	for suffix, onlyKeys := range map[string]bool{"": false, "_columns": true} {
		textFunction("pg_get_statisticsobjdef"+suffix+"(oid) text", func(c call) (string, error) {
			if o := object[*catalog.Statistics](c); o != nil {
				return styleOf(c).Statistics(o, onlyKeys)
			}
			return "", nil
		})
	}
	function("pg_statistics_obj_is_visible(oid) bool", func(c call) (vector.Value, error) {
		if o := object[*catalog.Statistics](c); o != nil {
			return vector.BoolValue(c.Names().Lookup(o.Class().Namespace(), catalog.QualifiedName{Name: o.Name}) == o), nil
		}
		return vector.Null, nil
	})
}

type statisticsRow struct {
	OID, Stxrelid          oid
	Stxname                name
	Stxnamespace, Stxowner oid
	Stxstattarget          int32
	Stxkeys                int2vector
	Stxkind                []char
	Stxexprs               nodeTree
}

func statisticsRows(s *snapshot) []statisticsRow {
	return convert(every[*catalog.Statistics](s), func(o *catalog.Statistics) statisticsRow {
		row := statisticsRow{
			OID: o.OID, Stxrelid: o.Table, Stxname: name(o.Name), Stxnamespace: o.Scope, Stxowner: s.OwnerOf(o), Stxstattarget: o.Target,
			Stxkeys: slices.DeleteFunc(convert(o.Keys, plainColumn), func(id int16) bool { return id == 0 }), Stxkind: []char(o.Kinds),
		}
		if len(row.Stxkeys) < len(o.Keys) {
			row.Stxexprs = treeOf(treeKeys, o.OID, 0)
		}
		return row
	})
}

func (d *dependencies) ofStatistics(o *catalog.Statistics) {
	d.onObjects(addressOf(o), dependsNormally, o.Scope)
	for i := range o.Keys {
		d.onColumns(addressOf(o), dependsAsPart, o.Table, o.Keys[i].Columns...)
		d.onExpression(addressOf(o), &o.Keys[i])
	}
}
