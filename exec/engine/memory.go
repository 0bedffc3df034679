package engine

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/tributarydb/tributary/exec/heap"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// spareMemory is how far the heap, less the page cache, is below max_server_memory.
func (e *Engine) spareMemory() int64 {
	return e.settings.MaxServerMemory - heap.Used() + e.Stats().CacheBytes
}

// Reserve implements builtin.Session. Small amounts are left to watchMemory.
func (s *Session) Reserve(bytes int64) error {
	const small = 8 << 20
	if bytes < small || bytes <= s.engine.spareMemory() {
		return nil
	}
	if runtime.GC(); bytes <= s.engine.spareMemory() {
		return nil
	}
	return errOutOfMemory.WithDetail("A request for %d bytes would take the server's heap past max_server_memory.", bytes)
}

// watchMemory ends a statement when there is no spare memory, before the system ends the process.
// Not every operator can spill, and Go cannot refuse an allocation.
func (e *Engine) watchMemory() (stop func()) {
	const interval = 100 * time.Millisecond
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() {
		var last eviction
		for ticks := time.Tick(interval); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-ticks:
				if e.spareMemory() >= 0 || e.longestRunning() == nil {
					continue
				}
				runtime.GC()
				if spare, victim := e.spareMemory(), e.longestRunning(); victim != nil && spare < 0 && !last.mayYetSuffice(spare, e) {
					last = eviction{victim, spare}
					victim.stop(errOutOfMemory.WithDetail("The server's heap has passed max_server_memory, and this statement had run the longest."))
				}
			}
		}
	})
	return func() { cancel(); done.Wait() }
}

var errOutOfMemory = pgerr.New(pgerr.OutOfMemory, "out of memory")

// eviction is a session whose statement was ended, and the spare memory at that time.
type eviction struct {
	victim *Session
	spare  int64
}

// mayYetSuffice spares other statements while the victim's has still to let go, unless the heap goes on growing.
func (v eviction) mayYetSuffice(spare int64, e *Engine) bool {
	if v.victim == nil || v.spare-spare > e.settings.MaxServerMemory/4 {
		return false
	}
	v.victim.mu.Lock()
	defer v.victim.mu.Unlock()
	return v.victim.running && v.victim.ctx.Err() != nil
}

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
