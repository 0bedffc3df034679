package exec

import (
	"context"
	"io"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// aggregate groups its input in a hash table, and yields the groups in the order that they were first seen.
type aggregate struct {
	unary
	ctx       context.Context
	node      *plan.Aggregate
	keys      *eval.List
	calls     []*aggregator
	batchSize int

	table  *keyTable
	probe  *keyProbe
	groups rowStore // each group's keys, as first seen

	loaded bool
	next   int32
	rows   []int32
	out    *vector.Batch
}

func (b builder) aggregate(n *plan.Aggregate) Operator {
	compiler, keyTypes := b.over(n.Input.Columns()), expr.Types(n.Keys)
	a := &aggregate{
		unary: unary{b.eager().build(n.Input)}, node: n, keys: compiler.CompileList(n.Keys), batchSize: b.run.Settings.BatchSize,
		table: newKeyTable(keyTypes), probe: newKeyProbe(keyTypes),
		groups: newRowStore(expr.Kinds(n.KeyVars)), out: vector.NewBatch(expr.Kinds(n.Columns())),
	}
	for i := range n.Calls {
		a.calls = append(a.calls, newAggregator(compiler, &n.Calls[i], n.Phase))
	}
	return a
}

func (a *aggregate) Open(ctx context.Context) error {
	a.ctx, a.loaded, a.next = ctx, false, 0
	if len(a.node.Keys) == 0 {
		a.groups.rows = 1
	}
	for _, call := range a.calls {
		call.start(int(a.groups.rows))
	}
	return a.input.Open(ctx)
}

func (a *aggregate) consume(b *vector.Batch) error {
	var ids []int32
	if len(a.node.Keys) > 0 {
		keys, err := a.keys.Eval(b.Cols, b.Rows)
		if err != nil {
			return err
		}
		if a.probe.add(a.table, keys, b.Rows); len(a.probe.added) > 0 {
			a.groups.add(keys, a.probe.added)
			for _, call := range a.calls {
				call.state.Grow(int(a.groups.rows))
			}
		}
		ids = a.probe.ids
	}
	for _, call := range a.calls {
		if err := call.add(b.Cols, b.Rows, ids); err != nil {
			return err
		}
	}
	return nil
}

func (a *aggregate) load() error {
	err := Drain(a.input, a.consume)
	for i := 0; i < len(a.calls) && err == nil; i++ {
		err = a.calls[i].finish(a.ctx)
	}
	a.loaded = true
	return err
}

func (a *aggregate) Next() (_ *vector.Batch, err error) {
	if !a.loaded {
		if err := a.load(); err != nil {
			return nil, err
		}
	}
	from, to := a.next, min(a.next+int32(a.batchSize), a.groups.rows)
	if from == to {
		return nil, io.EOF
	}
	a.next, a.rows = to, sequence(a.rows, from, to)
	a.out.Reset(0)
	a.groups.gather(a.out.Cols, a.rows)
	out := a.out.Cols[len(a.node.Keys):]
	for i := 0; i < len(a.calls) && err == nil; i++ {
		width := 1
		if a.node.Phase == plan.Partial {
			width = len(a.node.Calls[i].State)
			err = a.calls[i].state.State(out[:width], int(from), int(to))
		} else {
			err = a.calls[i].state.Result(out[0], int(from), int(to))
		}
		out = out[width:]
	}
	if a.out.Rows = vector.All(len(a.rows)); err == nil {
		err = stopped(a.ctx)
	}
	return a.out, err
}

func (a *aggregate) Close() {
	a.input.Close()
	a.table.clear()
	a.groups.clear()
	letGo(a.out)
	for _, call := range a.calls {
		call.clear()
	}
}
