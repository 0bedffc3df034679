package exec

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// windowCall computes one call for every row of a partition.
type windowCall struct {
	function *builtin.Function
	site     *builtin.Site
	filter   *vector.Vector
	frame    frame
	row      builtin.WindowRow
	results  *vector.Vector

	// An aggregate's state is kept for as long as the frame only grows. covered is what it holds.
	state   builtin.Accumulator
	covered [3]builtin.Span
	rows    []int32
	args    []*vector.Vector
}

// newWindowCall takes the function that has the window store an expression for each row.
func newWindowCall(fixed eval.Compiler, call *plan.WindowCall, order []plan.SortKey, stored func(*expr.Expr) *vector.Vector) *windowCall {
	c := &windowCall{
		function: call.Call.Func, site: fixed.Site(call.Call), filter: stored(call.Filter),
		frame: newFrame(fixed, call.Frame, order, stored), results: vector.New(call.Var.Type.Kind),
	}
	for _, arg := range call.Call.Args {
		if call.Filter != nil { // a row that the filter drops must not raise an error
			arg = expr.New(expr.Case, arg.Type, call.Filter, arg, expr.NewNull(arg.Type))
		}
		c.row.Args = append(c.row.Args, stored(arg))
	}
	c.args = vector.NewBatch(types.Kinds(c.site.Args)).Cols
	return c
}

// partition appends the results for a partition. groups has the start of each group of peers, and the end of the last.
func (c *windowCall) partition(ctx context.Context, held *Holding, span builtin.Span, groups []int32) (err error) {
	w := &c.row
	w.Partition, w.Group, c.state = span, 0, nil
	for w.Row = span.Start; w.Row < span.End && err == nil; w.Row++ {
		if w.Row == groups[w.Group+1] {
			w.Group++
		}
		w.Peers = builtin.Span{Start: groups[w.Group], End: groups[w.Group+1]}
		c.frame.locate(w, groups)
		strings := len(c.results.Heap)
		if err = stopped(ctx); err == nil && c.function.Window == nil {
			err = c.aggregate()
		} else if err == nil {
			var v vector.Value
			v, err = c.function.Window(w)
			c.results.Append(v)
		}
		if grown := len(c.results.Heap) - strings; grown > 0 && err == nil { // each row may have an aggregate of all the others
			err = held.Add(int64(grown))
		}
	}
	return cmp.Or(err, held.Add(8*int64(span.End-span.Start)))
}

func (c *windowCall) aggregate() error {
	frame, was := c.row.Frame, c.covered
	c.covered = frame
	if c.state != nil && frame == was {
		c.results.Append(c.results.Value(int32(c.results.Len() - 1)))
		return nil
	}
	if c.state != nil && c.frame.Exclude == plan.ExcludeNothing && frame[0].Start == was[0].Start && frame[0].End >= was[0].End {
		frame[0].Start = max(frame[0].Start, was[0].End)
	} else {
		c.state = c.function.Aggregate.New(c.site)
		c.state.Grow(1)
	}
	for _, span := range frame {
		for from := span.Start; from < span.End; from += vector.MaxRows {
			if err := c.add(from, min(from+vector.MaxRows, span.End)); err != nil {
				return err
			}
		}
	}
	return c.state.Result(c.results, 0, 1)
}

func (c *windowCall) add(from, to int32) error {
	rows := vector.Sequence(c.rows, from, to)
	c.rows = rows
	if c.filter != nil {
		rows = slices.DeleteFunc(rows, func(i int32) bool { return !c.filter.Value(i).True() })
	}
	if !c.function.CalledOnNull {
		rows = eval.NonNull(&c.rows, c.row.Args, rows)
	}
	if len(rows) == 0 {
		return nil
	}
	for a, arg := range c.args {
		arg.Gather(c.row.Args[a], rows)
	}
	return c.state.Add(c.args, vector.All(len(rows)), nil)
}
