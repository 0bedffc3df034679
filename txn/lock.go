package txn

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Owner holds locks and waits for them: a connection, or a prepared transaction.
// Its locks never conflict with each other.
type Owner struct {
	PID int32
	// LockTimeout ends a wait, unless 0. After DeadlockTimeout a wait is checked for a cycle.
	LockTimeout, DeadlockTimeout time.Duration
	// Abort fails its running statement, from another goroutine. Without it, it is never the victim of a deadlock across servers.
	Abort   func(error)
	Traffic Traffic

	waiting *waiter // guarded by the lock table's mutex
}

// Traffic counts a connection's requests to other servers, and the rows that their queries have sent it.
type Traffic struct{ RoundTrips, Rows atomic.Int64 }

type lockTable struct {
	mu    sync.Mutex
	locks map[Tag]*lock
	free  []*lock
}

// lock is granted first come, first served, so that a stream of weak locks cannot starve a strong one.
type lock struct {
	holders []holder
	queue   []*waiter
}

type holder struct {
	owner  *Owner
	modes  modeSet
	counts [AccessExclusive + 1]uint32
}

// Bar comes before each request for a lock, and may delay or refuse it. It keeps users from objects that are not yet fit for use.
type Bar func(ctx context.Context, owner *Owner, tag Tag, mode Mode) error

// SetBar takes nil to lift it.
func (m *Manager) SetBar(bar *Bar) { m.bar.Store(bar) }

// Acquire takes a lock until it is released as many times as it was taken.
// Without wait it reports false where it would have waited.
func (m *Manager) Acquire(ctx context.Context, owner *Owner, tag Tag, mode Mode, wait bool) (bool, error) {
	if bar := m.bar.Load(); bar != nil {
		if err := (*bar)(ctx, owner, tag, mode); err != nil {
			return false, err
		}
	}
	table := &m.locks
	table.mu.Lock()
	l := table.lockFor(tag)
	place := l.placeFor(owner)
	if l.modesOf(owner)&mode.bit() != 0 || l.grantable(owner, mode, l.queue[:place]) {
		l.grant(owner, mode)
		table.mu.Unlock()
		return true, nil
	}
	if !wait {
		table.mu.Unlock()
		return false, nil
	}
	if place < len(l.queue) && l.modesOf(l.queue[place].owner)&conflicts[mode] != 0 {
		// Each holds this very lock against the other, which needs no wait to find out.
		err := errDeadlock([]*waiter{{owner: owner}, l.queue[place]})
		table.mu.Unlock()
		return false, err
	}
	w := newWaiter(owner)
	w.lock, w.mode = l, mode
	l.queue = slices.Insert(l.queue, place, w)
	table.mu.Unlock()
	err := table.await(ctx, w)
	return err == nil, err
}

// Release gives back one acquisition of a lock.
func (m *Manager) Release(owner *Owner, tag Tag, mode Mode) {
	m.locks.mu.Lock()
	defer m.locks.mu.Unlock()
	m.locks.release(owner, HeldLock{tag, mode})
}

func (table *lockTable) lockFor(tag Tag) *lock {
	l := table.locks[tag]
	if l == nil {
		if n := len(table.free); n > 0 {
			l, table.free = table.free[n-1], table.free[:n-1]
		} else {
			l = &lock{}
		}
		table.locks[tag] = l
	}
	return l
}

func (table *lockTable) release(owner *Owner, held HeldLock) {
	l := table.locks[held.Tag]
	l.revoke(owner, held.Mode)
	l.grantWaiters()
	if len(l.holders) == 0 {
		delete(table.locks, held.Tag)
		const maxFree = 256
		if len(table.free) < maxFree {
			table.free = append(table.free, l)
		}
	}
}

// releaseAll releases the locks among entries, and wakes those who wait for a stamp that is no longer live.
func (table *lockTable) releaseAll(t *Txn, entries []undoEntry) {
	if len(entries) == 0 && t.Isolation != Serializable { // a safe snapshot waits for one that has no stamp
		return
	}
	table.mu.Lock()
	defer table.mu.Unlock()
	for _, entry := range entries {
		if entry.lock.Mode != 0 {
			table.release(t.owner, entry.lock)
		}
	}
	t.wakeWaiters()
}

// transfer passes a transaction's locks to another owner.
func (table *lockTable) transfer(t *Txn, to *Owner) {
	table.mu.Lock()
	defer table.mu.Unlock()
	for _, held := range t.Locks() {
		l := table.locks[held.Tag]
		l.revoke(t.owner, held.Mode)
		l.grant(to, held.Mode)
	}
	t.owner = to
}

func (l *lock) holderIndex(owner *Owner) int {
	for i := range l.holders {
		if l.holders[i].owner == owner {
			return i
		}
	}
	return -1
}

func (l *lock) modesOf(owner *Owner) modeSet {
	if i := l.holderIndex(owner); i >= 0 {
		return l.holders[i].modes
	}
	return 0
}

// placeFor is where owner joins the queue: ahead of anyone who already waits for it.
func (l *lock) placeFor(owner *Owner) int {
	for i, w := range l.queue {
		if conflicts[w.mode]&l.modesOf(owner) != 0 {
			return i
		}
	}
	return len(l.queue)
}

func (l *lock) grantable(owner *Owner, mode Mode, ahead []*waiter) bool {
	for i := range l.holders {
		if h := &l.holders[i]; h.owner != owner && h.modes&conflicts[mode] != 0 {
			return false
		}
	}
	return !slices.ContainsFunc(ahead, func(w *waiter) bool { return w.mode.Conflicts(mode) })
}

func (l *lock) grant(owner *Owner, mode Mode) {
	i := l.holderIndex(owner)
	if i < 0 {
		i = len(l.holders)
		l.holders = append(l.holders, holder{owner: owner})
	}
	l.holders[i].modes |= mode.bit()
	l.holders[i].counts[mode]++
}

func (l *lock) revoke(owner *Owner, mode Mode) {
	h := &l.holders[l.holderIndex(owner)]
	if h.counts[mode]--; h.counts[mode] == 0 {
		h.modes &^= mode.bit()
	}
	if last := len(l.holders) - 1; h.modes == 0 {
		*h, l.holders[last] = l.holders[last], holder{}
		l.holders = l.holders[:last]
	}
}

func (l *lock) grantWaiters() {
	still := l.queue[:0]
	for _, w := range l.queue {
		if l.grantable(w.owner, w.mode, still) {
			l.grant(w.owner, w.mode)
			w.wake()
		} else {
			still = append(still, w)
		}
	}
	clear(l.queue[len(still):])
	l.queue = still
}
