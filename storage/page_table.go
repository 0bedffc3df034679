package storage

import (
	"sync"
	"sync/atomic"
)

// pageTable finds a heap's pages in memory by number. A lookup takes no lock.
type pageTable struct {
	mu       sync.Mutex
	segments atomic.Pointer[[]atomic.Pointer[segment]]
}

const segmentPages = 64

type segment struct {
	pages [segmentPages]atomic.Pointer[page]
	count int
}

func (t *pageTable) list() []atomic.Pointer[segment] {
	if segments := t.segments.Load(); segments != nil {
		return *segments
	}
	return nil
}

func (t *pageTable) get(number uint64) *page {
	if segments := t.list(); number/segmentPages < uint64(len(segments)) {
		if s := segments[number/segmentPages].Load(); s != nil {
			return s.pages[number%segmentPages].Load()
		}
	}
	return nil
}

// add returns p, or else the page that already has its number.
func (t *pageTable) add(p *page) *page {
	t.mu.Lock()
	defer t.mu.Unlock()
	if other := t.get(p.number); other != nil {
		return other
	}
	segments, at := t.list(), p.number/segmentPages
	if at >= uint64(len(segments)) {
		grown := make([]atomic.Pointer[segment], at+at/2+1)
		for i := range segments {
			grown[i].Store(segments[i].Load())
		}
		segments = grown
		t.segments.Store(&grown)
	}
	if segments[at].Load() == nil {
		segments[at].Store(&segment{})
	}
	s := segments[at].Load()
	s.pages[p.number%segmentPages].Store(p)
	s.count++
	return p
}

func (t *pageTable) remove(p *page) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.get(p.number) != p {
		return
	}
	place := &t.list()[p.number/segmentPages]
	s := place.Load()
	s.pages[p.number%segmentPages].Store(nil)
	if s.count--; s.count == 0 {
		place.Store(nil)
	}
}

// all lists the pages in order.
func (t *pageTable) all() (pages []*page) {
	segments := t.list()
	for i := range segments {
		for s, k := segments[i].Load(), 0; s != nil && k < segmentPages; k++ {
			if p := s.pages[k].Load(); p != nil {
				pages = append(pages, p)
			}
		}
	}
	return pages
}
