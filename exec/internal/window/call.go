package window

import (
	"context"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// windowCall computes one call, for one row after another.
type windowCall struct {
	function  builtin.WindowFunc // nil for an aggregate
	aggregate *frameAggregator
	// invalid is why the call cannot be computed.
	invalid error
	filter  *vector.Vector
	frame   frame
	row     builtin.WindowRow
	// results has the rows of the batch in the making.
	results *vector.Vector
	held    operator.Holding
}

// newWindowCall takes the function that has the window store an expression for each row.
func newWindowCall(fixed eval.Compiler, call *plan.WindowCall, order []plan.SortKey, stored func(*expr.Expr) *vector.Vector) *windowCall {
	c := &windowCall{function: call.Call.Func.Window, filter: stored(call.Filter), frame: newFrame(fixed, call.Frame, order, stored)}
	for _, arg := range call.Call.Args {
		if call.Filter != nil { // a row that the filter drops must not raise an error
			arg = expr.New(expr.Case, arg.Type, call.Filter, arg, expr.NewNull(arg.Type))
		}
		c.row.Args = append(c.row.Args, stored(arg))
	}
	if c.function == nil {
		c.aggregate, c.invalid = newFrameAggregator(call.Call, fixed.Site(call.Call))
	}
	return c
}

func (c *windowCall) open() error {
	if c.invalid != nil {
		return c.invalid
	}
	return c.frame.open()
}

// load starts on the n rows that the window holds.
func (c *windowCall) load(n int32) {
	if c.aggregate != nil {
		c.aggregate.load(c.row.Args, c.filter, n)
	}
}

// append adds the result for the row at a position.
func (c *windowCall) append(ctx context.Context, at *windowPosition) error {
	w := &c.row
	w.Row, w.Partition, w.Group = at.row, at.partition, at.group
	w.Peers = builtin.Span{Start: at.groups[at.group], End: at.groups[at.group+1]}
	c.frame.locate(w, at.groups)
	if c.aggregate != nil {
		return c.aggregate.append(ctx, &c.held, c.results, w)
	}
	v, err := c.function(w)
	c.results.Append(v)
	return err
}

// account charges for what the call holds now.
func (c *windowCall) account() error {
	size := int64(c.results.Size())
	if c.aggregate != nil {
		size += c.aggregate.size()
	}
	return c.held.Set(size)
}

func (c *windowCall) close() {
	if c.aggregate != nil {
		c.aggregate.clear()
	}
	*c.results = vector.Vector{Kind: c.results.Kind}
	c.held.Release()
}
