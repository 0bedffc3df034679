package rewrite

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// SplitDistinct makes "count(DISTINCT x) GROUP BY k" count the groups of "GROUP BY k, x". Those can be found
// by workers and by shards, and can spill, where a set of seen values for each aggregate cannot.
func SplitDistinct(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Aggregate)
	if n == nil || len(n.Calls) == 0 || !props.Repeatable(n) {
		return node
	}
	args := n.Calls[0].Call.Args
	if slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
		return !call.Distinct || call.Filter != nil || len(call.Order) > 0 || call.ShowsOrder() ||
			!slices.EqualFunc(call.Call.Args, args, (*expr.Expr).Equal)
	}) || !c.WorthReducing(n.Input) {
		return node
	}
	inner := c.GroupBy(n.Input, slices.Concat(n.Keys, args))
	values := expr.Exprs(inner.KeyVars)
	n.Input, n.Keys = inner, slices.Clip(values[:len(n.Keys)])
	for i := range n.Calls {
		n.Calls[i].Call = n.Calls[i].Call.WithArgs(values[len(n.Keys):]...)
		n.Calls[i].Distinct = false
	}
	return n
}
