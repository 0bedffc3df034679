package storage

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// Keyer computes an index's keys. It serves one goroutine.
type Keyer interface {
	// Columns lists the columns that keys depend on.
	Columns() []Column
	// Keys takes a batch of those columns. A row that a partial index leaves out has a NULL key.
	// No key is a prefix of another. The keys are valid until the next call.
	Keys(b *vector.Batch) (Keys, error)
}

// Keys is the keys of a batch's rows.
type Keys struct {
	*vector.Vector
	// Unique says, for each row, whether no other may have its key. It is nil if the index is not unique.
	Unique []bool
}

// Index is an ordered set of (key, row id) entries for one heap.
type Index struct {
	id ID
	// oid names it to serializable transactions. Unlike id, it outlasts a rebuild.
	oid      uint32
	heap     *Heap
	newKeyer func() Keyer

	// A probe and the write that depends on it happen under a latch on their key: whole, and
	// one of stripes. A batch of keys takes whole for writing instead.
	whole   sync.RWMutex
	stripes [64]sync.Mutex

	dropped bool // guarded by the janitor's work mutex
}

// Index returns the index with the given ID. One that was never written is empty.
func (h *Heap) Index(id ID, oid uint32, newKeyer func() Keyer) *Index {
	s := h.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.indexes[id] == nil {
		s.indexes[id] = &Index{id: id, oid: oid, heap: h, newKeyer: newKeyer}
	}
	return s.indexes[id]
}

var keySeed = maphash.MakeSeed()

// item names one key for the tracking of serializable transactions.
func (ix *Index) item(key []byte) txn.Item {
	return txn.Item{Object: uint64(ix.oid), KeyHash: maphash.Bytes(keySeed, key) | 1}
}

// latch covers the keys of the given rows, and returns the function that lets go.
func (ix *Index) latch(keys *vector.Vector, rows []int32) (unlatch func()) {
	if len(rows) != 1 {
		ix.whole.Lock()
		return ix.whole.Unlock
	}
	stripe := &ix.stripes[maphash.Bytes(keySeed, keys.Bytes(rows[0]))%uint64(len(ix.stripes))]
	ix.whole.RLock()
	stripe.Lock()
	return func() { stripe.Unlock(); ix.whole.RUnlock() }
}

func (ix *Index) appendEntry(dst, key []byte, id RowID) []byte {
	return binary.BigEndian.AppendUint64(append(appendObjectKey(dst, prefixIndex, ix.id), key...), uint64(id))
}

func splitEntry(entry []byte) (key []byte, id RowID) {
	end := len(entry) - rowIDLen
	return entry[objectKeyLen:end], RowID(binary.BigEndian.Uint64(entry[end:]))
}

// IndexHandle is one goroutine's means of changing and checking an index.
type IndexHandle struct {
	*Index
	// Keyer is the caller's to use. Checks have their own, so as not to overwrite the caller's keys.
	Keyer   Keyer
	checker Keyer
	states  *vector.Batch
	entry   []byte
	order   []int32
}

// Handle returns a new handle.
func (ix *Index) Handle() *IndexHandle {
	keyer := ix.newKeyer()
	return &IndexHandle{Index: ix, Keyer: keyer, states: vector.NewBatch(Kinds(keyer.Columns()))}
}

// hasKey reports whether the row has the key in any state from its newest to the first for which last is true.
func (h *IndexHandle) hasKey(id RowID, key []byte, last func(txn.Stamp) bool) (found bool, err error) {
	p := h.heap.page(id.Page())
	if p == nil {
		return false, nil
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	p.history(id.Slot(), func(state rowState) bool {
		stop := last(state.stamp)
		if state.exists {
			var keys Keys
			if keys, err = h.keyOf(p, id.Slot(), state.row); err != nil {
				return false
			}
			found = !keys.IsNull(0) && bytes.Equal(keys.Bytes(0), key)
		}
		return !found && !stop
	})
	return found, err
}

// keyOf computes the key of one state of a row. The caller holds the page's latch.
func (h *IndexHandle) keyOf(p *page, slot int32, row []byte) (Keys, error) {
	h.states.Reset(0)
	if err := p.appendRow(h.states, h.Keyer.Columns(), slot, row); err != nil {
		return Keys{}, err
	}
	if h.checker == nil {
		h.checker = h.newKeyer()
	}
	return h.checker.Keys(h.states)
}

func (ix *Index) newIterator(lower, upper []byte) (*pebble.Iterator, error) {
	it, err := ix.heap.store.db.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper, UseL6Filters: true})
	return it, errRead(err)
}
