package window

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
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

	// pager has all that grows with a partition: the rows, their groups, and what the calls make of them.
	pager *operator.Pager
	rows  columns
	count int32
	// groups lists the rows at which a group of peers starts. newGroups has those of one batch.
	groups                   *operator.PagedColumn
	newGroups                vector.Vector
	partitions               []partitionStart
	lastPartition, lastOrder []byte
	// pending is input that belongs to later partitions.
	pending vector.Batch
	ended   bool

	at      position
	numbers []int32
	out     *vector.Batch
}

// New returns the operator of a Window.
func New(b operator.Builder, n *plan.Window) operator.Operator {
	layout := n.Input.Columns()
	compiler, exprs := b.Over(layout), expr.Exprs(layout)
	w := &window{
		Unary: b.Eager().Input(n, n.Input), partition: keyed.NewEncoder(compiler, plan.Ascending(n.Partition)),
		order: keyed.NewEncoder(compiler, n.Order), batchSize: b.Run.Settings.BatchSize, pager: b.Pager(n),
		out: vector.NewBatch(expr.Kinds(n.Columns())),
	}
	stored := func(e *expr.Expr) *operator.PagedColumn {
		if e == nil {
			return nil
		}
		if e.Op == expr.Column && expr.Position(layout, e.ID) >= 0 {
			return w.rows[expr.Position(layout, e.ID)]
		}
		exprs, w.rows = append(exprs, e), append(w.rows, w.pager.Column(e.Type.Kind))
		return w.rows[len(w.rows)-1]
	}
	w.rows, w.groups = newColumns(w.pager, expr.Kinds(layout)), w.pager.Column(vector.Int)
	for i := range n.Calls {
		call := newWindowCall(b.Over(nil), &n.Calls[i], n.Order, w.pager, stored)
		call.results, call.held = w.out.Cols[len(layout)+i], b.Holding()
		w.calls = append(w.calls, call)
	}
	w.inputs = compiler.CompileList(exprs)
	return w
}

func (w *window) Open(ctx context.Context) error {
	w.ctx, w.pending.Rows, w.ended = ctx, nil, false
	w.clear()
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
	n, large := 0, w.pager.Spilling() || w.pager.Size() >= enoughWindowBytes
	w.newGroups.Reset(0)
	for ; n < len(rows); n++ {
		number := w.count + int32(n)
		partition := partitionKeys.Bytes(rows[n])
		order := orderKeys.Bytes(rows[n])
		starts := number == 0 || !bytes.Equal(partition, w.lastPartition)
		if starts && (large || int(number) >= w.batchSize) {
			break
		} else if starts {
			w.partitions = append(w.partitions, partitionStart{number, w.groups.Len() + int32(w.newGroups.Len())})
			w.lastPartition = append(w.lastPartition[:0], partition...)
		}
		if starts || !bytes.Equal(order, w.lastOrder) {
			w.newGroups.Words = append(w.newGroups.Words, int64(number))
			w.lastOrder = append(w.lastOrder[:0], order...)
		}
	}
	w.pending.Rows = rows[n:]
	if n > 0 {
		values, err := w.inputs.Eval(cols, rows[:n])
		if err != nil {
			return false, err
		}
		w.rows.add(values, rows[:n])
		w.groups.AppendRows(&w.newGroups, vector.All(w.newGroups.Len()))
		w.count += int32(n)
	}
	return n < len(rows), w.pager.Err()
}

func (w *window) clear() {
	w.rows.clear()
	w.groups.Clear()
	for _, call := range w.calls {
		call.clear()
	}
	w.pager.Close()
	w.partitions, w.count, w.at = w.partitions[:0], 0, position{}
}

func (w *window) load() (err error) {
	w.clear()
	for enough := false; !enough && !w.ended && err == nil; {
		if w.pending.Len() > 0 {
			enough, err = w.take()
		} else if b, readErr := w.Input.Next(); readErr == nil {
			w.pending = *b
		} else if w.ended = errors.Is(readErr, io.EOF); !w.ended {
			err = readErr
		}
	}
	w.partitions = append(w.partitions, partitionStart{w.count, w.groups.Len()})
	w.groups.Append(vector.IntValue(int64(w.count)))
	w.at = position{starts: w.groups, later: w.partitions[1:]}
	for i := 0; i < len(w.calls) && err == nil; i++ {
		err = w.calls[i].load(w.ctx, w.count)
	}
	return cmp.Or(err, w.pager.Err())
}

// passed are the columns that come from the input.
func (w *window) passed() columns { return w.rows[:len(w.out.Cols)-len(w.calls)] }

// compute fills the calls' results for a batch. Only what they gain after its first row can end
// it early, so that rows which share one long value still come in whole batches.
func (w *window) compute() error {
	for _, call := range w.calls {
		call.results.Reset(0)
	}
	first, end := w.at.row, w.passed().reach(w.at.row, min(w.at.row+int32(w.batchSize), w.count))
	for size, limit := int64(0), int64(1); w.at.row < end && size < limit; w.at.row++ {
		w.at.settle()
		size = 0
		for _, call := range w.calls {
			if err := call.append(w.ctx, &w.at); err != nil || w.pager.Err() != nil {
				return cmp.Or(w.pager.Err(), err)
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
	if w.at.row == w.count {
		if err := w.load(); err != nil {
			return nil, err
		} else if w.count == 0 {
			return nil, io.EOF
		}
	}
	first := w.at.row
	if err := w.compute(); err != nil {
		return nil, err
	}
	for c, col := range w.passed() {
		page, start := col.Page(first)
		w.numbers = vector.Sequence(w.numbers, first-start, w.at.row-start)
		w.out.Cols[c].Gather(page, w.numbers)
	}
	w.out.Rows = vector.All(int(w.at.row - first))
	return w.out, w.pager.Err()
}

func (w *window) Close() {
	w.Input.Close()
	w.clear()
	operator.LetGo(w.out)
	for _, call := range w.calls {
		call.close()
	}
}
