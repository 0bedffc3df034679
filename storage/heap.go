package storage

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/storage/internal/image"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/pageset"
	"github.com/tributarydb/tributary/txn"
)

// Heap holds the rows of one table.
type Heap struct {
	store     *Store
	id        ID
	footprint *kv.Footprint
	// rows and changes count uncommitted work too: they are for estimates.
	rows, changes, committedRows atomic.Int64
	// scanAt is the page number that a large scan has reached, plus one, or 0 if none is under way.
	scanAt   atomic.Uint64
	resident pageTable

	insertMu  sync.Mutex
	tail      *page // takes small inserts
	tailBytes []int // in each column of tail

	mu sync.Mutex
	// pages may hold some that no longer exist. They read as empty, and are then removed.
	pages pageset.Set
	// Page numbers are never reused. The stored summary allows for those below reserved.
	nextPage, reserved uint64
	// loads has the pages of bulk writes that some snapshot does not see, in order.
	loads []load
	// queued is set while it is on the janitor's list, and outdated while the stored summary is.
	queued, outdated bool
	dropped          bool
}

// load is a run of pages that one command wrote in bulk.
type load struct {
	pageset.Run
	stamp txn.Stamp
}

// Heap returns the heap with the given ID. One that was never written is empty.
func (s *Store) Heap(id ID) *Heap {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.heaps[id]
	if h == nil {
		h = &Heap{store: s, id: id, footprint: s.db.NewFootprint(id, keys.Ahead, keys.Header, keys.Chunk, keys.Record, keys.Long)}
		s.heaps[id] = h
	}
	return h
}

// Index returns the heap's index with the given ID. One that was never written is empty.
func (h *Heap) Index(id ID, oid uint32, newKeyer func() Keyer) *Index {
	return h.store.indexes.Open(id, oid, h, newKeyer)
}

// Rows estimates the number of rows.
func (h *Heap) Rows() int64 { return max(0, h.rows.Load()) }

// Changes counts the rows written since the server started.
func (h *Heap) Changes() int64 { return h.changes.Load() }

// NoteRead tells a serializable transaction that it depends on the whole heap.
func (h *Heap) NoteRead(t *txn.Txn) { t.NoteRead(txn.Item{Object: uint64(h.id)}) }

// page finds a page by number, or returns nil. It may have yet to be read.
func (h *Heap) page(number uint64) *page {
	if p := h.resident.get(number); p != nil {
		return p
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, exists := h.pages.Find(number); !exists {
		return nil
	}
	born := txn.Recovered
	if i := sort.Search(len(h.loads), func(i int) bool { return h.loads[i].End > number }); i < len(h.loads) && h.loads[i].First <= number {
		born = h.loads[i].stamp
	}
	return h.resident.add(&page{heap: h, number: number, born: born})
}

// addPage appends a page with the given image, which it returns latched. born is txn.Recovered unless it is written in bulk.
func (h *Heap) addPage(im *image.Image, born txn.Stamp) *page {
	p := &page{heap: h, born: born, slots: im.Slots}
	p.mu.Lock()
	h.mu.Lock()
	p.number = h.nextPage
	h.nextPage++
	h.pages = h.pages.With(pageset.Run{First: p.number, End: h.nextPage})
	if born != txn.Recovered {
		h.addLoad(p.number, born)
	}
	if h.nextPage > h.reserved {
		h.reserve()
	}
	h.resident.add(p)
	h.mu.Unlock()
	h.store.headers.set(p, im)
	return p
}

// addLoad takes a page that is after those of all the loads so far. The caller holds h.mu.
func (h *Heap) addLoad(number uint64, stamp txn.Stamp) {
	if n := len(h.loads) - 1; n >= 0 && h.loads[n].End == number && h.loads[n].stamp == stamp {
		h.loads[n].End++
	} else {
		h.loads = append(h.loads, load{pageset.Run{First: number, End: number + 1}, stamp})
	}
	h.queue()
}

// loadsBy returns the pages that a transaction has written in bulk: those that it has rolled back, or else the others.
func (h *Heap) loadsBy(t *txn.Txn, aborted bool) (pages pageset.Set) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, l := range h.loads {
		if l.stamp.By(t) && l.stamp.Aborted() == aborted {
			pages = pages.With(l.Run)
		}
	}
	return pages
}

// unlink takes pages out of the heap. Scans under way find them empty.
func (h *Heap) unlink(gone pageset.Set) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pages, h.outdated = h.pages.Without(gone), true
	h.loads = slices.DeleteFunc(h.loads, func(l load) bool { _, found := gone.Find(l.First); return found && l.stamp.Aborted() })
	h.queue()
}

// Pages is the pages that a heap had at one moment. Any snapshot older than that finds all its rows in them.
type Pages struct {
	heap *Heap
	set  pageset.Set
}

// Pages returns the current pages.
func (h *Heap) Pages() Pages {
	h.mu.Lock()
	defer h.mu.Unlock()
	return Pages{h, h.pages}
}

// Len is the number of pages.
func (p Pages) Len() int { return p.set.Len() }

// Outgrows reports whether scanning that many columns would flush the cache.
func (p Pages) Outgrows(columns int) bool {
	const typicalValueBytes = 4
	return p.heap.Rows()*int64(columns)*typicalValueBytes > p.heap.store.options.CacheBytes
}

// ScanPosition is the index that another scan has reached, or 0. Starting there shares its reads.
func (p Pages) ScanPosition() int {
	at := p.heap.scanAt.Load()
	if i, _ := p.set.Find(at - 1); at != 0 && i < p.Len() {
		return i
	}
	return 0
}

// ReportPosition tells later scans that this one has reached the given index.
func (p Pages) ReportPosition(i int) { p.heap.scanAt.Store(p.set.At(i) + 1) }

// ReportDone makes later scans start at the first page again.
func (p Pages) ReportDone() { p.heap.scanAt.Store(0) }
