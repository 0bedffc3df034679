package write

import (
	"cmp"
	"errors"
	"io"

	"github.com/tributarydb/tributary/exec/internal/copies"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/exec/internal/scan"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// WriteHost is what a statement that writes needs of its session.
type WriteHost interface {
	operator.Host
	// Queue takes a check or an action that must follow the statement, or the transaction.
	Queue(Event)
	// QueueFailure returns why an event could not be kept, or nil.
	QueueFailure() error
	// NewTransitionTable returns an empty one, which lasts until the statement's events are over.
	NewTransitionTable() routine.TransitionTable
	// Copies has the transaction's changes to reference tables.
	Copies() *copies.Backlog
	ShardWrites() *ShardWrites
	// AwaitMove waits while a partition is being moved, and keeps it where it then is. It returns the partition as it is there.
	AwaitMove(partition *plan.Relation) (*plan.Relation, error)
	// FireTrigger runs a trigger's function. The row that it returns lasts until the next call.
	FireTrigger(*routine.TriggerCall) (vector.Value, error)
}

// Writes is what all the writes of one statement share.
type Writes struct {
	*operator.Run
	Host WriteHost
	// Cascade is set if the statement is a foreign key's action. Its snapshot then sees every commit.
	Cascade *Cascade
	// Written counts the rows that the statement's own write has changed.
	Written int64
	// Progress, if set, is told that count after each batch.
	Progress func(rows int64)

	scans      *scan.ForeignScans
	cursorRows []*cursorRows
	// remotes are the foreign tables that this run writes.
	remotes []*remoteTable
	// tables has what each of its writes has opened.
	tables []*tables
	// revealing is set while it stores rows for a routine. Their events wait in postponed until the routine has returned.
	revealing     bool
	postponed     []Event
	revealFailure error
}

// NewWrites takes the statement's scans of other servers, which may have to start before it writes there.
// Work that writes no foreign table needs none.
func NewWrites(run *operator.Run, host WriteHost, scans *scan.ForeignScans) *Writes {
	return &Writes{Run: run, Host: host, scans: scans}
}

// Settle follows each batch that the statement yields, and its end, which err reports. It returns the error that holds.
func (r *Writes) Settle(err error) error {
	if r.revealFailure != nil {
		return r.revealFailure
	}
	for _, e := range r.postponed {
		r.Host.Queue(e)
	}
	r.postponed = nil
	if r.tables != nil && r.Host.QueueFailure() != nil {
		return r.Host.QueueFailure()
	}
	if r.remotes != nil && errors.Is(err, io.EOF) {
		if len(r.remotes) == 1 && r.Remote.Concluding != nil {
			if done, failure := r.remotes[0].Conclude(r.Ctx); done || failure != nil {
				r.remotes = nil
				return cmp.Or(failure, err)
			}
		}
		return cmp.Or(r.flushRemote(r.Ctx), err)
	}
	return err
}

// End follows a run.
func (r *Writes) End() { r.remotes, r.postponed, r.revealFailure = nil, nil, nil }
