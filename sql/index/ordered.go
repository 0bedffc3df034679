package index

import (
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// ByOrder gives a value one term, its key, and so serves the comparisons of its type.
var ByOrder = Support{
	Terms: func(t types.Type, v vector.Value, add func([]byte)) { add(t.Order().AppendKey(nil, v)) },
	Strategies: []Strategy{
		comparing(builtin.Equal), comparing(builtin.Less), comparing(builtin.LessOrEqual), comparing(builtin.Greater), comparing(builtin.GreaterOrEqual),
	},
}

func comparing(compare builtin.Comparison) Strategy {
	return Strategy{compare: compare, Query: func(s Search) (term.Query, error) {
		switch key := s.Key.Order().AppendKey(nil, s.Operand); {
		case compare == builtin.Equal:
			return term.Exact(key), nil
		case compare&builtin.Less != 0:
			return term.Between(nil, key), nil
		default:
			return term.Between(key, nil), nil
		}
	}}
}

func init() {
	Register(
		Class{Name: "text_ops", Method: "spgist", Type: types.Text, Default: true, Support: ByOrder},
		Class{Name: "point_ops", Method: "gist", Type: types.Point, Default: true},
		Class{Name: "quad_point_ops", Method: "spgist", Type: types.Point, Default: true},
		Class{Name: "kd_point_ops", Method: "spgist", Type: types.Point},
		Class{Name: "range_inclusion_ops", Method: "brin", Type: types.AnyRange, Default: true},
		Class{Name: "inet_inclusion_ops", Method: "brin", Type: types.Inet, Default: true},
	)
	for _, name := range strings.Fields("int2 int4 int8 float4 float8 numeric oid date time timetz timestamp timestamptz interval " +
		"text bpchar char name bytea bit varbit inet macaddr macaddr8 uuid") {
		t, _ := types.ByName(name)
		for _, flavor := range []string{"minmax", "minmax_multi", "bloom"} {
			Register(Class{Name: name + "_" + flavor + "_ops", Method: "brin", Type: t, Default: flavor == "minmax" && name != "inet"})
		}
	}
}
