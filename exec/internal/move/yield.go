package move

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tributarydb/tributary/txn"
)

// A move waits for other clients in ways that the lock table does not see: a new slot for the transactions on its server,
// and the switch for readers. One of those may be queued behind DDL, which waits for the move. So a move that is waiting
// while it is in the way gives up its locks, and starts over.

var errYield = errors.New("the move has made way for another command")

// yieldIfInTheWay may cancel with errYield, until stop is called.
func (r *relocation) yieldIfInTheWay(cancel context.CancelCauseFunc) (stop func()) {
	const interval, patience = 100 * time.Millisecond, 3
	manager, pid, done := r.Txn().Manager(), r.Txn().Owner().PID, make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for seen := 0; seen < patience; {
			select {
			case <-done:
				return
			case <-time.After(interval):
			}
			if seen++; !r.waiting.Load() || !isInTheWay(manager.LockStates(), pid) {
				seen = 0
			}
		}
		cancel(errYield)
	})
	return func() { close(done); watcher.Wait() }
}

// isInTheWay reports whether someone is waiting for a move's locks who could be holding up a writer or a reader.
// Another move cannot be, as it waits with no lock of its own.
func isInTheWay(locks []txn.LockState, mover int32) bool {
	return slices.ContainsFunc(locks, func(wait txn.LockState) bool {
		if wait.Granted || !slices.Contains(locks, txn.LockState{HeldLock: txn.HeldLock{Tag: wait.Tag, Mode: txn.ShareUpdateExclusive}, PID: mover, Granted: true}) {
			return false
		}
		return wait.Mode > txn.ShareUpdateExclusive || slices.ContainsFunc(locks, func(held txn.LockState) bool {
			return held.Granted && held.PID == wait.PID && held.Mode > txn.AccessShare
		})
	})
}
