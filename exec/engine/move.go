package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/move"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// MoveShards implements syscat.Session. A move commits as it goes, which the statement that calls it cannot. So it has a
// session of its own, whose locks are the caller's, and which the caller's goroutine drives.
func (s *Session) MoveShards(function string, changes bool, work func(*move.Admin) error) error {
	if !s.Names().IsSuperuser() {
		return errDenied("must be superuser to call %s", function)
	}
	if changes {
		if err := cmp.Or(s.RefuseIfReadOnly(function+"()"), s.RefuseInBlock(function+"()")); err != nil {
			return err
		} else if len(s.tx.edits.List()) > 0 || slices.ContainsFunc(s.tx.Locks(), func(l txn.HeldLock) bool { return move.MayMove(s.Names().Catalog, l) }) {
			return pgerr.New(pgerr.ActiveSQLTransaction,
				"%s() cannot run in a transaction that has used a distributed table or a partition, or changed the catalog", function)
		}
	}
	// The statement's own snapshot keeps the table that a partition has left. This mostly has it gone by the time that the client hears.
	s.AfterCommit(func() {
		if s.engine.hasPendingDrops(s.database.OID) {
			s.engine.janitor.Hasten(s.ctx, func() bool { return !s.engine.hasPendingDrops(s.database.OID) })
		}
	})
	called := s.engine.txns.Horizon().Now()
	if snapshot := s.callStack.Calling.Snapshot; snapshot != nil {
		called = snapshot.Timestamp()
	}
	side := s.engine.newSession(s.client)
	side.database, side.owner, side.definer = s.database, s.owner, s.Names().Role
	lockTimeout, deadlockTimeout := s.owner.LockTimeout, s.owner.DeadlockTimeout
	return side.moveShards(s.ctx, func(a *move.Admin) error {
		s.owner.LockTimeout, s.owner.DeadlockTimeout, a.Progress = lockTimeout, deadlockTimeout, &s.progress.Move
		a.Called = called
		return work(a)
	})
}

func (e *Engine) hasPendingDrops(database types.OID) bool {
	return len(catalog.Referrers[*catalog.PendingDrop](e.committed.Load().Catalog, database)) > 0
}

// moveShards is all that a new session does.
func (s *Session) moveShards(ctx context.Context, work func(*move.Admin) error) error {
	defer s.cancel(nil)
	defer s.rollback()
	values := *s.values
	values.SynchronousCommit, values.DefaultIsolation, values.DefaultReadOnly = true, settings.ReadCommitted, false
	values.LockTimeout, values.DeadlockTimeout = s.owner.LockTimeout, s.owner.DeadlockTimeout
	s.adopt(configuration{values: &values, lasting: &values})
	setContext := func(ctx context.Context) {
		s.ctx = ctx
		s.sharedCtx.Store(&ctx)
	}
	setContext(ctx)
	s.begin()
	return work(&move.Admin{Command: command.New(s), Readers: &s.engine.readers, Janitor: s.engine.janitor, SetContext: setContext})
}

// settleMoves is the janitor's work. It reports whether any is left.
func (e *Engine) settleMoves(ctx context.Context) (left bool) {
	if !e.rebuilding.TrustsMap() { // by an old map, the copy that counts would pass for the leftover
		return true
	}
	left = e.readers.ReleaseDepartures(e.txns.Horizon())
	for _, database := range catalog.Referrers[*catalog.Database](e.committed.Load().Catalog, 0) {
		unsettled := func() bool {
			cluster := e.committed.Load().Catalog.ClusterOf(database.OID)
			return cluster != nil && len(cluster.Unsettled) > 0 || e.hasPendingDrops(database.OID)
		}
		if !unsettled() {
			continue
		}
		s := e.newSession(nil)
		_ = s.moveShards(ctx, func(a *move.Admin) error { // what fails stays unsettled
			if err := s.enter(database.Name); err != nil {
				return err
			}
			defer e.txns.Release(s.owner, txn.ObjectTag(uint32(s.database.OID)), txn.AccessShare)
			if s.database.OID == database.OID {
				a.Sweep(false)
				a.DropPending()
			}
			return nil
		})
		left = left || unsettled()
	}
	return left
}
