package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// thinRanks has each server send only its own first rows of each partition, for a filter such as "row_number() OVER w <= 3".
// A row's rank among all the rows is no lower than among one server's, so the others could not pass. The window is still computed here.
func thinRanks(c *pass.Context, n *plan.Filter) {
	window, _ := n.Input.(*plan.Window)
	if window == nil || !window.OnlyRanks() || !props.Repeatable(window) || plan.OwnEffects(n).Has(expr.Volatile) {
		return
	}
	sort, _ := window.Input.(*plan.Sort)
	call, limit := rankLimit(window, n.Conditions)
	if sort == nil || limit == nil || len(sort.Keys) != len(window.Partition)+len(window.Order) {
		return
	}
	rows, partition := rankedRows(&sort.Input, window)
	if !c.WorthReducing(*rows) {
		return
	}
	c.WantParamsIf(limit.HasOp(expr.Param) && limit.CanFail()) // as a constant it can be sent
	*rows = projectRemoteParts(*rows)
	eachInput(rows, func(input plan.Node) plan.Node {
		return orHere(c, pass.PushRemoteWindow, input, input, func(rows plan.Node) plan.Node {
			rank := plan.WindowCall{Var: c.Names.For(call.Call), Call: call.Call, Frame: call.Frame}
			sorted := &plan.Sort{Input: rows, Keys: slices.Concat(plan.Ascending(partition), window.Order)}
			ranked := &plan.Window{Input: sorted, Partition: partition, Order: window.Order, Calls: []plan.WindowCall{rank}}
			first := plan.NewFilter(ranked, []*expr.Expr{c.Operator("<=", rank.Var.Expr(), limit)})
			return &plan.Project{Input: first, Vars: rows.Columns(), Exprs: expr.Exprs(rows.Columns())}
		})
	})
}

// rankLimit finds a call that some conditions keep at or below a value. That is nil if there is none.
func rankLimit(window *plan.Window, conditions []*expr.Expr) (plan.WindowCall, *expr.Expr) {
	for _, e := range conditions {
		for _, call := range window.Calls {
			compare, limit := e.Versus(call.Var.Expr().Equal)
			if compare != 0 && compare&builtin.Greater == 0 && limit.Fixed() && !limit.HasSubquery() {
				return call, limit
			}
		}
	}
	return plan.WindowCall{}, nil
}

// rankedRows returns the rows that a window's input comes from, and keys that put them in one partition.
// It looks through a join on keys alone, as unnesting makes of a LIMIT: rows with equal keys meet the same others, and so stay together.
func rankedRows(input *plan.Node, window *plan.Window) (rows *plan.Node, partition []*expr.Expr) {
	join, _ := (*input).(*plan.Join)
	if join == nil || join.Kind != plan.Inner || join.Method != plan.Hash || len(join.On) > 0 || !props.Repeatable(join) {
		return input, window.Partition
	}
	own, others := expr.Partition(window.Partition, plan.Within(join.Left))
	read := slices.Concat(own, plan.KeyExprs(window.Order))
	if !plan.Within(join.Right)(expr.Join(expr.And, others...)) || !plan.Within(join.Left)(expr.Join(expr.And, read...)) ||
		slices.ContainsFunc(read, (*expr.Expr).CanFail) { // the join may drop the row that would fail
		return input, window.Partition
	}
	return &join.Left, slices.Concat(join.LeftKeys, own)
}
