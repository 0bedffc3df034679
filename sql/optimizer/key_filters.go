package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// pushKeyFilters lets the scans below a hash join's left input drop the rows whose key its right input lacks.
// That is safe if the join yields nothing for such rows, and no node between does anything else with them.
func (o *optimizer) pushKeyFilters(node plan.Node) plan.Node {
	n, _ := node.(*plan.Join)
	if n == nil || n.Merge || n.Kind.KeepsUnmatchedLeft() || !o.enabled(PushKeyFilters) {
		return node
	}
	for i, key := range n.LeftKeys {
		if filter := (&plan.KeyFilter{Key: i}); key.Type.Kind == vector.Int && o.pushKeyFilter(n.Left, key, filter) {
			n.Filters = append(n.Filters, filter)
		}
	}
	return node
}

// pushKeyFilter reports whether some scan below node has taken the filter.
func (o *optimizer) pushKeyFilter(node plan.Node, key *expr.Expr, filter *plan.KeyFilter) (taken bool) {
	if key = key.Bare(); key.Op != expr.Column || expr.Position(node.Columns(), key.ID) < 0 ||
		slices.ContainsFunc(plan.Exprs(node), (*expr.Expr).Volatile) {
		return false
	}
	push := func(input plan.Node, key *expr.Expr) { taken = o.pushKeyFilter(input, key, filter) || taken }
	switch n := node.(type) {
	case *plan.Scan:
		if taken = n.Index == nil && n.Relation.Kind == catalog.Heap && o.large(o.Statistics.Rows(n.Relation)); taken {
			n.Sieves = append(slices.Clip(n.Sieves), plan.Sieve{Filter: filter, Column: key.ID})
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

// trimScan keeps the columns that only a scan's filter reads from being copied by the nodes above it.
func trimScan(node plan.Node) plan.Node {
	if n, ok := node.(*plan.Scan); ok && n.Needed != nil && n.Index == nil {
		if vars := n.Needed.Filter(n.Vars); len(vars) < len(n.Vars) {
			return &plan.Project{Input: n, Vars: vars, Exprs: expr.Exprs(vars)}
		}
	}
	return node
}
