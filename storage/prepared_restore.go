package storage

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/image"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// Prepared is a transaction that an earlier run left prepared.
type Prepared struct {
	GID   string
	Txn   *txn.Txn
	State []byte
}

func decodePrepared(value []byte) (record preparedRecord, err error) {
	if gob.NewDecoder(bytes.NewReader(value)).Decode(&record) != nil {
		return record, kv.ErrCorrupt("prepared transaction")
	}
	return record, nil
}

// RecoverPrepared restores the prepared transactions, with their writes and locks. It comes before Start.
func (s *Store) RecoverPrepared() (all []Prepared, err error) {
	err = s.db.Scan([]byte{keys.Prepared}, func(key, value []byte) error {
		record, err := decodePrepared(value)
		if err != nil {
			return err
		}
		t := s.txns.Restore(record.Locks, record.Depends)
		all = append(all, Prepared{string(key[1:]), t, record.State})
		w := s.Writer(t)
		w.prepared, s.parts[record.Parts] = &preparedKeys{slices.Clone(key), record.Parts}, true
		snapshot := t.LatestSnapshot()
		defer snapshot.Release()
		err = s.db.Scan(keys.Object(keys.Part, record.Parts), func(_, value []byte) error {
			part, err := decodePrepared(value)
			if err != nil {
				return err
			}
			return w.restore(&part, snapshot)
		})
		if err != nil {
			return err
		}
		return w.restore(&record, snapshot)
	})
	return all, err
}

func (w *Writer) restore(record *preparedRecord, snapshot *txn.Snapshot) error {
	type place struct {
		heap ID
		row  RowID
	}
	implied := map[place]preparedRowLock{}
	for _, lock := range record.RowLocks {
		if lock.Implied {
			implied[place{lock.Heap, lock.Row}] = lock
		}
	}
	// Format 1 lists a page after the rows on it.
	rank := func(write preparedWrite) int {
		return int(vector.BoolWord(!bytes.HasPrefix(write.Key, []byte{keys.Header})))
	}
	slices.SortStableFunc(record.Writes, func(a, b preparedWrite) int { return rank(a) - rank(b) })
	for _, write := range record.Writes {
		var err error
		switch id, number, ok := keys.Split(write.Key); {
		case bytes.HasPrefix(write.Key, []byte{keys.Catalog}):
			w.catalog = append(w.catalog, catalogWrite{write.Key, write.Value})
		case ok && write.Key[0] == keys.Header:
			err = w.restorePage(w.store.Heap(id), number, write.Value, snapshot.Stamp())
		case ok && write.Key[0] == keys.Record && row.Valid(write.Value):
			lock := implied[place{id, RowID(number)}]
			v := version.Version{Stamp: snapshot.Stamp(), Row: write.Value, Mode: cmp.Or(lock.Mode, txn.ForNoKeyUpdate), Moved: lock.Moved}
			err = w.restoreSlot(w.store.Heap(id), RowID(number), func(p *page, slot int32) error { return w.restoreRow(p, slot, v) })
		default:
			err = kv.ErrCorrupt("prepared transaction")
		}
		if err != nil {
			return err
		}
	}
	for _, lock := range record.RowLocks {
		if lock.Implied {
			continue
		}
		err := w.restoreSlot(w.store.Heap(lock.Heap), lock.Row, func(p *page, _ int32) error {
			w.addLock(p, Claim{Row: lock.Row, Mode: lock.Mode, Stamp: snapshot.Stamp()})
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) restorePage(h *Heap, number uint64, header []byte, stamp txn.Stamp) error {
	im, err := image.Decode(header)
	if err != nil {
		return err
	}
	if key := keys.Numbered(keys.Ahead, h.id, number); !w.store.options.ReadOnly { // format 1 had it only here
		w.store.db.Put(key, header, pebble.NoSync)
	}
	h.adopt(number)
	h.mu.Lock()
	h.addLoad(number, stamp)
	if n := len(h.loads) - 1; n > 0 && h.loads[n].First < h.loads[n-1].First { // another transaction's pages came between
		slices.SortFunc(h.loads, func(a, b load) int { return cmp.Compare(a.First, b.First) })
	}
	h.mu.Unlock()
	w.noteLoad(h, header)
	w.count(h, stamp, im.Rows(), im.Rows())
	return nil
}

// restoreSlot runs act under the latch, with the slot in memory.
func (w *Writer) restoreSlot(h *Heap, id RowID, act func(p *page, slot int32) error) error {
	if id < 0 || id.Slot() >= row.MaxSlots {
		return kv.ErrCorrupt("prepared transaction")
	} else if err := w.store.versions.makeRoom(); err != nil {
		return err
	}
	h.adopt(id.Page())
	p, err := h.write(id.Page())
	if err != nil {
		return err
	}
	defer p.mu.Unlock()
	p.slots = max(p.slots, id.Slot()+1)
	if err := p.unspill(id.Slot()); err != nil {
		return err
	}
	return act(p, id.Slot())
}

func (w *Writer) restoreRow(p *page, slot int32, v version.Version) error {
	existed := false
	err := p.history(slot, txn.Latest, nil, func(old version.Version) bool { existed = !old.Deleted(); return false })
	w.install(p, slot, v)
	w.count(p.heap, v.Stamp, int(vector.BoolWord(!v.Deleted())-vector.BoolWord(existed)), 1)
	return err
}
