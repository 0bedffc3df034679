package txn

import (
	"context"
	"slices"
	"sort"
	"sync/atomic"
)

// Isolation is a transaction's isolation level.
type Isolation uint8

// The isolation levels.
const (
	ReadCommitted Isolation = iota
	RepeatableRead
	Serializable
)

// Txn is a transaction. One goroutine drives it; others only read its stamps.
type Txn struct {
	// Isolation may be set until the first snapshot is taken.
	Isolation Isolation
	// ReadOnly may be set with it, if the transaction is sure never to write.
	ReadOnly bool
	// Local is the transaction's share of local storage, if it has one.
	Local Local
	// Protocol may be set until it commits.
	Protocol Protocol
	// Changes is added to by its writes.
	Changes Changes

	manager    *Manager
	commitTS   atomic.Uint64 // 0 until it has a place in the log
	logged     atomic.Bool   // others may overtake it
	ended      atomic.Bool
	rolledBack rollbacks
	owner      *Owner    // changes under the lock table's mutex
	waiters    []*waiter // for its stamps; guarded by the lock table's mutex

	command    uint32
	stamps     uint32      // made so far
	snapshots  []*Snapshot // that are yet to be released
	overtaken  []Stamp     // of commits that may have yet to end
	savepoints int
	readTS     Timestamp // the one timestamp of REPEATABLE READ and SERIALIZABLE
	imported   bool      // readTS is another's
	importedOn []Place   // the servers whose snapshots are, too
	id         ID
	idSnapshot *IDSnapshot // of readTS
	nextEnding uint64      // the ordinal of the first transaction to end after readTS was taken
	undo       []undoEntry
	open       []openSavepoint // that it can still roll back to
	remotes    []Remote
	footprint  *footprint
	serial     *serialTxn
	cut        *Cut
	moves      []Move
	movedBytes int
}

// undoEntry is one thing that a rollback reverses: the stamps from a serial number on, an action, or else a lock.
type undoEntry struct {
	firstStamp         uint32
	onCommit, onRevert func()
	lock               HeldLock
}

// HeldLock is a lock and the mode it is held in.
type HeldLock struct {
	Tag  Tag
	Mode Mode
}

// Begin starts a transaction whose locks belong to owner.
func (m *Manager) Begin(owner *Owner) *Txn {
	return &Txn{manager: m, owner: owner, undo: make([]undoEntry, 0, 2)}
}

// Manager is the manager that began it.
func (t *Txn) Manager() *Manager { return t.manager }

// Owner is what its locks belong to.
func (t *Txn) Owner() *Owner { return t.owner }

// CommitTimestamp is its place in the log, or 0 if it has none.
func (t *Txn) CommitTimestamp() Timestamp { return Timestamp(t.commitTS.Load()) }

// Ended reports whether it has committed or rolled back, and let go of its row locks. Any goroutine may call it.
func (t *Txn) Ended() bool { return t.ended.Load() }

// OnRollback runs f if the work done so far is rolled back, to a savepoint or altogether.
// Actions run newest first, while the transaction still holds its locks.
func (t *Txn) OnRollback(f func()) { t.undo = append(t.undo, undoEntry{onRevert: f}) }

// OnCommit runs f once the transaction is visible, before its locks are released,
// unless the work done so far is rolled back. Actions run oldest first.
func (t *Txn) OnCommit(f func()) { t.undo = append(t.undo, undoEntry{onCommit: f}) }

// Lock takes a lock until the transaction ends or rolls back past this point.
// Without wait it reports false where it would have waited.
func (t *Txn) Lock(ctx context.Context, tag Tag, mode Mode, wait bool) (bool, error) {
	held := HeldLock{tag, mode}
	// Statements repeat their locks, and the recent entries find most without the lock table's mutex.
	const recent = 16
	for _, entry := range t.undo[max(0, len(t.undo)-recent):] {
		if entry.lock == held {
			return true, nil
		}
	}
	granted, err := t.manager.Acquire(ctx, t.owner, tag, mode, wait)
	if granted {
		t.undo = append(t.undo, undoEntry{lock: held})
	}
	return granted, err
}

// Locks lists the locks that the transaction holds.
func (t *Txn) Locks() (held []HeldLock) {
	for _, entry := range t.undo {
		if entry.lock.Mode != 0 {
			held = append(held, entry.lock)
		}
	}
	return held
}

// Savepoint is a position in a transaction's undo log.
type Savepoint int

type openSavepoint struct {
	position Savepoint
	stamps   uint32 // made before it
}

// openBefore counts the open savepoints that are before a position.
func (t *Txn) openBefore(position Savepoint) int {
	return sort.Search(len(t.open), func(i int) bool { return t.open[i].position >= position })
}

// Savepoint marks the current position. The mark takes a place in the log, so no two savepoints are equal.
func (t *Txn) Savepoint() Savepoint {
	t.savepoints++
	t.undo = append(t.undo, undoEntry{})
	t.open = append(t.open, openSavepoint{t.Position(), t.stamps})
	return t.Position()
}

// Release says that there will be no rollback to a savepoint, or to any later one.
func (t *Txn) Release(savepoint Savepoint) { t.open = t.open[:t.openBefore(savepoint)] }

// Enclosing returns the last savepoint at or before a position that has not been released, or 0.
func (t *Txn) Enclosing(position Savepoint) Savepoint {
	if i := t.openBefore(position + 1); i > 0 {
		return t.open[i-1].position
	}
	return 0
}

// Position is at or after every savepoint so far, and before every later one.
func (t *Txn) Position() Savepoint { return Savepoint(len(t.undo)) }

// Savepoints counts the calls of Savepoint. Until it changes, no rollback can stop between now and later work.
func (t *Txn) Savepoints() int { return t.savepoints }

// RollbackTo undoes the writes, locks and actions since a savepoint.
func (t *Txn) RollbackTo(savepoint Savepoint) {
	t.AwaitOvertaken()
	undone := t.undo[savepoint:]
	defer t.Release(savepoint + 1)
	for _, entry := range slices.Backward(undone) {
		if entry.firstStamp != 0 {
			t.rolledBack.add(serialSpan{entry.firstStamp, t.stamps})
		} else if entry.onRevert != nil {
			entry.onRevert()
		}
	}
	t.manager.locks.releaseAll(t, undone)
	clear(undone)
	t.undo = t.undo[:savepoint]
}
