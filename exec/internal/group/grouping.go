package group

import (
	"context"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// grouping is the groups that are in memory, with the state of each call. One goroutine uses it at a time.
type grouping struct {
	table *keyed.Table
	// keys has each group's, as first seen. It is the table's own copy, if that serves.
	keys    *keyed.Store
	keyless bool
	calls   []*aggregator
	held    operator.Holding
	// full is set once it has outgrown its memory.
	full bool
}

func newGrouping(b operator.Builder, n *plan.Aggregate) *grouping {
	g := &grouping{table: keyed.NewTable(expr.Types(n.Keys)), keyless: len(n.Keys) == 0, held: b.Holding()}
	if g.keys = g.table.Keys(); g.keys == nil {
		g.keys = new(keyed.NewStore(expr.Kinds(n.KeyVars)))
	}
	compiler := b.Over(n.Input.Columns())
	for i := range n.Calls {
		g.calls = append(g.calls, newAggregator(compiler, n, &n.Calls[i], b.SpillFile(n), b.Holding()))
	}
	return g
}

// holdOnePart says that it gets only the rows of one partition: by their keys, or if there are none by each DISTINCT call's arguments.
func (g *grouping) holdOnePart() {
	g.table.OnePart = true
	for _, call := range g.calls {
		if call.seen != nil {
			call.seen.OnePart = g.keyless
		}
	}
}

func (g *grouping) start() {
	g.clear()
	if g.keyless {
		g.keys.Rows = 1
	}
	for _, call := range g.calls {
		call.start(int(g.keys.Rows))
	}
}

func (g *grouping) clear() {
	g.full = false
	g.held.Release()
	g.table.Clear()
	g.keys.Clear()
	for _, call := range g.calls {
		call.clear()
	}
}

// extend makes groups for the rows whose keys the table has just gained.
func (g *grouping) extend(keys []*vector.Vector, added []int32) {
	if len(added) == 0 {
		return
	}
	if g.keys != g.table.Keys() {
		g.keys.Add(keys, added)
	}
	for _, call := range g.calls {
		call.state.Grow(int(g.keys.Rows))
	}
}

func (g *grouping) account() error {
	size := g.table.Size()
	if g.keys != g.table.Keys() {
		size += g.keys.Size()
	}
	for _, call := range g.calls {
		size += call.size()
	}
	return g.held.Set(size)
}

// searched is the size of the hash tables.
func (g *grouping) searched() int64 {
	size := g.table.Size()
	for _, call := range g.calls {
		if call.seen != nil {
			size += call.seen.Size()
		}
	}
	return size
}

// outgrows follows account. It also counts the rows that the calls hold back.
func (g *grouping) outgrows(room int64) bool {
	size := g.held.Size
	for _, call := range g.calls {
		size += call.heldBack()
	}
	return g.held.Outgrows(size, room)
}

// makeRoom follows each batch. It spills the rows that the calls hold back, if they outgrow their share of some room.
func (g *grouping) makeRoom(ctx context.Context, room int64) (err error) {
	if g.full {
		room /= int64(max(len(g.calls), 1))
	}
	for i := 0; i < len(g.calls) && err == nil; i++ {
		err = g.calls[i].makeRoom(ctx, g.full, room)
	}
	return err
}

// finish follows the last batch.
func (g *grouping) finish(ctx context.Context) (err error) {
	for i := 0; i < len(g.calls) && err == nil; i++ {
		err = g.calls[i].finish(ctx, g.account)
	}
	return err
}
