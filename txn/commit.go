package txn

import (
	"cmp"
	"context"
	"sync"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Local is a transaction's share of local storage. If Stage reports writes, then Append
// and Sync follow; End always comes last. A failure of the log ends the process.
type Local interface {
	// Stage gathers the writes that have not been rolled back, and reports whether there are any.
	Stage() (bool, error)
	// Append adds them to the log as one record, or after an error not at all. Unless they are many, it does not wait for the disk.
	Append(sync bool) error
	// Sync waits for the disk, if Append was asked to sync.
	Sync()
	// End follows a commit or a rollback. The stamps tell which.
	End()
}

// Remote is a transaction's share of another server. Calls on different remotes run at once.
type Remote interface {
	// Participant says where it is.
	Participant() Participant
	// Wrote reports whether it has changes to commit.
	Wrote() bool
	// Locked reports whether it may hold row locks.
	Locked() bool
	// Access says what it read and wrote, if the transaction is serializable.
	Access() Access
	// Confirm does the work that it has deferred, and returns nil only if it still holds its locks.
	Confirm(ctx context.Context) error
	// Commit ends it in one step.
	Commit(ctx context.Context) error
	// Prepare ends it in two, with Resolve. After an error it may be prepared even so, now or later.
	Prepare(ctx context.Context, id string) error
	// System follows a Prepare that succeeded, and gives the Branch.System.
	System() string
	// Resolve follows Prepare, whatever that returned. It returns nil only if id is sure to be prepared no more.
	Resolve(ctx context.Context, id string, commit bool) error
	// Rollback lets go of it, and may follow any other call. It leaves a prepared transaction as it is.
	Rollback()
}

// Join makes r end with the transaction.
func (t *Txn) Join(r Remote) { t.remotes = append(t.remotes, r) }

// Remotes lists what has joined the transaction.
func (t *Txn) Remotes() []Remote { return t.remotes }

// Commit makes the transaction's writes visible, and durable first if sync is set.
// After an error the transaction has been rolled back.
func (t *Txn) Commit(ctx context.Context, sync bool) error {
	if err := t.decide(ctx, sync); err != nil {
		t.endSerial(pgerr.Is(err, pgerr.TransactionResolutionUnknown))
		t.Rollback()
		return err
	}
	t.endSerial(true)
	// Row locks guard the writes in other places, so they last until those are visible.
	atOnce(t.lockers(), func(r Remote) error { return r.Commit(ctx) })
	for _, entry := range t.undo {
		if entry.onCommit != nil {
			entry.onCommit()
		}
	}
	t.manager.ids.end(t, true)
	t.end()
	return nil
}

func (t *Txn) decide(ctx context.Context, sync bool) (err error) {
	if len(t.remotes) > 0 {
		t.AwaitOvertaken()
	}
	if err := t.admitAcross(); err != nil {
		return err
	}
	wrote := false
	if t.Local != nil {
		if wrote, err = t.Local.Stage(); err != nil {
			return err
		}
	}
	writers, err := t.commitReaders(ctx)
	if err != nil {
		return err
	}
	if len(writers) > 0 && (len(writers) > 1 || wrote) && !t.Protocol.OnePhase {
		if t.manager.coordinator == nil {
			return pgerr.Unsupported("writing to several servers in one transaction")
		}
		return t.manager.coordinator.commit(ctx, t, writers, wrote)
	}
	if err := t.confirmLocks(ctx, writers, wrote); err != nil {
		return err
	}
	switch {
	case len(writers) == 0:
		return t.commitLocally(wrote, sync)
	case len(writers) == 1 && !wrote:
		// Nothing may fail after the server has committed.
		if err := t.commitLocally(false, sync); err != nil {
			return err
		}
		defer t.manager.gate.leave(t.enterGate(writers, false))
		return writers[0].Commit(ctx)
	}
	defer t.manager.gate.leave(t.enterGate(writers, wrote))
	if err := cmp.Or(t.phaseTwo(writers, func(r Remote) error { return r.Commit(ctx) })...); err != nil {
		return err
	}
	return t.commitLocally(wrote, sync)
}

// CommitThrough runs a request that makes the transaction's only write and commits it, on r's server. Readers may have to wait
// for its end, so the caller keeps it short. If it succeeds, r is left with nothing to commit.
func (t *Txn) CommitThrough(r Remote, request func() error) error {
	defer t.manager.gate.leave(t.enterGate([]Remote{r}, false))
	return request()
}

// confirmLocks fails if a server where the transaction only locked rows has let them go, as it does when the
// connection is lost. The writers' deferred work comes first, since it may take any time.
func (t *Txn) confirmLocks(ctx context.Context, writers []Remote, wroteHere bool) error {
	lockers := t.lockers()
	if len(lockers) == 0 {
		return nil
	}
	if len(writers) == 0 && !wroteHere { // the locks have no write to outlast
		return cmp.Or(atOnce(lockers, func(r Remote) error { return r.Commit(ctx) })...)
	}
	if err := confirm(ctx, writers); err != nil {
		return err
	}
	return confirm(ctx, lockers)
}

func confirm(ctx context.Context, remotes []Remote) error {
	return cmp.Or(atOnce(remotes, func(r Remote) error { return r.Confirm(ctx) })...)
}

// enterGate comes before the writes can be visible anywhere.
func (t *Txn) enterGate(writers []Remote, wroteHere bool) *inFlightCommit {
	places := make([]Place, 0, len(writers)+1)
	for _, r := range writers {
		places = append(places, Place(r.Participant().Server))
	}
	if wroteHere {
		places = append(places, Here)
	}
	return t.manager.gate.enter(places, t.moves, t.Changes)
}

// phaseTwo is atOnce, unless the protocol is serial.
func (t *Txn) phaseTwo(remotes []Remote, f func(Remote) error) (errs []error) {
	if !t.Protocol.Serial {
		return atOnce(remotes, f)
	}
	for _, r := range remotes {
		errs = append(errs, atOnce([]Remote{r}, f)...)
	}
	return errs
}

// lockers lists the remotes that locked rows but wrote none.
func (t *Txn) lockers() (lockers []Remote) {
	for _, r := range t.remotes {
		if r.Locked() && !r.Wrote() {
			lockers = append(lockers, r)
		}
	}
	return lockers
}

// commitReaders commits the remotes that only read, and returns those that wrote.
func (t *Txn) commitReaders(ctx context.Context) (writers []Remote, err error) {
	if len(t.remotes) == 0 {
		return nil, nil
	}
	var readers []Remote
	for _, r := range t.remotes {
		if r.Wrote() {
			writers = append(writers, r)
		} else if !r.Locked() {
			readers = append(readers, r)
		}
	}
	for _, err := range atOnce(readers, func(r Remote) error { return r.Commit(ctx) }) {
		if pgerr.Is(err, pgerr.SerializationFailure) { // no other failure casts doubt on what was read
			return nil, err
		}
	}
	return writers, nil
}

// atOnce calls f for all the remotes concurrently, and returns each one's error.
func atOnce(remotes []Remote, f func(Remote) error) []error {
	if len(remotes) == 0 {
		return nil
	}
	errs := make([]error, len(remotes))
	call := func(i int) { errs[i] = pgerr.Contain(func() error { return f(remotes[i]) }) }
	var others sync.WaitGroup
	for i := 1; i < len(remotes); i++ {
		others.Go(func() { call(i) })
	}
	call(0)
	others.Wait()
	return errs
}

func (t *Txn) commitLocally(wrote, sync bool) error {
	if !wrote && t.footprint == nil {
		return nil
	}
	ts, err := t.enterLog(wrote, sync)
	if err != nil || !wrote {
		return err
	}
	if sync {
		t.allowOvertaking()
	}
	t.Local.Sync()
	t.manager.publish(ts, sync)
	return nil
}

// enterLog checks for serialization failures and takes a timestamp, in the log's order.
func (t *Txn) enterLog(wrote, sync bool) (Timestamp, error) {
	m := t.manager
	m.commitMu.Lock()
	defer m.commitMu.Unlock()
	ts := t.readTS // a transaction that only read is as if it had run at its snapshot
	if wrote {
		ts = m.last + 1
	}
	if err := m.admit(t, ts); err != nil {
		return 0, err
	}
	if wrote {
		if err := t.Local.Append(sync); err != nil {
			return 0, err
		}
		m.last = ts
	}
	t.commitTS.Store(uint64(ts))
	return ts, nil
}

// Rollback undoes the whole transaction.
func (t *Txn) Rollback() {
	atOnce(t.remotes, func(r Remote) error { r.Rollback(); return nil })
	t.RollbackTo(0)
	t.manager.withdraw(t)
	t.endSerial(false)
	t.manager.ids.end(t, false)
	t.end()
}

func (t *Txn) end() {
	t.AwaitOvertaken()
	t.ended.Store(true)
	t.manager.locks.releaseAll(t, t.undo)
	t.releaseReadTS()
	if t.Local != nil {
		t.Local.End()
	}
	// Versions keep the Txn alive through their stamps.
	t.Local, t.undo, t.remotes, t.footprint, t.cut, t.moves = nil, nil, nil, nil, nil, nil
}

func (t *Txn) releaseReadTS() {
	if t.readTS != 0 {
		t.manager.unpin(t.readTS)
		t.readTS = 0
	}
}

// Prepare does all that could make a commit fail, and parts the transaction from its connection:
// its locks pass to an owner with PID 0. persist makes it durable in between.
// After an error the caller rolls it back.
func (t *Txn) Prepare(persist func() error) error {
	if len(t.remotes) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot PREPARE a transaction that has operated on postgres_fdw foreign tables")
	}
	t.AwaitOvertaken()
	if err := t.admitAcross(); err != nil {
		return err
	}
	m := t.manager
	m.commitMu.Lock()
	err := m.admit(t, undecided)
	m.commitMu.Unlock()
	if err != nil {
		return err
	}
	if err := persist(); err != nil {
		return err
	}
	t.releaseReadTS()
	m.locks.transfer(t, &Owner{})
	return nil
}

// Restore returns a prepared transaction of an earlier run, holding its locks again. dependencies may be nil.
func (m *Manager) Restore(locks []HeldLock, dependencies *Dependencies) *Txn {
	t := m.Begin(&Owner{})
	if dependencies != nil {
		m.readmit(t, dependencies)
	}
	m.locks.mu.Lock()
	defer m.locks.mu.Unlock()
	for _, held := range locks {
		m.locks.lockFor(held.Tag).grant(t.owner, held.Mode)
		t.undo = append(t.undo, undoEntry{lock: held})
	}
	return t
}
