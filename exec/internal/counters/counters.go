// Package counters keeps what the pg_stat views show: the use of tables, indexes, databases and statements since the server started.
//   - Counting takes no lock that sessions share, and allocates only when something is first counted.
//   - An operator counts in a Tally of its own. The end of its run adds that to the session's counts, which a reader sums.
//   - The work of a transaction that is rolled back counts too, as in PostgreSQL.
package counters

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// Count names one figure of a relation.
type Count int

// The counts, and then the timestamps.
const (
	Scans Count = iota
	// Returned counts the rows that scans have read.
	Returned
	Inserted
	Updated
	Deleted
	Vacuums
	Analyzes
	LastScan
	LastVacuum
	LastAnalyze
)

// Relation has the figures of a table or an index.
type Relation [LastAnalyze + 1]int64

func (r *Relation) add(other *Relation) {
	for i, n := range other[:LastScan] {
		r[i] += n
	}
	for i := LastScan; i <= LastAnalyze; i++ {
		r[i] = max(r[i], other[i])
	}
}

// Total names one figure of a database.
type Total int

// The totals. Times are in microseconds.
const (
	TuplesReturned Total = iota
	TuplesFetched
	TuplesInserted
	TuplesUpdated
	TuplesDeleted
	Commits
	Rollbacks
	TempFiles
	TempBytes
	Deadlocks
	Sessions
	SessionsKilled
	SessionTime
	ActiveTime
	IdleInTransactionTime
	totals
)

// Database has the figures of a database.
type Database struct {
	Totals [totals]int64
	// Reset is a timestamp, or 0.
	Reset     int64
	Relations map[types.OID]Relation
	// Baseline has what other servers had counted at the last reset, by a key that its reader chooses.
	Baseline map[string]Relation
}

func (d *Database) addRelation(oid types.OID, more *Relation) {
	sum := d.Relations[oid]
	sum.add(more)
	d.Relations[oid] = sum
}

// Server has the counts of all sessions. Its zero value is ready.
type Server struct {
	mu       sync.Mutex
	sessions map[*Session]struct{}
	// ended has what the sessions that have ended counted, and sweepAt how many relations each may have before those that are gone are forgotten.
	ended   map[types.OID]*Database
	sweepAt map[types.OID]int
}

// firstSweep is how many relations are kept before any is checked for having been dropped.
var firstSweep = threshold.Of(256, 2)

// Open starts the counts of a session, at a timestamp. exists is called on its goroutine.
func (v *Server) Open(s *Session, database types.OID, now int64, exists func(types.OID) bool) {
	s.server, s.database, s.since, s.exists = v, database, now, exists
	s.Add(Sessions, 1)
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.sessions == nil {
		v.sessions, v.ended, v.sweepAt = map[*Session]struct{}{}, map[types.OID]*Database{}, map[types.OID]int{}
	}
	if v.sessions[s] = struct{}{}; v.ended[database] == nil {
		maps.DeleteFunc(v.ended, func(oid types.OID, _ *Database) bool { return !exists(oid) })
		maps.DeleteFunc(v.sweepAt, func(oid types.OID, _ int) bool { return !exists(oid) })
		v.ended[database] = &Database{Relations: map[types.OID]Relation{}}
	}
}

// Close keeps the session's counts as its database's. It may follow no Open.
func (s *Session) Close(now int64) {
	v := s.server
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	d := v.ended[s.database]
	delete(v.sessions, s)
	if s.addTo(d, now, true); len(d.Relations) > max(firstSweep, v.sweepAt[s.database]) {
		maps.DeleteFunc(d.Relations, func(oid types.OID, _ Relation) bool { return !s.exists(oid) })
		v.sweepAt[s.database] = 2 * len(d.Relations)
	}
}

// Read returns the figures of a database at a timestamp, with those of its relations if they are wanted.
func (v *Server) Read(database types.OID, now int64, relations bool) *Database {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.ended[database] == nil {
		return &Database{}
	}
	d := *v.ended[database]
	if relations {
		d.Relations = maps.Clone(d.Relations)
	} else {
		d.Relations = nil
	}
	for s := range v.sessions {
		if s.database == database {
			s.addTo(&d, now, relations)
		}
	}
	return &d
}

// Reset zeroes the figures of one relation, or if that is 0 all of a database's. The baseline is added to the one that it has.
func (v *Server) Reset(database, relation types.OID, now int64, baseline map[string]Relation) {
	v.mu.Lock()
	defer v.mu.Unlock()
	d := v.ended[database]
	if relation == 0 {
		*d = Database{Relations: map[types.OID]Relation{}}
	}
	delete(d.Relations, relation)
	merged := map[string]Relation{} // readers keep the old one
	maps.Copy(merged, d.Baseline)
	maps.Copy(merged, baseline)
	d.Reset, d.Baseline = now, merged
	for s := range v.sessions {
		if s.database == database {
			s.reset(relation, now)
		}
	}
}

// Session has the counts of one connection. Its zero value is ready.
type Session struct {
	// Now is the timestamp of its statement. It belongs to the session's goroutine.
	Now int64

	server   *Server
	database types.OID
	exists   func(types.OID) bool
	totals   [totals]atomic.Int64
	// transactions counts those that have ended, and belongs to the session's goroutine.
	transactions uint64

	// mu is contended only by readers of the views.
	mu        sync.Mutex
	since     int64
	tuples    [TuplesDeleted + 1]int64
	relations map[types.OID]*sessionRelation
	sweepAt   int
}

type sessionRelation struct {
	all Relation
	// recent has the share of the transaction with some number.
	recent      Relation
	transaction uint64
	// forgotten is set once the session no longer has it.
	forgotten bool
}

// Add adds to a total. Any goroutine may call it.
func (s *Session) Add(total Total, n int64) {
	if n != 0 {
		s.totals[total].Add(n)
	}
}

// EndTransaction counts a commit or a rollback.
func (s *Session) EndTransaction(outcome Total) {
	s.transactions++
	s.Add(outcome, 1)
}

// Note counts one event of a relation, and notes when it was.
func (s *Session) Note(relation types.OID, event, when Count) {
	var once Relation
	once[event], once[when] = 1, s.Now
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relation(relation).add(&once, s.transactions)
}

// relation is called with the mutex held, as are forget and add.
func (s *Session) relation(oid types.OID) *sessionRelation {
	r := s.relations[oid]
	if r == nil {
		if s.relations == nil {
			s.relations = map[types.OID]*sessionRelation{}
		} else if len(s.relations) > max(firstSweep, s.sweepAt) && s.exists != nil {
			s.forget(func(oid types.OID) bool { return !s.exists(oid) })
			s.sweepAt = 2 * len(s.relations)
		}
		r = &sessionRelation{}
		s.relations[oid] = r
	}
	return r
}

func (s *Session) forget(which func(types.OID) bool) {
	maps.DeleteFunc(s.relations, func(oid types.OID, r *sessionRelation) bool {
		r.forgotten = which(oid)
		return r.forgotten
	})
}

func (r *sessionRelation) add(more *Relation, transaction uint64) {
	if r.all.add(more); r.transaction != transaction {
		r.recent, r.transaction = *more, transaction
	} else {
		r.recent.add(more)
	}
}

// InTransaction returns what the session's transaction has done with a relation.
func (s *Session) InTransaction(oid types.OID) Relation {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.relations[oid]; r != nil && r.transaction == s.transactions {
		return r.recent
	}
	return Relation{}
}

func (s *Session) addTo(d *Database, now int64, relations bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.totals {
		d.Totals[i] += s.totals[i].Load()
	}
	for i, n := range s.tuples {
		d.Totals[i] += n
	}
	if d.Totals[SessionTime] += max(now-s.since, 0); relations {
		for oid, r := range s.relations {
			d.addRelation(oid, &r.all)
		}
	}
}

func (s *Session) reset(relation types.OID, now int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget(func(oid types.OID) bool { return relation == 0 || oid == relation })
	if relation == 0 {
		s.since = now
		clear(s.tuples[:])
		for i := range s.totals {
			s.totals[i].Store(0)
		}
	}
}
