package storage

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/pageset"
	"github.com/tributarydb/tributary/txn"
)

// janitor does the background work: it folds pages, sweeps indexes, deletes what has been dropped, and compacts what is mostly dead.
// Each has a goroutine, so that a long job of one kind holds up no other.
type janitor struct {
	store *Store

	queueMu sync.Mutex
	pages   []dirtyPage
	heaps   []*Heap
	drops   []drop
	// retained has the objects whose drops must wait.
	retained []ID

	// workMu is held for each fold, and while a heap is dropped.
	workMu  sync.Mutex
	encoder chunk.Encoder

	dead deadObjects
	// lagging is the watermark of some rounds ago. Folds and sweeps wait for the snapshots since, and work around older ones.
	lagging    atomic.Uint64
	watermarks []txn.Timestamp

	cancel context.CancelFunc
	done   sync.WaitGroup
}

// dirtyPage counts time in the janitor's rounds.
type dirtyPage struct {
	page *page
	// writes and heapChanges are the counts at its last round.
	writes, heapChanges int64
	age, idle           int
}

const (
	// A fold costs about the same for one version as for a pageful. So it waits until a
	// page has gathered enough to slow scans, its table has gone quiet, or it has waited long.
	foldIdleRounds = 25
	foldAgeRounds  = 300
	foldShare      = 8 // one slot in this many has a version
	reclaimRounds  = 10
)

var (
	// minFoldVersions is the fewest that make a page crowded.
	minFoldVersions = threshold.Of(32, 1)
	// Each version costs a scan a few cache misses, and foldOverlaid of them about a fifth of a fold. So a page
	// that is scanned often is folded sooner. The fold is the greater cost, but no client waits for it.
	foldOverlaid = threshold.Of[int64](64, 4)
	// Past this much memory in versions, or half of their budget, every page is folded at once.
	foldPressureBytes = threshold.Of[int64](64<<20, 4<<10)
	// lagRounds is how long a snapshot can hold folds back.
	lagRounds = threshold.Of(10, 1)
)

func (j *janitor) queuePage(p *page) {
	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	j.pages = append(j.pages, dirtyPage{page: p})
}

func (j *janitor) queueHeap(h *Heap) {
	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	j.heaps = append(j.heaps, h)
}

func (j *janitor) start() {
	var ctx context.Context
	ctx, j.cancel = context.WithCancel(context.Background())
	every := func(rounds int, f func(context.Context)) {
		j.done.Go(func() {
			ticker := time.NewTicker(time.Duration(rounds) * kv.Interval)
			defer ticker.Stop()
			for {
				select {
				case <-ctx.Done():
					return
				case <-ticker.C:
					f(ctx)
				}
			}
		})
	}
	every(1, func(context.Context) { j.store.db.Tend() })
	every(1, j.foldRound)
	every(1, j.sweepRound)
	every(1, j.dropRound)
	every(reclaimRounds, j.store.reclaim)
}

func (j *janitor) stop() {
	if j.cancel != nil {
		j.cancel()
		j.done.Wait()
	}
}

// upTo is the last commit that background work takes for granted.
func (j *janitor) upTo(horizon txn.Horizon) txn.Timestamp {
	return horizon.From(txn.Timestamp(j.lagging.Load()))
}

func (j *janitor) sweepRound(ctx context.Context) {
	j.store.indexes.Sweep(ctx, j.upTo(j.store.txns.Horizon()))
}

func (j *janitor) foldRound(ctx context.Context) {
	horizon := j.store.txns.Horizon()
	if j.watermarks = append(j.watermarks, horizon.Now()); len(j.watermarks) > lagRounds {
		j.lagging.Store(uint64(j.watermarks[0]))
		j.watermarks = j.watermarks[1:]
	}
	j.queueMu.Lock()
	pages, heaps := j.pages, j.heaps
	j.pages, j.heaps = nil, nil
	j.queueMu.Unlock()

	heaps = slices.DeleteFunc(heaps, func(h *Heap) bool { return h.settle(horizon) })
	if !j.store.db.Space.Refusing() { // a fold writes whole columns
		pages = j.visitPages(ctx, pages, horizon)
	}

	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	j.pages, j.heaps = append(pages, j.pages...), append(heaps, j.heaps...)
}

// visitPages folds the pages that are due, and returns those that need another visit.
// There is no bound on those that are on disk, so they get only a round's time.
func (j *janitor) visitPages(ctx context.Context, pages []dirtyPage, horizon txn.Horizon) []dirtyPage {
	versions := &j.store.versions
	patient, urgent := foldPlan{horizon: horizon, upTo: j.upTo(horizon)}, foldPlan{horizon: horizon, upTo: horizon.Now()}
	pressed := versions.bytes.Load() > min(foldPressureBytes, versions.limit/2)
	if pressed {
		patient = urgent
	}
	removed := removedPages{}
	defer removed.unlink()
	var onDiskTime time.Duration
	still := pages[:0]
	for _, d := range pages {
		due, onDisk := d.due(pressed, patient)
		if ctx.Err() == nil && due && (!onDisk || onDiskTime < kv.Interval) {
			plan, start := patient, time.Now()
			d.page.overlaid.Store(0)
			if d.age, d.idle = 0, 0; onDisk {
				plan = urgent
			}
			if err := j.tidy(d.page, plan, removed); err != nil {
				slog.Error("storage: could not fold a page", "heap", d.page.heap.id, "page", d.page.number, "error", err)
				d.age, d.idle = -foldAgeRounds, -foldAgeRounds
			}
			if onDisk {
				onDiskTime += time.Since(start)
			}
			if d.page.markCleanIfSo() {
				continue
			}
		}
		still = append(still, d)
	}
	clear(pages[len(still):])
	return still
}

// due reports whether the page is to be visited in this round, and whether that is for versions that are not in memory.
func (d *dirtyPage) due(pressed bool, plan foldPlan) (due, onDisk bool) {
	p := d.page
	p.mu.RLock()
	defer p.mu.RUnlock()
	d.age, d.idle = d.age+1, d.idle+1
	// Under scattered updates of a large table every page is idle in between, and each update would cost a fold.
	if changes := p.heap.Changes(); p.writes != d.writes || changes != d.heapChanges && p.recent.Len() > 0 {
		d.writes, d.heapChanges, d.idle = p.writes, changes, 0
	}
	switch {
	case p.gone || d.age < 0: // the latter after a failure
		return p.gone, false
	case p.unread || p.spilled.hasFoldable() && p.born.CommittedBy(plan.horizon.Now()):
		return true, true
	case p.recent.Bytes() == 0 && p.holdsVersions():
		return p.undo != nil && !p.needsUndo(plan.horizon[0]), true
	case d.idle >= foldIdleRounds || d.age >= foldAgeRounds:
		return true, false
	}
	// While a long transaction holds everything back, trying each round would only burn time.
	count := p.recent.Len()
	crowded := pressed || p.overlaid.Load() >= foldOverlaid || count >= minFoldVersions && count*foldShare >= int(p.slots)
	return crowded && count > 0 && (p.recent.First().CommittedBy(plan.upTo) || p.recent.First().Aborted()), false
}

func (p *page) markCleanIfSo() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dirty = p.holdsVersions()
	p.leaveIfIdle()
	return !p.dirty
}

// removedPages gathers pages so that each heap's set is copied once.
type removedPages map[*Heap][]pageset.Run

func (r removedPages) unlink() {
	for h, runs := range r {
		h.unlink(pageset.Of(runs))
	}
}

// tidy folds a page, and removes it if that leaves it empty.
func (j *janitor) tidy(p *page, plan foldPlan, removed removedPages) error {
	j.workMu.Lock()
	defer j.workMu.Unlock()
	for more := true; more; {
		f, err := p.beginFold(plan)
		if err != nil {
			return err
		} else if f == nil {
			break
		}
		// Building changes nothing that counts, so a page that makes it panic can stay as it is.
		if err := pgerr.Contain(func() error { return f.build(&j.encoder) }); err != nil {
			f.abandon()
			return err
		}
		f.apply()
		more = f.more
	}
	if p.removeIfEmpty() {
		removed[p.heap] = append(removed[p.heap], pageset.Run{First: p.number, End: p.number + 1})
	}
	return nil
}
