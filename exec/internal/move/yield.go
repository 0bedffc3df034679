package move

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tributarydb/tributary/txn"
)

// DDL waits for a move's locks, and every later statement queues behind the DDL. The move may even be waiting for one of those,
// in a way that the lock table does not see. So a move that is in the way gives up its locks, and starts over.

var errYield = errors.New("the move has made way for another command")

// yielding does some work, whose context it cancels with errYield if the move is in the way.
func (a *Admin) yielding(work func() error) error {
	const interval = 25 * time.Millisecond
	outer, manager, pid := a.Context(), a.Txn().Manager(), a.Txn().Owner().PID
	ctx, cancel := context.WithCancelCause(outer)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for sleep(ctx, interval) == nil {
			if isInTheWay(manager.LockStates(), pid) {
				cancel(errYield)
			}
		}
	})
	a.SetContext(ctx)
	defer func() {
		cancel(nil)
		watcher.Wait()
		a.SetContext(outer)
	}()
	err := work()
	if err != nil && errors.Is(context.Cause(ctx), errYield) {
		return errYield
	}
	return err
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
