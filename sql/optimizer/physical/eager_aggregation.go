package physical

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
)

// minReduction is by how much a grouping must shrink the rows, to repay doing it twice.
var minReduction = threshold.Of[float64](4, 0)

// AggregateEarly groups the rows of a large table by their join keys before they are joined, and finishes the groups afterwards.
// This is eager aggregation (Yan and Larson, 1995). A partial result that joins two rows is counted twice, as its own rows would be.
// It follows the probe sides of hash joins, which keep their runtime filters.
func AggregateEarly(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Aggregate)
	if n == nil || !isInnerHashJoin(n.Input) || !n.Splittable() && n.Phase != plan.Partial || !props.Repeatable(n) || props.ReadsServers(n) {
		return node
	}
	var args []*expr.Expr
	for _, call := range n.Calls {
		// Rows that a join would drop are now computed with, and a list would show their new order.
		if call.Call.CanFail() || call.ShowsOrder() && call.Call.Func.Aggregate.Extreme == 0 {
			return node
		}
		args = append(args, call.Call.Args...)
	}
	var best *plan.Join
	var bestKeys []expr.Var
	rows := c.Rows(n.Input)
	fewest, above := rows/minReduction, slices.Clone(n.Keys)
	for below := n.Input; isInnerHashJoin(below) && c.Large(rows); below = below.(*plan.Join).Left {
		join := below.(*plan.Join)
		if !props.Repeatable(join) || !expr.Columns(args...).Within(plan.ColumnSet(join.Left)) {
			break
		}
		above = append(above, plan.Exprs(join)...)
		keys := expr.Columns(slices.Concat(above, filtersAbove(n, join.Left))...).Filter(join.Left.Columns())
		if values := expr.Exprs(keys); len(keys) > 0 && expr.AllExact(values...) && !slices.ContainsFunc(values, lacksEquality) {
			if groups := c.Groups(join.Left, values); groups <= fewest {
				best, bestKeys, fewest = join, keys, groups
			}
		}
	}
	if best != nil {
		splitAt(c, n, &best.Left, bestKeys)
	}
	return n
}

func isInnerHashJoin(node plan.Node) bool {
	join, ok := node.(*plan.Join)
	return ok && join.Kind == plan.Inner && join.Method == plan.Hash
}

func lacksEquality(e *expr.Expr) bool { return e.Type.Order() == nil }

// staysAbove reports whether a call's FILTER must wait for the joins above a node.
func staysAbove(call plan.AggregateCall, node plan.Node) bool {
	return call.Filter != nil && (call.Filter.CanFail() || !plan.Within(node)(call.Filter))
}

func filtersAbove(n *plan.Aggregate, node plan.Node) (filters []*expr.Expr) {
	for _, call := range n.Calls {
		if staysAbove(call, node) {
			filters = append(filters, call.Filter)
		}
	}
	return filters
}

// splitAt puts the Partial phase of an aggregate over a node below it. Calls that differ only in a FILTER above share a state.
func splitAt(c *pass.Context, n *plan.Aggregate, node *plan.Node, keys []expr.Var) {
	partial := &plan.Aggregate{Input: *node, Keys: expr.Exprs(keys), KeyVars: keys, Phase: plan.Partial}
	shares := n.Phase == plan.Complete
	if n.Phase = plan.Combine; shares {
		n.Phase = plan.Final
		c.AddStates(n.Calls)
	}
	for i := range n.Calls {
		call := &n.Calls[i]
		if staysAbove(*call, *node) {
			call.StateFilter, call.Filter = call.Filter, nil
		}
		same := slices.IndexFunc(partial.Calls, func(other plan.AggregateCall) bool {
			return other.Call.Equal(call.Call) && other.Filter.Equal(call.Filter)
		})
		if same >= 0 && shares {
			call.State = partial.Calls[same].State
		} else {
			partial.Calls = append(partial.Calls, plan.AggregateCall{Var: call.Var, Call: call.Call, Filter: call.Filter, State: call.State})
		}
	}
	*node = partial
}
