package exec

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// window computes window functions over sorted rows. It holds whole partitions: at least one, and at least a batch of rows.
type window struct {
	unary
	ctx              context.Context
	partition, order *keyed.Encoder
	inputs           *eval.List // the input's columns, and then all that the calls read
	calls            []*windowCall
	batchSize        int

	rows keyed.Store
	held Holding
	// partitions and groups list the rows at which a partition, or a group of peers, starts.
	partitions, groups       []int32
	lastPartition, lastOrder []byte
	// pending is input that belongs to later partitions.
	pending vector.Batch
	ended   bool

	next    int32
	numbers []int32
	out     *vector.Batch
}

func (b builder) window(n *plan.Window) Operator {
	layout := n.Input.Columns()
	compiler, exprs := b.over(layout), expr.Exprs(layout)
	w := &window{
		unary: b.eager().input(n, n.Input), partition: keyed.NewEncoder(compiler, plan.Ascending(n.Partition)),
		order: keyed.NewEncoder(compiler, n.Order), batchSize: b.run.Settings.BatchSize, held: b.holding(),
		out: vector.NewBatch(expr.Kinds(n.Columns())),
	}
	stored := func(e *expr.Expr) *vector.Vector {
		if e == nil {
			return nil
		}
		exprs, w.rows.Cols = append(exprs, e), append(w.rows.Cols, vector.New(e.Type.Kind))
		return w.rows.Cols[len(w.rows.Cols)-1]
	}
	w.rows = keyed.NewStore(expr.Kinds(layout))
	for i := range n.Calls {
		w.calls = append(w.calls, newWindowCall(b.over(nil), &n.Calls[i], n.Order, stored))
	}
	w.inputs = compiler.CompileList(exprs)
	return w
}

func (w *window) Open(ctx context.Context) error {
	w.ctx, w.pending.Rows, w.ended, w.next = ctx, nil, false, 0
	for _, call := range w.calls {
		if err := call.frame.open(); err != nil {
			return err
		}
	}
	return w.input.Open(ctx)
}

// enoughWindowBytes ends a round of partitions, so that wide rows do not wait for a whole batch.
var enoughWindowBytes = threshold.Of[int64](1<<20, 64)

// take stores pending rows, and reports whether it stopped at the start of a partition with enough in hand.
func (w *window) take() (enough bool, err error) {
	cols, rows := w.pending.Cols, w.pending.Rows
	partitionKeys, err := w.partition.Encode(cols, rows)
	if err != nil {
		return false, err
	}
	orderKeys, err := w.order.Encode(cols, rows)
	if err != nil {
		return false, err
	}
	n, large := 0, w.rows.Size() >= enoughWindowBytes
	for ; n < len(rows); n++ {
		number := w.rows.Rows + int32(n)
		partition := partitionKeys.Bytes(rows[n])
		order := orderKeys.Bytes(rows[n])
		starts := number == 0 || !bytes.Equal(partition, w.lastPartition)
		if starts && (large || int(number) >= w.batchSize) {
			break
		} else if starts {
			w.partitions = append(w.partitions, number)
			w.lastPartition = append(w.lastPartition[:0], partition...)
		}
		if starts || !bytes.Equal(order, w.lastOrder) {
			w.groups = append(w.groups, number)
			w.lastOrder = append(w.lastOrder[:0], order...)
		}
	}
	w.pending.Rows = rows[n:]
	if n > 0 {
		values, err := w.inputs.Eval(cols, rows[:n])
		if err != nil {
			return false, err
		}
		if err := w.held.Set(w.rows.Size() + vector.SizeOf(values, rows[:n]) + 4*int64(len(w.partitions)+len(w.groups))); err != nil {
			return false, err
		}
		w.rows.Add(values, rows[:n])
	}
	return n < len(rows), nil
}

func (w *window) load() (err error) {
	w.rows.Clear()
	w.partitions, w.groups, w.next = w.partitions[:0], w.groups[:0], 0
	for enough := false; !enough && !w.ended && err == nil; {
		if w.pending.Len() > 0 {
			enough, err = w.take()
		} else if b, readErr := w.input.Next(); readErr == nil {
			w.pending = *b
		} else if w.ended = errors.Is(readErr, io.EOF); !w.ended {
			err = readErr
		}
	}
	w.partitions = append(w.partitions, w.rows.Rows)
	w.groups = append(w.groups, w.rows.Rows)
	for i := 0; i < len(w.calls) && err == nil; i++ {
		err = w.compute(w.calls[i])
	}
	return err
}

func (w *window) compute(call *windowCall) error {
	call.results.Reset(0)
	groups := w.groups
	for p := range len(w.partitions) - 1 {
		span, n := builtin.Span{Start: w.partitions[p], End: w.partitions[p+1]}, 0
		for groups[n] < span.End {
			n++
		}
		if err := call.partition(w.ctx, &w.held, span, groups[:n+1]); err != nil {
			return err
		}
		groups = groups[n:]
	}
	return nil
}

func (w *window) Next() (*vector.Batch, error) {
	if w.next == w.rows.Rows {
		if err := w.load(); err != nil {
			return nil, err
		} else if w.rows.Rows == 0 {
			return nil, io.EOF
		}
	}
	w.numbers = vector.Sequence(w.numbers, w.next, min(w.next+int32(w.batchSize), w.rows.Rows))
	width := len(w.out.Cols) - len(w.calls)
	for c, col := range w.out.Cols {
		if c < width {
			col.Gather(w.rows.Cols[c], w.numbers)
		} else {
			col.Gather(w.calls[c-width].results, w.numbers)
		}
	}
	w.next, w.out.Rows = w.next+int32(len(w.numbers)), vector.All(len(w.numbers))
	return w.out, nil
}

func (w *window) Close() {
	w.input.Close()
	w.rows.Clear()
	w.held.Release()
	letGo(w.out)
	for _, call := range w.calls {
		call.results = vector.New(call.results.Kind)
	}
}
