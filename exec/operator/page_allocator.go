package operator

import (
	"sync"
	"sync/atomic"
)

// PageAllocator shares out the pages of one scan. Over all calls it returns each number from 0 to Pages-1 exactly once.
// Workers call it at the same time, but each from one goroutine. Any worker but number 0 may never call,
// and one that does goes on until it gets false.
type PageAllocator interface {
	Claim(worker int) (page int, ok bool)
}

// Allocation describes a scan to the maker of its PageAllocator.
type Allocation struct {
	Pages int
	// Workers is one more than the greatest number that a worker may have.
	Workers int
	// Chunk is the setting page_allocator_chunk.
	Chunk int
}

// PageAllocators has the maker of each built-in kind, by its name in the setting page_allocator.
func PageAllocators() map[string]func(Allocation) PageAllocator {
	return map[string]func(Allocation) PageAllocator{
		"atomic": func(a Allocation) PageAllocator { return &atomicAllocator{pages: a.Pages} },
		"mutex":  func(a Allocation) PageAllocator { return &mutexAllocator{pages: a.Pages} },
		"batched": func(a Allocation) PageAllocator {
			return &batchedAllocator{Allocation: a, held: make([]pageRun, a.Workers)}
		},
	}
}

// atomicAllocator is one counter.
type atomicAllocator struct {
	pages int
	next  atomic.Int64
}

func (a *atomicAllocator) Claim(int) (int, bool) {
	page := int(a.next.Add(1) - 1)
	return page, page < a.pages
}

// mutexAllocator is that counter behind a lock.
type mutexAllocator struct {
	mu          sync.Mutex
	pages, next int
}

func (a *mutexAllocator) Claim(int) (int, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.next++
	return a.next - 1, a.next <= a.pages
}

// batchedAllocator takes a chunk of neighbouring pages from the counter at a time.
type batchedAllocator struct {
	Allocation
	next atomic.Int64
	held []pageRun
}

type pageRun struct {
	next, end int
	_         [48]byte // keeps each worker's on a cache line of its own
}

func (a *batchedAllocator) Claim(worker int) (int, bool) {
	run := &a.held[worker]
	if run.next == run.end {
		run.end = int(a.next.Add(int64(a.Chunk)))
		run.next = run.end - a.Chunk
	}
	run.next++
	return run.next - 1, run.next <= a.Pages
}
