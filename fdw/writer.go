package fdw

import (
	"context"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// NoRow is the id of no row.
const NoRow = -1

// Change is an insert, an update or a delete of some rows. Those of the last two are locked.
type Change struct {
	Command plan.Command
	// Rows has all of the table's columns, or none for a delete.
	Rows *vector.Batch
	// IDs come from the table's scans.
	IDs *vector.Vector
	// Positions are those of the columns that an update sets.
	Positions []int
	// Moves marks either half of a row's move between partitions.
	Moves bool
	// Key is set for a partition. Queue has it check the rows as the server stores them.
	Key *PartitionKey
}

// PartitionKey is the columns that decide whether a row belongs in a partition. A server's trigger may set them to other values.
type PartitionKey struct {
	Positions []int
	// Check fails if a row is outside the bound. It is given only those columns, at their positions.
	Check func(cols []*vector.Vector, rows []int32) error
}

// Writer changes the rows of a foreign table, on the connection's goroutine. A server's triggers, rules and
// policies may alter a row or pass over it, so no change counts as made until the server has said so.
type Writer interface {
	// Queue holds a change back for as long as the statement's scans could meet it. If the statement fails, it is dropped.
	// Wait lowers count for each row that the server has passed over, or fails if count is nil.
	Queue(ctx context.Context, change Change, count *int64) error
	// Send passes on some of what is held back, without waiting for the answer. It reports whether there is more.
	Send(ctx context.Context) (more bool, err error)
	// Conclude takes the place of Send and Wait for the only writer of a Concluding statement, unless it reports that it has not.
	Conclude(ctx context.Context) (done bool, err error)
	// Wait returns once the server has accepted all that was sent.
	Wait(ctx context.Context) error

	// Intervenes reports whether the server may store other values than it is sent, or pass over rows.
	Intervenes(ctx context.Context) (bool, error)
	// Apply makes a change at once, and returns the rows that the server has passed over.
	// Unless it deletes them, it puts each of the others at its place in stored, as the server now has it.
	Apply(ctx context.Context, change Change, stored []*vector.Vector) (skipped []int32, err error)
	// Propose inserts at once the rows that repeat no key, and returns the others. A nil key stands for every
	// unique index. Unless stored is nil, it receives each inserted row at its place. With locks, it has
	// a last column for ids, and also receives the row that holds each refused key, locked, or else NoRow.
	Propose(ctx context.Context, key *plan.UniqueKey, rows *vector.Batch, stored []*vector.Vector, locks bool) (refused []int32, err error)

	// Lock locks the newest version of a row, and makes that and its id the one row of out.
	// It leaves out empty if the row is gone or has been skipped.
	Lock(ctx context.Context, id int64, lock *plan.RowLock, out *vector.Batch) error
	// LockUnchanged locks those of some rows that are still as they were read, and returns the others.
	LockUnchanged(ctx context.Context, ids *vector.Vector, rows []int32, lock *plan.RowLock) (outdated []int32, err error)
}

// ErrRetouched says that a routine or a trigger which a statement set off has changed a row that was yet to be "updated" or "deleted".
func ErrRetouched(verb string) error {
	return pgerr.New(pgerr.TriggeredDataChangeViolation, "tuple to be %s was already modified by an operation triggered by the current command", verb).
		WithHint("Consider using an AFTER trigger instead of a BEFORE trigger to propagate changes to other rows.")
}

// Flush completes the changes of some writers. Their servers all work at once.
func Flush(ctx context.Context, writers ...Writer) error {
	for busy := true; busy; {
		busy = false
		for _, w := range writers {
			more, err := w.Send(ctx)
			if err != nil {
				return err
			}
			busy = busy || more
		}
	}
	for _, w := range writers {
		if err := w.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
