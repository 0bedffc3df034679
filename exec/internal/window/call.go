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
	frame   frame
	row     builtin.WindowRow
	// results has the rows of the batch in the making.
	results *vector.Vector
	held    operator.Holding
}

// storeFunc has the window store an expression for each row. It returns nil for nil.
type storeFunc func(*expr.Expr) *operator.PagedColumn

func newWindowCall(fixed eval.Compiler, call *plan.WindowCall, order []plan.SortKey, pager *operator.Pager, stored storeFunc) *windowCall {
	c := &windowCall{function: call.Call.Func.Window, frame: newFrame(fixed, call.Frame, order, stored)}
	filter := stored(call.Filter)
	var args columns
	for i, arg := range call.Call.Args {
		if call.Filter != nil { // a row that the filter drops must not raise an error
			arg = expr.New(expr.Case, arg.Type, call.Filter, arg, expr.NewNull(arg.Type))
		}
		args = append(args, stored(arg))
		c.row.Args = append(c.row.Args, args[i])
	}
	if c.function == nil {
		c.aggregate, c.invalid = newFrameAggregator(call.Call, fixed.Site(call.Call), pager, args, filter)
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
func (c *windowCall) load(ctx context.Context, n int32) error {
	if c.aggregate == nil {
		return nil
	}
	return c.aggregate.load(ctx, n)
}

func (c *windowCall) clear() {
	if c.aggregate != nil {
		c.aggregate.clear()
	}
}

// append adds the result for the row at a position.
func (c *windowCall) append(ctx context.Context, at *position) error {
	w := &c.row
	w.Row, w.Partition, w.Group, w.Peers = at.row, at.partition, at.group, at.peers
	c.frame.locate(w, at)
	if c.aggregate != nil {
		return c.aggregate.append(ctx, c.results, w)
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
	*c.results = vector.Vector{Kind: c.results.Kind}
	c.held.Release()
}
