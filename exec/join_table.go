package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// joinTable holds a join's right input, with the rows of each key chained in their order.
// With no keys, all rows are in one chain. Workers share it once it is prepared.
type joinTable struct {
	node  *plan.Join
	input Operator
	keys  *eval.List
	keyed bool
	table *keyTable
	probe *keyProbe
	// tracks is set if the join yields right rows according to whether they matched.
	tracks bool
	// Past workMem, its rows go to spill instead. depth counts how often they have spilled before.
	workMem int64
	depth   int
	spill   *joinSpill

	rows        rowStore
	first, next []int32
	live        []int32
	matched     []atomic.Bool
	// probing counts the workers that may still match a row. The last one out takes the right rows that remain.
	probing atomic.Int32
	taken   atomic.Bool
}

func (b builder) joinTable(n *plan.Join, input Operator, depth int) *joinTable {
	layout, keyTypes := n.Right.Columns(), expr.Types(n.RightKeys)
	return &joinTable{
		node: n, input: input, keys: b.over(layout).CompileList(n.RightKeys), keyed: len(keyTypes) > 0,
		table: newKeyTable(keyTypes), probe: newKeyProbe(keyTypes), rows: newRowStore(expr.Kinds(layout)),
		tracks:  slices.Contains([]plan.JoinKind{plan.Right, plan.Full, plan.RightSemi, plan.RightAnti}, n.Kind),
		workMem: b.run.Settings.WorkMem, depth: depth,
	}
}

func (t *joinTable) prepare(ctx context.Context) error {
	err := runAll(ctx, t.input, t.consume)
	// Until now next has held each row's key. Chaining from the end keeps the rows in order.
	t.first = slices.Repeat([]int32{absent}, max(1, int(t.table.count)))
	for row, key := range slices.Backward(t.next) {
		if key != absent {
			t.next[row], t.first[key] = t.first[key], int32(row)
		}
	}
	if t.tracks {
		t.matched = make([]atomic.Bool, t.rows.rows)
	}
	t.probing.Store(0)
	t.taken.Store(false)
	return err
}

func (t *joinTable) consume(b *vector.Batch) error {
	if t.spill == nil && t.keyed && t.depth < maxSpillDepth && t.rows.size()+t.table.size() > t.workMem {
		if err := t.overflow(); err != nil {
			return err
		}
	}
	if t.spill != nil {
		return t.spill.add(t.spill.right, t.probe, t.keys, b)
	}
	t.rows.add(b.Cols, b.Rows)
	if !t.keyed {
		t.next = append(t.next, make([]int32, b.Len())...)
		return nil
	}
	keys, err := t.keys.Eval(b.Cols, b.Rows)
	if err != nil {
		return err
	}
	live := eval.NonNull(&t.live, keys, b.Rows)
	t.probe.add(t.table, keys, live)
	for _, i := range b.Rows {
		key := absent
		if len(live) > 0 && live[0] == i {
			key, live = t.probe.ids[i], live[1:]
		}
		t.next = append(t.next, key)
	}
	return nil
}

func (t *joinTable) release() {
	t.rows.clear()
	t.table.clear()
	if t.spill != nil {
		t.spill.file.close()
	}
	t.first, t.next, t.matched, t.spill = nil, nil, nil, nil
}

// leave says that a worker has no more left rows, and reports whether it is the last.
func (t *joinTable) leave() bool {
	return t.probing.Add(-1) == 0 && t.taken.CompareAndSwap(false, true)
}
