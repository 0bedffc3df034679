// Package progress holds what a session tells others of its long work. Any goroutine may read or update a report.
package progress

import (
	"sync"

	"github.com/tributarydb/tributary/sql/types"
)

// Reports are those of one session.
type Reports struct {
	Copy  Tracker[Copy]
	Index Tracker[Index]
	Move  Tracker[Move]
}

// Move describes the moves of one call, and the shard that it has come to.
type Move struct {
	Moves                 Count
	Shard                 int64
	Source, Target, Phase string
	Rows, Changes         int64
}

// Copy describes a COPY, in the words of pg_stat_progress_copy.
type Copy struct {
	Table                                     types.OID
	Command, Type                             string
	Bytes, BytesTotal, Tuples, TuplesExcluded int64
}

// Index describes a CREATE INDEX or a REINDEX, in the words of pg_stat_progress_create_index.
type Index struct {
	Table, Index               types.OID
	Command, Phase             string
	Lockers                    Count
	CurrentLocker              int32
	Blocks, Tuples, Partitions Count
}

// Count says how much of something there is to do, and how much has been done.
type Count struct{ Total, Done int64 }

// Tracker holds the report of the command that is running, if any.
type Tracker[T any] struct {
	mu      sync.Mutex
	current *T
}

// Start begins a report, which hides that of an enclosing command until end is called.
func (t *Tracker[T]) Start(report T) (end func()) {
	outer := t.swap(&report)
	return func() { t.swap(outer) }
}

func (t *Tracker[T]) swap(report *T) (old *T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	old, t.current = t.current, report
	return old
}

// Update changes the report, if there is one.
func (t *Tracker[T]) Update(change func(*T)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current != nil {
		change(t.current)
	}
}

// Current returns a copy of the report, or nil.
func (t *Tracker[T]) Current() (report *T) {
	t.Update(func(current *T) { report = new(*current) })
	return report
}
