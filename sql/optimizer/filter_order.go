package optimizer

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// orderFilter makes a large scan start with the conditions that drop the most rows for their cost.
// Only those that cannot fail move, and only forward: "x <> 0 AND 1/x > 1" must not raise an error.
func (o *optimizer) orderFilter(node plan.Node) plan.Node {
	n, _ := node.(*plan.Scan)
	if n == nil || len(n.Filter) < 2 || n.Index != nil || !o.enabled(OrderFilters) || !o.large(o.Statistics.Rows(n.Relation)) ||
		slices.ContainsFunc(n.Filter, (*expr.Expr).Volatile) {
		return node
	}
	safe, rest := partitionBy(n.Filter, infallible)
	ranks := map[*expr.Expr]float64{}
	for _, e := range safe {
		// The two ends of a range go together, since they are tested in one pass.
		columns := expr.Columns(e)
		alike, _ := partitionBy(safe, func(other *expr.Expr) bool {
			return expr.Columns(other).Within(columns) && columns.Within(expr.Columns(other))
		})
		cost := 0.0
		for _, other := range alike {
			cost = max(cost, testCost(other))
		}
		ranks[e] = cost / max(1-o.share(alike...), 1e-6)
	}
	slices.SortStableFunc(safe, func(a, b *expr.Expr) int { return cmp.Compare(ranks[a], ranks[b]) })
	n.Filter = append(safe, rest...)
	return node
}

// infallible reports whether a condition only compares columns and given values.
func infallible(e *expr.Expr) bool {
	return !e.Has(func(n *expr.Expr) bool {
		switch n.Op {
		case expr.Column, expr.Const, expr.Param, expr.Outer, expr.Relabel, expr.And, expr.Or, expr.Not, expr.IsNull, expr.IsNotNull:
			return false
		case expr.Call, expr.In:
			return n.Func.Compare == 0
		}
		return true
	})
}

// testCost is the cost for each row, where comparing an integer with a constant is 1.
func testCost(e *expr.Expr) (cost float64) {
	e.Walk(func(n *expr.Expr) {
		if n.Op == expr.Column {
			cost += map[vector.Kind]float64{vector.Int: 1, vector.Decimal: 2, vector.Float: 4, vector.Bytes: 3}[n.Type.Kind]
		}
	})
	return cost
}
