package scan

import (
	"context"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/storage"
)

// scanPages is the pages of a heap that one scan reads, with any number of workers.
// The allocator counts from 0; the pages start wherever another scan of a large table has got to, and wrap around.
type scanPages struct {
	run              *operator.Run
	heap             *storage.Heap
	columns, workers int
	// backward has them go from the last to the first instead.
	backward bool

	pages        storage.Pages
	allocator    operator.PageAllocator
	start        int
	synchronized bool
}

func (s *scanPages) Prepare(context.Context) error {
	s.heap.NoteRead(s.run.Snapshot.Txn())
	s.pages, s.start = s.heap.Pages(), 0
	s.allocator = s.run.NewAllocator(operator.Allocation{Pages: s.pages.Len(), Workers: s.workers, Chunk: s.run.Settings.PageAllocatorChunk})
	if s.synchronized = s.run.Settings.SynchronizeSeqscans && !s.backward && s.pages.Outgrows(s.columns); s.synchronized {
		s.start = s.pages.ScanPosition()
	}
	return nil
}

// claim returns the index of a page that no one else has had, or false if there is none.
func (s *scanPages) claim(worker int) (int, bool, error) {
	n, ok := s.allocator.Claim(worker)
	if !ok {
		return 0, false, nil
	} else if n < 0 || n >= s.pages.Len() {
		return 0, false, pgerr.Internal(`page allocator "%s" returned page %d of %d`, s.run.Settings.PageAllocator, n, s.pages.Len())
	}
	if s.backward {
		return s.pages.Len() - 1 - n, true, nil
	}
	page := (s.start + n) % s.pages.Len()
	const reportEvery = 16
	if s.synchronized && n%reportEvery == 0 {
		s.pages.ReportPosition(page)
	}
	return page, true, nil
}

func (s *scanPages) Release() {
	if s.synchronized {
		s.pages.ReportDone()
	}
	s.pages, s.synchronized = storage.Pages{}, false
}
