package storage

import (
	"testing"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

func (x *testTxn) locker(id RowID, mode txn.Mode) func() error {
	return func() error {
		_, err := x.lock(id, mode)
		return err
	}
}

func TestRowWaitersGoInOrder(t *testing.T) {
	f := newFixture(t, 4)
	id := f.load(1)[0]
	holder := f.begin().set(id, 1, 1)
	var waiters [5]*testTxn
	var done [len(waiters)]<-chan error
	for i := range waiters {
		waiters[i] = f.begin()
		done[i] = waiters[i].block(waiters[i].locker(id, txn.ForUpdate))
	}
	for i, x := range waiters {
		holder.commit()
		must(t, <-done[i]) // out of order, it would wait for ever
		holder = x
	}
}

func TestRowLockEndsWithItsSavepoint(t *testing.T) {
	f := newFixture(t, 4)
	id := f.load(1)[0]
	a, b := f.begin(), f.begin()
	must(t, a.locker(id, txn.ForKeyShare)())
	savepoint := a.Savepoint()
	a.remove(id)
	done := b.block(b.locker(id, txn.ForNoKeyUpdate))
	a.RollbackTo(savepoint)
	must(t, <-done)
	done = b.block(b.locker(id, txn.ForUpdate))
	a.commit()
	must(t, <-done)
}

func TestRowLockUpgradesDeadlock(t *testing.T) {
	f := newFixture(t, 4)
	id := f.load(1)[0]
	a, b := f.begin(), f.begin()
	a.owner.DeadlockTimeout = 1 << 60
	must(t, a.locker(id, txn.ForShare)())
	must(t, b.locker(id, txn.ForShare)())
	done := a.block(a.locker(id, txn.ForUpdate))
	if err := b.locker(id, txn.ForUpdate)(); !pgerr.Is(err, pgerr.DeadlockDetected) {
		t.Fatalf("got %v", err)
	}
	b.Rollback()
	must(t, <-done)
}
