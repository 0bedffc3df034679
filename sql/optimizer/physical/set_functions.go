package physical

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// FlattenSetFunctions computes "FROM t, unnest(t.tags)" as if the call were in the select list.
// That fills whole batches, where a join would start again for each row of t.
func FlattenSetFunctions(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Join)
	if n == nil || n.Kind != plan.Inner || len(n.Params) == 0 || !props.Repeatable(n) ||
		slices.ContainsFunc(n.Args, func(arg *expr.Expr) bool { return arg.Op != expr.Column }) {
		return node
	}
	right, conditions := n.Right, []*expr.Expr(nil)
	if filter, ok := right.(*plan.Filter); ok && props.Repeatable(filter) {
		right, conditions = filter.Input, filter.Conditions
	}
	set, _ := right.(*plan.ProjectSet)
	if set == nil || !props.Repeatable(set) || !isOneRow(set.Input) {
		return node
	}
	flat := &plan.ProjectSet{Input: n.Left, Calls: slices.Clone(set.Calls), Ordinality: set.Ordinality}
	plan.MapExprs(flat, func(e *expr.Expr) *expr.Expr { return e.Substitute(n.Params, n.Args) })
	return plan.NewFilter(flat, slices.Concat(simplify.Substitute(c, conditions, n.Params, n.Args), n.On))
}

func isOneRow(node plan.Node) bool {
	values, _ := node.(*plan.Values)
	return values != nil && len(values.Rows) == 1 && len(values.Vars) == 0
}
