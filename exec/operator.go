// Package exec runs plans. Each kind of plan node has an operator, in a file of its own.
//   - Operators pull batches from their inputs. All the state of a run is in them.
//   - A tree of operators can run many times, one run after another, so a cached plan keeps its tree.
//   - Every goroutine belongs to an operator, whose Close stops it and waits for it.
//
// It is not offered as API.
package exec

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Operator yields the rows of a plan node, with the node's columns in order.
type Operator interface {
	// Open starts a run, which lasts until Close and stops early if ctx ends.
	Open(ctx context.Context) error
	// Next returns a batch that has at least one row, and is valid until the next call.
	// io.EOF ends the run. After any error, only Close may follow.
	Next() (*vector.Batch, error)
	// Close ends the run, finished or not. It is safe to call at any time, and again.
	Close()
}

// Host is the connection that a plan runs for.
type Host interface {
	builtin.Session
	StandIn() StandIn
	Memory() *Account
	Wrapper(name string) fdw.Wrapper
	// SystemColumns counts the rows of a system table, and returns its columns at some positions: nil for a negative one.
	SystemColumns(version *catalog.Catalog, table *plan.Relation, positions []int) (int, []*vector.Vector, error)
	// Queue takes a check or an action that must follow the statement, or the transaction.
	Queue(Event)
	// FireTrigger runs a trigger's function. The row that it returns lasts until the next call.
	FireTrigger(*routine.TriggerCall) (vector.Value, error)
}

// StandIn is the session for expressions that other goroutines compute. Meanwhile the session's own may change its
// settings, role and catalog: in a routine, or between the fetches of a cursor.
type StandIn interface {
	builtin.Session
	// Refresh makes it answer as the session would now. No other goroutine may be using it.
	Refresh()
}

// Run is what a tree of operators works with. The fields of the last group may change between runs.
type Run struct {
	Host         Host
	Store        *storage.Store
	Relations    plan.Relations
	Settings     *settings.Values
	Workers      *WorkerBudget
	NewAllocator func(Allocation) PageAllocator
	// Measures, if not nil, receives what each node did.
	Measures *Measures

	Snapshot *txn.Snapshot
	Params   []vector.Value
	Remote   *fdw.Statement
	Copy     CopyInput
	// Cascade is set if the statement is a foreign key's action. Its snapshot then sees every commit.
	Cascade *Cascade
	// Written counts the rows that the statement's own write has changed.
	Written int64

	usage *usage
	// changesSession is the statement's ChangesSession.
	changesSession bool
	// standIn is nil unless some operators have goroutines of their own.
	standIn StandIn
	// epoch numbers the runs, so that what is kept within one is not used in the next.
	epoch uint64
	// remotes are the foreign tables that this run writes, and foreignScans all the operators that read any.
	remotes      []*remoteTable
	foreignScans []*foreignScan
	// tables has what each of its writes has opened.
	tables []*tables
	// revealing is set while it stores rows for a routine. Their events wait in postponed until the routine has returned.
	revealing     bool
	postponed     []Event
	revealFailure error
	ctx           context.Context
}

// CopyInput supplies the rows of COPY FROM.
type CopyInput interface {
	Read(out *vector.Batch, limit int) error
	// Line is where a row of the last batch came from.
	Line(row int32) int64
}

// Tree is the operators of a statement. Its batches have the statement's output columns.
type Tree struct {
	Operator
	Run Run
}

// Open implements Operator.
func (t *Tree) Open(ctx context.Context) error {
	t.Run.epoch++
	t.Run.Written, t.Run.ctx = 0, ctx
	if t.Run.standIn != nil {
		t.Run.standIn.Refresh()
	}
	return t.Operator.Open(ctx)
}

// Next implements Operator.
func (t *Tree) Next() (*vector.Batch, error) {
	b, err := t.Operator.Next()
	if t.Run.revealFailure != nil {
		return nil, t.Run.revealFailure
	}
	for _, e := range t.Run.postponed {
		t.Run.Host.Queue(e)
	}
	t.Run.postponed = nil
	if t.Run.remotes != nil && errors.Is(err, io.EOF) {
		err = cmp.Or(t.Run.flushRemote(t.Run.ctx), err)
	}
	return b, err
}

// Close implements Operator.
func (t *Tree) Close() {
	t.Operator.Close()
	for _, scan := range t.Run.foreignScans {
		scan.end()
	}
	t.Run.remotes, t.Run.postponed, t.Run.revealFailure = nil, nil, nil
	t.Run.usage.release()
}

func stopped(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

// Drain passes every remaining batch of an open operator to consume.
func Drain(op Operator, consume func(*vector.Batch) error) error {
	for {
		b, err := op.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = consume(b)
		}
		if err != nil {
			return err
		}
	}
}

// runAll opens an operator, passes every batch to consume, and closes it.
func runAll(ctx context.Context, op Operator, consume func(*vector.Batch) error) error {
	defer op.Close()
	if err := op.Open(ctx); err != nil {
		return err
	}
	return Drain(op, consume)
}

// unary is embedded by the operators that have one input and nothing of their own to open or close.
type unary struct{ input Operator }

func (u unary) Open(ctx context.Context) error { return u.input.Open(ctx) }
func (u unary) Close()                         { u.input.Close() }

// leaf is embedded by the operators that have no input.
type leaf struct{ ctx context.Context }

func (*leaf) Close() {}

// letGo ends a batch's borrowing, so that it does not keep a large heap alive after its run.
func letGo(b *vector.Batch) { b.Reset(0) }
