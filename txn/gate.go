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

// gate knows when commits become visible in each place, so that readers can take their snapshots between them.
// Commits and pauses that conflict go through it in order of arrival, so neither starves.
type gate struct {
	mu       sync.Mutex
	clock    atomic.Uint64 // advances under mu
	passages []*passage
	pauses   []*pause
	watches  []*ChangeWatch
	// landed has the last time at which a commit that involves two places became visible in either.
	// A place paired with itself stands for all of its commits.
	landed map[[2]Place]uint64
	// moves is the last of a list that only its readers keep alive.
	moves *moveLink
}

// passage is a commit that may be visible in some of its places and not yet in others.
type passage struct {
	// places lists a server once for each of its participants.
	places []Place
	// pending has the places that it has yet to land in. It is queued until the earlier pauses have ended.
	pending []Place
	queued  bool
	moves   []Move
	changes Changes
	// decider is set while the transaction itself is seeing to both phases.
	decider *Txn
	// changed is closed, and replaced, when it lands somewhere or is left to the resolver. It is made on demand.
	changed chan struct{}
}

// pause holds back the commits that a reader could see part of.
type pause struct {
	// pairs reports whether it minds a commit that involves two places, or one if they are the same.
	pairs func(a, b Place) bool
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

// splits reports whether the commit has yet to land in one of some pair of its places.
func (p *passage) splits(pairs func(a, b Place) bool) bool {
	for _, a := range p.pending {
		for _, b := range p.places {
			if pairs(a, b) {
				return true
			}
		}
	}
	return false
}

func (p *passage) announce() {
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// splitting reports whether any commit is between some pair of its places.
func (g *gate) splitting(pairs func(a, b Place) bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.passages, func(p *passage) bool { return p.splits(pairs) })
}

// enter comes before a commit can be visible anywhere. Its wait is bounded, as pauses are.
func (g *gate) enter(places []Place, moves []Move, changes Changes) *passage {
	p := &passage{places: places, pending: slices.Clone(places), moves: moves, changes: changes}
	var earlier []*pause
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, pause := range g.pauses {
		if p.splits(pause.pairs) {
			earlier = append(earlier, pause)
		}
	}
	g.passages, p.queued = append(g.passages, p), earlier != nil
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

// land notes that a commit has become visible in a place, or never will. A nil passage is that of no commit.
func (g *gate) land(p *passage, place Place) {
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
		g.landed[pairOf(place, other)] = now
	}
	if p.pending = slices.Delete(p.pending, i, i+1); len(p.pending) == 0 {
		g.passages = slices.DeleteFunc(g.passages, func(other *passage) bool { return other == p })
		g.settleMoves(p)
	}
	p.announce()
}

// leave lands a commit wherever it has not landed.
func (g *gate) leave(p *passage) {
	if p != nil {
		for _, place := range p.places {
			g.land(p, place)
		}
	}
}

// pause holds later commits back for at most limit, and returns the earlier ones that are still under way.
func (g *gate) pause(pairs func(a, b Place) bool, limit time.Duration) (*pause, []*passage) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.addPause(pairs, limit), slices.Clone(g.passages)
}

// addPause and endPause are called with the mutex held.
func (g *gate) addPause(pairs func(a, b Place) bool, limit time.Duration) *pause {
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

// await returns once a commit no longer splits any of the pairs. It calls help whenever that may have become its job.
func (g *gate) await(ctx context.Context, p *passage, pairs func(a, b Place) bool, help func()) error {
	for {
		g.mu.Lock()
		if !p.splits(pairs) {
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
		splits := p.splits(pairs)
		g.mu.Unlock()
		if !splits {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// handOver notes that a commit is now owed, so that whoever needs it delivers it.
func (g *gate) handOver(p *passage) {
	if p != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.settleMoves(p)
		p.decider = nil
		p.announce()
	}
}
