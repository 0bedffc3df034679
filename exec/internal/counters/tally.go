package counters

import (
	"sync"

	"github.com/tributarydb/tributary/sql/types"
)

// Run gathers the tallies that one run of a plan has used. A nil one counts nothing.
type Run struct {
	session *Session

	mu   sync.Mutex // for its workers
	used []*Tally
}

// NewRun returns one that can serve any number of runs, in turn.
func (s *Session) NewRun() *Run { return &Run{session: s} }

// Tally is one operator's count of its use of a relation. The zero value counts nothing.
type Tally struct {
	run      *Run
	relation types.OID
	index    bool
	listed   bool
	counts   Relation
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
	if t.listed = true; t.run != nil {
		t.run.mu.Lock()
		defer t.run.mu.Unlock()
		t.run.used = append(t.run.used, t)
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
	if r == nil || len(r.used) == 0 {
		return
	}
	s := r.session
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range r.used {
		n := &t.counts
		if n[Scans] > 0 {
			n[LastScan] = s.Now
		}
		if t.index {
			s.Add(TuplesFetched, n[Returned])
		}
		s.Add(TuplesReturned, n[Returned])
		s.Add(TuplesInserted, n[Inserted])
		s.Add(TuplesUpdated, n[Updated])
		s.Add(TuplesDeleted, n[Deleted])
		s.add(t.relation, n)
		t.counts, t.listed = Relation{}, false
	}
	clear(r.used)
	r.used = r.used[:0]
}
