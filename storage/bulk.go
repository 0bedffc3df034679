package storage

import (
	"cmp"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/image"
	"github.com/tributarydb/tributary/storage/internal/keys"
)

// bulkLoad writes a transaction's new pages ahead of its commit, with their headers under keys that mark them unpublished.
// The first go through the log. Those of a large load go straight into Pebble's files, in the background: that writes
// them once, and keeps them out of the memtables, whose flushes would otherwise overlap, and so rewrite, every index.
type bulkLoad struct {
	logged  int64
	held    []heldPage
	size    int64 // of held
	writing sync.WaitGroup
	err     error // of the last writing
}

// heldPage is one that is not yet in Pebble. Its columns hold their chunks meanwhile.
type heldPage struct {
	page   *page
	image  *image.Image
	header []byte
}

// heldColumnBytes is about the memory that a held column takes beyond its data.
const heldColumnBytes = 320

func (l *bulkLoad) add(s *Store, p heldPage) error {
	size := len(p.header)
	for _, column := range p.image.Columns {
		size += storedBytes(column.Held.Load())
	}
	p.page.heap.footprint.Wrote(size)
	if l.logged < s.db.FileBytes/4 {
		l.logged += int64(size)
		b := s.db.NewBatch()
		p.put(b)
		b.Write(pebble.NoSync)
		p.release()
		return nil
	}
	l.held, l.size = append(l.held, p), l.size+int64(size+heldColumnBytes*len(p.image.Columns))
	if l.size < s.db.FileBytes {
		return nil
	}
	return l.send(s)
}

func storedBytes(encoded *chunk.Encoded) int {
	size := len(encoded.Data)
	for _, long := range encoded.Long {
		size += len(long.Value)
	}
	return size
}

// put writes the page. Under each prefix the keys are in order.
func (p heldPage) put(to sink) {
	to.Put(keys.Numbered(keys.Ahead, p.page.heap.id, p.page.number), p.header)
	byID := func(a, b *image.Column) int { return cmp.Compare(a.ID, b.ID) }
	for _, column := range slices.SortedFunc(slices.Values(p.image.Columns), byID) {
		p.page.putColumn(to, column.ID, column.Held.Load())
	}
}

// putColumn writes what is stored of one of the page's columns.
func (p *page) putColumn(to sink, id ColumnID, encoded *chunk.Encoded) {
	to.Put(keys.ForChunk(p.heap.id, p.number, id), encoded.Data)
	for _, long := range encoded.Long {
		to.Put(keys.ForLong(p.heap.id, p.number, id, long.Slot), long.Value)
	}
}

// release follows the page's arrival in Pebble.
func (p heldPage) release() {
	p.page.mu.Lock()
	defer p.page.mu.Unlock()
	for _, column := range p.image.Columns {
		column.Held.Store(nil)
	}
	p.page.unwritten = false
}

// send starts writing the pages that are held, once the last have been written.
func (l *bulkLoad) send(s *Store) error {
	l.writing.Wait()
	if l.err != nil || len(l.held) == 0 {
		return l.err
	}
	pages := l.held
	l.held, l.size = nil, 0
	l.writing.Go(func() { l.err = pgerr.Contain(func() error { return s.ingest(pages) }) })
	return nil
}

// finish returns once every page is in Pebble.
func (l *bulkLoad) finish(s *Store) error {
	if err := l.send(s); err != nil {
		return err
	}
	l.writing.Wait()
	return l.err
}

// ingest adds pages in one step, and durably.
func (s *Store) ingest(pages []heldPage) error {
	slices.SortStableFunc(pages, func(a, b heldPage) int { return cmp.Compare(a.page.heap.id, b.page.heap.id) })
	files := s.db.NewFiles()
	defer files.Discard()
	for _, p := range pages {
		p.put(files)
	}
	if err := files.Ingest(); err != nil {
		return err
	}
	for _, p := range pages {
		p.release()
	}
	return nil
}
