package storage

import (
	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// Writer is one transaction's writes to the store. It implements txn.Local.
type Writer struct {
	store *Store
	txn   *txn.Txn

	rows    []rowRef // that it has written a version of
	locked  []*page  // where it has locked rows
	pages   []*page  // that it has written in bulk
	catalog []catalogWrite
	sweeps  []*sweep
	counts  []rowCount
	bytes   int64
	// savepoints is how many the transaction had made when it last spent bytes.
	savepoints int

	preparedKey []byte
	staged      batch
	syncing     bool
	row         []byte
	encoder     *chunkEncoder
	bulk        bulkLoad
}

type rowRef struct {
	page *page
	slot int32
}

type catalogWrite struct{ key, value []byte }

// rowCount is what one command has added to a heap's row estimate.
type rowCount struct {
	heap  *Heap
	stamp txn.Stamp
	rows  int64
}

// Writer returns the transaction's writer.
func (s *Store) Writer(t *txn.Txn) *Writer {
	if t.Local == nil {
		t.Local = &Writer{store: s, txn: t}
	}
	return t.Local.(*Writer)
}

// charge counts one more version against the transaction's budget.
func (w *Writer) charge(row []byte) error {
	const overhead = versionBytes + 16 + 24 // the version, its rowRef and its key in the commit
	w.spend(len(row) + overhead)
	return w.checkBudget()
}

// spend counts memory that a rollback to an earlier savepoint gives back.
func (w *Writer) spend(bytes int) {
	if w.savepoints != w.txn.Savepoints() {
		savepoints, spent, rows := w.savepoints, w.bytes, len(w.rows)
		w.txn.OnRollback(func() { w.savepoints, w.bytes, w.rows = savepoints, spent, w.rows[:rows] })
		w.savepoints = w.txn.Savepoints()
	}
	const reportStep = 64 << 10
	before := w.bytes
	w.bytes += int64(bytes)
	if before/reportStep != w.bytes/reportStep {
		w.txn.Owner().Written.Store(w.bytes)
	}
}

func (w *Writer) checkBudget() error {
	if w.bytes > w.store.options.TransactionBytes {
		return pgerr.New(pgerr.ProgramLimitExceeded, "transaction changes too many rows").
			WithDetail("Its row versions and locks need more than %d bytes of memory.", w.store.options.TransactionBytes).
			WithHint("Commit in smaller steps, or raise max_transaction_memory.")
	}
	return nil
}

func (w *Writer) count(h *Heap, stamp txn.Stamp, added, changed int) {
	h.changes.Add(int64(changed))
	w.txn.NoteWrite(txn.Item{Object: uint64(h.id)})
	if added == 0 {
		return
	}
	h.rows.Add(int64(added))
	if n := len(w.counts) - 1; n >= 0 && w.counts[n].heap == h && w.counts[n].stamp == stamp {
		w.counts[n].rows += int64(added)
	} else {
		w.counts = append(w.counts, rowCount{h, stamp, int64(added)})
	}
}

// PutCatalog makes the commit write a catalog record, or delete it if value is nil.
func (w *Writer) PutCatalog(key, value []byte) {
	before := len(w.catalog)
	w.catalog = append(w.catalog, catalogWrite{append([]byte{prefixCatalog}, key...), value})
	w.txn.OnRollback(func() { w.catalog = w.catalog[:before] })
}

// writeSet returns the batch that commits the transaction.
func (w *Writer) writeSet() batch {
	b := w.store.newBatch()
	key := make([]byte, 0, objectKeyLen+rowIDLen)
	for _, ref := range w.rows {
		p := ref.page
		p.mu.RLock()
		if at := p.newestVersion(ref.slot); at != none && p.versions[at].stamp.By(w.txn) {
			b.set(appendRecordKey(key, p.heap.id, rowID(p.number, ref.slot)), p.row(&p.versions[at]))
		}
		p.mu.RUnlock()
	}
	for _, p := range w.pages {
		p.mu.RLock()
		if !p.born.Aborted() {
			b.set(headerKey(p.heap.id, p.number), p.image.header())
		}
		p.mu.RUnlock()
	}
	for _, write := range w.catalog {
		if write.value == nil {
			b.remove(write.key)
		} else {
			b.set(write.key, write.value)
		}
	}
	return b
}

// Stage implements txn.Local.
func (w *Writer) Stage() (bool, error) {
	if err := w.bulk.finish(w.store); err != nil {
		return false, err
	}
	w.staged = w.writeSet()
	if w.preparedKey != nil {
		w.staged.remove(w.preparedKey)
	}
	// A prepared transaction must be able to commit, and one that only changes the catalog may be making room.
	if w.preparedKey == nil && len(w.rows) > 0 {
		if err := w.store.space.take(w.staged.Len()); err != nil {
			return false, err
		}
	}
	return !w.staged.Empty(), nil
}

// Append implements txn.Local.
func (w *Writer) Append(sync bool) {
	w.syncing, w.preparedKey = sync, nil
	if sync {
		mustWrite(w.store.db.ApplyNoSyncWait(w.staged.Batch, pebble.Sync))
	} else {
		mustWrite(w.store.db.Apply(w.staged.Batch, pebble.NoSync))
		w.store.janitor.unsynced.Store(true)
	}
}

// Sync implements txn.Local.
func (w *Writer) Sync() {
	if w.syncing {
		mustWrite(w.staged.SyncWait())
	}
}

// End implements txn.Local.
func (w *Writer) End() {
	w.bulk.writing.Wait()
	if w.staged.Batch != nil {
		w.staged.discard()
	}
	for _, c := range w.counts {
		if c.stamp.Aborted() {
			c.heap.rows.Add(-c.rows)
		}
	}
	for _, p := range w.pages {
		p.mu.Lock()
		if p.born.Aborted() {
			p.touch()
		}
		p.mu.Unlock()
	}
	w.store.janitor.queueSweeps(w.sweeps)
}
