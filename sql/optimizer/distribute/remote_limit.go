package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// remoteLimit gives a limit to the one server below it. With several, each sends only the rows that the limit can
// reach, and the Sort and the Limit stay: three partitions that each send their first 10 rows still send 30.
func remoteLimit(c *pass.Context, n *plan.Limit) plan.Node {
	if !props.Repeatable(n) {
		return n
	}
	whole := func(rows plan.Node) plan.Node {
		return &plan.Limit{Input: rows, Count: n.Count, Offset: n.Offset, Ties: n.Ties}
	}
	if remote := orHere(c, pass.PushRemoteLimit, nil, n.Input, whole); remote != nil {
		return remote
	} else if n.Count == nil || !props.ReadsServers(n) {
		return n
	}
	input, keys := &n.Input, []plan.SortKey(nil)
	if sort, ok := n.Input.(*plan.Sort); ok {
		input, keys = &sort.Input, sort.Keys
	}
	for join, ok := (*input).(*plan.Join); ok && join.LeftAllMatch && join.HasLeftKeys(keys); join, ok = (*input).(*plan.Join) {
		input = &join.Left
	}
	first := plan.Limit{Count: simplify.RowsReached(c, n), Ties: n.Ties}
	if groups, ok := (*input).(*plan.Aggregate); ok && keys != nil && groups.Phase == plan.Final && expr.Columns(plan.KeyExprs(keys)...).Within(expr.SetOf(groups.KeyVars)) {
		// A group that is among the first of all is among the first of each server that has a part of it, if those that tie come too.
		if input = &groups.Input; len(groups.Calls) > 0 {
			first.Ties = plan.KeyExprs(keys)
		}
		if !sendsEachGroupOnce(*input, groups) {
			return n
		}
	}
	eachInput(input, func(node plan.Node) plan.Node {
		return orHere(c, pass.PushRemoteLimit, node, node, func(rows plan.Node) plan.Node {
			own := first
			if own.Input = rows; keys != nil {
				own.Input = &plan.Sort{Input: rows, Keys: keys}
			}
			return &own
		})
	})
	return n
}

// sendsEachGroupOnce reports whether a grouping's input is foreign scans that have all grouped by its own keys.
func sendsEachGroupOnce(input plan.Node, groups *plan.Aggregate) bool {
	all, ok := input.(*plan.Append)
	return ok && !slices.ContainsFunc(all.Inputs, func(part plan.Node) bool {
		scan, _ := part.(*plan.ForeignScan)
		if scan == nil {
			return true
		}
		partial, _ := scan.Pushed.(*plan.Aggregate)
		return partial == nil || !slices.EqualFunc(partial.KeyVars, groups.KeyVars, func(a, b expr.Var) bool { return a.ID == b.ID })
	})
}
