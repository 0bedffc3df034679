package engine

import (
	"context"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// watchMemory ends a statement when the heap, less the page cache, passes max_server_memory, before the system ends the process.
// Not every operator can spill, and Go cannot refuse an allocation.
func (e *Engine) watchMemory() (stop func()) {
	const interval = 100 * time.Millisecond
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		over := func() bool {
			metrics.Read(heap)
			return int64(heap[0].Value.Uint64())-e.Stats().CacheBytes > e.settings.MaxServerMemory
		}
		for ticks := time.Tick(interval); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-ticks:
				if !over() || e.longestRunning() == nil {
					continue
				}
				runtime.GC()
				if victim := e.longestRunning(); victim != nil && over() {
					victim.stop(errOutOfMemory)
				}
			}
		}
	})
	return func() { cancel(); done.Wait() }
}

var errOutOfMemory = pgerr.New(pgerr.OutOfMemory, "out of memory").
	WithDetail("The server's heap has passed max_server_memory, and this statement had run the longest.")

// longestRunning returns the session whose statement is likeliest to hold the memory, or nil.
func (e *Engine) longestRunning() (longest *Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var earliest int64
	for _, s := range e.sessions {
		s.mu.Lock()
		if s.running && s.ctx.Err() == nil && (longest == nil || s.statementTime < earliest) {
			longest, earliest = s, s.statementTime
		}
		s.mu.Unlock()
	}
	return longest
}
