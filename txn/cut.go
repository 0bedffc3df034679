package txn

import (
	"context"
	"slices"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Cut is a consistent cut: a set of snapshots, in several places, that must each see all of a commit or none of it.
// It is a statement's at READ COMMITTED, and a transaction's at higher levels.
type Cut struct {
	manager *Manager
	// places and torn are guarded by the gate's mutex.
	places []cutPlace
	torn   bool
	// order is that of the latest call of TakeCut, if it has several places.
	order *commitOrder
	// held is the pause of the latest call of TakeCut. stillHeld has those that earlier calls left in force.
	held      *pause
	stillHeld []*pause
}

type cutPlace struct {
	Place
	since     uint64 // a time before its first snapshot
	snapshots int
}

var errTorn = pgerr.New(pgerr.SerializationFailure, "could not serialize access due to a concurrent commit on a foreign server").
	WithDetail("The server was reached after a commit that the earlier reads do not see.").
	WithHint("The transaction might succeed if retried.")

// Cut returns the transaction's cut, or nil at READ COMMITTED.
func (t *Txn) Cut() *Cut { return t.cut }

// Mark is a time, as counted by the commits that have become visible on other servers.
type Mark uint64

// Mark returns the present one.
func (t *Txn) Mark() Mark { return Mark(t.manager.gate.clock.Load()) }

// CutSince returns a cut for snapshots of local storage and some servers, which were taken at unknown moments after a mark.
func (t *Txn) CutSince(mark Mark, servers []Place) *Cut {
	c := &Cut{manager: t.manager}
	for _, place := range append(servers, Here) {
		c.places = append(c.places, cutPlace{Place: place, since: uint64(mark), snapshots: 1})
	}
	return c
}

// restart keeps the first places, and adds others whose snapshots are about to be taken.
func (c *Cut) restart(kept int, places []Place) {
	g := &c.manager.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	c.places, c.torn = c.places[:kept], false
	for _, place := range places {
		c.add(place)
	}
}

// add is called with the gate's mutex held.
func (c *Cut) add(place Place) *cutPlace {
	i := slices.IndexFunc(c.places, func(p cutPlace) bool { return p.Place == place })
	if i < 0 {
		i = len(c.places)
		c.places = append(c.places, cutPlace{Place: place, since: c.manager.gate.clock.Load()})
	}
	return &c.places[i]
}

// Has reports whether a place is part of the cut, which may be nil.
func (c *Cut) Has(place Place) bool {
	if c == nil {
		return false
	}
	c.manager.gate.mu.Lock()
	defer c.manager.gate.mu.Unlock()
	return slices.ContainsFunc(c.places, func(p cutPlace) bool { return p.Place == place })
}

// hold pauses the commits that involve any of the pairs, and waits for those under way.
// It does not wait for a server that cannot be told of a commit, since that cannot be read either.
func (c *Cut) hold(ctx context.Context, pairs pairSet, limit time.Duration) error {
	g := &c.manager.gate
	var earlier []*inFlightCommit
	var down []Place
	c.held, earlier = g.pause(pairs, limit)
	readable := func(a, b Place) bool { return pairs(a, b) && !slices.Contains(down, a) && !slices.Contains(down, b) }
	for _, p := range earlier {
		if err := g.await(ctx, p, readable, func() {
			for _, a := range p.places {
				if slices.ContainsFunc(p.places, func(b Place) bool { return readable(a, b) }) && c.manager.CatchUp(ctx, a) != nil {
					down = append(down, a)
				}
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

// resume lets commits go on, and reports whether they were still paused.
func (c *Cut) resume() (lasted bool) {
	if c.held != nil {
		lasted, c.held = c.manager.gate.resume(c.held), nil
	}
	return lasted
}

// Release ends any pause of commits.
func (c *Cut) Release() {
	c.resume()
	for _, p := range c.stillHeld {
		c.manager.gate.resume(p)
	}
	c.stillHeld = nil
}

// isTorn reports whether two of the snapshots may disagree about a commit.
func (c *Cut) isTorn() bool {
	c.manager.gate.mu.Lock()
	defer c.manager.gate.mu.Unlock()
	return c.torn
}

// checkForTears marks the cut as torn if a commit may have become visible between the snapshots of any of the pairs.
func (c *Cut) checkForTears(pairs pairSet) {
	g := &c.manager.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, a := range c.places {
		for _, b := range c.places {
			c.torn = c.torn || pairs(a.Place, b.Place) && g.commitBetween(a, b)
		}
	}
}

// commitBetween reports whether a commit that involves two places may have become visible in either since their snapshots were begun.
func (g *gate) commitBetween(a, b cutPlace) bool {
	pair := pairOf(a.Place, b.Place)
	return g.lastVisible[pair] > min(a.since, b.since) || slices.ContainsFunc(g.inFlight, func(p *inFlightCommit) bool {
		return !p.queued && p.canTear(func(x, y Place) bool { return pairOf(x, y) == pair })
	})
}

// Taking comes before a snapshot of a server is taken for the cut, which may be nil. Any goroutine may call it.
func (c *Cut) Taking(server Place) {
	if c != nil {
		c.manager.gate.mu.Lock()
		defer c.manager.gate.mu.Unlock()
		c.add(server)
	}
}

// Took follows it. It fails if the snapshot may disagree with another about a commit.
func (c *Cut) Took(server Place) error {
	if c == nil {
		return nil
	}
	g := &c.manager.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	own := c.add(server)
	if own.snapshots++; own.snapshots == 1 && !c.order.took(server) {
		c.torn = true
		return errTorn
	}
	for _, other := range c.places {
		// A server with no snapshot yet makes this check when it has one.
		taken := other.Place == Here || other.snapshots > 0
		if taken && (other.Place != server || own.snapshots > 1) && g.commitBetween(*own, other) {
			c.torn = true
			return errTorn
		}
	}
	return nil
}
