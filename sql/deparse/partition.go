package deparse

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// PartitionConstraint prints the condition that a partition's rows meet. It is empty if there is none.
func (s Style) PartitionConstraint(table *catalog.Table) (string, error) {
	p := &printer{Style: s, table: table}
	var conditions []*expr.Expr
	for child := table; child.Parent != 0; {
		parent := s.over(child.Parent)
		var keys []*expr.Expr
		for i := range parent.table.Key.Parts {
			keys = append(keys, parent.load(&parent.table.Key.Parts[i]).Replace(func(e *expr.Expr) *expr.Expr {
				if e.Op != expr.Column {
					return nil
				}
				own := table.Columns[table.Position(parent.table.ColumnOf(catalog.ColumnID(e.ID)).Name)]
				return expr.Var{ID: expr.ColumnID(own.ID), Type: own.Type}.Expr()
			}))
		}
		if parent.err != nil {
			return "", parent.err
		}
		conditions = append(s.boundConditions(parent.table, keys, child.Bound), conditions...)
		child = parent.table
	}
	if len(conditions) > 0 {
		p.expr(expr.Join(expr.And, conditions...))
	}
	return p.result()
}

// compare makes a comparison that is only to be printed.
func compare(key *expr.Expr, op string, v vector.Value) *expr.Expr {
	return expr.NewCall(&builtin.Function{Op: op, Result: types.Bool}, asCompared(key), expr.NewConst(v, key.Type))
}

func asCompared(key *expr.Expr) *expr.Expr {
	if key.Type.Is(types.Varchar) {
		return expr.New(expr.Relabel, types.Text, key)
	}
	return key
}

func notNull(keys []*expr.Expr) (tests []*expr.Expr) {
	for _, key := range keys {
		tests = append(tests, expr.New(expr.IsNotNull, types.Bool, key))
	}
	return tests
}

func (s Style) boundConditions(parent *catalog.Table, keys []*expr.Expr, bound *partition.Bound) []*expr.Expr {
	switch {
	case bound.Default:
		return s.defaultConditions(parent, keys)
	case len(bound.In) > 0:
		return listConditions(keys[0], bound.In)
	case len(bound.From) > 0:
		return append(notNull(keys), rangeConditions(keys, bound)...)
	}
	number := func(n int) *expr.Expr { return expr.NewConst(vector.IntValue(int64(n)), types.Int4) }
	args := []*expr.Expr{expr.NewConst(vector.IntValue(int64(parent.OID)), types.OIDType), number(bound.Modulus), number(bound.Remainder)}
	return []*expr.Expr{expr.NewCall(&builtin.Function{Name: "satisfies_hash_partition", Result: types.Bool}, append(args, keys...)...)}
}

func (s Style) defaultConditions(parent *catalog.Table, keys []*expr.Expr) []*expr.Expr {
	var values []vector.Value
	var ranges, others []*expr.Expr
	siblings := s.Names.Partitions(parent.OID)
	slices.SortStableFunc(siblings, func(a, b *catalog.Table) int { return compareLimits(keys, a.Bound.From, b.Bound.From) })
	for _, sibling := range siblings {
		values = append(values, sibling.Bound.In...)
		if len(sibling.Bound.From) > 0 {
			ranges = append(ranges, expr.Join(expr.And, rangeConditions(keys, sibling.Bound)...))
		}
	}
	switch {
	case len(ranges) > 0:
		others = append(notNull(keys), expr.Join(expr.Or, ranges...))
	case len(values) > 0:
		if present := slices.DeleteFunc(slices.Clone(values), isNull); len(present) == len(values) {
			slices.SortFunc(values, keys[0].Type.Order().Compare)
		}
		others = listConditions(keys[0], values)
	default:
		return nil
	}
	return []*expr.Expr{expr.NewNot(expr.Join(expr.And, others...))}
}

func compareLimits(keys []*expr.Expr, a, b []partition.Limit) int {
	for i := range min(len(a), len(b)) {
		if a[i].Infinite != 0 || b[i].Infinite != 0 {
			return int(a[i].Infinite - b[i].Infinite)
		} else if order := keys[i].Type.Order().Compare(a[i].Value, b[i].Value); order != 0 {
			return order
		}
	}
	return len(a) - len(b)
}

func isNull(v vector.Value) bool { return v.Null }

func listConditions(key *expr.Expr, values []vector.Value) []*expr.Expr {
	present := slices.DeleteFunc(slices.Clone(values), isNull)
	var among []*expr.Expr
	if len(present) == 1 {
		among = append(among, compare(key, "=", present[0]))
	} else if len(present) > 1 {
		in := expr.New(expr.In, types.Bool, asCompared(key))
		for _, v := range present {
			in.Args = append(in.Args, expr.NewConst(v, key.Type))
		}
		among = append(among, in)
	}
	if len(present) == len(values) {
		return append(notNull([]*expr.Expr{key}), among...)
	}
	return []*expr.Expr{expr.Join(expr.Or, append([]*expr.Expr{expr.New(expr.IsNull, types.Bool, key)}, among...)...)}
}

func rangeConditions(keys []*expr.Expr, bound *partition.Bound) (conditions []*expr.Expr) {
	from, to := bound.From, bound.To
	for len(keys) > 1 && from[0].Infinite == 0 && to[0].Infinite == 0 && keys[0].Type.Order().Compare(from[0].Value, to[0].Value) == 0 {
		conditions = append(conditions, compare(keys[0], "=", from[0].Value))
		keys, from, to = keys[1:], from[1:], to[1:]
	}
	return slices.Concat(conditions, beyond(keys, from, ">"), beyond(keys, to, "<"))
}

// beyond gives the condition, if there is one, that keys are on one side of a range's end.
func beyond(keys []*expr.Expr, limits []partition.Limit, side string) []*expr.Expr {
	var equal, alternatives []*expr.Expr
	for i := 0; i < len(keys) && limits[i].Infinite == 0; i++ {
		op, last := side, i == len(keys)-1
		if side == ">" && (last || limits[i+1].Infinite == partition.MinValue) ||
			side == "<" && !last && limits[i+1].Infinite == partition.MaxValue {
			op += "="
		}
		alternatives = append(alternatives, expr.Join(expr.And, append(slices.Clone(equal), compare(keys[i], op, limits[i].Value))...))
		equal = append(equal, compare(keys[i], "=", limits[i].Value))
	}
	if alternatives == nil {
		return nil
	}
	return []*expr.Expr{expr.Join(expr.Or, alternatives...)}
}
