package txn

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// locker is a transaction that looks for deadlocks only if it is made eager.
type locker struct {
	*Txn
	t   *testing.T
	ctx context.Context
}

func lockers(t *testing.T) (a, b, c *locker) {
	m := NewManager()
	begin := func(pid int32) *locker {
		return &locker{m.Begin(&Owner{PID: pid, DeadlockTimeout: time.Hour}), t, t.Context()}
	}
	return begin(1), begin(2), begin(3)
}

func (l *locker) eager() *locker {
	l.owner.DeadlockTimeout = 0
	return l
}

func (l *locker) lock(table uint32, mode Mode) error {
	_, err := l.Lock(l.ctx, ObjectTag(table), mode, true)
	return err
}

func (l *locker) try(table uint32, mode Mode, want bool) {
	l.t.Helper()
	if granted, err := l.Lock(l.ctx, ObjectTag(table), mode, false); granted != want || err != nil {
		l.t.Fatalf("mode %d on table %d: granted is %v, %v", mode, table, granted, err)
	}
}

func (l *locker) waits() bool { return len(l.manager.Blockers(l.owner)) > 0 }

// queue returns once the transaction waits for the lock. granted waits for it to have it.
func (l *locker) queue(table uint32, mode Mode) (granted func()) {
	done := make(chan error, 1)
	go func() { done <- l.lock(table, mode) }()
	for !l.waits() {
		if runtime.Gosched(); len(done) > 0 {
			l.t.Fatalf("ended with %v, and did not wait", <-done)
		}
	}
	return func() {
		if err := <-done; !errors.Is(err, l.ctx.Err()) {
			l.t.Fatal(err)
		}
	}
}

func TestWeakLockWaitsBehindAStrongOne(t *testing.T) {
	a, b, c := lockers(t)
	a.try(1, AccessShare, true)
	strong := b.queue(1, AccessExclusive)
	weak := c.queue(1, AccessShare)
	a.try(1, RowExclusive, true) // a holder goes ahead of those who wait for it
	a.Rollback()
	if strong(); !c.waits() {
		t.Fatal("the weak lock was granted too")
	}
	b.Rollback()
	weak()
	if c.Rollback(); len(c.manager.locks.locks) > 0 {
		t.Error("a lock is left")
	}
}

func TestWaiterThatGivesUpLetsOthersThrough(t *testing.T) {
	a, b, c := lockers(t)
	var cancel context.CancelFunc
	b.ctx, cancel = context.WithCancel(b.ctx)
	a.try(1, AccessShare, true)
	strong := b.queue(1, AccessExclusive)
	weak := c.queue(1, AccessShare)
	cancel()
	strong()
	weak()
	a.owner.LockTimeout = time.Millisecond
	if err := a.lock(1, AccessExclusive); !pgerr.Is(err, pgerr.LockNotAvailable) {
		t.Errorf("got %v", err)
	}
}

func TestRollbackToReleasesOnlyLaterLocks(t *testing.T) {
	a, b, _ := lockers(t)
	a.try(1, RowExclusive, true)
	savepoint := a.Savepoint()
	a.try(1, RowExclusive, true)
	a.try(1, AccessExclusive, true)
	granted := b.queue(1, AccessShare)
	a.RollbackTo(savepoint)
	granted()
	b.try(1, Share, false)
}

func TestDeadlockThroughTablesAndARow(t *testing.T) {
	a, b, c := lockers(t)
	row := a.Snapshot().Stamp()
	b.try(2, Exclusive, true)
	c.try(3, Exclusive, true)
	aGranted, bGranted := a.queue(2, Share), b.queue(3, Share)
	if err := c.eager().WaitFor(c.ctx, row); !pgerr.Is(err, pgerr.DeadlockDetected) {
		t.Fatalf("got %v", err)
	}
	c.Rollback()
	bGranted()
	b.Rollback()
	aGranted()
}

// c waits for b only because b is ahead in line, so letting c pass fails no one.
func TestSoftDeadlockReordersTheQueue(t *testing.T) {
	a, b, c := lockers(t)
	a.try(1, AccessShare, true)
	c.try(2, AccessExclusive, true)
	bGranted, cGranted := b.queue(1, AccessExclusive), c.queue(1, AccessShare)
	aGranted := a.eager().queue(2, AccessShare)
	cGranted()
	c.Rollback()
	aGranted()
	a.Rollback()
	bGranted()
}

func TestConflictsAreMutual(t *testing.T) {
	for a := AccessShare; a <= AccessExclusive; a++ {
		for b := AccessShare; b < a; b++ {
			if a.Conflicts(b) != b.Conflicts(a) {
				t.Errorf("modes %d and %d", a, b)
			}
		}
	}
}
