package operator

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
)

// Resources lends an extension's operator what a built-in one has: memory, temporary files, workers and counters.
// Any goroutine may use it.
type Resources struct {
	run  *Run
	node plan.Node
	room int64

	mu   sync.Mutex
	held Holding
	file SpillFile
}

// Resources returns those of a node that may hold so many bytes before it spills.
func (b Builder) Resources(node plan.Node, room int64) *Resources {
	return &Resources{run: b.Run, node: node, room: room, held: b.Holding(), file: b.SpillFile(node)}
}

// Settings returns the statement's.
func (r *Resources) Settings() *settings.Values { return r.run.Settings }

// Count adds to a figure that EXPLAIN ANALYZE shows.
func (r *Resources) Count(label string, n int64) { r.run.Measures.Count(r.node, label, n) }

// Fits reports whether so many bytes may be held without spilling.
func (r *Resources) Fits(bytes int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.held.Outgrows(bytes, r.room)
}

// Hold says how many bytes are held.
func (r *Resources) Hold(bytes int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.held.Set(bytes)
}

// Parallel runs some tasks, on this goroutine and on the workers that are free. It returns the first error or panic, once all have stopped.
func (r *Resources) Parallel(tasks int, do func(task int) error) error {
	ctx, fail := context.WithCancelCause(r.run.Ctx)
	defer fail(nil)
	var claimed atomic.Int64
	work := func() {
		for task := int(claimed.Add(1)) - 1; task < tasks && ctx.Err() == nil; task = int(claimed.Add(1)) - 1 {
			if err := pgerr.Contain(func() error { return do(task) }); err != nil {
				fail(err)
			}
		}
	}
	hired := r.run.Workers.Take(max(0, min(tasks-1, r.run.Settings.MaxParallelWorkersPerGather)))
	defer r.run.Workers.Return(hired)
	var workers sync.WaitGroup
	for range hired {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return Stopped(ctx)
}

// Release gives back the memory, and deletes the rows that were spilled.
func (r *Resources) Release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held.Release()
	r.file.Close()
}

// Spill is a list of rows in a temporary file. It can be read any number of times, by several goroutines at once.
type Spill struct {
	owner *Resources
	rows  *spillRun // nil until there are some
}

// NewSpill returns an empty one.
func (r *Resources) NewSpill() *Spill { return &Spill{owner: r} }

// Add appends some rows.
func (s *Spill) Add(cols []*vector.Vector, rows []int32) error {
	s.owner.mu.Lock()
	defer s.owner.mu.Unlock()
	if s.rows == nil {
		s.rows = s.owner.file.NewRun((&vector.Batch{Cols: cols}).Kinds())
	}
	return s.rows.Add(cols, rows)
}

// Read passes the rows that have been added to consume, in order.
func (s *Spill) Read(consume func(*vector.Batch) error) error {
	reader, err := s.reader()
	if reader == nil || err != nil {
		return err
	}
	return Drain(reader, consume)
}

func (s *Spill) reader() (*spillRun, error) {
	s.owner.mu.Lock()
	defer s.owner.mu.Unlock()
	if s.rows == nil {
		return nil, nil
	}
	err := s.rows.Finish()
	return &spillRun{Leaf: Leaf{s.owner.run.Ctx}, file: s.rows.file, blocks: slices.Clone(s.rows.blocks), rows: s.rows.rows.Fresh()}, err
}
