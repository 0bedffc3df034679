package txn

import (
	"slices"
	"time"
)

// commitOrder keeps a statement's snapshots from showing a commit in one place without an earlier one in another,
// such as an order's item without the order.
//
// A commit that was under way when the statement began follows only commits that all of its snapshots see.
// One that starts later may follow a commit that they miss, but only if there has been one in another of the places.
// It then waits until its own server's snapshot is taken. Local commits never wait, as that snapshot comes first.
//
// Its fields are guarded by the gate's mutex.
type commitOrder struct {
	manager *Manager
	places  []Place
	// since and watermark are the times, on servers and here, just before the first snapshot.
	since     uint64
	watermark Timestamp
	// waiting has a pause for each server whose snapshot is awaited.
	waiting map[Place]*pause
}

// keepOrder comes before the snapshots of some places. A commit waits for them for at most limit.
func (m *Manager) keepOrder(places []Place, limit time.Duration) *commitOrder {
	if len(places) < 2 {
		return nil
	}
	g := &m.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	o := &commitOrder{manager: m, places: places, since: g.clock.Load(), watermark: m.published(), waiting: map[Place]*pause{}}
	for _, server := range places {
		if server != Here {
			o.waiting[server] = g.addPause(func(a, _ Place) bool { return a == server && o.mayFollow(server) }, limit)
		}
	}
	return o
}

// mayFollow reports whether another place may have a commit that its snapshot misses.
func (o *commitOrder) mayFollow(server Place) bool {
	return slices.ContainsFunc(o.places, func(other Place) bool { return other != server && o.changed(other) })
}

func (o *commitOrder) changed(place Place) bool {
	if place == Here {
		return o.manager.published() > o.watermark
	}
	snapshot := cutPlace{Place: place, since: o.since}
	return o.manager.gate.commitBetween(snapshot, snapshot)
}

// took follows a snapshot of a server, and reports whether it is sure to be in order. o may be nil.
func (o *commitOrder) took(server Place) bool {
	if o == nil || !slices.Contains(o.places, server) {
		return true
	}
	p := o.waiting[server]
	delete(o.waiting, server)
	return p != nil && o.manager.gate.endPause(p) || !o.changed(server) || !o.mayFollow(server)
}

// resume lets commits go on. A snapshot that is taken after this is checked, and no longer waited for.
func (o *commitOrder) resume() {
	if o == nil {
		return
	}
	g := &o.manager.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range o.waiting {
		g.endPause(p)
	}
	clear(o.waiting)
}
