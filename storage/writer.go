package storage

import (
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/index"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// Writer is one transaction's writes to the store. It implements txn.Local.
type Writer struct {
	store *Store
	txn   *txn.Txn

	// rows lists those that it has written a version of, until it is large. Then only their pages are listed.
	rows    []rowRef
	pages   map[*page]struct{} // also where it has locked rows
	loaded  []*Heap            // that it has written pages of in bulk
	catalog []catalogWrite
	entries *index.Log
	counts  rowCounts
	// bytes is about the size of its commit.
	bytes int64

	commit   stagedCommit
	prepared *preparedKeys
	row      []byte
	encoder  *chunk.Encoder
	bulk     bulkLoad
}

type rowRef struct {
	page *page
	slot int32
}

type catalogWrite struct{ key, value []byte }

// Writer returns the transaction's writer.
func (s *Store) Writer(t *txn.Txn) *Writer {
	if t.Local == nil {
		t.Local = &Writer{store: s, txn: t}
	}
	return t.Local.(*Writer)
}

// IndexLog is where the transaction's changes to indexes are noted.
func (w *Writer) IndexLog() *index.Log {
	if w.entries == nil {
		w.entries = w.store.indexes.NewLog(w.txn)
	}
	return w.entries
}

// largeBytes is the size from which a commit is written as files, and not as one batch in memory.
var largeBytes = threshold.Of[int64](16<<20, 4<<10)

func (w *Writer) isLarge() bool { return w.bytes > min(largeBytes, w.store.versions.limit/2) }

// install adds a version to a slot that is not spilled. The caller holds the latch.
func (w *Writer) install(p *page, slot int32, v version.Version) {
	newest, found := p.recent.Newest(slot)
	again := found && newest.Stamp.By(w.txn)
	if again {
		p.recent.DropSuperseded(slot, w.txn)
		w.bytes += int64(max(0, len(v.Row)-len(newest.Row)))
	} else {
		const overhead = 48 // its rowRef, and its key in the commit
		w.bytes += int64(len(v.Row) + overhead)
	}
	p.install(slot, v)
	if w.isLarge() {
		w.notePage(p)
	} else if !again {
		w.rows = append(w.rows, rowRef{p, slot})
	}
}

func (w *Writer) notePage(p *page) {
	if _, known := w.pages[p]; known {
		return
	} else if w.pages == nil {
		w.pages = map[*page]struct{}{}
	}
	w.pages[p] = struct{}{}
}

// PutCatalog makes the commit write a catalog record, or delete it if value is nil.
func (w *Writer) PutCatalog(key, value []byte) {
	before := len(w.catalog)
	w.catalog = append(w.catalog, catalogWrite{append([]byte{keys.Catalog}, key...), value})
	w.txn.OnRollback(func() { w.catalog = w.catalog[:before] })
}

// rowCounts is what a transaction has added to the heaps' estimates of their rows.
type rowCounts struct {
	list []rowCount
	// mergeAt is the length at which the counts that can only be rolled back together are merged.
	mergeAt int
}

type rowCount struct {
	heap  *Heap
	stamp txn.Stamp
	rows  int64
}

func (w *Writer) count(h *Heap, stamp txn.Stamp, added, changed int) {
	h.changes.Add(int64(changed))
	w.txn.NoteWrite(txn.Item{Object: uint64(h.id)})
	if added == 0 {
		return
	}
	h.rows.Add(int64(added))
	c := &w.counts
	if n := len(c.list) - 1; n >= 0 && c.list[n].heap == h && c.list[n].stamp == stamp {
		c.list[n].rows += int64(added)
		return
	}
	const few = 16
	if c.list = append(c.list, rowCount{h, stamp, int64(added)}); len(c.list) > c.mergeAt+few {
		c.merge(w.txn.SharesFate)
	}
}

// merge also takes back what has been rolled back.
func (c *rowCounts) merge(sharesFate func(newer, old txn.Stamp) bool) {
	var last map[*Heap]int
	if len(c.list) > 1 {
		last = map[*Heap]int{}
	}
	merged := c.list[:0]
	for _, count := range c.list {
		if count.stamp.Aborted() {
			count.heap.rows.Add(-count.rows)
		} else if i, found := last[count.heap]; found && sharesFate(count.stamp, merged[i].stamp) {
			merged[i].rows += count.rows
		} else if merged = append(merged, count); last != nil {
			last[count.heap] = len(merged) - 1
		}
	}
	c.list, c.mergeAt = merged, 2*len(merged)
}
