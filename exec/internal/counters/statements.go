package counters

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/sql/types"
)

// StatementKey says which runs are of one statement.
type StatementKey struct {
	User, Database types.OID
	TopLevel       bool
	ID             uint64
}

// Work is what a statement has done, or by itself a reading of a session's meters.
type Work struct {
	Time                        time.Duration
	Rows, ShardRows, RoundTrips int64
}

// Since returns the work between an earlier reading and this one.
func (w Work) Since(start Work) Work {
	return Work{w.Time - start.Time, w.Rows - start.Rows, w.ShardRows - start.ShardRows, w.RoundTrips - start.RoundTrips}
}

// Plus returns the sum of two.
func (w Work) Plus(more Work) Work {
	return Work{w.Time + more.Time, w.Rows + more.Rows, w.ShardRows + more.ShardRows, w.RoundTrips + more.RoundTrips}
}

// Statement has the counts of one. A session keeps it with its plans, and so need not look it up again.
type Statement struct {
	StatementKey
	Text    string
	dropped atomic.Bool
	// usage and callsBefore decide which to drop, and are guarded by the table's mutex.
	usage       float64
	callsBefore int64
	// Sessions are spread over the stripes, so that few write to the same cache line.
	stripes *[8]stripe
}

type stripe struct {
	calls, time, rows, shardRows, roundTrips atomic.Int64
	// shortest is kept as its distance below the greatest number, so that 0 stands for none.
	longest, shortest atomic.Int64
	// squares has the bits of the sum of the squares of the times.
	squares atomic.Uint64
}

// Serves reports whether a statement, which may be nil, is still the one for a user and a level.
func (st *Statement) Serves(user types.OID, topLevel bool) bool {
	return st != nil && st.User == user && st.TopLevel == topLevel && !st.dropped.Load()
}

func raise(most *atomic.Int64, n int64) {
	for old := most.Load(); n > old && !most.CompareAndSwap(old, n); {
		old = most.Load()
	}
}

// Count counts a call by the session with some pid.
func (st *Statement) Count(pid int32, w Work) {
	s := &st.stripes[int(pid)%len(st.stripes)]
	raise(&s.longest, int64(w.Time))
	raise(&s.shortest, math.MaxInt64-int64(w.Time))
	square := float64(w.Time) * float64(w.Time)
	for old := s.squares.Load(); !s.squares.CompareAndSwap(old, math.Float64bits(math.Float64frombits(old)+square)); {
		old = s.squares.Load()
	}
	st.Extend(pid, w)
	s.calls.Add(1)
}

// Extend adds to the totals for a call that has been counted.
func (st *Statement) Extend(pid int32, w Work) {
	s := &st.stripes[int(pid)%len(st.stripes)]
	addTo(&s.time, int64(w.Time))
	addTo(&s.rows, w.Rows)
	addTo(&s.shardRows, w.ShardRows)
	addTo(&s.roundTrips, w.RoundTrips)
}

func addTo(total *atomic.Int64, n int64) {
	if n != 0 {
		total.Add(n)
	}
}

// Summary is all the calls of a statement.
type Summary struct {
	Work
	Calls                              int64
	Shortest, Longest, Mean, Deviation time.Duration
}

// Summary adds up the stripes.
func (st *Statement) Summary() (sum Summary) {
	var squares float64
	var shortest int64
	for i := range st.stripes {
		s := &st.stripes[i]
		sum.Calls += s.calls.Load()
		sum.Time += time.Duration(s.time.Load())
		sum.Rows += s.rows.Load()
		sum.ShardRows += s.shardRows.Load()
		sum.RoundTrips += s.roundTrips.Load()
		sum.Longest, shortest = max(sum.Longest, time.Duration(s.longest.Load())), max(shortest, s.shortest.Load())
		squares += math.Float64frombits(s.squares.Load())
	}
	if sum.Calls > 0 {
		mean := float64(sum.Time) / float64(sum.Calls)
		sum.Shortest, sum.Mean = time.Duration(math.MaxInt64-shortest), time.Duration(mean)
		sum.Deviation = time.Duration(math.Sqrt(max(squares/float64(sum.Calls)-mean*mean, 0)))
	}
	return sum
}

// Statements is the table of all statements.
type Statements struct {
	limit int

	mu  sync.RWMutex
	all map[StatementKey]*Statement
	// evictions counts the times that it was full, since the timestamp reset.
	evictions, reset int64
}

// NewStatements returns a table for at most limit, at a timestamp.
func NewStatements(limit int, now int64) *Statements {
	return &Statements{limit: limit, all: map[StatementKey]*Statement{}, reset: now}
}

// Find returns the statement with a key. It calls text only if that is new.
func (t *Statements) Find(key StatementKey, text func() string) *Statement {
	t.mu.RLock()
	st := t.all[key]
	t.mu.RUnlock()
	if st != nil {
		return st
	}
	st = &Statement{StatementKey: key, Text: text(), stripes: new([8]stripe)}
	t.mu.Lock()
	defer t.mu.Unlock()
	if earlier := t.all[key]; earlier != nil {
		return earlier
	} else if len(t.all) >= t.limit {
		t.evict()
	}
	t.all[key] = st
	return st
}

// evict drops the twentieth that have been called least of late.
func (t *Statements) evict() {
	const decay, share = 0.9, 20
	all := slices.Collect(maps.Values(t.all))
	for _, st := range all {
		calls := st.Summary().Calls
		st.usage, st.callsBefore = st.usage*decay+float64(calls-st.callsBefore), calls
	}
	slices.SortFunc(all, func(a, b *Statement) int { return cmp.Compare(a.usage, b.usage) })
	for _, st := range all[:len(all)/share+1] {
		t.drop(st)
	}
	t.evictions++
}

func (t *Statements) drop(st *Statement) {
	st.dropped.Store(true)
	delete(t.all, st.StatementKey)
}

// All lists the statements, in no particular order.
func (t *Statements) All() []*Statement {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.Collect(maps.Values(t.all))
}

// Info returns how often the table has been full, and the timestamp that this counts from.
func (t *Statements) Info() (evictions, reset int64) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.evictions, t.reset
}

// Reset drops the statements of a user, a database and an id. A zero stands for any.
func (t *Statements) Reset(user, database types.OID, id uint64, now int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, st := range t.all {
		if cmp.Or(user, key.User) == key.User && cmp.Or(database, key.Database) == key.Database && cmp.Or(id, key.ID) == key.ID {
			t.drop(st)
		}
	}
	if len(t.all) == 0 {
		t.evictions, t.reset = 0, now
	}
}
