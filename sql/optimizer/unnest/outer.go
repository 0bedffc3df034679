package unnest

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// outer is the rows that some subqueries are asked about. It gains a join for each that is unnested.
type outer struct {
	*pass.Context
	node plan.Node
	// wanted bounds how many of its rows will be read.
	wanted float64
	// order is that of the rows before the first join, which does not keep it.
	order  []plan.SortKey
	joined bool
	// stored has the WITH queries that hold its rows for domains. A later one may read an earlier one.
	stored []*plan.With
}

func newOuter(c *pass.Context, node plan.Node, wanted float64) *outer {
	return &outer{Context: c, node: node, wanted: wanted}
}

// noteOrder comes before the rows are first joined or stored.
func (o *outer) noteOrder() {
	if o.joined {
		return
	}
	o.joined, o.order = true, slices.Clone(props.Ordering(o.node))
	if sort, ok := o.node.(*plan.Sort); ok && !expr.EffectsOf(plan.KeyExprs(o.order)...).Has(expr.ReadsTables) {
		o.node = sort.Input
	} else if keys := expr.Join(expr.And, plan.KeyExprs(o.order)...); !plan.Within(o.node)(keys) || keys.HasSubquery() {
		number := o.Call("row_number")
		call := plan.WindowCall{Var: o.Names.For(number), Call: number}
		o.node, o.order = &plan.Window{Input: o.node, Calls: []plan.WindowCall{call}}, []plan.SortKey{{Expr: call.Var.Expr()}}
	}
}

func (o *outer) join(kind plan.JoinKind, right plan.Node, on []*expr.Expr) *plan.Join {
	o.noteOrder()
	join := &plan.Join{Kind: kind, Left: o.node, Right: right, On: on}
	o.node, o.Unnested = join, true
	return join
}

// finish returns the rows, in their first order, with the columns of the joins.
func (o *outer) finish() plan.Node {
	node := o.node
	if len(o.order) > 0 {
		node = &plan.Sort{Input: node, Keys: o.order}
	}
	for _, with := range slices.Backward(o.stored) {
		with.Input, node = node, with
	}
	return node
}

// mayUnnest reports whether a tree that reads some outer values can be made a join, and would be cheaper so.
func (o *outer) mayUnnest(body plan.Node, params []expr.Var, args []*expr.Expr, stops bool) bool {
	return !props.Volatile(body) && !props.Volatile(o.node) && !expr.EffectsOf(args...).Has(expr.Volatile) &&
		!slices.Contains(identities(args), nil) && !props.AtMostOneRow(o.node) &&
		(&dependent{params: params}).supports(body) && o.cheaperAsJoin(body, params, stops)
}
