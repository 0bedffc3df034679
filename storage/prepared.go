package storage

import (
	"bytes"
	"encoding/gob"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/txn"
)

// preparedRecord is a prepared transaction as it is stored, in gob.
type preparedRecord struct {
	Writes   []preparedWrite // the batch that would commit it
	RowLocks []preparedRowLock
	Locks    []txn.HeldLock
	Depends  *txn.Dependencies
	State    []byte // the caller's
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

// Prepare stores the transaction's writes and locks, and the caller's state, under a global id.
func (w *Writer) Prepare(gid string, state []byte) error {
	if err := w.bulk.finish(w.store); err != nil {
		return err
	}
	record := preparedRecord{Locks: w.txn.Locks(), RowLocks: w.rowLocks(), Depends: w.txn.Dependencies(), State: state}
	writeSet := w.writeSet()
	defer writeSet.discard()
	for reader := writeSet.Reader(); ; {
		_, key, value, ok, err := reader.Next()
		if err != nil {
			return err
		} else if !ok {
			break
		}
		record.Writes = append(record.Writes, preparedWrite{key, value})
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(record); err != nil {
		return err
	}
	if err := w.store.space.take(2 * encoded.Len()); err != nil {
		return err
	}
	w.preparedKey = append([]byte{prefixPrepared}, gid...)
	mustWrite(w.store.db.Set(w.preparedKey, encoded.Bytes(), pebble.Sync))
	return nil
}

// Unprepare durably forgets a prepared transaction. Its rollback must follow, and not come first:
// once its rows are released, a crash must not bring it back.
func (w *Writer) Unprepare() {
	mustWrite(w.store.db.Delete(w.preparedKey, pebble.Sync))
	w.preparedKey = nil
}

func (w *Writer) rowLocks() (locks []preparedRowLock) {
	add := func(p *page, slot int32, stamp txn.Stamp, lock preparedRowLock) {
		if stamp.By(w.txn) && stamp.Live() {
			lock.Heap, lock.Row = p.heap.id, rowID(p.number, slot)
			locks = append(locks, lock)
		}
	}
	for _, ref := range w.rows {
		p := ref.page
		p.mu.RLock()
		for at := p.newestVersion(ref.slot); at != none && p.versions[at].stamp.Live(); at = p.skipAborted(p.versions[at].older) {
			if v := &p.versions[at]; v.mode == txn.ForUpdate { // a recovered version implies only the weaker mode
				add(p, ref.slot, v.stamp, preparedRowLock{Mode: v.mode, Implied: true, Moved: v.moved})
				break
			}
		}
		p.mu.RUnlock()
	}
	for _, p := range w.locked {
		p.mu.RLock()
		for slot, held := range p.locks {
			for _, lock := range held {
				add(p, slot, lock.stamp, preparedRowLock{Mode: lock.mode})
			}
		}
		p.mu.RUnlock()
	}
	return locks
}

// Prepared is a transaction that an earlier run left prepared.
type Prepared struct {
	GID   string
	Txn   *txn.Txn
	State []byte
}

// RecoverPrepared restores the prepared transactions, with their writes and locks. It comes before Start.
func (s *Store) RecoverPrepared() (all []Prepared, err error) {
	err = s.scan([]byte{prefixPrepared}, func(key, value []byte) error {
		var record preparedRecord
		if gob.NewDecoder(bytes.NewReader(value)).Decode(&record) != nil {
			return errCorrupt("prepared transaction")
		}
		t := s.txns.Restore(record.Locks, record.Depends)
		w := s.Writer(t)
		w.preparedKey = slices.Clone(key)
		all = append(all, Prepared{string(key[1:]), t, record.State})
		return w.restore(&record)
	})
	return all, err
}

func (w *Writer) restore(record *preparedRecord) error {
	snapshot := w.txn.LatestSnapshot()
	defer snapshot.Release()
	stamp := snapshot.Stamp()
	for _, write := range record.Writes {
		if bytes.HasPrefix(write.Key, []byte{prefixCatalog}) {
			w.catalog = append(w.catalog, catalogWrite{write.Key, write.Value})
			continue
		}
		heap, number, err := splitObjectKey(write.Key)
		if err != nil {
			return err
		}
		switch write.Key[0] {
		case prefixRecord:
			p, err := w.store.recoverRecord(write.Key, write.Value, stamp)
			if err != nil {
				return err
			}
			w.rows = append(w.rows, rowRef{p, RowID(number).Slot()})
		case prefixHeader:
			p := w.store.Heap(heap).recoverPage(number)
			if err := p.recoverImage(write.Value, stamp); err != nil {
				return err
			}
			w.pages = append(w.pages, p)
		default:
			return errCorrupt("prepared transaction")
		}
	}
	for _, lock := range record.RowLocks {
		p := w.store.Heap(lock.Heap).recoverPage(lock.Row.Page())
		if at := p.head(lock.Row.Slot()); lock.Implied && at != none {
			p.versions[at].mode, p.versions[at].moved = lock.Mode, lock.Moved
		} else {
			w.addLock(p, Claim{Row: lock.Row, Mode: lock.Mode, Stamp: stamp})
		}
	}
	return nil
}
