package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
)

// Window adds a column for each call. Its input is sorted by Partition and then by Order.
type Window struct {
	Input     Node
	Partition []*expr.Expr
	Order     []SortKey
	Calls     []WindowCall
	// Needed, if not nil, has all of the input's columns that are read above. It yields no others.
	Needed *expr.Set
}

// WindowCall is a call of a window function, or of an aggregate over a frame.
type WindowCall struct {
	Var    expr.Var
	Call   *expr.Expr
	Filter *expr.Expr
	Frame  Frame
}

// FrameUnit is what a frame's bounds count.
type FrameUnit uint8

// The units.
const (
	RangeUnit FrameUnit = iota
	RowsUnit
	GroupsUnit
)

// Exclusion is what a frame leaves out around the current row.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNothing Exclusion = iota
	ExcludeRow
	ExcludeGroup
	ExcludeTies
)

// Frame is the rows of its partition that a call sees from the current row.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    Exclusion
}

// FrameBound is one end of a frame. With nothing set, it is the current row.
type FrameBound struct {
	Unbounded bool
	Preceding bool
	// Offset is Fixed. Negative is true if it is not allowed.
	Offset, Negative *expr.Expr
	// In a RANGE with an offset, the bound is where Key reaches the current row's Limit.
	Key, Limit *expr.Expr
}

// OnlyRanks reports whether every call numbers rows, and so depends on none that come after its own.
func (n *Window) OnlyRanks() bool {
	return !slices.ContainsFunc(n.Calls, func(call WindowCall) bool { return call.Call.Func.Ranks == builtin.NoRank })
}

// Columns implements Node.
func (n *Window) Columns() []expr.Var {
	vars := slices.Clone(n.Input.Columns())
	if n.Needed != nil {
		vars = n.Needed.Filter(vars)
	}
	for _, call := range n.Calls {
		vars = append(vars, call.Var)
	}
	return vars
}

// Visit implements Node.
func (n *Window) Visit(v Visitor) {
	v.input(&n.Input)
	v.exprs(n.Partition)
	v.keys(n.Order)
	for i := range n.Calls {
		call := &n.Calls[i]
		v.expr(&call.Call)
		v.expr(&call.Filter)
		for _, bound := range []*FrameBound{&call.Frame.Start, &call.Frame.End} {
			for _, e := range []**expr.Expr{&bound.Offset, &bound.Negative, &bound.Key, &bound.Limit} {
				v.expr(e)
			}
		}
	}
}
