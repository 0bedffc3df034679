package engine

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

func (s *Session) advisoryLock(lock builtin.AdvisoryLock) txn.HeldLock {
	held := txn.HeldLock{Tag: txn.Tag{Space: txn.SpaceAdvisory, Major: uint64(s.database.OID), Minor: uint64(lock.Key)}, Mode: txn.Exclusive}
	if lock.Pair {
		held.Tag.Space = txn.SpaceAdvisoryPair
	}
	if lock.Shared {
		held.Mode = txn.Share
	}
	return held
}

// AcquireAdvisory implements builtin.Locks.
func (s *Session) AcquireAdvisory(lock builtin.AdvisoryLock, wait bool) (bool, error) {
	held := s.advisoryLock(lock)
	if lock.Transaction {
		return s.tx.Lock(s.ctx, held.Tag, held.Mode, wait)
	}
	granted, err := s.engine.txns.Acquire(s.ctx, s.owner, held.Tag, held.Mode, wait)
	if granted {
		s.advisory[held]++
	}
	return granted, err
}

// ReleaseAdvisory implements builtin.Locks.
func (s *Session) ReleaseAdvisory(lock builtin.AdvisoryLock) bool {
	held := s.advisoryLock(lock)
	if s.advisory[held] == 0 {
		mode := "ExclusiveLock"
		if lock.Shared {
			mode = "ShareLock"
		}
		s.warn(pgerr.Warning, "you don't own a lock of type %s", mode)
		return false
	}
	if s.advisory[held]--; s.advisory[held] == 0 {
		delete(s.advisory, held)
	}
	s.engine.txns.Release(s.owner, held.Tag, held.Mode)
	return true
}

// ReleaseAllAdvisory implements builtin.Locks.
func (s *Session) ReleaseAllAdvisory() {
	for held, count := range s.advisory {
		for range count {
			s.engine.txns.Release(s.owner, held.Tag, held.Mode)
		}
	}
	clear(s.advisory)
}

// Blockers implements builtin.Locks.
func (s *Session) Blockers(pid int32) []int32 {
	if other := s.engine.session(pid); other != nil {
		return s.engine.txns.Blockers(other.owner)
	}
	return nil
}
