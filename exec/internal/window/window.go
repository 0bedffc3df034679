package window

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// window computes window functions over sorted rows. It holds whole partitions: at least one, and at least a batch of rows.
// Results are computed for one batch at a time, since each may be as large as its partition.
type window struct {
	operator.Unary
	ctx              context.Context
	partition, order *keyed.Encoder
	inputs           *eval.List // the input's columns, and then all that the calls read
	calls            []*windowCall
	batchSize        int

	rows keyed.Store
	held operator.Holding
	// partitions and groups list the rows at which a partition, or a group of peers, starts.
	partitions, groups       []int32
	lastPartition, lastOrder []byte
	// pending is input that belongs to later partitions.
	pending vector.Batch
	ended   bool

	at      windowPosition
	numbers []int32
	out     *vector.Batch
}

// windowPosition is the next row to compute.
type windowPosition struct {
	row       int32
	partition builtin.Span
	// groups has the start of each group of peers in the partition, and the end of the last. The row is in the one numbered group.
	groups []int32
	group  int32
	// laterPartitions has the ends of the partitions to come, and laterGroups the starts of their groups and the end of the last.
	laterPartitions, laterGroups []int32
}

// settle moves on to the partition and the group that row is in.
func (p *windowPosition) settle() {
	switch p.row {
	case p.partition.End:
		p.partition, p.laterPartitions = builtin.Span{Start: p.row, End: p.laterPartitions[0]}, p.laterPartitions[1:]
		n := 0
		for p.laterGroups[n] < p.partition.End {
			n++
		}
		p.groups, p.laterGroups, p.group = p.laterGroups[:n+1], p.laterGroups[n:], 0
	case p.groups[p.group+1]:
		p.group++
	}
}

// New returns the operator of a Window.
func New(b operator.Builder, n *plan.Window) operator.Operator {
	layout := n.Input.Columns()
	compiler, exprs := b.Over(layout), expr.Exprs(layout)
	w := &window{
		Unary: b.Eager().Input(n, n.Input), partition: keyed.NewEncoder(compiler, plan.Ascending(n.Partition)),
		order: keyed.NewEncoder(compiler, n.Order), batchSize: b.Run.Settings.BatchSize, held: b.Holding(),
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
		call := newWindowCall(b.Over(nil), &n.Calls[i], n.Order, stored)
		call.results, call.held = w.out.Cols[len(layout)+i], b.Holding()
		w.calls = append(w.calls, call)
	}
	w.inputs = compiler.CompileList(exprs)
	return w
}

func (w *window) Open(ctx context.Context) error {
	w.ctx, w.pending.Rows, w.ended, w.at = ctx, nil, false, windowPosition{}
	w.rows.Clear()
	for _, call := range w.calls {
		if err := call.open(); err != nil {
			return err
		}
	}
	return w.Input.Open(ctx)
}

// enoughWindowBytes ends a round of partitions, or a batch of results, so that wide rows do not wait for a whole batch.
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
		if err := w.held.Set(w.rows.Size() + vector.SharedSizeOf(values, rows[:n]) + 4*int64(len(w.partitions)+len(w.groups))); err != nil {
			return false, err
		}
		w.rows.Add(values, rows[:n])
	}
	return n < len(rows), nil
}

func (w *window) load() (err error) {
	w.rows.Clear()
	w.partitions, w.groups = w.partitions[:0], w.groups[:0]
	for enough := false; !enough && !w.ended && err == nil; {
		if w.pending.Len() > 0 {
			enough, err = w.take()
		} else if b, readErr := w.Input.Next(); readErr == nil {
			w.pending = *b
		} else if w.ended = errors.Is(readErr, io.EOF); !w.ended {
			err = readErr
		}
	}
	w.partitions = append(w.partitions, w.rows.Rows)
	w.groups = append(w.groups, w.rows.Rows)
	w.at = windowPosition{laterPartitions: w.partitions[1:], laterGroups: w.groups}
	for _, call := range w.calls {
		call.load(w.rows.Rows)
	}
	return err
}

// compute fills the calls' results for a batch. Only what they gain after its first row can end
// it early, so that rows which share one long value still come in whole batches.
func (w *window) compute() error {
	for _, call := range w.calls {
		call.results.Reset(0)
	}
	first, end := w.at.row, min(w.at.row+int32(w.batchSize), w.rows.Rows)
	for size, limit := int64(0), int64(1); w.at.row < end && size < limit; w.at.row++ {
		w.at.settle()
		size = 0
		for _, call := range w.calls {
			if err := call.append(w.ctx, &w.at); err != nil {
				return err
			}
			size += int64(len(call.results.Heap))
		}
		if w.at.row == first {
			limit = size + enoughWindowBytes
		}
	}
	for _, call := range w.calls {
		if err := call.account(); err != nil {
			return err
		}
	}
	return operator.Stopped(w.ctx)
}

func (w *window) Next() (*vector.Batch, error) {
	if w.at.row == w.rows.Rows {
		if err := w.load(); err != nil {
			return nil, err
		} else if w.rows.Rows == 0 {
			return nil, io.EOF
		}
	}
	first := w.at.row
	if err := w.compute(); err != nil {
		return nil, err
	}
	w.numbers = vector.Sequence(w.numbers, first, w.at.row)
	for c, col := range w.out.Cols[:len(w.out.Cols)-len(w.calls)] {
		col.Gather(w.rows.Cols[c], w.numbers)
	}
	w.out.Rows = vector.All(len(w.numbers))
	return w.out, nil
}

func (w *window) Close() {
	w.Input.Close()
	w.rows.Clear()
	w.held.Release()
	operator.LetGo(w.out)
	for _, call := range w.calls {
		call.close()
	}
}
