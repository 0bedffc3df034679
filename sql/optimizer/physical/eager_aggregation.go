package physical

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// minReduction is by how much a grouping must shrink the rows, to repay doing it twice.
var minReduction = threshold.Of[float64](4, 0)

// AggregateEarly groups the rows of a large table by their join keys before they are joined, and finishes the groups afterwards.
// This is eager aggregation (Yan and Larson, 1995). A partial result that joins two rows is counted twice, as its own rows would be.
// It follows the probe sides of hash joins, which keep their runtime filters.
func AggregateEarly(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Aggregate)
	if n == nil || !n.Splittable() && n.Phase != plan.Partial || !props.Repeatable(n) {
		return node
	}
	if computeKeysBelow(c, n); !groupsBelow(n.Input) && !groupsBelowOuter(n) {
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
	fewest, above := c.Rows(n.Input)/minReduction, slices.Clone(n.Keys)
	for below := n.Input; (below == n.Input || groupsBelow(below)) && c.WorthReducing(n.Input); below = below.(*plan.Join).Left {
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
		if join.Kind == plan.Right {
			break
		}
	}
	if best == nil {
		return n
	}
	splitAt(c, n, &best.Left, bestKeys)
	for i := 0; i < len(n.Calls) && best.Kind == plan.Right; i++ { // a row that matched nothing has no state
		n.Calls[i].StateFilter = expr.New(expr.IsNotNull, types.Bool, best.LeftKeys[0])
	}
	return n
}

// computeKeysBelow makes columns of the keys that a grouping and the join below it compute from foreign rows, if they have few values.
// A server can then group by the day, and not by each time that the day is computed from.
func computeKeysBelow(c *pass.Context, n *plan.Aggregate) {
	join, _ := n.Input.(*plan.Join)
	if join == nil || join.Method != plan.Hash || !props.ReadsServers(join.Left) || props.Server(join) != 0 || !props.Repeatable(join) {
		return
	}
	keys := slices.Clone(join.LeftKeys) // these are computed for every row as it is
	for _, key := range n.Keys {
		if !join.Kind.KeepsUnmatchedRight() && plan.Within(join.Left)(key) && !key.FailsOnRows() {
			keys = append(keys, key)
		}
	}
	project := plan.Extend(join.Left)
	for _, key := range keys {
		if key.Bare().Op == expr.Column || key.Fixed() || c.Groups(join.Left, []*expr.Expr{key}) > c.Rows(join.Left)/minReduction {
			continue
		}
		v := c.Names.For(key)
		project.Add(v, key)
		named := func(e *expr.Expr) *expr.Expr {
			if e.Equal(key) {
				return v.Expr()
			}
			return nil
		}
		lists := [][]*expr.Expr{join.LeftKeys, join.Keyed}
		if !join.Kind.KeepsUnmatchedRight() {
			lists = append(lists, n.Keys)
		}
		for _, list := range lists {
			for i, e := range list {
				list[i] = e.Replace(named)
			}
		}
	}
	if !project.PassesThrough() {
		join.Left = project
		c.Forget()
	}
}

// groupsBelow reports whether a node is a join whose left rows may be grouped first. It may not be one that a server could compute whole.
func groupsBelow(node plan.Node) bool {
	join, ok := node.(*plan.Join)
	if !ok || join.Method != plan.Hash {
		return false
	} else if !props.ReadsServers(join) {
		return join.Kind == plan.Inner
	}
	return props.Server(join) == 0 && (join.Kind == plan.Inner || join.Kind == plan.Left || join.Kind == plan.Semi || join.Kind == plan.Anti)
}

// groupsBelowOuter is groupsBelow for a grouping of a join that fills foreign rows with NULLs. Its calls must pass over those.
func groupsBelowOuter(n *plan.Aggregate) bool {
	join, ok := n.Input.(*plan.Join)
	return ok && join.Method == plan.Hash && join.Kind == plan.Right && props.ReadsServers(join.Left) && props.Server(join) == 0 &&
		join.LeftKeys[0].Bare().Op == expr.Column && join.Keyed[0].Op == expr.Call && !slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
		return call.Filter != nil || call.Call.Func.CalledOnNull || len(call.Call.Args) != 1 || call.Call.Args[0].Bare().Op != expr.Column
	})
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
