package group

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// aggregate groups its input in a hash table, and yields the groups in the order that they were first seen.
// Past work_mem it takes no new groups: their rows go to a file, and are grouped in later rounds.
// A Partial aggregate instead yields what it has, and starts again. It does so sooner if its input is clustered by the keys.
type aggregate struct {
	operator.Unary
	ctx       context.Context
	node      *plan.Aggregate
	keys      *eval.List
	arguments []*arguments
	batchSize int
	workMem   int64
	account   *operator.Account
	probe     *keyed.Probe
	// groups is nil in a parallel aggregate until it has claimed a partition.
	groups *grouping

	// source is what this round reads: the input, or a run of rows that an earlier round had no room for.
	source   round
	later    []round
	overflow *operator.SpillParts
	file     operator.SpillFile
	known    []int32

	// shared is set if workers fill the groups together. Each partition that this one claims is then a round.
	shared  *partitions
	worker  int
	dealing bool
	byPart  operator.RowsByPart

	loaded bool
	next   int32
	rows   []int32
	out    *vector.Batch
}

type round struct {
	operator.Operator
	depth int
}

// NewAggregate returns the operator of an Aggregate.
func NewAggregate(b operator.Builder, n *plan.Aggregate) operator.Operator {
	compiler := b.Over(n.Input.Columns())
	a := &aggregate{
		Unary: b.Eager().Input(n, n.Input), node: n, keys: compiler.CompileList(n.Keys),
		batchSize: b.Run.Settings.BatchSize, workMem: b.Run.HashMem(), account: b.Run.Host.Memory(), file: b.SpillFile(n), worker: b.Worker,
		probe: keyed.NewProbe(expr.Types(n.Keys)), out: vector.NewBatch(expr.Kinds(n.Columns())),
	}
	for i := range n.Calls {
		a.arguments = append(a.arguments, newArguments(compiler, n, &n.Calls[i]))
	}
	if n.Parallel {
		a.shared = operator.Shared(b, n, true, func() *partitions { return newPartitions(b, n) })
	} else {
		a.groups = newGrouping(b, n)
	}
	return a
}

func (a *aggregate) Open(ctx context.Context) error {
	a.ctx, a.source, a.loaded = ctx, round{Operator: a.Input}, false
	// It enters before its input opens, since a join that is open may be left with rows that no other worker has.
	if a.dealing = a.shared != nil && a.shared.Enter(); a.shared != nil && !a.dealing {
		return nil
	}
	return a.Input.Open(ctx)
}

// nextRound sets the source and the groups that it adds to, or returns io.EOF.
func (a *aggregate) nextRound() error {
	if last := len(a.later) - 1; last >= 0 {
		a.source, a.later[last], a.later = a.later[last], round{}, a.later[:last]
	} else if a.shared != nil {
		return a.claimPartition()
	} else if a.loaded {
		return io.EOF
	}
	a.groups.start()
	return nil
}

// claimPartition first adds this worker's input to the partitions, if it has yet to.
func (a *aggregate) claimPartition() error {
	if a.dealing {
		share := a.shareByKeys
		if a.dealing = false; len(a.node.Keys) == 0 {
			share = a.shareByArguments
		}
		if err := a.shared.DealWith(a.Input, expr.Kinds(a.node.Input.Columns()), a.workMem, share); err != nil {
			return err
		}
	}
	part, rows, err := a.shared.Claim(a.ctx)
	if err != nil {
		return err
	}
	if a.groups != nil {
		a.groups.clear()
	}
	a.groups, a.source = a.shared.parts[part].grouping, round{rows, 1}
	return a.source.Open(a.ctx)
}

func (a *aggregate) computeKeys(b *vector.Batch) ([]*vector.Vector, error) {
	keys, err := a.keys.Eval(b.Cols, b.Rows)
	if err != nil {
		return nil, err
	}
	return keys, a.account.Reserve(2 * vector.LargestRow(keys, b.Rows)) // as a key, and as it was seen
}

// group numbers the rows by group, and returns those whose group is in memory.
func (a *aggregate) group(b *vector.Batch) ([]int32, error) {
	keys, err := a.computeKeys(b)
	if err != nil {
		return nil, err
	}
	if a.overflow != nil {
		a.probe.Find(a.groups.table, keys, b.Rows)
		a.known = slices.DeleteFunc(append(a.known[:0], b.Rows...), func(i int32) bool { return a.probe.IDs[i] == keyed.Absent })
		a.rows = vector.Without(a.rows[:0], b.Rows, a.known)
		return a.known, a.overflow.Add(a.probe, keys, b.Cols, a.rows)
	}
	a.probe.Add(a.groups.table, keys, b.Rows)
	a.groups.extend(keys, a.probe.Added)
	return b.Rows, nil
}

// errPaused ends a round of a Partial aggregate before its input has.
var errPaused = errors.New("the aggregate is full")

func (a *aggregate) consume(b *vector.Batch) (err error) {
	rows, ids := b.Rows, []int32(nil)
	if len(a.node.Keys) > 0 {
		rows, err = a.group(b)
		ids = a.probe.IDs
	}
	for i := 0; i < len(a.arguments) && len(rows) > 0 && err == nil; i++ {
		in := a.arguments[i]
		if err = in.compute(b.Cols, rows); err == nil {
			err = a.groups.calls[i].add(b.Cols, in, in.rows, ids)
		}
	}
	if err = cmp.Or(err, a.groups.account()); err == nil && !a.groups.full {
		err = a.checkFull()
	}
	if err != nil {
		return err
	} else if a.node.Phase.YieldsStates() && a.movedOn(rows) {
		return errPaused
	}
	return a.groups.makeRoom(a.ctx, a.workMem)
}

// cachedGroups is about how many stay in the processor's cache.
var cachedGroups = threshold.Of[int32](1<<14, 2)

// movedOn reports whether the rows of a group seem to come together, so that of many groups only the last will be met again.
func (a *aggregate) movedOn(rows []int32) bool {
	groups, added := a.groups.keys.Rows, len(a.probe.Added)
	return groups > cachedGroups && added > 0 && 2*added <= len(rows) &&
		!slices.ContainsFunc(rows, func(i int32) bool { return a.probe.IDs[i] < groups-cachedGroups/4 })
}

// checkFull stops the taking of new groups, if the round has outgrown its memory.
func (a *aggregate) checkFull() error {
	switch a.groups.full = a.groups.outgrows(a.workMem); {
	case !a.groups.full || len(a.node.Keys) == 0 || a.source.depth >= operator.MaxSpillDepth:
	case a.node.Phase.YieldsStates():
		return errPaused
	default:
		a.overflow = operator.NewSpillParts(&a.file, expr.Kinds(a.node.Input.Columns()), a.source.depth)
	}
	return nil
}

// load runs one round.
func (a *aggregate) load() error {
	a.loaded, a.next = true, 0
	err := operator.Drain(a.source, a.consume)
	if errors.Is(err, errPaused) {
		a.later, err = append(a.later, a.source), nil
	}
	for i := 0; a.overflow != nil && i < operator.SpillFanOut && err == nil; i++ {
		a.later, err = append(a.later, round{a.overflow.Runs[i], a.source.depth + 1}), a.overflow.Runs[i].Open(a.ctx)
	}
	a.overflow = nil
	if err != nil {
		return err
	}
	return a.groups.finish(a.ctx)
}

func (a *aggregate) Next() (_ *vector.Batch, err error) {
	for !a.loaded || a.next == a.groups.keys.Rows {
		if err := a.nextRound(); err != nil {
			return nil, err
		}
		if err := a.load(); err != nil {
			return nil, err
		}
	}
	from, to := a.next, min(a.next+int32(a.batchSize), a.groups.keys.Rows)
	a.next, a.rows = to, vector.Sequence(a.rows, from, to)
	a.out.Reset(0)
	a.groups.keys.Gather(a.out.Cols, a.rows)
	out := a.out.Cols[len(a.node.Keys):]
	for i := 0; i < len(a.groups.calls) && err == nil; i++ {
		width := 1
		if a.node.Phase.YieldsStates() {
			width = len(a.node.Calls[i].State)
			err = a.groups.calls[i].state.State(out[:width], int(from), int(to))
		} else {
			err = a.groups.calls[i].state.Result(out[0], int(from), int(to))
		}
		out = out[width:]
	}
	a.out.Rows = vector.All(len(a.rows))
	if err == nil {
		err = operator.Stopped(a.ctx)
	}
	return a.out, err
}

func (a *aggregate) Close() {
	a.Input.Close()
	if a.groups != nil {
		a.groups.clear()
	}
	if a.shared != nil {
		a.groups = nil
	}
	operator.LetGo(a.out)
	a.file.Close()
	a.source, a.later, a.overflow = round{}, nil, nil
}
