package counters

import (
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/types"
)

// Run gathers the tallies that one run of a plan has used. A nil one counts nothing.
type Run struct {
	session *Session
	// used is the head of a list, to which its workers add too.
	used atomic.Pointer[Tally]
}

// NewRun returns one that can serve any number of runs, in turn.
func (s *Session) NewRun() *Run { return &Run{session: s} }

// Tally is one operator's count of its use of a relation. The zero value counts nothing.
type Tally struct {
	run      *Run
	relation types.OID
	index    bool
	listed   bool
	next     *Tally
	// kept is where the session had the relation last time.
	kept   *sessionRelation
	counts Relation
}

// Table returns the tally of a table. It must not be copied once it is in use.
func (r *Run) Table(oid types.OID) Tally { return Tally{run: r, relation: oid} }

// Index is Table for an index.
func (r *Run) Index(oid types.OID) Tally { return Tally{run: r, relation: oid, index: true} }

// Add adds to one of the counts.
func (t *Tally) Add(count Count, n int) {
	if t.counts[count] += int64(n); !t.listed {
		t.list()
	}
}

func (t *Tally) list() {
	for t.listed = true; t.run != nil; {
		if t.next = t.run.used.Load(); t.run.used.CompareAndSwap(t.next, t) {
			return
		}
	}
}

// Add adds to a total of the session's. Any goroutine may call it.
func (r *Run) Add(total Total, n int64) {
	if r != nil {
		r.session.Add(total, n)
	}
}

// End gives the counts to the session, on its goroutine, once the run's others have ended.
func (r *Run) End() {
	if r == nil || r.used.Load() == nil {
		return
	}
	s := r.session
	s.mu.Lock()
	defer s.mu.Unlock()
	for t := r.used.Swap(nil); t != nil; t = t.next {
		n := &t.counts
		if n[Scans] > 0 {
			n[LastScan] = s.Now
		}
		if t.index {
			s.tuples[TuplesFetched] += n[Returned]
		}
		s.tuples[TuplesReturned] += n[Returned]
		s.tuples[TuplesInserted] += n[Inserted]
		s.tuples[TuplesUpdated] += n[Updated]
		s.tuples[TuplesDeleted] += n[Deleted]
		if t.kept == nil || t.kept.forgotten {
			t.kept = s.relation(t.relation)
		}
		t.kept.add(n, s.transactions)
		t.counts, t.listed = Relation{}, false
	}
}
