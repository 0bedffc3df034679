package window

import (
	"cmp"
	"context"
	"math"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// windowCall computes one call, for one stretch of rows after another.
type windowCall struct {
	function  builtin.WindowFunc // nil for an aggregate
	aggregate *frameAggregator
	// invalid is why the call cannot be computed.
	invalid error
	frame   frame
	row     builtin.WindowRow
	// results has those of the rows that are done. It is all of the stretch, unless they are long.
	results vector.Vector
	done    builtin.Span
	held    operator.Holding
}

// storeFunc has the window store an expression for each row. It returns nil for nil.
type storeFunc func(*expr.Expr) *operator.PagedColumn

func newWindowCall(fixed eval.Compiler, call *plan.WindowCall, order []plan.SortKey, pager *operator.Pager, workMem int64, stored storeFunc) *windowCall {
	c := &windowCall{function: call.Call.Func.Window, frame: newFrame(fixed, call.Frame, order, stored)}
	c.results.Kind = call.Var.Type.Kind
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
		if call.Frame.Exclude == plan.ExcludeNothing {
			c.aggregate.words = newWordAggregator(call.Call.Func.Aggregate, c.aggregate.site, workMem)
		}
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
	c.done = builtin.Span{}
	if c.aggregate != nil {
		c.aggregate.clear()
	}
}

// compute replaces the results by those of the next rows of a stretch, and at least one.
func (c *windowCall) compute(ctx context.Context, s *stretch) (err error) {
	if c.done.Start = c.done.End; c.done.Start == s.Start {
		c.frame.locate(s)
	}
	if c.aggregate != nil && c.aggregate.byWords {
		if err := c.aggregate.computeByWords(&c.results, c.frame.spans); err != nil || c.aggregate.byWords {
			c.done = s.Span
			return cmp.Or(err, c.account())
		}
	}
	c.results.Reset(0)
	if c.aggregate == nil {
		c.results.Reset(int(s.End - c.done.Start))
	}
	// Only what the results gain after the first can end them early, so that rows which share one long value still come in whole batches.
	w, limit := &c.row, math.MaxInt
	for w.Row = c.done.Start; w.Row < s.End && len(c.results.Heap) < limit && err == nil; w.Row++ {
		at := &s.positions[w.Row-s.Start]
		w.Partition, w.Peers, w.Group, w.Frame[0] = at.partition, at.peers, at.group, c.frame.spans[w.Row-s.Start]
		if c.frame.Exclude != plan.ExcludeNothing {
			c.frame.exclude(w, w.Frame[0])
		}
		if c.aggregate != nil {
			err = c.aggregate.append(ctx, &c.results, w)
		} else if v, callErr := c.function(w); c.results.Kind == vector.Int && !v.Null {
			c.results.Words[w.Row-c.done.Start], err = v.Word, callErr
		} else if err = callErr; err == nil {
			c.results.Set(w.Row-c.done.Start, v)
		}
		if w.Row == c.done.Start {
			limit = len(c.results.Heap) + int(enoughWindowBytes)
		}
	}
	c.done.End = w.Row
	return cmp.Or(err, c.account())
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
	c.results = vector.Vector{Kind: c.results.Kind}
	c.held.Release()
}
