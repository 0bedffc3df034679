package join

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// joinTable holds a hash join's right input. With no keys, all rows are in one chain. Workers share it once it is prepared.
type joinTable struct {
	chains
	node  *plan.Join
	input operator.Operator
	keys  *eval.List
	// computed holds the keys that are not simply columns. keyColumns has every key, from there or from the rows.
	computed   keyed.Store
	keyColumns []*vector.Vector
	index      keyed.JoinIndex
	builders   indexBuilders
	band       *bandIndex // or nil
	// Past workMem, its rows go to spill instead. depth counts how often they have spilled before.
	workMem int64
	depth   int
	spill   *joinSpill
	file    operator.SpillFile // that of spill is like it
	dealer  *keyed.Probe

	// probing counts the workers that may still match a row. The last one out takes the right rows that remain.
	probing atomic.Int32
	taken   atomic.Bool
}

func newJoinTable(b operator.Builder, n *plan.Join, input operator.Operator, depth int) *joinTable {
	layout, keyTypes := n.Right.Columns(), expr.Types(n.RightKeys)
	t := &joinTable{
		chains: newChains(b, n), node: n, input: input, keys: b.Over(layout).CompileList(n.RightKeys), dealer: keyed.NewProbe(keyTypes),
		index: keyed.NewJoinIndex(keyTypes, len(n.Filters) > 0), workMem: b.Run.HashMem(), depth: depth, file: b.SpillFile(n), builders: newIndexBuilders(b, n),
		band: newBandIndex(b, n),
	}
	for _, key := range n.RightKeys {
		column := vector.New(key.Type.Kind)
		if bare := key.Bare(); bare.Op == expr.Column {
			column = t.rows.Cols[expr.Position(layout, bare.ID)]
		} else {
			t.computed.Cols = append(t.computed.Cols, column)
		}
		t.keyColumns = append(t.keyColumns, column)
	}
	return t
}

func (t *joinTable) Prepare(ctx context.Context) error {
	t.probing.Store(0)
	t.taken.Store(false)
	if err := operator.RunAll(ctx, t.input, t.consume); err != nil {
		return err
	} else if t.spill != nil {
		for _, f := range t.node.Filters {
			t.index.Filters[f.Key].Ready = true
		}
		return t.spill.right.Finish()
	}
	var err error
	if len(t.keyColumns) > 0 {
		t.Chains, err = t.builders.build(&t.index, t.keyColumns)
	} else if t.band != nil && t.band.usable() {
		t.Chains = t.band.link()
	} else {
		t.Chains = oneChain(t.rows.Rows)
	}
	t.resetMatches()
	return cmp.Or(err, operator.Stopped(ctx))
}

// indexBuilders are the workers that may be free to help with an index.
type indexBuilders struct {
	workers *operator.Resources
	tasks   int
}

func newIndexBuilders(b operator.Builder, n *plan.Join) indexBuilders {
	const mostTasks = 8 // since each reads all the keys
	return indexBuilders{b.Resources(n, 0), min(1+b.Run.Settings.MaxParallelWorkersPerGather, mostTasks)}
}

func (b indexBuilders) build(index *keyed.JoinIndex, keys []*vector.Vector) (keyed.Chains, error) {
	return index.Build(keys, b.workers, b.tasks)
}

// oneChain links so many rows in order.
func oneChain(rows int32) keyed.Chains {
	next := vector.Sequence(make([]int32, 0, rows), 1, rows+1)
	if rows > 0 {
		next[rows-1] = keyed.Absent
	}
	return keyed.Chains{Next: next, Unique: rows <= 1}
}

const indexBytesPerRow = 40

func (t *joinTable) consume(b *vector.Batch) error {
	size := t.rows.Size() + t.computed.Size() + indexBytesPerRow*int64(t.rows.Rows)
	if t.band != nil {
		t.band.add(b)
		size += t.band.size()
	}
	if t.spill == nil && len(t.keyColumns) > 0 && t.depth < operator.MaxSpillDepth && t.held.Outgrows(size, t.workMem) {
		if err := t.overflow(); err != nil {
			return err
		}
	}
	if t.spill != nil {
		return t.spillRight(b)
	}
	if err := t.held.Set(size + vector.SharedSizeOf(b.Cols, b.Rows)); err != nil {
		return err
	}
	t.rows.Add(b.Cols, b.Rows)
	if len(t.computed.Cols) == 0 {
		return nil
	}
	keys, err := t.keys.Eval(b.Cols, b.Rows)
	for c := 0; c < len(keys) && err == nil; c++ {
		if slices.Contains(t.computed.Cols, t.keyColumns[c]) {
			t.keyColumns[c].AppendRows(keys[c], b.Rows)
		}
	}
	return err
}

func (t *joinTable) Release() {
	t.clear()
	t.computed.Clear()
	t.index.Clear()
	if t.band != nil {
		t.band.clear()
	}
	if t.spill != nil {
		t.spill.file.Close()
		t.spill.left.Release()
	}
	t.spill = nil
}

// leave says that a worker has no more left rows, and reports whether it is the last.
func (t *joinTable) leave() bool {
	return t.probing.Add(-1) == 0 && t.taken.CompareAndSwap(false, true)
}
