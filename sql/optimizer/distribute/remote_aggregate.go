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
	if !ok || !props.ReadsServers(all) || !c.Settings.EnablePartitionwiseAggregate {
		return n
	} else if !n.Splittable() && n.Phase != plan.Partial {
		countRemoteDuplicates(c, n, all)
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

// countRemoteDuplicates has servers send each row once with its count, if that makes far fewer, and repeats the rows here.
// It serves the aggregates that have no partial results, such as a percentile of whole milliseconds.
func countRemoteDuplicates(c *pass.Context, n *plan.Aggregate, all *plan.Append) {
	columns := expr.Columns(plan.Exprs(n)...).Filter(all.Vars)
	values := expr.Exprs(columns)
	if n.Phase != plan.Complete || !props.Repeatable(n) || len(columns) == 0 || !expr.AllExact(values...) ||
		slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type.Order() == nil }) ||
		!slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return !call.Distinct }) || slices.ContainsFunc(n.Calls, listsAsRowsCome) ||
		!c.WorthReducing(all) || c.Groups(all, values)*float64(len(all.Inputs))*rereadGain > c.Rows(all) {
		return
	}
	all.Vars = columns
	plan.MapInputs(all, func(input plan.Node) plan.Node {
		count := plan.AggregateCall{Call: c.Call("count")}
		count.Var = c.Names.For(count.Call)
		counted := orHere(c, pass.PushRemoteAggregate, nil, input, func(rows plan.Node) plan.Node {
			return &plan.Aggregate{Input: rows, Keys: slices.Clone(values), KeyVars: columns, Calls: []plan.AggregateCall{count}}
		})
		if counted == nil {
			return input
		}
		series := c.Call("generate_series", expr.NewInt8(1), count.Var.Expr())
		return &plan.ProjectSet{Input: counted, Calls: []plan.SetCall{{Call: series, Vars: []expr.Var{c.Names.For(series)}}}}
	})
}

// listsAsRowsCome reports whether a call's result may show the order of its input, as array_agg with no ORDER BY does.
func listsAsRowsCome(call plan.AggregateCall) bool {
	return call.ShowsOrder() && !call.Distinct && len(call.Order) == 0 && len(call.Call.Func.Aggregate.State) == 0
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
