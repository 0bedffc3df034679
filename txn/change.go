package txn

import (
	"hash/maphash"
	"slices"
)

// Changes is a set of the ways in which a row can come to meet a condition. Two of them may share a bit.
type Changes uint64

const (
	// NewRows stands for inserts.
	NewRows Changes = 1
	// AnyChanges has them all.
	AnyChanges = ^Changes(0)
)

var columnSeed = maphash.MakeSeed()

// ChangesTo stands for the updates of any column with a given name.
func ChangesTo(column string) Changes { return 2 << (maphash.String(columnSeed, column) % 63) }

// ChangeWatch finds out whether a commit becomes visible between snapshots that are taken one after another.
type ChangeWatch struct {
	gate *gate
	// places lists a server once for each of its snapshots.
	places  []Place
	changes Changes
	met     bool // guarded by the gate's mutex
}

// WatchChanges starts to look for commits that make some changes, and could show in only some of the snapshots.
func (t *Txn) WatchChanges(places []Place, changes Changes) *ChangeWatch {
	g := &t.manager.gate
	w := &ChangeWatch{gate: g, places: places, changes: changes}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.inFlight {
		w.consider(p)
	}
	g.watches = append(g.watches, w)
	return w
}

func (w *ChangeWatch) consider(p *inFlightCommit) {
	if p.queued || p.changes&w.changes == 0 {
		return
	}
	reached := 0
	for _, place := range w.places {
		if slices.Contains(p.places, place) {
			reached++
		}
	}
	w.met = w.met || reached > 1
}

// Met reports whether there has been such a commit so far.
func (w *ChangeWatch) Met() bool {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	return w.met
}

// End stops the watch, and reports whether there was such a commit.
func (w *ChangeWatch) End() bool {
	w.gate.mu.Lock()
	defer w.gate.mu.Unlock()
	w.gate.watches = slices.DeleteFunc(w.gate.watches, func(other *ChangeWatch) bool { return other == w })
	return w.met
}
