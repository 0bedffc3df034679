package storage

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// Heap holds the rows of one table.
type Heap struct {
	store *Store
	id    ID
	// pages is ordered by number. A list that has been published is only ever appended to.
	pages atomic.Pointer[[]*page]
	// rows and changes count uncommitted work too: they are for estimates.
	rows, changes atomic.Int64
	// scanAt is the page number that a large scan has reached, plus one, or 0 if none is under way.
	scanAt atomic.Uint64

	mu        sync.Mutex // taken before any page's latch
	nextPage  uint64
	tail      *page // takes small inserts
	tailBytes []int // in each column of tail

	dropped bool // guarded by the janitor's work mutex
}

// Heap returns the heap with the given ID. One that was never written is empty.
func (s *Store) Heap(id ID) *Heap {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.heaps[id]
	if h == nil {
		h = &Heap{store: s, id: id}
		h.pages.Store(new([]*page))
		s.heaps[id] = h
	}
	return h
}

// Rows estimates the number of rows.
func (h *Heap) Rows() int64 { return max(0, h.rows.Load()) }

// Changes counts the rows written since the server started.
func (h *Heap) Changes() int64 { return h.changes.Load() }

func (h *Heap) pageList() []*page { return *h.pages.Load() }

func comparePageNumber(p *page, number uint64) int { return cmp.Compare(p.number, number) }

// page finds a page by number, or returns nil.
func (h *Heap) page(number uint64) *page {
	pages := h.pageList()
	if number < uint64(len(pages)) && pages[number].number == number {
		return pages[number]
	}
	if i, found := slices.BinarySearchFunc(pages, number, comparePageNumber); found {
		return pages[i]
	}
	return nil
}

// addPage appends an empty page. The caller holds h.mu.
func (h *Heap) addPage() *page {
	p := newPage(h, h.nextPage)
	h.nextPage++
	pages := append(h.pageList(), p)
	h.pages.Store(&pages)
	return p
}

// unlink takes pages out of the list. Scans under way keep the list that they have.
func (h *Heap) unlink(gone func(*page) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	pages := slices.DeleteFunc(slices.Clone(h.pageList()), gone)
	h.pages.Store(&pages)
}

// Pages is the pages that a heap had at one moment. Any snapshot older than that finds all its rows in them.
type Pages struct {
	heap *Heap
	list []*page
}

// Pages returns the current pages.
func (h *Heap) Pages() Pages { return Pages{h, h.pageList()} }

// Len is the number of pages.
func (p Pages) Len() int { return len(p.list) }

// Outgrows reports whether scanning that many columns would flush the cache.
func (p Pages) Outgrows(columns int) bool {
	const typicalValueBytes = 4
	return p.heap.Rows()*int64(columns)*typicalValueBytes > p.heap.store.cache.budget
}

// ScanPosition is the index that another scan has reached, or 0. Starting there shares its reads.
func (p Pages) ScanPosition() int {
	at := p.heap.scanAt.Load()
	if i, _ := slices.BinarySearchFunc(p.list, at-1, comparePageNumber); at != 0 && i < len(p.list) {
		return i
	}
	return 0
}

// ReportPosition tells later scans that this one has reached the given index.
func (p Pages) ReportPosition(i int) { p.heap.scanAt.Store(p.list[i].number + 1) }

// ReportDone makes later scans start at the first page again.
func (p Pages) ReportDone() { p.heap.scanAt.Store(0) }
