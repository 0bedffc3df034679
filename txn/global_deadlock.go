package txn

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// deadlockInterval is the time between looks at the waits for other servers. They are asked only about long ones.
const deadlockInterval = 250 * time.Millisecond

// Wait is an owner's wait for others.
type Wait struct {
	Owner *Owner
	For   []*Owner
	// Any is set if it ends as soon as one of them does, like a wait for a connection.
	Any bool
	// Server and Since say where it is, and tell it from the owner's other waits. local does for a wait here.
	Server string
	Since  time.Time
	local  *waiter
}

func (c *Coordinator) watchForDeadlocks() {
	ticker := time.NewTicker(deadlockInterval)
	defer ticker.Stop()
	for {
		select {
		case <-c.ctx.Done():
			c.servers.Waits(c.ctx) // it closes its connections
			return
		case <-ticker.C:
			_ = pgerr.Contain(func() error { c.breakDeadlocks(); return nil }) // the next tick starts afresh
		}
	}
}

// breakDeadlocks fails one statement in each cycle that spans servers.
func (c *Coordinator) breakDeadlocks() {
	first := c.manager.withLocalWaits(c.servers.Waits(c.ctx))
	if findCycle(first) == nil {
		return
	}
	// Servers answer at different moments. Only waits that last from one look to the next were all there at once.
	waits := lasting(first, c.manager.withLocalWaits(c.servers.Waits(c.ctx)))
	for cycle := findCycle(waits); cycle != nil; cycle = findCycle(waits) {
		victim := slices.MaxFunc(cycle, func(a, b Wait) int { return a.Since.Compare(b.Since) }).Owner
		if victim.Abort != nil {
			victim.Abort(errGlobalDeadlock(cycle))
		}
		waits = slices.DeleteFunc(waits, func(w Wait) bool { return w.Owner == victim })
	}
}

// withLocalWaits adds the waits here that some others lead to. It leaves out those in a local cycle, which break it themselves.
func (m *Manager) withLocalWaits(waits []Wait) []Wait {
	if len(waits) == 0 {
		return nil
	}
	m.locks.mu.Lock()
	defer m.locks.mu.Unlock()
	seen := map[*Owner]bool{}
	for i := 0; i < len(waits); i++ {
		for _, owner := range waits[i].For {
			if w := owner.waiting; w != nil && !seen[owner] && w.cycle(true) == nil {
				waits = append(waits, Wait{Owner: owner, For: w.blockers(true), local: w})
			}
			seen[owner] = true
		}
	}
	return waits
}

// lasting returns what two lists of waits have in common.
func lasting(first, second []Wait) (both []Wait) {
	for _, now := range second {
		i := slices.IndexFunc(first, func(w Wait) bool {
			return w.Owner == now.Owner && w.Since.Equal(now.Since) && w.local == now.local
		})
		if i < 0 {
			continue
		}
		still := slices.DeleteFunc(slices.Clone(now.For), func(o *Owner) bool { return !slices.Contains(first[i].For, o) })
		if !now.Any || len(still) == len(now.For) {
			now.For = still
			both = append(both, now)
		}
	}
	return both
}

// findCycle returns waits that can never end, each for the owner of the next, or nil.
// A cycle of locks comes first, since breaking it may free a connection.
func findCycle(waits []Wait) []Wait {
	if cycle := cycleIn(slices.DeleteFunc(slices.Clone(waits), func(w Wait) bool { return w.Any })); cycle != nil {
		return cycle
	}
	return cycleIn(slices.Clone(waits))
}

// cycleIn removes the waits that can end, until none can. Each that is left leads to another.
func cycleIn(waits []Wait) (path []Wait) {
	stuck := map[*Owner]Wait{}
	isStuck := func(o *Owner) bool { return stuck[o].Owner != nil }
	for before := -1; before != len(waits); {
		before = len(waits)
		clear(stuck)
		for _, w := range waits {
			stuck[w.Owner] = w
		}
		waits = slices.DeleteFunc(waits, func(w Wait) bool {
			return !slices.ContainsFunc(w.For, isStuck) || w.Any && slices.ContainsFunc(w.For, func(o *Owner) bool { return !isStuck(o) })
		})
	}
	if len(waits) == 0 {
		return nil
	}
	for w := stuck[waits[0].Owner]; ; w = stuck[w.For[slices.IndexFunc(w.For, isStuck)]] {
		if i := slices.IndexFunc(path, func(earlier Wait) bool { return earlier.Owner == w.Owner }); i >= 0 {
			return path[i:]
		}
		path = append(path, w)
	}
}

func errGlobalDeadlock(cycle []Wait) error {
	lines := make([]string, len(cycle))
	for i, w := range cycle {
		where := ""
		if w.Any {
			where = fmt.Sprintf(` for a connection to server "%s"`, w.Server)
		} else if w.local == nil {
			where = fmt.Sprintf(` on server "%s"`, w.Server)
		}
		lines[i] = fmt.Sprintf("Process %d is blocked by process %d%s.", w.Owner.PID, cycle[(i+1)%len(cycle)].Owner.PID, where)
	}
	return pgerr.New(pgerr.DeadlockDetected, "deadlock detected").WithDetail("%s", strings.Join(lines, "\n"))
}
