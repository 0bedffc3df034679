// Package advisory keeps the advisory locks of one session. They are in the same lock table
// as all others, so waits for them can time out and are seen by the deadlock detector.
package advisory

import (
	"context"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// Session is the connection that holds the locks.
type Session interface {
	Context() context.Context
	Txn() *txn.Txn
	Names() catalog.Resolver
	Notice(*pgerr.Error)
}

// Locks implements builtin.AdvisoryLocks.
type Locks struct {
	session Session
	manager *txn.Manager
	owner   *txn.Owner
	// counts says how often each lock that outlasts transactions has been taken. It must be released as often.
	counts map[txn.HeldLock]int
}

// New returns the locks of a session that holds none.
func New(session Session, manager *txn.Manager, owner *txn.Owner) Locks {
	return Locks{session: session, manager: manager, owner: owner, counts: map[txn.HeldLock]int{}}
}

func (l *Locks) inLockTable(lock builtin.AdvisoryLock) txn.HeldLock {
	held := txn.HeldLock{Tag: txn.Tag{Space: txn.SpaceAdvisory, Major: uint64(l.session.Names().Database), Minor: uint64(lock.Key)}, Mode: txn.Exclusive}
	if lock.Pair {
		held.Tag.Space = txn.SpaceAdvisoryPair
	}
	if lock.Shared {
		held.Mode = txn.Share
	}
	return held
}

// Acquire implements builtin.AdvisoryLocks.
func (l *Locks) Acquire(lock builtin.AdvisoryLock, wait bool) (bool, error) {
	held := l.inLockTable(lock)
	if lock.Transaction {
		return l.session.Txn().Lock(l.session.Context(), held.Tag, held.Mode, wait)
	}
	granted, err := l.manager.Acquire(l.session.Context(), l.owner, held.Tag, held.Mode, wait)
	if granted {
		l.counts[held]++
	}
	return granted, err
}

// Release implements builtin.AdvisoryLocks.
func (l *Locks) Release(lock builtin.AdvisoryLock) bool {
	held := l.inLockTable(lock)
	if l.counts[held] == 0 {
		mode := "ExclusiveLock"
		if lock.Shared {
			mode = "ShareLock"
		}
		l.session.Notice(pgerr.New(pgerr.Warning, "you don't own a lock of type %s", mode).WithSeverity(pgerr.SeverityWarning))
		return false
	}
	if l.counts[held]--; l.counts[held] == 0 {
		delete(l.counts, held)
	}
	l.manager.Release(l.owner, held.Tag, held.Mode)
	return true
}

// ReleaseAll implements builtin.AdvisoryLocks.
func (l *Locks) ReleaseAll() {
	for held, count := range l.counts {
		for range count {
			l.manager.Release(l.owner, held.Tag, held.Mode)
		}
	}
	clear(l.counts)
}
