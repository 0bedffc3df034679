package txn

import (
	"slices"
	"time"
)

// roomPatience is how long a commit may keep its room among the prepared transactions.
// After that its server is taken to have stalled, which must not stop the commits on others.
const roomPatience = 3 * time.Second

// limitRoom is called, with the mutex held, once a commit has its room.
func (c *Coordinator) limitRoom(g *globalCommit) {
	if slices.ContainsFunc(c.overdue, func(other *globalCommit) bool { return slices.ContainsFunc(g.participants, other.awaits) }) {
		c.vacate(g)
		return
	}
	g.patience = time.AfterFunc(roomPatience, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if g.room > 0 {
			c.vacate(g)
			c.overdue = append(c.overdue, g)
		}
	})
}

// vacate is called with the mutex held. It may be called again.
func (c *Coordinator) vacate(g *globalCommit) {
	c.room.Release(g.room)
	if g.patience != nil {
		g.patience.Stop()
	}
	g.room = 0
}

func (c *Coordinator) answered(g *globalCommit, p Participant) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g.prepared = append(g.prepared, p)
}

// awaits reports whether the commit is waiting for a participant, in either phase.
func (g *globalCommit) awaits(p Participant) bool {
	_, unheard := g.unheard[p]
	return unheard && (len(g.prepared) == len(g.participants) || !slices.Contains(g.prepared, p))
}
