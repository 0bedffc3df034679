package storage

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/txn"
)

// janitor folds pages, sweeps indexes and deletes dropped objects, in the background.
type janitor struct {
	store *Store
	// versionBytes is the memory in all pages' versions.
	versionBytes atomic.Int64
	// unsynced is set by a commit that did not wait for the disk.
	unsynced atomic.Bool

	queueMu sync.Mutex
	pages   []dirtyPage
	sweeps  []*sweep
	drops   []ID

	// workMu is held for each fold, sweep and drop.
	workMu  sync.Mutex
	encoder chunkEncoder

	cancel context.CancelFunc
	done   sync.WaitGroup
}

// dirtyPage counts time in the janitor's rounds.
type dirtyPage struct {
	page      *page
	writes    int64
	age, idle int
}

const (
	roundInterval = 200 * time.Millisecond
	// A fold costs about the same for one version as for a pageful. So it waits until a
	// page has gathered enough to slow scans, has gone quiet, or has waited long.
	foldIdleRounds = 25
	foldAgeRounds  = 300
	foldShare      = 8 // one slot in this many has a version
)

var (
	// minFoldVersions is the fewest that make a page crowded.
	minFoldVersions = threshold.Of(32, 1)
	// Past this much memory in versions, every page is folded at once.
	foldPressureBytes = threshold.Of[int64](64<<20, 4<<10)
)

func (j *janitor) queuePage(p *page) {
	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	j.pages = append(j.pages, dirtyPage{page: p})
}

func (j *janitor) queueDrop(id ID) {
	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	j.drops = append(j.drops, id)
}

func (j *janitor) queueSweeps(sweeps []*sweep) {
	for _, s := range sweeps {
		if s.stamp.Aborted() == s.ifAborted {
			j.queueMu.Lock()
			j.sweeps = append(j.sweeps, s)
			j.queueMu.Unlock()
		}
	}
}

func (j *janitor) start() {
	var ctx context.Context
	ctx, j.cancel = context.WithCancel(context.Background())
	j.done.Go(func() { every(ctx, func() { j.round(ctx) }) })
	// Apart from the rounds, so that a long one does not widen the window that a crash can lose.
	j.done.Go(func() {
		every(ctx, func() {
			j.store.weighFilters()
			j.store.space.setStall(j.store.stall())
			j.store.space.measure()
			if j.unsynced.Swap(false) {
				j.store.Sync()
			}
			mustWrite(j.store.control.sync())
		})
	})
}

func every(ctx context.Context, f func()) {
	ticker := time.NewTicker(roundInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			f()
		}
	}
}

func (j *janitor) stop() {
	if j.cancel != nil {
		j.cancel()
		j.done.Wait()
	}
	j.store.Sync()
}

func (j *janitor) round(ctx context.Context) {
	j.queueMu.Lock()
	pages, sweeps, drops := j.pages, j.sweeps, j.drops
	j.pages, j.sweeps, j.drops = nil, nil, nil
	j.queueMu.Unlock()

	for _, id := range drops {
		j.workMu.Lock()
		j.store.drop(id)
		j.workMu.Unlock()
	}
	j.store.exciseDamage(ctx)
	horizon := j.store.txns.Horizon()
	if !j.store.space.refusing() { // a fold writes whole columns
		pages = j.visitPages(ctx, pages, horizon)
	}
	var waiting []*sweep
	for _, s := range sweeps {
		if !s.ifAborted && !horizon.Settled(s.stamp) {
			waiting = append(waiting, s)
		} else if err := pgerr.Contain(func() error { return s.run(ctx) }); err != nil && ctx.Err() == nil {
			slog.Error("storage: could not sweep an index", "index", s.index.id, "error", err)
		}
	}

	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	j.pages = append(pages, j.pages...)
	j.sweeps = append(waiting, j.sweeps...)
}

// visitPages folds the pages that are due, and returns those that need another visit.
func (j *janitor) visitPages(ctx context.Context, pages []dirtyPage, horizon txn.Horizon) []dirtyPage {
	pressed := j.versionBytes.Load() > foldPressureBytes
	removed := removedPages{}
	defer removed.unlink()
	still := pages[:0]
	for _, d := range pages {
		if ctx.Err() == nil && d.due(pressed, horizon) {
			d.age, d.idle = 0, 0
			if err := j.tidy(d.page, horizon, removed); err != nil {
				slog.Error("storage: could not fold a page", "heap", d.page.heap.id, "page", d.page.number, "error", err)
			}
			if d.page.markCleanIfSo() {
				continue
			}
		}
		still = append(still, d)
	}
	return still
}

func (d *dirtyPage) due(pressed bool, horizon txn.Horizon) bool {
	p := d.page
	p.mu.RLock()
	defer p.mu.RUnlock()
	d.age, d.idle = d.age+1, d.idle+1
	if p.writes != d.writes {
		d.writes, d.idle = p.writes, 0
	}
	if d.idle >= foldIdleRounds || d.age >= foldAgeRounds || p.born.Aborted() {
		return true
	}
	// While a long transaction holds everything back, trying each round would only burn time.
	crowded := pressed || len(p.versions) >= minFoldVersions && len(p.versions)*foldShare >= int(p.slots)
	return crowded && len(p.versions) > 0 && (horizon.Settled(p.versions[0].stamp) || p.versions[0].stamp.Aborted())
}

func (p *page) markCleanIfSo() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dirty = len(p.versions) > 0 || len(p.locks) > 0
	return !p.dirty
}

// removedPages gathers pages so that each heap's list is copied once.
type removedPages map[*page]bool

func (r removedPages) unlink() {
	done := map[*Heap]bool{}
	for p := range r {
		if !done[p.heap] {
			done[p.heap] = true
			p.heap.unlink(func(p *page) bool { return r[p] })
		}
	}
}

// tidy folds a page, and removes it if that leaves it empty.
func (j *janitor) tidy(p *page, horizon txn.Horizon, removed removedPages) error {
	j.workMu.Lock()
	defer j.workMu.Unlock()
	if p.heap.dropped {
		return nil
	}
	for more := true; more; {
		f, err := p.beginFold(horizon)
		if err != nil {
			return err
		} else if f == nil {
			break
		}
		// Building changes nothing shared, so a page that makes it panic can stay as it is.
		if err := pgerr.Contain(func() error { return f.build(&j.encoder) }); err != nil {
			return err
		}
		f.apply(horizon)
		more = f.more
	}
	if p.removeIfEmpty() {
		removed[p] = true
	}
	return nil
}

// Fold folds every page of the heap now, as far as running transactions allow.
func (h *Heap) Fold(ctx context.Context) error {
	horizon := h.store.txns.Horizon()
	removed := removedPages{}
	defer removed.unlink()
	for _, p := range h.pageList() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		p.mu.RLock()
		dirty := p.dirty
		p.mu.RUnlock()
		if !dirty {
			continue
		}
		if err := h.store.janitor.tidy(p, horizon, removed); err != nil {
			return err
		}
	}
	return nil
}
