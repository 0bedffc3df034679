package txn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// blockers lists the owners that w waits for: those that hold what it wants and,
// if queued is set, those ahead of it in line.
func (w *waiter) blockers(queued bool) (owners []*Owner) {
	if w.lock == nil {
		if w.stamp.Live() {
			owners = append(owners, w.stamp.txn.owner)
		}
		return owners
	}
	for _, h := range w.lock.holders {
		if h.owner != w.owner && h.modes&conflicts[w.mode] != 0 {
			owners = append(owners, h.owner)
		}
	}
	for _, ahead := range w.lock.queue[:slices.Index(w.lock.queue, w)] {
		if queued && ahead.mode.Conflicts(w.mode) {
			owners = append(owners, ahead.owner)
		}
	}
	return owners
}

// cycle returns a chain of waiters that starts at w and leads back to it, or nil.
func (w *waiter) cycle(queued bool) []*waiter {
	seen := map[*waiter]bool{w: true}
	var walk func(path []*waiter) []*waiter
	walk = func(path []*waiter) []*waiter {
		for _, owner := range path[len(path)-1].blockers(queued) {
			next := owner.waiting
			if next == w {
				return path
			}
			if next == nil || seen[next] {
				continue
			}
			seen[next] = true
			if found := walk(append(path, next)); found != nil {
				return found
			}
		}
		return nil
	}
	return walk([]*waiter{w})
}

// breakCycles fails if w is part of a deadlock. A cycle that exists only through the
// order of a queue is broken by letting a waiter jump that queue.
func (w *waiter) breakCycles() error {
	if cycle := w.cycle(false); cycle != nil {
		return errDeadlock(cycle)
	}
	for w.owner.waiting == w {
		cycle := w.cycle(true)
		if cycle == nil {
			break
		}
		i := slices.IndexFunc(cycle, func(w *waiter) bool { return w.lock != nil && len(w.blockers(false)) == 0 })
		if i < 0 {
			return errDeadlock(cycle)
		}
		jumper := cycle[i]
		jumper.lock.grant(jumper.owner, jumper.mode)
		jumper.dequeue()
		jumper.wake()
	}
	return nil
}

func errDeadlock(cycle []*waiter) error {
	lines := make([]string, len(cycle))
	for i, w := range cycle {
		lines[i] = fmt.Sprintf("Process %d is blocked by process %d.", w.owner.PID, cycle[(i+1)%len(cycle)].owner.PID)
	}
	return pgerr.New(pgerr.DeadlockDetected, "deadlock detected").WithDetail("%s", strings.Join(lines, "\n"))
}

// Blockers lists the PIDs that owner is waiting for.
func (m *Manager) Blockers(owner *Owner) (pids []int32) {
	m.locks.mu.Lock()
	defer m.locks.mu.Unlock()
	if owner.waiting != nil {
		for _, blocker := range owner.waiting.blockers(true) {
			pids = append(pids, blocker.PID)
		}
	}
	return pids
}
