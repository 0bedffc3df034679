package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/exec/internal/syscat/monitor"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// awaitedEnd lets others wait for the end of a session's transaction, through the lock table, so that deadlocks and
// timeouts are handled as for any lock. A waiter takes the lock on the session's behalf, so no other transaction pays for one.
type awaitedEnd struct {
	mu     sync.Mutex
	held   []txn.Tag
	closed bool
}

var transactionTags atomic.Uint64

// lockUntilEnd may be called from any goroutine. It returns a lock that is released when the session next ends a transaction.
func (s *Session) lockUntilEnd(ctx context.Context) (txn.Tag, error) {
	s.awaited.mu.Lock()
	defer s.awaited.mu.Unlock()
	tag := monitor.TransactionTag(transactionTags.Add(1))
	if s.awaited.closed {
		return tag, nil
	}
	granted, err := s.engine.txns.Acquire(ctx, s.owner, tag, txn.Exclusive, false)
	if granted {
		s.awaited.held = append(s.awaited.held, tag)
	}
	return tag, err
}

// announceEnd follows each transaction, and the session's last.
func (s *Session) announceEnd(last bool) {
	s.awaited.mu.Lock()
	defer s.awaited.mu.Unlock()
	for _, tag := range s.awaited.held {
		s.engine.txns.Release(s.owner, tag, txn.Exclusive)
	}
	s.awaited.held, s.awaited.closed = nil, last
}

// preparedPID is what the locks of prepared transactions have for a PID.
const preparedPID = 0

// lockers lists the others that hold a lock on a table which conflicts with a mode.
func (s *Session) lockers(table types.OID, mode txn.Mode) (pids []int32) {
	for _, l := range s.LockStates() {
		if l.Granted && l.PID != s.owner.PID && l.Tag == txn.ObjectTag(uint32(table)) && l.Mode.Conflicts(mode) {
			pids = append(pids, l.PID)
		}
	}
	slices.Sort(pids)
	return slices.Compact(pids)
}

// WaitForLockers implements ddl.Session.
func (s *Session) WaitForLockers(table types.OID, mode txn.Mode) (err error) {
	ends := map[int32]txn.Tag{}
	for _, pid := range s.lockers(table, mode) {
		if other := s.engine.session(pid); other != nil {
			if ends[pid], err = other.lockUntilEnd(s.ctx); err != nil {
				return err
			}
		}
	}
	// One that has let go of the table meanwhile may be idle, and end no transaction for a long time.
	pids := slices.DeleteFunc(s.lockers(table, mode), func(pid int32) bool { return ends[pid] == txn.Tag{} })
	for i, pid := range pids {
		s.progress.Index.Update(func(p *progress.Index) {
			p.Lockers, p.CurrentLocker = progress.Count{Total: int64(len(pids)), Done: int64(i)}, pid
		})
		if _, err := s.tx.Lock(s.ctx, ends[pid], txn.Share, true); err != nil {
			return err
		}
	}
	s.progress.Index.Update(func(p *progress.Index) { p.Lockers.Done, p.CurrentLocker = p.Lockers.Total, 0 })
	return s.waitForPrepared(table, mode)
}

// waitForPrepared comes last, since a transaction may have left its session by PREPARE. It can poll,
// as a prepared transaction waits for no lock and so is part of no deadlock. Those prepared later are not waited for.
func (s *Session) waitForPrepared(table types.OID, mode txn.Mode) error {
	const interval = 10 * time.Millisecond
	s.engine.mu.Lock()
	older, start := slices.Collect(maps.Values(s.engine.prepared)), time.Now()
	s.engine.mu.Unlock()
	for slices.Contains(s.lockers(table, mode), preparedPID) &&
		slices.ContainsFunc(older, func(p *preparedTransaction) bool { return !p.txn.Ended() }) {
		if limit := s.owner.LockTimeout; limit > 0 && time.Since(start) > limit {
			return pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout")
		}
		select {
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		case <-time.After(interval):
		}
	}
	return nil
}
