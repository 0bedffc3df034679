package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
)

func (o *optimizer) appendMode() settings.AppendMode {
	if !o.Settings.EnableAsyncAppend {
		return settings.AppendSync
	}
	return o.Settings.AppendMode
}

// markAsync lets an Append run its foreign inputs in the background. With none, it stays a plain loop.
func (o *optimizer) markAsync(node plan.Node) plan.Node {
	n, enabled := plan.AsAppend(node), o.appendMode() != settings.AppendSync
	_, merges := node.(*plan.MergeAppend)
	if merges {
		enabled = o.Settings.EnableAsyncAppend && o.Settings.EnableAsyncMergeAppend
	}
	if n == nil || !enabled || !slices.ContainsFunc(n.Inputs, o.asyncCapable) {
		return node
	}
	for _, input := range n.Inputs {
		n.Async = append(n.Async, o.asyncCapable(input))
	}
	n.Budgeted = !merges && o.appendMode() == settings.AppendByWorkers
	return node
}

// asyncCapable reports whether a node is a foreign scan below a chain of nodes that need nothing of the connection.
func (o *optimizer) asyncCapable(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.ForeignScan:
		return n.Remote.Async()
	case *plan.Project, *plan.Filter, *plan.Aggregate, *plan.Sort, *plan.Limit, *plan.Unique, *plan.ProjectSet:
		return repeatable(n) && !o.needsSession(n) && o.asyncCapable(plan.Inputs(n)[0])
	}
	return false
}
