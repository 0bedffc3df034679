package exec

import (
	"context"
	"sync/atomic"

	"github.com/tributarydb/tributary/storage"
)

// pageAllocator hands out each page of a heap once, to any number of workers, from one atomic counter.
// The counter runs from 0; the pages start wherever another scan of a large table has got to, and wrap around.
type pageAllocator struct {
	run     *Run
	heap    *storage.Heap
	columns int

	pages        storage.Pages
	start        int64
	synchronized bool
	next         atomic.Int64
}

func (a *pageAllocator) prepare(context.Context) error {
	a.heap.NoteRead(a.run.Snapshot.Txn())
	a.pages, a.start = a.heap.Pages(), 0
	a.next.Store(0)
	if a.synchronized = a.run.Settings.SynchronizeSeqscans && a.pages.Outgrows(a.columns); a.synchronized {
		a.start = int64(a.pages.ScanPosition())
	}
	return nil
}

// claim returns the index of a page that no one else has had, or false if there is none.
func (a *pageAllocator) claim() (int, bool) {
	n, count := a.next.Add(1)-1, int64(a.pages.Len())
	if n >= count {
		return 0, false
	}
	page := int((a.start + n) % count)
	const reportEvery = 16
	if a.synchronized && n%reportEvery == 0 {
		a.pages.ReportPosition(page)
	}
	return page, true
}

func (a *pageAllocator) release() {
	if a.synchronized {
		a.pages.ReportDone()
	}
	a.pages, a.synchronized = storage.Pages{}, false
}
