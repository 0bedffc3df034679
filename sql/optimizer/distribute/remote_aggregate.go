package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// remoteAggregate aggregates each foreign input apart: on its server if possible, or else as its rows arrive.
func remoteAggregate(c *pass.Context, n *plan.Aggregate) plan.Node {
	rule := pass.PushRemoteAggregate
	if len(n.Calls) == 0 {
		rule = pass.PushRemoteDistinct
	}
	whole := func(input plan.Node) plan.Node { copied := *n; copied.Input = input; return &copied }
	if remote := orHere(c, rule, nil, n.Input, whole); remote != nil {
		return remote
	}
	dropRemoteDuplicates(c, n)
	all, ok := n.Input.(*plan.Append)
	if !ok || !props.ReadsServers(all) || !c.Settings.EnablePartitionwiseAggregate || !n.Splittable() && n.Phase != plan.Partial {
		return n
	}
	partial := whole
	if n.Phase != plan.Partial {
		partial = c.Split(n)
	}
	foreign, local := expr.Partition(all.Inputs, props.ReadsServers)
	parts := &plan.Append{Vars: partial(all).Columns()}
	if len(local) > 0 {
		parts.Inputs = append(parts.Inputs, partial(plan.Flatten(&plan.Append{Vars: all.Vars, Inputs: local})))
	}
	for _, input := range foreign {
		parts.Inputs = append(parts.Inputs, orHere(c, rule, partial(input), input, partial))
	}
	if n.Phase == plan.Partial {
		return parts
	}
	n.Input = parts
	return n
}

// eachInput rewrites the inputs of a node if it is an Append, and otherwise the node.
func eachInput(node *plan.Node, rewrite func(plan.Node) plan.Node) {
	if all, ok := (*node).(*plan.Append); ok {
		plan.MapInputs(all, rewrite)
	} else {
		*node = rewrite(*node)
	}
}

// dropRemoteDuplicates has servers send each row once, to aggregates that all have DISTINCT.
func dropRemoteDuplicates(c *pass.Context, n *plan.Aggregate) {
	if len(n.Calls) > 0 && props.Repeatable(n) && !slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return !call.Distinct }) {
		sendDistinct(c, &n.Input, expr.Columns(plan.Exprs(n)...).Filter(n.Input.Columns()))
	}
}

// sendDistinct has the servers of a node's foreign inputs drop the rows that repeat some columns, which are all that is read of them.
func sendDistinct(c *pass.Context, node *plan.Node, columns []expr.Var) {
	if len(columns) == 0 || !expr.AllExact(expr.Exprs(columns)...) ||
		slices.ContainsFunc(columns, func(v expr.Var) bool { return v.Type.Kind != vector.Int && v.Type.Category != types.CategoryString }) {
		return
	}
	if all, ok := (*node).(*plan.Append); ok && props.ReadsServers(all) {
		all.Vars = columns
	}
	eachInput(node, func(input plan.Node) plan.Node {
		return orHere(c, pass.PushRemoteDistinct, input, input, func(rows plan.Node) plan.Node {
			return &plan.Aggregate{Input: rows, Keys: expr.Exprs(columns), KeyVars: columns}
		})
	})
}
