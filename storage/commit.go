package storage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/spill"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// stagedCommit is a transaction's writes on their way into Pebble.
type stagedCommit struct {
	// batch has them all, unless the transaction is large. Then files has its rows and pages.
	batch kv.Batch
	files *kv.Files
	// counted is set once the heaps' summaries have its rows.
	staged, counted, syncing bool
	// homeWrite is the write to the home that it waits for, or 0.
	homeWrite int64
}

// sink is where a transaction's write set goes.
type sink interface {
	Put(key, value []byte)
	Remove(key []byte)
}

// touchedPages lists the pages where the transaction may have versions or locks, in the order of their keys.
func (w *Writer) touchedPages() []*page {
	for _, ref := range w.rows {
		w.notePage(ref.page)
	}
	return slices.SortedFunc(maps.Keys(w.pages), func(a, b *page) int {
		return cmp.Or(cmp.Compare(a.heap.id, b.heap.id), cmp.Compare(a.number, b.number))
	})
}

// putRecord writes a slot's newest version, if that is the transaction's. The caller holds the latch.
func (w *Writer) putRecord(to sink, p *page, slot int32, c *spill.Cursor) (wrote bool, err error) {
	_, err = p.walkRecent(slot, c, func(v version.Version) bool {
		if wrote = v.Stamp.By(w.txn); wrote {
			w.row = keys.AppendRecord(w.row[:0], p.heap.id, row.At(p.number, slot))
			to.Put(w.row, v.Row)
			p.heap.footprint.Wrote(len(w.row) + len(v.Row))
		}
		return false
	})
	return wrote, err
}

// eachSlot visits, under the latch and in the order of their keys, the slots that may have the transaction's versions or locks.
func (w *Writer) eachSlot(visit func(p *page, slot int32, c *spill.Cursor) error) (err error) {
	for _, p := range w.touchedPages() {
		var cursor spill.Cursor
		p.mu.RLock()
		for slot := int32(0); slot < p.slots && err == nil; slot++ {
			if p.isSpilled(slot) || p.recent.Has(slot) || p.recent.Locks(slot) != nil {
				err = visit(p, slot, &cursor)
			}
		}
		cursor.Close()
		if p.mu.RUnlock(); err != nil {
			return err
		}
	}
	return nil
}

// putRecords writes the transaction's rows, and reports whether there are any.
func (w *Writer) putRecords(to sink) (wroteAny bool, err error) {
	put := func(p *page, slot int32, c *spill.Cursor) error {
		wrote, err := w.putRecord(to, p, slot, c)
		wroteAny = wroteAny || wrote
		return err
	}
	if w.isLarge() {
		err = w.eachSlot(put)
		return wroteAny, err
	}
	for i := 0; i < len(w.rows) && err == nil; i++ {
		p := w.rows[i].page
		p.mu.RLock()
		err = put(p, w.rows[i].slot, nil)
		p.mu.RUnlock()
	}
	return wroteAny, err
}

// putHeaders publishes the pages that were written in bulk, and reports whether there are any.
func (w *Writer) putHeaders(to sink) (wroteAny bool, err error) {
	slices.SortFunc(w.loaded, func(a, b *Heap) int { return cmp.Compare(a.id, b.id) })
	w.loaded = slices.Compact(w.loaded)
	for _, h := range w.loaded {
		for run := range h.loadsBy(w.txn, false).Runs() {
			r, missing := h.keyRange(keys.Ahead, run), run.End-run.First
			err := w.store.db.ScanRange(r.Start, r.End, func(key, header []byte) error {
				to.Remove(key)
				to.Put(append(append(w.row[:0], keys.Header), key[1:]...), header)
				missing--
				return nil
			})
			if wroteAny = true; err != nil || missing != 0 {
				return false, cmp.Or(err, kv.ErrCorrupt("page header"))
			}
		}
	}
	return wroteAny, nil
}

func (w *Writer) putCatalog(to sink) {
	for _, write := range w.catalog {
		if write.value == nil {
			to.Remove(write.key)
		} else {
			to.Put(write.key, write.value)
		}
	}
}

// Stage implements txn.Local. After an error it may be tried again.
func (w *Writer) Stage() (wrote bool, err error) {
	c := &w.commit
	if !c.staged {
		if err := w.stage(); err != nil {
			c.discard()
			return false, err
		}
	}
	return !c.batch.Empty() || c.files != nil, nil
}

func (w *Writer) stage() error {
	if err := w.bulk.finish(w.store); err != nil {
		return err
	}
	c, db := &w.commit, w.store.db
	c.batch = db.NewBatch()
	var to sink = c.batch
	if w.isLarge() {
		c.files = db.NewFiles()
		to = c.files
	}
	wroteRows, err := w.putRecords(to)
	if err != nil {
		return err
	}
	wrotePages, err := w.putHeaders(to)
	if err != nil {
		return err
	}
	switch {
	case c.files != nil && !wroteRows && !wrotePages:
		c.files = nil
	case c.files != nil:
		err = c.files.Sync()
	case wroteRows && w.prepared == nil: // a prepared transaction must be able to commit, and one that only changes the catalog may be making room
		err = db.Space.Take(c.batch.Len())
	}
	if err != nil {
		return err
	}
	if w.putCatalog(c.batch); w.prepared != nil {
		c.batch.Remove(w.prepared.key)
	}
	if w.entries != nil && (wroteRows || wrotePages) {
		w.entries.Stage(c.batch)
	}
	c.staged = true
	w.countCommitted(1)
	return nil
}

// countCommitted adds the transaction's rows to the heaps' summaries, or with a sign of -1 takes them back.
func (w *Writer) countCommitted(sign int64) {
	if w.commit.counted = sign > 0; sign > 0 {
		w.counts.merge(func(_, _ txn.Stamp) bool { return true })
	}
	for _, count := range w.counts.list {
		if count.rows != 0 {
			count.heap.countCommitted(sign * count.rows)
		}
	}
}

func (c *stagedCommit) discard() {
	if c.batch.Batch != nil {
		c.batch.Discard()
	}
	if c.files != nil {
		c.files.Discard()
	}
	c.batch, c.files = kv.Batch{}, nil
}

// Append implements txn.Local.
func (w *Writer) Append(sync bool) error {
	s := w.store
	if !s.HasHome() {
		return w.appendHere(sync)
	}
	records := sharedIn(w.commit.batch)
	if err := w.appendHere(false); err != nil {
		return err
	} else if len(records) > 0 {
		s.homeCommit, sync = s.options.Home.Append(records), true
	}
	if sync { // it may reveal earlier commits, so it waits for theirs even if it has none
		w.commit.homeWrite = s.homeCommit
	}
	return nil
}

func (w *Writer) appendHere(sync bool) error {
	c, db := &w.commit, w.store.db
	switch {
	case c.files != nil:
		// The files are durable at once, and so must be what they rely on: index entries, pages written ahead, and earlier commits.
		db.Sync()
		c.files.Add(c.batch)
		err := c.files.Ingest()
		if w.prepared != nil { // it must not roll back. After a restart it is prepared again
			kv.MustWrite(err)
		}
		return err
	case sync:
		c.syncing = true
		kv.MustWrite(db.Pebble.ApplyNoSyncWait(c.batch.Batch, pebble.Sync))
	default:
		kv.MustWrite(db.Pebble.Apply(c.batch.Batch, pebble.NoSync))
		db.SyncSoon()
	}
	return nil
}

// Sync implements txn.Local.
func (w *Writer) Sync() {
	if w.commit.syncing {
		kv.MustWrite(w.commit.batch.SyncWait())
	} else if w.commit.homeWrite != 0 {
		w.store.options.Home.Wait(w.commit.homeWrite)
	}
}

// End implements txn.Local.
func (w *Writer) End() {
	w.bulk.writing.Wait()
	w.commit.discard()
	committed := w.txn.CommitTimestamp()
	if w.txn.HasRolledBack() {
		if w.commit.counted && committed == 0 {
			w.countCommitted(-1)
		}
		w.counts.merge(func(_, _ txn.Stamp) bool { return true })
		for _, h := range w.loaded {
			h.discardPages(h.loadsBy(w.txn, true))
		}
	}
	// A transaction takes more memory than a few versions do, and the budget does not count it.
	const few = 16
	for i := 0; i < len(w.rows) && len(w.rows) <= few && committed != 0; i++ {
		p := w.rows[i].page
		p.mu.Lock()
		p.recent.Freeze(w.rows[i].slot)
		p.mu.Unlock()
	}
	if w.entries != nil {
		w.entries.End(committed)
	}
	if w.prepared != nil && w.prepared.parts != 0 {
		w.store.Drop(w.prepared.parts)
	}
}
