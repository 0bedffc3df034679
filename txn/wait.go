package txn

import (
	"context"
	"slices"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// waiter is an owner that waits: for a lock in a mode, or for a stamp to stop being live.
type waiter struct {
	owner *Owner
	lock  *lock
	mode  Mode
	stamp Stamp
	// overtakes is set if the wait for a stamp ends once that is Logged.
	overtakes bool
	woken     chan struct{}
}

func newWaiter(owner *Owner) *waiter {
	owner.waiting = &waiter{owner: owner, woken: make(chan struct{})}
	return owner.waiting
}

func (w *waiter) wake() {
	w.owner.waiting = nil
	close(w.woken)
}

// WaitFor returns once the command that made a stamp has committed or rolled back.
func (t *Txn) WaitFor(ctx context.Context, stamp Stamp) error { return t.waitFor(ctx, stamp, false) }

func (t *Txn) waitFor(ctx context.Context, stamp Stamp, overtakes bool) error {
	table := &t.manager.locks
	table.mu.Lock()
	if !stamp.Live() || overtakes && stamp.Logged() {
		table.mu.Unlock()
		return nil
	}
	w := newWaiter(t.owner)
	w.stamp, w.overtakes = stamp, overtakes
	stamp.txn.waiters = append(stamp.txn.waiters, w)
	table.mu.Unlock()
	return table.await(ctx, w)
}

// wakeWaiters ends the waits for its stamps that are over. The caller holds the lock table's mutex.
func (t *Txn) wakeWaiters() {
	t.waiters = slices.DeleteFunc(t.waiters, func(w *waiter) bool {
		over := !w.stamp.Live() || w.overtakes && w.stamp.Logged()
		if over {
			w.wake()
		}
		return over
	})
}

// Queue takes a place in line for a row, and returns once it is first. leave gives up the place.
func (t *Txn) Queue(ctx context.Context, tag Tag, mode Mode) (leave func(), err error) {
	if _, err := t.manager.Acquire(ctx, t.owner, tag, mode, true); err != nil {
		return nil, err
	}
	return func() { t.manager.Release(t.owner, tag, mode) }, nil
}

var errLockTimeout = pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout")

func (table *lockTable) await(ctx context.Context, w *waiter) error {
	var timeout <-chan time.Time
	if w.owner.LockTimeout > 0 {
		timeout = time.After(w.owner.LockTimeout)
	}
	// One check is enough: whoever closes a cycle later will make its own.
	check := time.NewTimer(w.owner.DeadlockTimeout)
	defer check.Stop()
	for {
		select {
		case <-w.woken:
			return nil
		case <-ctx.Done():
			return table.giveUp(w, func() error { return context.Cause(ctx) })
		case <-timeout:
			return table.giveUp(w, func() error { return errLockTimeout })
		case <-check.C:
			if err := table.giveUp(w, w.breakCycles); err != nil {
				return err
			}
		}
	}
}

// giveUp ends a wait if it is still going on and reason returns an error.
func (table *lockTable) giveUp(w *waiter, reason func() error) error {
	table.mu.Lock()
	defer table.mu.Unlock()
	if w.owner.waiting != w {
		return nil
	}
	err := reason()
	if err != nil {
		w.owner.waiting = nil
		w.dequeue()
	}
	return err
}

func (w *waiter) dequeue() {
	isMe := func(other *waiter) bool { return other == w }
	if w.lock == nil {
		w.stamp.txn.waiters = slices.DeleteFunc(w.stamp.txn.waiters, isMe)
		return
	}
	w.lock.queue = slices.DeleteFunc(w.lock.queue, isMe)
	w.lock.grantWaiters()
}
