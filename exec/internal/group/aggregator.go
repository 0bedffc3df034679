package group

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/internal/sorting"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// aggregator holds the state of one aggregate function, and applies its DISTINCT and ORDER BY.
//
// DISTINCT drops the rows that a hash table has seen. Once memory is full the table takes no more: rows that
// it lacks are sorted instead, on disk if need be, which brings their repeats together.
type aggregator struct {
	function *builtin.Function
	site     *builtin.Site
	newState func(*builtin.Site) builtin.Accumulator
	state    builtin.Accumulator
	merges   bool

	// For DISTINCT and ORDER BY, a row is its arguments and then its group.
	withGroup []*vector.Vector
	group     vector.Vector
	seen      *keyed.Table
	held      *sortedInput
	// ordered is set if the order of the rows matters, so that all are held back.
	ordered bool
	full    bool
	unseen  []int32
}

func newAggregator(compiler eval.Compiler, n *plan.Aggregate, call *plan.AggregateCall, file operator.SpillFile, memory operator.Holding) *aggregator {
	a := &aggregator{function: call.Call.Func, site: compiler.Site(call.Call), newState: call.Call.Func.Aggregate.New, merges: n.Phase.ReadsStates()}
	if a.merges {
		return a
	}
	if unsorted := a.function.Aggregate.NewUnsorted; unsorted != nil && !call.Distinct {
		if a.site.Args[len(a.site.Args)-1].Kind != vector.Bytes {
			a.newState = func(site *builtin.Site) builtin.Accumulator { return unsorted(site, call.Order[0].Descending) }
			return a
		}
	}
	if !call.Distinct && len(call.Order) == 0 {
		return a
	}
	rowTypes := append(expr.Types(call.Call.Args), types.Int4)
	a.held = &sortedInput{rows: keyed.NewSorter(types.Kinds(rowTypes)), runs: sorting.Runs{File: file}, memory: memory}
	a.ordered = len(call.Order) > 0 || call.ShowsOrder()
	if call.Distinct {
		a.seen = keyed.NewTable(distinctTypes(n, call))
		a.held.identity = keyed.NewValueEncoder(compiler.Session, rowTypes)
	}
	if len(call.Order) > 0 {
		a.held.order = keyed.NewEncoder(compiler, call.Order)
	}
	return a
}

func (a *aggregator) start(groups int) {
	a.state = a.newState(a.site)
	a.state.Grow(groups)
}

// size leaves out the rows that are held back, which have a holding of their own.
func (a *aggregator) size() int64 {
	size := int64(a.state.Size())
	if a.seen != nil {
		size += a.seen.Size()
	}
	return size
}

func (a *aggregator) heldBack() int64 {
	if a.held == nil {
		return 0
	}
	return a.held.memory.Size
}

func (a *aggregator) clear() {
	a.state, a.full = nil, false
	if a.seen != nil {
		a.seen.Clear()
	}
	if a.held != nil {
		a.held.clear()
	}
}

// add takes in some of the rows of in, of which row i is in group groups[i], or in the only group if groups is nil.
func (a *aggregator) add(cols []*vector.Vector, in *arguments, rows, groups []int32) error {
	switch {
	case len(rows) == 0:
		return nil
	case a.merges:
		return a.state.Merge(in.values, rows, groups)
	case a.held == nil:
		return a.state.Add(in.values, rows, groups)
	}
	a.group.Reset(vector.Extent(rows))
	for _, i := range rows {
		a.group.Words[i] = int64(builtin.GroupOf(groups, i))
	}
	a.withGroup = append(append(a.withGroup[:0], in.values...), &a.group)
	if err := a.site.Session.Reserve(vector.SizeOf(in.values, rows)); err != nil {
		return err
	}
	if a.seen != nil {
		rows = a.withoutSeen(in, rows)
	}
	switch {
	case len(rows) == 0:
		return nil
	case a.ordered || a.full:
		return a.held.add(cols, a.withGroup, rows)
	}
	return a.state.Add(in.values, rows, groups)
}

func (a *aggregator) withoutSeen(in *arguments, rows []int32) []int32 {
	if !in.hashed {
		in.probe.Hash(a.withGroup, rows)
	}
	if !a.full {
		in.probe.AddHashed(a.seen, rows)
		return in.probe.Added
	}
	in.probe.FindHashed(a.seen, rows)
	a.unseen = slices.DeleteFunc(append(a.unseen[:0], rows...), func(i int32) bool { return in.probe.IDs[i] != keyed.Absent })
	return a.unseen
}

// makeRoom follows each batch. It spills the rows that are held back, if they outgrow some room.
func (a *aggregator) makeRoom(ctx context.Context, full bool, room int64) error {
	if a.held == nil {
		return nil
	} else if a.full = full; a.held.memory.Outgrows(a.held.memory.Size, room) {
		return a.held.spill(ctx)
	}
	return nil
}

// finish feeds the rows that were held back to be sorted. account is called after each batch.
func (a *aggregator) finish(ctx context.Context, account func() error) error {
	if a.held == nil {
		return nil
	}
	defer a.held.clear()
	width := len(a.site.Args)
	return a.held.drain(ctx, func(b *vector.Batch) error {
		groups := slices.Grow(a.unseen[:0], vector.Extent(b.Rows))[:vector.Extent(b.Rows)]
		for _, i := range b.Rows {
			groups[i] = int32(b.Cols[width].Words[i])
		}
		a.unseen = groups
		if err := a.state.Add(b.Cols[:width], b.Rows, groups); err != nil {
			return err
		}
		return account()
	})
}
