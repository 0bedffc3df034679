package join

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// lookupJoin runs its right input again for each left row, with outer values taken from that row. It keeps their order.
type lookupJoin struct {
	pairing
	operator.Unary
	inner  operator.Operator
	args   *eval.List
	params []vector.Value

	in      *vector.Batch // nil between batches
	values  []*vector.Vector
	pending []int32
	running bool // for the first of pending
	matched []bool
	repeats []int32
	scratch vector.Batch
}

func newLookupJoin(b operator.Builder, n *plan.Join) operator.Operator {
	j := &lookupJoin{pairing: newPairing(b, n, n.On), Unary: operator.Unary{Input: b.Build(n.Left)}, args: b.Over(n.Left.Columns()).CompileList(n.Args)}
	b.Env, j.params = b.Env.Declare(n.Params)
	j.inner = b.Build(n.Right)
	return j
}

func (j *lookupJoin) Open(ctx context.Context) error {
	j.ctx, j.in, j.running = ctx, nil, false
	return j.Input.Open(ctx)
}

func (j *lookupJoin) Next() (out *vector.Batch, err error) {
	for out == nil && err == nil {
		switch err = operator.Stopped(j.ctx); {
		case err != nil:
		case j.in == nil:
			err = j.readLeft()
		case len(j.pending) > 0:
			out, err = j.match(j.pending[0])
		case j.yieldsPairs():
			j.in = nil
		default:
			out, j.in = j.leftOver(j.in, j.matched, &j.scratch), nil
		}
	}
	return out, err
}

func (j *lookupJoin) readLeft() (err error) {
	if j.in, err = j.Input.Next(); err != nil {
		return err
	}
	n := vector.Extent(j.in.Rows)
	j.pending, j.matched = j.in.Rows, slices.Grow(j.matched[:0], n)[:n]
	clear(j.matched)
	j.values, err = j.args.Eval(j.in.Cols, j.in.Rows)
	return err
}

// match pairs a left row with the next batch of its right rows.
func (j *lookupJoin) match(row int32) (*vector.Batch, error) {
	if !j.running {
		for i, v := range j.values {
			j.params[i] = v.Value(row)
		}
		j.running = true
		if err := j.inner.Open(j.ctx); err != nil {
			return nil, err
		}
	}
	b, err := j.inner.Next()
	if errors.Is(err, io.EOF) {
		if j.advance(); j.yieldsPairs() {
			return j.leftOver(&vector.Batch{Cols: j.in.Cols, Rows: vector.Only(row)}, j.matched, &j.scratch), nil
		}
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	j.repeats = j.repeats[:0]
	for range b.Rows {
		j.repeats = append(j.repeats, row)
	}
	j.gatherLeft(j.in.Cols, j.repeats)
	gatherSide(j.right, b.Cols, b.Rows)
	passed, err := j.holds(j.cols, vector.All(b.Len()))
	if err != nil || len(passed) == 0 {
		return nil, err
	}
	j.matched[row] = true
	if j.yieldsPairs() {
		return j.yield(passed), nil
	}
	j.advance()
	return nil, nil
}

func (j *lookupJoin) advance() {
	j.inner.Close()
	j.pending, j.running = j.pending[1:], false
}

func (j *lookupJoin) Close() {
	j.Input.Close()
	j.inner.Close()
	j.letGo()
}
