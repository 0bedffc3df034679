package rewrite

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
)

// limitGain is by how much a LIMIT must cut the rows below it, for a plan to be shaped around it.
var limitGain = threshold.Of[float64](4, 0)

// PushLimits cuts the left input of a left join to the rows that a LIMIT above can reach, if they alone decide the order.
// Each of them yields at least one row, so the others would come too late. The Limit stays, since each may yield several.
func PushLimits(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Limit)
	if n == nil || n.Count == nil || !props.Repeatable(n) || c.Statement.ChangesSession {
		return node
	}
	input, keys := &n.Input, []plan.SortKey(nil)
	if sort, ok := n.Input.(*plan.Sort); ok && props.Repeatable(sort) {
		input, keys = &sort.Input, sort.Keys
	}
	// The target is the lowest input that has all the keys, and is below a join.
	var target *plan.Node
	var targetKeys []plan.SortKey
	for !plan.OwnEffects(*input).Has(expr.Volatile) {
		if project, ok := (*input).(*plan.Project); ok {
			below := project.KeysBelow(keys)
			if len(below) < len(keys) || slices.ContainsFunc(plan.KeyExprs(below), (*expr.Expr).HasSubquery) {
				break
			}
			input, keys = &project.Input, below
		} else if join, ok := (*input).(*plan.Join); ok && keepsEveryLeftRow(join) && !props.Volatile(join.Right) && join.HasLeftKeys(keys) {
			input = &join.Left
			target, targetKeys = input, keys
		} else {
			break
		}
	}
	if target == nil || isLimit(*target) || keys == nil && n.Ties != nil || !cutsMany(c, n, *target) {
		return node
	}
	first := &plan.Limit{Input: *target, Count: simplify.RowsReached(c, n)}
	if targetKeys != nil {
		first.Input = &plan.Sort{Input: *target, Keys: slices.Clone(targetKeys)}
	}
	if n.Ties != nil {
		first.Ties = plan.KeyExprs(targetKeys)
	}
	*target = first
	c.Forget()
	return node
}

func isLimit(node plan.Node) bool {
	_, ok := node.(*plan.Limit)
	return ok
}

// keepsEveryLeftRow also holds of a join with no condition to an aggregate with no keys, as ORMs write to nest rows.
func keepsEveryLeftRow(n *plan.Join) bool {
	right := n.Right
	if project, ok := right.(*plan.Project); ok {
		right = project.Input
	}
	total, _ := right.(*plan.Aggregate)
	return n.Kind == plan.Left || n.Kind == plan.Inner && len(n.On) == 0 && total != nil && len(total.Keys) == 0
}

// cutsMany reports whether a node has far more rows than a limit reaches. A limit that is not yet known is taken to be short.
func cutsMany(c *pass.Context, n *plan.Limit, node plan.Node) bool {
	const page = 50
	wanted := estimate.RowsWanted(n.Count, n.Offset)
	if expr.HasParam(plan.Exprs(n)...) {
		wanted = page
	}
	return c.Rows(node) > limitGain*wanted
}

// SplitTotals computes "count(*) OVER ()" below a LIMIT by a subquery, as for a page of results with their number.
// The page can then be found by an index or on each shard, and the other rows need only be counted.
func SplitTotals(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Limit)
	if n == nil || n.Count == nil || c.Statement.ChangesSession {
		return node
	}
	input := &n.Input
	for {
		switch below := (*input).(type) {
		case *plan.Sort:
			input = &below.Input
		case *plan.Project:
			input = &below.Input
		case *plan.Window:
			if totalsOnly(below) && cheapToReadAgain(c, below.Input) && cutsMany(c, n, below.Input) {
				*input = asSubqueries(c, below)
				return pass.EachNode(DeferProjections)(c, node) // out of the way of the Sort
			}
			return node
		default:
			return node
		}
	}
}

// totalsOnly reports whether each call of a window is an aggregate of all its rows, in any order. Each will read them again.
func totalsOnly(n *plan.Window) bool {
	const mostCalls = 3
	return len(n.Partition)+len(n.Order) == 0 && len(n.Calls) <= mostCalls && props.Repeatable(n) && props.Outer(n).Empty() &&
		!slices.ContainsFunc(n.Calls, func(call plan.WindowCall) bool {
			frame := call.Frame
			whole := frame.Exclude == plan.ExcludeNothing && frame.Start.Unbounded && (frame.End.Unbounded || frame.Unit == plan.RangeUnit && frame.End.Offset == nil)
			return !whole || call.Call.Func.Aggregate == nil || (&plan.AggregateCall{Call: call.Call}).ShowsOrder()
		})
}

// cheapToReadAgain reports whether a tree only scans and joins tables, and yields enough of their rows that storing those would cost as much.
func cheapToReadAgain(c *pass.Context, tree plan.Node) bool {
	const fewestKept = 0.02
	return props.ScansAndJoins(tree) && c.WorthReducing(tree) && (c.ReadsServers(tree) || c.Rows(tree) >= fewestKept*access.TableRows(c, tree))
}

func asSubqueries(c *pass.Context, n *plan.Window) plan.Node {
	project := plan.Extend(n.Input)
	for _, call := range n.Calls {
		total := &plan.Aggregate{Input: n.Input, Calls: []plan.AggregateCall{{Var: call.Var, Call: call.Call, Filter: call.Filter}}}
		value := expr.New(expr.Subquery, call.Var.Type)
		value.Plan = plan.NewCloner(c.Names).Subquery(&plan.Subquery{Kind: plan.Scalar, Input: total, Result: call.Var})
		project.Add(call.Var, value)
	}
	return project
}
