package pass

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// Operator applies a built-in operator. If there is none for the types, the statement fails.
func (c *Context) Operator(name string, args ...*expr.Expr) *expr.Expr {
	return c.resolved(binder.Operator(name, args...))
}

// Call is Operator for a built-in function.
func (c *Context) Call(name string, args ...*expr.Expr) *expr.Expr {
	return c.resolved(binder.Call(name, args...))
}

func (c *Context) resolved(e *expr.Expr, err error) *expr.Expr {
	if c.Fail(err); err != nil {
		return expr.NewNull(types.Bool)
	}
	return e
}

// GroupBy returns an Aggregate of some keys, with no calls yet.
func (c *Context) GroupBy(input plan.Node, keys []*expr.Expr) *plan.Aggregate {
	n := &plan.Aggregate{Input: input, Keys: slices.Clone(keys)}
	for _, key := range keys {
		n.KeyVars = append(n.KeyVars, c.Names.For(key))
	}
	return n
}

// AddStates gives each call the columns of its partial result.
func (c *Context) AddStates(calls []plan.AggregateCall) {
	for i := range calls {
		call := &calls[i]
		call.State = nil
		for _, t := range call.Call.Func.Aggregate.State {
			t, err := typing.ActualIn(call.Call, t)
			c.Fail(err)
			call.State = append(call.State, c.Names.New(t, plan.Label{Expr: call.Call}))
		}
	}
}

// Split makes a Splittable aggregate the Final phase, and returns the maker of its Partial one. The caller sets n's input.
func (c *Context) Split(n *plan.Aggregate) (partial func(plan.Node) plan.Node) {
	c.AddStates(n.Calls)
	keys := n.Keys
	n.Phase, n.Keys = plan.Final, expr.Exprs(n.KeyVars)
	return func(input plan.Node) plan.Node {
		return &plan.Aggregate{Input: input, Keys: slices.Clone(keys), KeyVars: n.KeyVars, Calls: slices.Clone(n.Calls), Phase: plan.Partial}
	}
}

// Equal is "=", or IS NOT DISTINCT FROM where NULLs must match.
func (c *Context) Equal(a, b *expr.Expr, nullable bool) *expr.Expr {
	e := c.Operator("=", a, b)
	if nullable && e.Op == expr.Call {
		return expr.New(expr.NotDistinct, types.Bool, e.Args...).WithFunc(e.Func)
	}
	return e
}
