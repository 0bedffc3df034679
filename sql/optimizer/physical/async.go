package physical

import (
	"slices"

	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/settings"
)

func appendMode(c *pass.Context) settings.AppendMode {
	if !c.Settings.EnableAsyncAppend {
		return settings.AppendSync
	} else if hasPolicy(c) {
		return settings.AppendAsync
	}
	return c.Settings.AppendMode
}

func hasPolicy(c *pass.Context) bool { return c.Settings.AppendPolicy != settings.Builtin }

// MarkAsync lets an Append run its foreign inputs in the background. With none, it stays a plain loop.
func MarkAsync(c *pass.Context, node plan.Node) plan.Node {
	n, enabled := plan.AsAppend(node), appendMode(c) != settings.AppendSync
	_, merges := node.(*plan.MergeAppend)
	if merges {
		enabled = c.Settings.EnableAsyncAppend && c.Settings.EnableAsyncMergeAppend
	}
	if n == nil || !enabled || !slices.ContainsFunc(n.Inputs, func(input plan.Node) bool { return asyncCapable(c, input) }) {
		return node
	}
	for _, input := range n.Inputs {
		n.Async = append(n.Async, asyncCapable(c, input))
	}
	if !merges && hasPolicy(c) && !props.Volatile(n) { // a policy may run an input twice
		n.Policy = c.Settings.AppendPolicy
		for _, input := range n.Inputs {
			n.Estimates = append(n.Estimates, c.Rows(input))
		}
	}
	n.Budgeted = !merges && appendMode(c) == settings.AppendByWorkers
	return node
}

// asyncCapable reports whether a node is a foreign scan below a chain of nodes that need nothing of the connection.
func asyncCapable(c *pass.Context, node plan.Node) bool {
	switch n := node.(type) {
	case *plan.ForeignScan:
		return n.Remote.Async()
	case *plan.Project, *plan.Filter, *plan.Aggregate, *plan.Sort, *plan.Limit, *plan.Unique, *plan.ProjectSet:
		return props.Repeatable(n) && !needsSession(c, n) && asyncCapable(c, plan.Inputs(n)[0])
	}
	return false
}
