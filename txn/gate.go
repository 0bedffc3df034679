package txn

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Place is where a commit becomes visible in one step: a foreign server, by its OID, or Here.
type Place uint32

// Here is local storage.
const Here Place = 0

// gate is the barrier between commits and readers; see consistent_reads.go.
// It knows when commits become visible in each place, so that readers can take their snapshots between them.
// Commits and pauses that conflict go through it in order of arrival, so neither starves.
type gate struct {
	mu       sync.Mutex
	clock    atomic.Uint64 // advances under mu
	inFlight []*inFlightCommit
	pauses   []*pause
	watches  []*ChangeWatch
	// lastVisible has the last time at which a commit that involves two places became visible in either.
	// A place paired with itself stands for all of its commits.
	lastVisible map[[2]Place]uint64
	// moves is the last of a list that only its readers keep alive.
	moves *moveLink
}

// inFlightCommit is a commit that may be visible in some of its places and not yet in others.
type inFlightCommit struct {
	// places lists a server once for each of its participants.
	places []Place
	// pending has the places where it is not yet visible. It is queued, and visible nowhere, until the earlier pauses have ended.
	pending []Place
	queued  bool
	moves   []Move
	changes Changes
	// decider is set while the transaction itself is seeing to both phases.
	decider *Txn
	// changed is closed, and replaced, when it becomes visible somewhere or is left to the resolver. It is made on demand.
	changed chan struct{}
}

// pairSet reports whether a reader minds a commit that wrote to both of two places.
// A place that is paired with itself stands for any commit there.
type pairSet func(a, b Place) bool

// pause holds back the commits that a reader could see part of.
type pause struct {
	// pairs says which commits it holds back.
	pairs pairSet
	ended chan struct{}
	timer *time.Timer
}

// extend gives a pause a new limit, unless it has run out.
func (p *pause) extend(limit time.Duration) {
	if p.timer.Stop() {
		p.timer.Reset(limit)
	}
}

func pairOf(a, b Place) [2]Place { return [2]Place{min(a, b), max(a, b)} }

// canTear reports whether the commit wrote to one of the pairs, and is not yet visible in both of its places.
func (p *inFlightCommit) canTear(pairs pairSet) bool {
	for _, a := range p.pending {
		for _, b := range p.places {
			if pairs(a, b) {
				return true
			}
		}
	}
	return false
}

func (p *inFlightCommit) announce() {
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// anyCanTear reports whether canTear holds of any commit in flight.
func (g *gate) anyCanTear(pairs pairSet) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.inFlight, func(p *inFlightCommit) bool { return p.canTear(pairs) })
}

// enter comes before a commit can be visible anywhere. Its wait is bounded, as pauses are.
func (g *gate) enter(places []Place, moves []Move, changes Changes) *inFlightCommit {
	p := &inFlightCommit{places: places, pending: slices.Clone(places), moves: moves, changes: changes}
	var earlier []*pause
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, pause := range g.pauses {
		if p.canTear(pause.pairs) {
			earlier = append(earlier, pause)
		}
	}
	g.inFlight, p.queued = append(g.inFlight, p), earlier != nil
	if p.queued {
		g.mu.Unlock()
		for _, pause := range earlier {
			<-pause.ended
		}
		g.mu.Lock()
		p.queued = false
	}
	for _, w := range g.watches {
		w.consider(p)
	}
	return p
}

// markVisible notes that a commit has become visible in a place, or never will. p may be nil.
func (g *gate) markVisible(p *inFlightCommit, place Place) {
	if p == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.Index(p.pending, place)
	if i < 0 {
		return
	}
	now := g.clock.Add(1)
	for _, other := range p.places {
		g.lastVisible[pairOf(place, other)] = now
	}
	if p.pending = slices.Delete(p.pending, i, i+1); len(p.pending) == 0 {
		g.inFlight = slices.DeleteFunc(g.inFlight, func(other *inFlightCommit) bool { return other == p })
		g.settleMoves(p)
	}
	p.announce()
}

// leave ends the flight of a commit in all of its places.
func (g *gate) leave(p *inFlightCommit) {
	if p != nil {
		for _, place := range p.places {
			g.markVisible(p, place)
		}
	}
}

// pause holds later commits back for at most limit, and returns the earlier ones that are still under way.
func (g *gate) pause(pairs pairSet, limit time.Duration) (*pause, []*inFlightCommit) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.addPause(pairs, limit), slices.Clone(g.inFlight)
}

// addPause and endPause are called with the mutex held.
func (g *gate) addPause(pairs pairSet, limit time.Duration) *pause {
	p := &pause{pairs: pairs, ended: make(chan struct{})}
	g.pauses, p.timer = append(g.pauses, p), time.AfterFunc(limit, func() { g.resume(p) })
	return p
}

func (g *gate) endPause(p *pause) bool {
	i := slices.Index(g.pauses, p)
	if i >= 0 {
		g.pauses = slices.Delete(g.pauses, i, i+1)
		p.timer.Stop()
		close(p.ended)
	}
	return i >= 0
}

// resume ends a pause, and reports whether it had lasted until now.
func (g *gate) resume(p *pause) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.endPause(p)
}

// await returns once a commit can no longer tear any of the pairs. It calls help whenever that may have become its job.
func (g *gate) await(ctx context.Context, p *inFlightCommit, pairs pairSet, help func()) error {
	for {
		g.mu.Lock()
		if !p.canTear(pairs) {
			g.mu.Unlock()
			return nil
		}
		if p.changed == nil {
			p.changed = make(chan struct{})
		}
		changed := p.changed
		g.mu.Unlock()
		help()
		g.mu.Lock()
		tears := p.canTear(pairs)
		g.mu.Unlock()
		if !tears {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// leaveToResolver notes that the transaction has stopped delivering its commit, so that whoever needs it delivers it.
func (g *gate) leaveToResolver(p *inFlightCommit) {
	if p != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.settleMoves(p)
		p.decider = nil
		p.announce()
	}
}
