package physical

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// PushRuntimeFilters lets the scans below a hash join's left input drop the rows whose key its right input lacks.
// That is safe if the join yields nothing for such rows, and no node between does anything else with them.
func PushRuntimeFilters(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Join)
	if n == nil || n.Method != plan.Hash || n.Kind.KeepsUnmatchedLeft() {
		return node
	}
	for i, key := range n.LeftKeys {
		if filter := (&plan.RuntimeFilter{Key: i}); key.Type.Kind == vector.Int && pushRuntimeFilter(c, n.Left, key, filter) {
			n.Filters = append(n.Filters, filter)
		}
	}
	return node
}

// pushRuntimeFilter reports whether some scan below node has taken the filter.
func pushRuntimeFilter(c *pass.Context, node plan.Node, key *expr.Expr, filter *plan.RuntimeFilter) (taken bool) {
	if key = key.Bare(); key.Op != expr.Column || expr.Position(node.Columns(), key.ID) < 0 ||
		slices.ContainsFunc(plan.Exprs(node), (*expr.Expr).Volatile) {
		return false
	}
	push := func(input plan.Node, key *expr.Expr) { taken = pushRuntimeFilter(c, input, key, filter) || taken }
	switch n := node.(type) {
	case *plan.Scan:
		if taken = n.Index == nil && n.Relation.Kind == catalog.Heap && c.Large(c.Statistics.Rows(n.Relation)); taken {
			n.RuntimeFilters = append(slices.Clip(n.RuntimeFilters), plan.FilteredColumn{Filter: filter, Column: key.ID})
		}
	case *plan.Project:
		push(n.Input, n.Exprs[expr.Position(n.Vars, key.ID)])
	case *plan.Aggregate:
		if i := expr.Position(n.KeyVars, key.ID); i >= 0 {
			push(n.Input, n.Keys[i])
		}
	case *plan.Filter, *plan.Append:
		for _, input := range plan.Inputs(n) {
			push(input, key)
		}
	case *plan.Join:
		// A row that is dropped below an outer join may leave NULLs in its place, and the filter's join drops those too.
		push(n.Left, key)
		push(n.Right, key)
		// What equals the key in every row that counts is filtered alike.
		for i := 0; i < len(n.LeftKeys) && !n.Kind.KeepsUnmatchedLeft() && !n.Kind.KeepsUnmatchedRight(); i++ {
			if n.LeftKeys[i].Bare().Equal(key) {
				push(n.Right, n.RightKeys[i])
			}
		}
	}
	return taken
}
