package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Phase is an Aggregate's share of the work.
type Phase uint8

// The phases.
const (
	// Complete turns rows into results.
	Complete Phase = iota
	// Partial turns rows into each call's State. It may yield a group more than once.
	Partial
	// Final turns those states into results.
	Final
	// Combine turns states into the states of fewer groups.
	Combine
)

// ReadsStates reports whether the phase's input has each call's State, in place of its arguments.
func (p Phase) ReadsStates() bool { return p == Final || p == Combine }

// YieldsStates reports whether its output has them, in place of the results.
func (p Phase) YieldsStates() bool { return p == Partial || p == Combine }

// Aggregate yields a row for each group of rows with equal keys. With no keys, it yields exactly one.
type Aggregate struct {
	Input Node
	// Keys are computed from the input, and yielded as KeyVars.
	Keys    []*expr.Expr
	KeyVars []expr.Var
	Calls   []AggregateCall
	Phase   Phase
	// Parallel makes the workers of the nearest Gather trade rows, so that each finishes some of the groups.
	Parallel bool
}

// AggregateCall is one aggregate function.
type AggregateCall struct {
	Var      expr.Var
	Call     *expr.Expr
	Distinct bool
	Order    []SortKey
	Filter   *expr.Expr
	// State is set if the aggregate is split into phases.
	State []expr.Var
	// StateFilter, in a phase that reads states, is what Filter is to rows.
	StateFilter *expr.Expr
}

// ShowsOrder reports whether the result may depend on the order of distinct arguments, which PostgreSQL finds by sorting.
// A list shows it, as does the rounding of a float, and a user's aggregate may.
func (c *AggregateCall) ShowsOrder() bool {
	kind := c.Call.Type.Kind
	return kind == vector.Bytes || kind == vector.Float || c.Call.Func.Routine != 0
}

// Columns implements Node.
func (n *Aggregate) Columns() []expr.Var {
	vars := slices.Clone(n.KeyVars)
	for _, call := range n.Calls {
		if n.Phase.YieldsStates() {
			vars = append(vars, call.State...)
		} else {
			vars = append(vars, call.Var)
		}
	}
	return vars
}

// Visit implements Node. It shows no arguments of calls whose State is read.
func (n *Aggregate) Visit(v Visitor) {
	v.input(&n.Input)
	v.exprs(n.Keys)
	for i := 0; i < len(n.Calls) && !n.Phase.ReadsStates(); i++ {
		v.expr(&n.Calls[i].Call)
		v.keys(n.Calls[i].Order)
		v.expr(&n.Calls[i].Filter)
	}
	for i := range n.Calls {
		v.expr(&n.Calls[i].StateFilter)
	}
}

// Splittable reports whether the work can be done in phases, whatever the order of the rows.
func (n *Aggregate) Splittable() bool {
	return n.Phase == Complete && !OwnEffects(n).Has(expr.Volatile) && !slices.ContainsFunc(n.Calls, func(call AggregateCall) bool {
		return call.Distinct || len(call.Order) > 0 || len(call.Call.Func.Aggregate.State) == 0
	})
}
