package physical

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/vector"
)

// OrderFilters makes each list of conditions start with those that are cheap and drop the most rows.
// "x <> 0 AND 1/x > 1" must not raise an error, so a condition that can fail overtakes only a costly function, as in PostgreSQL.
func OrderFilters(c *pass.Context, node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		var selectivity func(...*expr.Expr) float64
		if n.Index == nil && !n.IsForeign() && len(n.Filter) > 1 && c.Large(c.Statistics.Rows(n.Relation)) {
			selectivity = func(conditions ...*expr.Expr) float64 { return c.ScanSelectivity(n, conditions...) }
		}
		n.Filter = inOrder(n.Filter, selectivity)
	case *plan.Filter:
		n.Conditions = inOrder(n.Conditions, nil)
	case *plan.Join:
		n.On = inOrder(n.On, nil)
	}
	return node
}

// costlyCall is the cost from which PostgreSQL too would put a condition after those that only compute.
const costlyCall = 50

// inOrder ranks the conditions that cannot fail by cost alone, if selectivity is nil.
func inOrder(conditions []*expr.Expr, selectivity func(...*expr.Expr) float64) []*expr.Expr {
	if len(conditions) < 2 || expr.EffectsOf(conditions...).Has(expr.Volatile) {
		return conditions
	}
	safe, rest := expr.Partition(conditions, func(e *expr.Expr) bool { return !e.Effects().Has(expr.CanFail | expr.ReadsTables) })
	ranks := map[*expr.Expr]float64{}
	for _, e := range safe {
		if ranks[e] = e.CallCost(); selectivity != nil {
			ranks[e] = rank(e, safe, selectivity)
		}
	}
	for _, e := range rest {
		if ranks[e] = routineCost(e); ranks[e] < costlyCall {
			ranks[e] = 0
		}
	}
	byRank := func(a, b *expr.Expr) int { return cmp.Compare(ranks[a], ranks[b]) }
	slices.SortStableFunc(safe, byRank)
	slices.SortStableFunc(rest, byRank)
	return append(safe, rest...)
}

// rank is a condition's cost for each row that it drops. The two ends of a range go together, since they are tested in one pass.
func rank(e *expr.Expr, all []*expr.Expr, selectivity func(...*expr.Expr) float64) float64 {
	columns := expr.Columns(e)
	alike, _ := expr.Partition(all, func(other *expr.Expr) bool {
		return expr.Columns(other).Within(columns) && columns.Within(expr.Columns(other))
	})
	cost := 0.0
	for _, other := range alike {
		cost = max(cost, readCost(other)+other.CallCost())
	}
	return cost / max(1-selectivity(alike...), 1e-6)
}

// readCost is that of decoding and comparing a condition's columns, where an integer costs 1.
func readCost(e *expr.Expr) (cost float64) {
	e.Walk(func(n *expr.Expr) {
		if n.Op == expr.Column {
			cost += map[vector.Kind]float64{vector.Int: 1, vector.Decimal: 2, vector.Float: 4, vector.Bytes: 3}[n.Type.Kind]
		}
	})
	return cost
}

// routineCost is CallCost for users' functions and correlated subqueries alone.
func routineCost(e *expr.Expr) (cost float64) {
	const subqueryCost = 10000
	e.Walk(func(n *expr.Expr) {
		if n.Func != nil && n.Func.Routine != 0 {
			cost += float64(n.Func.Cost)
		} else if s, ok := n.Plan.(*plan.Subquery); ok && props.Correlated(s.Input, s.Params) {
			cost += subqueryCost
		}
	})
	return cost
}
