package storage

import (
	"bytes"
	"encoding/gob"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/spill"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// preparedRecord is a prepared transaction as it is stored, in gob. A large one has further records, with only writes and row locks.
type preparedRecord struct {
	Writes   []preparedWrite // the batch that would commit it
	RowLocks []preparedRowLock
	Locks    []txn.HeldLock
	Depends  *txn.Dependencies
	State    []byte // the caller's
	Parts    ID     // that those are stored under, or 0
}

type preparedWrite struct {
	Key   []byte
	Value []byte // nil for a deleted row or catalog record
}

type preparedRowLock struct {
	Heap ID
	Row  RowID
	Mode txn.Mode
	// Implied says that the lock comes with the row's version, and Moved is that version's.
	// Whoever has waited for the row goes by them to tell what became of it.
	Implied, Moved bool
}

// preparedKeys says where a prepared transaction is stored.
type preparedKeys struct {
	key   []byte
	parts ID
}

var maxPartBytes = threshold.Of(1<<20, 1<<10)

// preparer is the sink that gathers a prepared transaction's records.
type preparer struct {
	store  *Store
	record preparedRecord
	bytes  int
	id     ID
	parts  uint64
	err    error
}

func (p *preparer) Put(key, value []byte) {
	p.record.Writes = append(p.record.Writes, preparedWrite{slices.Clone(key), slices.Clone(value)})
	p.bytes += len(key) + len(value)
	if key[0] == keys.Header {
		p.flushIfFull()
	}
}

func (p *preparer) Remove(key []byte) {
	if key[0] == keys.Catalog { // the others follow from the headers
		p.Put(key, nil)
	}
}

func (p *preparer) lock(page *page, slot int32, lock preparedRowLock) {
	const lockBytes = 32
	lock.Heap, lock.Row = page.heap.id, row.At(page.number, slot)
	p.record.RowLocks, p.bytes = append(p.record.RowLocks, lock), p.bytes+lockBytes
}

// flushIfFull must not come between a row and its locks.
func (p *preparer) flushIfFull() {
	if p.bytes < maxPartBytes {
		return
	} else if p.id == 0 {
		p.id = p.store.NewID()
	}
	p.write(keys.Numbered(keys.Part, p.id, p.parts), pebble.NoSync)
	p.record, p.bytes, p.parts = preparedRecord{}, 0, p.parts+1
}

func (p *preparer) write(key []byte, options *pebble.WriteOptions) {
	var encoded bytes.Buffer
	if p.err == nil {
		p.err = gob.NewEncoder(&encoded).Encode(p.record)
	}
	if p.err == nil {
		p.err = p.store.db.Space.Take(2 * encoded.Len())
	}
	if p.err == nil {
		p.store.db.Put(key, encoded.Bytes(), options)
	}
}

// Prepare stores the transaction's writes and locks, and the caller's state, under a global id.
func (w *Writer) Prepare(gid string, state []byte) error {
	if err := w.bulk.finish(w.store); err != nil {
		return err
	}
	p := &preparer{store: w.store}
	if _, err := w.putHeaders(p); err != nil { // first, since its rows may be on those pages
		p.err = err
	} else if err := w.eachSlot(func(page *page, slot int32, c *spill.Cursor) error { return w.prepareSlot(p, page, slot, c) }); err != nil {
		p.err = err
	}
	if w.putCatalog(p); w.entries != nil {
		w.entries.Prepare()
	}
	key := append([]byte{keys.Prepared}, gid...)
	p.record.Locks, p.record.Depends, p.record.State, p.record.Parts = w.txn.Locks(), w.txn.Dependencies(), state, p.id
	if p.write(key, pebble.Sync); p.err == nil {
		w.prepared = &preparedKeys{key, p.id}
	} else if p.id != 0 {
		w.store.Drop(p.id)
	}
	return p.err
}

func (w *Writer) prepareSlot(to *preparer, p *page, slot int32, c *spill.Cursor) error {
	chains, at := &p.recent, slot
	if p.isSpilled(slot) {
		data, err := p.spilled.Read(slot, c)
		if err != nil {
			return err
		}
		chains, at = &version.Chains{}, 0
		p.spilled.codec.Restore(chains, at, data)
	}
	if v, found := chains.Newest(at); found && v.Stamp.By(w.txn) {
		to.Put(keys.AppendRecord(w.row[:0], p.heap.id, row.At(p.number, slot)), v.Row)
	}
	chains.Walk(at, func(v version.Version) bool {
		own := v.Stamp.By(w.txn)
		if own && v.Mode == txn.ForUpdate { // a recovered version implies only the weaker mode
			to.lock(p, slot, preparedRowLock{Mode: v.Mode, Implied: true, Moved: v.Moved})
			return false
		}
		return own
	})
	for _, lock := range chains.Locks(at) {
		if lock.Stamp.By(w.txn) && lock.Stamp.Live() {
			to.lock(p, slot, preparedRowLock{Mode: lock.Mode})
		}
	}
	to.flushIfFull()
	return to.err
}

// Unprepare durably forgets a prepared transaction. Its rollback must follow, and not come first:
// once its rows are released, a crash must not bring it back.
func (w *Writer) Unprepare() { w.store.db.Remove(w.prepared.key, pebble.Sync) }
