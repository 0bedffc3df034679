package memory

import (
	"context"
	"sync"
	"time"

	"github.com/tributarydb/tributary/exec/heap"
)

// Watch ends a statement when there is no spare memory, before the system ends the process.
// Not every allocation is announced, and Go cannot refuse one.
func (g *Gate) Watch() (stop func()) {
	if g.settings.HugePages() {
		heap.PreferHugePages(g.settings.SharedBuffers + g.settings.MaxServerMemory)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() {
		w := watcher{gate: g}
		for timer := time.NewTimer(0); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-timer.C:
				timer.Reset(w.check())
			}
		}
	})
	return func() { cancel(); done.Wait() }
}

type watcher struct {
	gate  *Gate
	limit int64
	// last is who was evicted, and spare the spare memory at that time.
	last  *Consumer
	spare int64
}

func (w *watcher) followBudget() {
	g := w.gate
	// C may never give memory back, so statements keep half of theirs. The figure is low while new heap is untouched, so it falls slowly.
	share, was := g.settings.SharedBuffers/2+32<<20, g.excess.Load()
	g.excess.Store(min(max(heap.Outside()-share, was-was/64-1, 0), g.settings.MaxServerMemory/2))
	// Go's limit follows in steps, since setting it stops the world.
	if limit := g.heapBudget() | (16<<20 - 1); limit != w.limit {
		w.limit = limit
		heap.Limit(limit)
	}
}

// check returns the time until the next.
func (w *watcher) check() time.Duration {
	const relaxed, alert = 100 * time.Millisecond, 20 * time.Millisecond
	g := w.gate
	w.followBudget()
	if spare := g.spare(); spare > g.settings.MaxServerMemory/2 {
		w.last = nil
		return relaxed
	} else if spare >= 0 {
		return alert
	} else if g.chooseVictim().consumer == nil {
		return relaxed
	}
	// A scan makes garbage so fast that what one collection misses can fill a small server. The next check sees whatever of it is live.
	floating := heap.Collect()
	spare, v := g.spare()+floating, g.chooseVictim()
	if spare >= 0 || v.consumer == nil {
		return alert
	}
	// Others are spared while the last victim has still to let go, unless the heap goes on growing.
	if w.last == nil || v.consumer == w.last || w.last.session.Activity().State != Stopping || w.spare-spare > g.settings.MaxServerMemory/4 {
		w.last, w.spare = v.consumer, spare
		v.evict()
	}
	return relaxed
}
