package catalogs

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const pgStatistics = 3381

func init() {
	syscat.Define(pgStatistics, "pg_statistic_ext", statisticsRows)
	for suffix, onlyKeys := range map[string]bool{"": false, "_columns": true} {
		syscat.DefineTextFunction("pg_get_statisticsobjdef"+suffix+"(oid) text", func(c syscat.Call) (string, error) {
			if o := syscat.Object[*catalog.Statistics](c); o != nil {
				return syscat.StyleOf(c).Statistics(o, onlyKeys)
			}
			return "", nil
		})
	}
	syscat.DefineFunction("pg_statistics_obj_is_visible(oid) bool", func(c syscat.Call) (vector.Value, error) {
		if o := syscat.Object[*catalog.Statistics](c); o != nil {
			return vector.BoolValue(c.Names().Lookup(o.Class().Namespace(), catalog.QualifiedName{Name: o.Name}) == o), nil
		}
		return vector.Null, nil
	})
}

type statisticsRow struct {
	OID, Stxrelid          types.OID
	Stxname                column.Name
	Stxnamespace, Stxowner types.OID
	Stxstattarget          int32
	Stxkeys                column.Int2Vector
	Stxkind                []column.Char
	Stxexprs               column.NodeTree
}

func statisticsRows(s *syscat.Snapshot) []statisticsRow {
	return syscat.Convert(syscat.Every[*catalog.Statistics](s), func(o *catalog.Statistics) statisticsRow {
		row := statisticsRow{
			OID: o.OID, Stxrelid: o.Table, Stxname: column.Name(o.Name), Stxnamespace: o.Scope, Stxowner: s.OwnerOf(o), Stxstattarget: o.Target,
			Stxkeys: slices.DeleteFunc(syscat.Convert(o.Keys, plainColumn), func(id int16) bool { return id == 0 }), Stxkind: []column.Char(o.Kinds),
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
