package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// splitDistinct makes "count(DISTINCT x) GROUP BY k" count the groups of "GROUP BY k, x". Those can be found
// by workers and by shards, and can spill, where a set of seen values for each aggregate cannot.
func (o *optimizer) splitDistinct(node plan.Node) plan.Node {
	n, _ := node.(*plan.Aggregate)
	if n == nil || len(n.Calls) == 0 || !o.enabled(SplitDistinct) || !repeatable(n) {
		return node
	}
	args := n.Calls[0].Call.Args
	if slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
		return !call.Distinct || call.Filter != nil || len(call.Order) > 0 || call.ShowsOrder() ||
			!slices.EqualFunc(call.Call.Args, args, (*expr.Expr).Equal)
	}) || !o.large(o.rows(n.Input)) {
		return node
	}
	inner := &plan.Aggregate{Input: n.Input, Keys: slices.Concat(n.Keys, args)}
	for _, key := range inner.Keys {
		inner.KeyVars = append(inner.KeyVars, o.names.For(key))
	}
	o.noteOrigins(inner)
	values := expr.Exprs(inner.KeyVars)
	n.Input, n.Keys = inner, slices.Clip(values[:len(n.Keys)])
	for i := range n.Calls {
		n.Calls[i].Call = n.Calls[i].Call.WithArgs(values[len(n.Keys):]...)
		n.Calls[i].Distinct = false
	}
	return n
}
