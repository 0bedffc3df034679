package txn

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// Each server refuses the cycles of dependencies among its own rows, and so does serializable.go. This finds the others.
//
// Take the transaction C that commits first in a cycle. The one before it, B, read what C overwrote, and the one
// before that, A, commits no earlier than C. On one server A must also have read what B overwrote. Across servers B has
// several snapshots, so it may instead have seen A's writes in one and missed C's in another.
// If all three kept to one place, that place refuses one. Otherwise the last of them to be admitted is refused here.
//
// When a server commits, or takes a snapshot, is known only to lie between two moments. What may have happened is taken to have.

// Moment orders events in this process.
type Moment uint64

const never Moment = math.MaxUint64

// Access is what a serializable transaction read and wrote under one snapshot, which was taken between two moments.
type Access struct {
	Place         Place
	Reads, Writes map[Item]struct{}
	Before, After Moment
}

// several is the home of a transaction that had snapshots in more than one place.
const several Place = math.MaxUint32

// serialTxn is a serializable transaction. It commits between admitted and ended.
type serialTxn struct {
	began, admitted, ended Moment
	// pinned is after its local snapshot.
	pinned   Moment
	accesses []Access
	home     Place
	wrote    bool
	// overwriters are the first that overwrote what it read. It keeps two of its own home and two others, as one may be excused.
	overwriters []overwriter
}

type overwriter struct {
	admitted Moment
	home     Place
}

// serialOrder has the serializable transactions that may yet be part of a new cycle.
type serialOrder struct {
	clock atomic.Uint64

	mu       sync.Mutex
	running  map[*serialTxn]struct{}
	admitted []*serialTxn // in that order
	// writers has those that have begun and not ended, and may write. pauses keep more from beginning.
	writers map[*Txn]struct{}
	pauses  map[*WriterPause]struct{}
}

// Now returns a moment later than all so far.
func (m *Manager) Now() Moment { return Moment(m.order.clock.Add(1)) }

// beginSerial comes before the transaction's first snapshot.
func (t *Txn) beginSerial() {
	if t.serial != nil {
		return
	}
	o := &t.manager.order
	o.mu.Lock()
	defer o.mu.Unlock()
	if !t.ReadOnly {
		o.enterWriter(t)
	}
	t.serial = &serialTxn{began: t.manager.Now(), ended: never}
	o.running[t.serial] = struct{}{}
}

// meets reports whether a condition holds of an access of each, in places that may share rows.
func (a *serialTxn) meets(b *serialTxn, holds func(a, b *Access) bool) bool {
	for i := range a.accesses {
		for k := range b.accesses {
			if x, y := &a.accesses[i], &b.accesses[k]; (x.Place == Here) == (y.Place == Here) && holds(x, y) {
				return true
			}
		}
	}
	return false
}

// missed reports whether a may have read what b overwrote.
func (a *serialTxn) missed(b *serialTxn) bool {
	return a.meets(b, func(x, y *Access) bool { return b.ended > x.Before && overlap(x.Reads, y.Writes) })
}

// saw reports whether a may have read, or overwritten, what b wrote.
func (a *serialTxn) saw(b *serialTxn) bool {
	return a.meets(b, func(x, y *Access) bool {
		return b.admitted < x.After && (overlap(x.Reads, y.Writes) || overlap(x.Writes, y.Writes))
	})
}

// mayFollow reports whether a can be in a cycle in which c commits first. One that writes nothing has to have seen a commit as late.
func (a *serialTxn) mayFollow(c overwriter) bool {
	return c.admitted < a.ended && (a.wrote || slices.ContainsFunc(a.accesses, func(x Access) bool { return c.admitted < x.After }))
}

func spansServers(a, b, c Place) bool { return a != b || b != c || a == several }

// wants reports whether an overwriter from some home would be kept.
func (a *serialTxn) wants(home Place) bool {
	alike := 0
	for _, c := range a.overwriters {
		if (c.home == a.home) == (home == a.home) {
			alike++
		}
	}
	return alike < 2
}

// closesCycle takes a transaction that is being admitted, in each of the three roles.
func (o *serialOrder) closesCycle(t *serialTxn) bool {
	var committing []*serialTxn
	for _, other := range o.admitted {
		if other.ended == never && other.wrote {
			committing = append(committing, other)
		}
		if t.wants(other.home) && t.missed(other) {
			t.overwriters = append(t.overwriters, overwriter{other.admitted, other.home})
		}
		if slices.ContainsFunc(other.overwriters, func(c overwriter) bool { return spansServers(t.home, other.home, c.home) && t.mayFollow(c) }) &&
			t.missed(other) {
			return true
		}
	}
	for _, a := range o.admitted {
		for _, c := range t.overwriters {
			// A commit is seen whole or not at all, so t cannot have both seen and missed the same one.
			if spansServers(a.home, t.home, c.home) && a.mayFollow(c) && (a.missed(t) || a.admitted != c.admitted && t.saw(a)) {
				return true
			}
		}
	}
	for _, b := range committing { // t may yet overtake them
		if slices.ContainsFunc(committing, func(a *serialTxn) bool {
			return a != b && spansServers(a.home, b.home, t.home) && b.missed(t) && a.missed(b)
		}) {
			return true
		}
	}
	for _, b := range committing {
		if b.wants(t.home) && b.missed(t) {
			b.overwriters = append(b.overwriters, overwriter{t.admitted, t.home})
		}
	}
	return false
}

// describe gathers what the transaction has read and written.
func (t *Txn) describe() {
	s := t.serial
	if f := t.footprint; f != nil {
		s.accesses = append(s.accesses, Access{Place: Here, Reads: f.reads, Writes: f.writes, Before: s.began, After: s.pinned})
	}
	for _, r := range t.remotes {
		if access := r.Access(); len(access.Reads)+len(access.Writes) > 0 {
			s.accesses = append(s.accesses, access)
		}
	}
	s.wrote = slices.ContainsFunc(s.accesses, func(a Access) bool { return len(a.Writes) > 0 })
	if s.home = several; len(s.accesses) == 1 {
		s.home = s.accesses[0].Place
	}
}

// admitAcross comes before the transaction commits or prepares anywhere. It may be called again.
func (t *Txn) admitAcross() error {
	s, o := t.serial, &t.manager.order
	if s == nil || s.admitted != 0 {
		return nil
	}
	if t.describe(); len(s.accesses) == 0 {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	s.admitted = t.manager.Now()
	if o.closesCycle(s) {
		return errPivot
	}
	o.admitted = append(o.admitted, s)
	delete(o.running, s)
	return nil
}

// endSerial comes once any new snapshot would see the transaction, if it has committed. It may be called again.
func (t *Txn) endSerial(committed bool) {
	s, o := t.serial, &t.manager.order
	if s == nil {
		return
	}
	t.serial = nil
	o.mu.Lock()
	defer o.mu.Unlock()
	s.ended = t.manager.Now()
	delete(o.running, s)
	delete(o.writers, t)
	oldest := never
	for running := range o.running {
		oldest = min(oldest, running.began)
	}
	// A running transaction can miss only those that ended after it began, and their cycles have none that ended before they were admitted.
	if i := slices.IndexFunc(o.admitted, func(c *serialTxn) bool { return c.ended >= oldest }); i >= 0 {
		oldest = min(oldest, o.admitted[i].admitted)
	}
	o.admitted = slices.DeleteFunc(o.admitted, func(other *serialTxn) bool { return other.ended < oldest || other == s && !committed })
}
