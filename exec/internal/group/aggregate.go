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
	"github.com/tributarydb/tributary/sql/vector"
)

// aggregate groups its input in a hash table, and yields the groups in the order that they were first seen.
// Past work_mem it takes no new groups: their rows go to a file, and are grouped in later rounds.
// A Partial aggregate instead yields what it has, and starts again.
type aggregate struct {
	operator.Unary
	ctx       context.Context
	node      *plan.Aggregate
	keys      *eval.List
	calls     []*aggregator
	batchSize int
	workMem   int64
	held      operator.Holding

	table *keyed.Table
	probe *keyed.Probe
	// groups has each group's keys, as first seen. It is the table's own copy, if that serves.
	groups *keyed.Store

	// source is what this round reads: the input, or a run of rows that an earlier round had no room for.
	source   round
	later    []round
	overflow *operator.SpillParts
	file     operator.SpillFile
	known    []int32

	// shuffle is set if workers trade their rows. Each part that this one claims is then a round.
	shuffle *operator.Shuffle
	dealing bool

	// full is set once the round has outgrown its memory.
	full   bool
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
	compiler, keyTypes := b.Over(n.Input.Columns()), expr.Types(n.Keys)
	a := &aggregate{
		Unary: b.Eager().Input(n, n.Input), node: n, keys: compiler.CompileList(n.Keys),
		batchSize: b.Run.Settings.BatchSize, workMem: b.Run.HashMem(), held: b.Holding(), file: b.SpillFile(n),
		table: keyed.NewTable(keyTypes), probe: keyed.NewProbe(keyTypes),
		out: vector.NewBatch(expr.Kinds(n.Columns())),
	}
	if a.groups = a.table.Keys(); a.groups == nil {
		a.groups = new(keyed.NewStore(expr.Kinds(n.KeyVars)))
	}
	if n.Parallel {
		a.shuffle = operator.Shared(b, n, true, func() *operator.Shuffle { return &operator.Shuffle{File: b.SpillFile(n)} })
	}
	for i := range n.Calls {
		a.calls = append(a.calls, newAggregator(compiler, &n.Calls[i], n.Phase, b.SpillFile(n), b.Holding()))
	}
	return a
}

func (a *aggregate) Open(ctx context.Context) error {
	a.ctx, a.source, a.loaded = ctx, round{Operator: a.Input}, false
	// It enters before its input opens, since a join that is open may be left with rows that no other worker has.
	if a.dealing = a.shuffle != nil && a.shuffle.Enter(); a.shuffle != nil && !a.dealing {
		return nil
	}
	return a.Input.Open(ctx)
}

// nextRound sets the source, or returns io.EOF.
func (a *aggregate) nextRound() (err error) {
	if last := len(a.later) - 1; last >= 0 {
		a.source, a.later[last], a.later = a.later[last], round{}, a.later[:last]
		return nil
	} else if a.shuffle == nil && a.loaded {
		return io.EOF
	} else if a.shuffle == nil {
		return nil
	}
	if a.dealing {
		a.dealing, err = false, a.shuffle.Deal(a.Input, expr.Kinds(a.node.Input.Columns()), a.workMem, a.probe, a.keys)
	}
	a.source.depth = 1
	if err == nil {
		_, a.source.Operator, err = a.shuffle.Claim(a.ctx)
	}
	if err != nil {
		return err
	}
	return a.source.Open(a.ctx)
}

func (a *aggregate) size() int64 {
	size := a.table.Size()
	if a.groups != a.table.Keys() {
		size += a.groups.Size()
	}
	for _, call := range a.calls {
		size += call.size()
	}
	return size
}

// group numbers the rows by group, and returns those whose group is in memory.
func (a *aggregate) group(b *vector.Batch) ([]int32, error) {
	keys, err := a.keys.Eval(b.Cols, b.Rows)
	if err != nil {
		return nil, err
	}
	if err := a.held.Account.Reserve(2 * vector.LargestRow(keys, b.Rows)); err != nil { // as a key, and as it was seen
		return nil, err
	}
	if a.overflow != nil {
		a.probe.Find(a.table, keys, b.Rows)
		a.known = slices.DeleteFunc(append(a.known[:0], b.Rows...), func(i int32) bool { return a.probe.IDs[i] == keyed.Absent })
		a.rows = vector.Without(a.rows[:0], b.Rows, a.known)
		return a.known, a.overflow.Add(a.probe, keys, b.Cols, a.rows)
	}
	a.probe.Add(a.table, keys, b.Rows)
	if len(a.probe.Added) > 0 {
		if a.groups != a.table.Keys() {
			a.groups.Add(keys, a.probe.Added)
		}
		for _, call := range a.calls {
			call.state.Grow(int(a.groups.Rows))
		}
	}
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
	for i := 0; i < len(a.calls) && len(rows) > 0 && err == nil; i++ {
		err = a.calls[i].add(b.Cols, rows, ids)
	}
	if err = cmp.Or(err, a.held.Set(a.size())); err == nil && !a.full {
		err = a.checkFull()
	}
	room := a.workMem
	if a.full {
		room /= int64(max(len(a.calls), 1))
	}
	for i := 0; i < len(a.calls) && err == nil; i++ {
		err = a.calls[i].makeRoom(a.ctx, a.full, room)
	}
	return err
}

// checkFull stops the taking of new groups, if the round has outgrown its memory.
func (a *aggregate) checkFull() error {
	size := a.held.Size
	for _, call := range a.calls {
		size += call.heldBack()
	}
	switch a.full = a.held.Outgrows(size, a.workMem); {
	case !a.full || len(a.node.Keys) == 0 || a.source.depth >= operator.MaxSpillDepth:
	case a.node.Phase.YieldsStates():
		return errPaused
	default:
		a.overflow = operator.NewSpillParts(&a.file, expr.Kinds(a.node.Input.Columns()), a.source.depth)
	}
	return nil
}

func (a *aggregate) forget() {
	a.held.Release()
	a.table.Clear()
	a.groups.Clear()
	for _, call := range a.calls {
		call.clear()
	}
}

// load runs one round.
func (a *aggregate) load() error {
	a.forget()
	a.loaded, a.full, a.next = true, false, 0
	if len(a.node.Keys) == 0 {
		a.groups.Rows = 1
	}
	for _, call := range a.calls {
		call.start(int(a.groups.Rows))
	}
	err := operator.Drain(a.source, a.consume)
	if errors.Is(err, errPaused) {
		a.later, err = append(a.later, a.source), nil
	}
	for i := 0; a.overflow != nil && i < operator.SpillFanOut && err == nil; i++ {
		a.later, err = append(a.later, round{a.overflow.Runs[i], a.source.depth + 1}), a.overflow.Runs[i].Open(a.ctx)
	}
	a.overflow = nil
	for i := 0; i < len(a.calls) && err == nil; i++ {
		err = a.calls[i].finish(a.ctx, func() error { return a.held.Set(a.size()) })
	}
	return err
}

func (a *aggregate) Next() (_ *vector.Batch, err error) {
	for !a.loaded || a.next == a.groups.Rows {
		if err := a.nextRound(); err != nil {
			return nil, err
		}
		if err := a.load(); err != nil {
			return nil, err
		}
	}
	from, to := a.next, min(a.next+int32(a.batchSize), a.groups.Rows)
	a.next, a.rows = to, vector.Sequence(a.rows, from, to)
	a.out.Reset(0)
	a.groups.Gather(a.out.Cols, a.rows)
	out := a.out.Cols[len(a.node.Keys):]
	for i := 0; i < len(a.calls) && err == nil; i++ {
		width := 1
		if a.node.Phase.YieldsStates() {
			width = len(a.node.Calls[i].State)
			err = a.calls[i].state.State(out[:width], int(from), int(to))
		} else {
			err = a.calls[i].state.Result(out[0], int(from), int(to))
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
	a.forget()
	operator.LetGo(a.out)
	a.file.Close()
	a.source, a.later, a.overflow = round{}, nil, nil
}
