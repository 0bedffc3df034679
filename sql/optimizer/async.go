package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/plan"
)

// markAsync lets an Append run its foreign inputs in the background. With none, it stays a plain loop.
func (o *optimizer) markAsync(node plan.Node) plan.Node {
	n, enabled := plan.AsAppend(node), o.Settings.EnableAsyncAppend
	if _, merges := node.(*plan.MergeAppend); merges {
		enabled = o.Settings.EnableAsyncMergeAppend
	}
	if n != nil && enabled && slices.ContainsFunc(n.Inputs, asyncCapable) {
		for _, input := range n.Inputs {
			n.Async = append(n.Async, asyncCapable(input))
		}
	}
	return node
}

// asyncCapable reports whether a node is a foreign scan below a chain of nodes that need nothing of the connection.
func asyncCapable(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.ForeignScan:
		return n.Remote.Async()
	case *plan.Project, *plan.Filter, *plan.Aggregate, *plan.Sort, *plan.Limit, *plan.Unique, *plan.ProjectSet:
		return repeatable(n) && asyncCapable(plan.Inputs(n)[0])
	}
	return false
}
