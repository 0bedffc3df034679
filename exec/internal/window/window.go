package window

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ordering"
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
	partition, order ordering.Boundaries
	inputs           *eval.List // the columns that are passed on, and then all that the calls read
	calls            []*windowCall
	batchSize        int

	// pager has all that grows with a partition: the rows, their groups, and what the calls make of them.
	pager *operator.Pager
	rows  columns
	count int32
	// spare is the memory that the rows and groups keep from one round to the next, which is at most maxSpare.
	spare    operator.Holding
	maxSpare int64
	// groups lists the rows at which a group of peers starts. newGroups has those of one batch.
	groups     *operator.PagedColumn
	newGroups  vector.Vector
	partitions []partitionStart
	// pending is input that belongs to later partitions. The lists beside it say which of its rows start a partition, or a group.
	pending                      vector.Batch
	startsPartition, startsPeers []bool
	ended                        bool

	at stretch
	// next is the first row that has yet to be returned.
	next int32
	out  *vector.Batch
}

// New returns the operator of a Window.
func New(b operator.Builder, n *plan.Window) operator.Operator {
	passed := n.Columns()[:len(n.Columns())-len(n.Calls)]
	compiler, exprs := b.Over(n.Input.Columns()), expr.Exprs(passed)
	w := &window{
		Unary: b.Eager().Input(n, n.Input), batchSize: b.Run.Settings.BatchSize, pager: b.Pager(n),
		spare: b.Holding(), maxSpare: b.Run.WorkMem() / 4,
		partition: ordering.Boundaries{Keys: ordering.NewKeys(compiler, plan.Ascending(n.Partition))},
		order:     ordering.Boundaries{Keys: ordering.NewKeys(compiler, n.Order)},
		out:       vector.NewBatch(expr.Kinds(n.Columns())),
	}
	stored := func(e *expr.Expr) *operator.PagedColumn {
		if e == nil {
			return nil
		}
		if i := slices.IndexFunc(exprs, e.Equal); i >= 0 && !e.Volatile() {
			return w.rows[i]
		}
		exprs, w.rows = append(exprs, e), append(w.rows, w.pager.Column(e.Type.Kind))
		return w.rows[len(w.rows)-1]
	}
	w.rows, w.groups = newColumns(w.pager, expr.Kinds(passed)), w.pager.Column(vector.Int)
	for i := range n.Calls {
		call := newWindowCall(b.Over(nil), &n.Calls[i], n.Order, w.pager, b.Run.WorkMem(), stored)
		call.held = b.Holding()
		w.calls = append(w.calls, call)
	}
	w.inputs = compiler.CompileList(exprs)
	return w
}

func (w *window) Open(ctx context.Context) error {
	w.ctx, w.pending.Rows, w.ended = ctx, nil, false
	w.partition.Restart()
	w.order.Restart()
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

// read sets pending.
func (w *window) read() error {
	b, err := w.Input.Next()
	if w.ended = errors.Is(err, io.EOF); w.ended {
		return nil
	} else if err != nil {
		return err
	}
	w.pending = *b
	if w.startsPartition, err = w.partition.Find(b.Cols, b.Rows); err == nil {
		w.startsPeers, err = w.order.Find(b.Cols, b.Rows)
	}
	return err
}

// take stores pending rows, and reports whether it stopped at the start of a partition with enough in hand.
func (w *window) take() (enough bool, err error) {
	cols, rows := w.pending.Cols, w.pending.Rows
	n, groups, large := 0, int32(0), w.pager.Spilling() || w.pager.Size() >= enoughWindowBytes
	w.newGroups.Reset(len(rows))
	for ; n < len(rows); n++ {
		number, startsPeers := w.count+int32(n), w.startsPeers[n]
		if w.startsPartition[n] {
			if number > 0 && (large || int(number) >= w.batchSize) {
				break
			}
			w.partitions, startsPeers = append(w.partitions, partitionStart{number, w.groups.Len() + groups}), true
		}
		w.newGroups.Words[groups] = int64(number)
		groups += int32(vector.BoolWord(startsPeers))
	}
	w.pending.Rows, w.startsPartition, w.startsPeers = rows[n:], w.startsPartition[n:], w.startsPeers[n:]
	if n > 0 {
		values, err := w.inputs.Eval(cols, rows[:n])
		if err != nil {
			return false, err
		}
		w.rows.add(values, rows[:n])
		w.groups.AppendRows(&w.newGroups, vector.All(int(groups)))
		w.count += int32(n)
	}
	return n < len(rows), w.pager.Err()
}

// clear ends a round, and lets go of its memory.
func (w *window) clear() {
	w.rows.clear()
	w.groups.Clear()
	w.spare.Release()
	w.restart()
}

// endRound is clear, except that it keeps a modest amount of memory, since fresh memory costs more than most calls do.
func (w *window) endRound() error {
	size := max(w.pager.Size(), w.spare.Size)
	if w.pager.Spilling() || w.spare.Outgrows(size, w.maxSpare) {
		w.clear()
		return nil
	}
	for _, col := range w.rows {
		col.Empty()
	}
	w.groups.Empty()
	w.restart()
	return w.spare.Set(size)
}

func (w *window) restart() {
	for _, call := range w.calls {
		call.clear()
	}
	w.pager.Close()
	w.partitions, w.count, w.next, w.at = w.partitions[:0], 0, 0, stretch{positions: w.at.positions[:0]}
}

func (w *window) load() error {
	err := w.endRound()
	for enough := false; !enough && !w.ended && err == nil; {
		if w.pending.Len() > 0 {
			enough, err = w.take()
		} else {
			err = w.read()
		}
	}
	w.partitions = append(w.partitions, partitionStart{w.count, w.groups.Len()})
	w.groups.Append(vector.IntValue(int64(w.count)))
	w.at.starts, w.at.later = w.groups, w.partitions[1:]
	for i := 0; i < len(w.calls) && err == nil; i++ {
		err = w.calls[i].load(w.ctx, w.count)
	}
	return cmp.Or(err, w.pager.Err())
}

// passed are the columns that come from the input.
func (w *window) passed() columns { return w.rows[:len(w.out.Cols)-len(w.calls)] }

// compute has each call make sure of its result for the next row, and returns where the first of them runs out.
func (w *window) compute() (end int32, err error) {
	if w.next == w.at.End {
		w.at.advance(min(w.next+int32(w.batchSize), w.count))
	}
	end = w.at.End
	for _, call := range w.calls {
		if call.done.End == w.next && err == nil && w.pager.Err() == nil {
			err = call.compute(w.ctx, &w.at)
		}
		end = min(end, call.done.End)
	}
	return end, cmp.Or(w.pager.Err(), err, operator.Stopped(w.ctx))
}

func (w *window) Next() (*vector.Batch, error) {
	if w.next == w.count {
		if err := w.load(); err != nil {
			return nil, err
		} else if w.count == 0 {
			return nil, io.EOF
		}
	}
	end, err := w.compute()
	if err != nil {
		return nil, err
	}
	passed := w.passed()
	end = passed.reach(w.next, end)
	passed.view(w.out.Cols, w.next, end)
	for i, call := range w.calls {
		w.out.Cols[len(passed)+i].View(&call.results, w.next-call.done.Start, end-call.done.Start)
	}
	w.out.Rows, w.next = vector.All(int(end-w.next)), end
	return w.out, w.pager.Err()
}

func (w *window) Close() {
	w.Input.Close()
	w.clear()
	forget(w.out.Cols)
	for _, call := range w.calls {
		call.close()
	}
}
