package txn

import (
	"context"
	"slices"
)

// Row locks that last until the log is synced let a hot row take only one commit for each sync. So an update at READ COMMITTED
// may overtake a commit that is in the log and only waits for the disk: it takes that one's row as if its locks were released.
//
//  1. The log has the overtaken commit before anything of the overtaker's, so no crash keeps the second without the first.
//  2. A client hears nothing that depends on an overtaken commit until that has ended, and so is durable. The caller overtakes only
//     with an update that yields no rows, has no side effects, and has already succeeded on the version in its snapshot. If it succeeds
//     on the overtaken version too, its tag is the same as if that did not exist. In any other case the caller waits in AwaitOvertaken.
//  3. All else that could tell of the commit waits here: a new snapshot, a rollback, which comes before any error is reported or caught,
//     a commit on another server, and the overtaker's own end.
//  4. So a transaction ends after those that it has overtaken, and below a version that is not live there is still none that is.

// Logged reports whether the command can no longer be rolled back, and may be overtaken.
func (s Stamp) Logged() bool { return s.txn != nil && s.txn.logged.Load() }

// allowOvertaking follows a commit's entry into the log. Not if it has effects besides its rows, which whoever waits for it expects to see.
func (t *Txn) allowOvertaking() {
	if len(t.remotes) > 0 || slices.ContainsFunc(t.undo, func(e undoEntry) bool { return e.onCommit != nil }) {
		return
	}
	table := &t.manager.locks
	table.mu.Lock()
	defer table.mu.Unlock()
	t.logged.Store(true)
	t.wakeWaiters()
}

// WaitToOvertake is WaitFor, but also returns once the stamp is Logged.
func (t *Txn) WaitToOvertake(ctx context.Context, stamp Stamp) error {
	return t.waitFor(ctx, stamp, true)
}

// Overtake notes that the transaction has passed the lock of a stamp that is Logged.
func (t *Txn) Overtake(stamp Stamp) {
	if !slices.ContainsFunc(t.overtaken, func(s Stamp) bool { return s.txn == stamp.txn }) {
		t.overtaken = append(slices.DeleteFunc(t.overtaken, func(s Stamp) bool { return !s.Live() }), stamp)
	}
}

// AwaitOvertaken returns once the commits that it has overtaken have ended. As in a commit, the wait for the disk cannot be cancelled.
func (t *Txn) AwaitOvertaken() {
	for _, stamp := range t.overtaken {
		for stamp.Live() {
			_ = t.WaitFor(context.Background(), stamp) // only lock_timeout can fail it
		}
	}
	t.overtaken = nil
}

// LockedRowSnapshot is LatestSnapshot for reading a row that the transaction has locked against updates, and nothing else.
// It sees the commits that have been overtaken, and does not wait for them.
func (t *Txn) LockedRowSnapshot() *Snapshot {
	if len(t.overtaken) == 0 {
		return t.LatestSnapshot()
	}
	return t.beginCommand(Latest, false) // a row's newest version needs no pin
}
