// Package index keeps ordered sets of (key, row id) entries in Pebble.
//   - An entry is a hint. It counts only if the state of the row that is in view has exactly its key.
//     So entries are written ahead of the commit, and never rolled back.
//   - A writer installs its version before it writes the entry, under the index's latch. Whoever holds
//     that latch and finds no state with an entry's key may therefore treat the entry as dead.
//   - Dead entries are swept in the background, from lists that are stored with the commits. See log.go.
//   - Pebble steps over deleted entries one by one, so readers remember the ranges that have only dead ones. See gaps.go.
//   - Readers of an ordered index go through a cache of its entries, which each write keeps up to date. See package leaf.
package index

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/maphash"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/leaf"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// Keyer computes an index's keys. It serves one goroutine.
type Keyer interface {
	// Columns lists the columns that keys depend on.
	Columns() []row.Column
	// Keys takes a batch of those columns. A row that a partial index leaves out has a NULL key.
	// No key is a prefix of another. The keys are valid until the next call.
	Keys(b *vector.Batch) (Keys, error)
	// Inverted reports whether a row's key is a set of terms, each of which gets an entry. See inverted.go.
	Inverted() bool
	// Clone returns another that computes the same keys.
	Clone() Keyer
}

// Keys is the keys of a batch's rows.
type Keys struct {
	*vector.Vector
	// Unique says, for each row, whether no other may have its key. It is nil if the index is not unique.
	Unique []bool
	// Excluder is set if the index enforces an exclusion constraint.
	Excluder Excluder
}

// Constrains reports whether row i may conflict with another.
func (k Keys) Constrains(i int32) bool {
	return !k.IsNull(i) && (k.Unique != nil && k.Unique[i] || k.Excluder != nil && k.Excluder.Constrains(i))
}

// PrefetchRows is well above the misses that a processor can wait for at once.
const PrefetchRows = 64

// Heap is what an index needs of its table.
type Heap interface {
	// Rows estimates the number of rows.
	Rows() int64
	// NoteRead tells a serializable transaction that it depends on the whole heap.
	NoteRead(t *txn.Txn)
	// Fetch appends one row to a dense batch, if the snapshot sees it.
	Fetch(out *vector.Batch, columns []row.Column, id row.ID, snapshot *txn.Snapshot) (bool, error)
	// FetchRows is Fetch for several. It may stop early if they are large, and returns how many it has tried,
	// and found with the places in ids of those that it has appended.
	FetchRows(out *vector.Batch, columns []row.Column, ids []row.ID, snapshot *txn.Snapshot, found []int32) (tried int, _ []int32, _ error)
	// Prefetch readies up to PrefetchRows rows for Fetch. Its result means nothing, and keeps the compiler from dropping its reads.
	Prefetch(ids []row.ID, columns []row.Column) int
	// States visits a row's states, newest first, until visit returns false, or it has had one that was committed by since.
	// With txn.Latest it goes on past commits, as far as it can without the undo. For each, out holds the row, or nothing if it was deleted.
	States(out *vector.Batch, columns []row.Column, id row.ID, since txn.Timestamp, visit func(txn.Stamp) bool) error
	// EachBatch decodes the rows that a snapshot sees, and their ids. After each page it tells afterPage,
	// if that is set, which of the page's rows may have other states that some snapshot sees.
	EachBatch(ctx context.Context, columns []row.Column, snapshot *txn.Snapshot,
		visit func(b *vector.Batch, ids *vector.Vector) error, afterPage func(changed []row.ID) error) error
}

// Index is an ordered set of (key, row id) entries for one heap.
type Index struct {
	// Footprint follows the disk that it takes.
	Footprint *kv.Footprint

	set *Set
	id  keys.ID
	// oid names it to serializable transactions. Unlike id, it outlasts a rebuild.
	oid  uint32
	heap Heap
	// newKeyer serves sweeps and checks. Statements bring their own.
	newKeyer func() Keyer
	gaps     gaps
	leaves   *leaf.Tree

	// A probe and the write that depends on it happen under a latch on their key: whole, and
	// one of stripes. A batch of keys takes whole for writing instead.
	whole   sync.RWMutex
	stripes [64]stripe
	// batches counts the writes that have held whole.
	batches uint64
	high    highWater

	dropped bool // guarded by whole
}

// stripe is the latch of some keys, and what is known of the last of them to be written.
type stripe struct {
	sync.Mutex
	last *claimants
}

var keySeed = maphash.MakeSeed()

// item names one key for the tracking of serializable transactions.
func (ix *Index) item(key []byte) txn.Item {
	return txn.Item{Object: uint64(ix.oid), KeyHash: maphash.Bytes(keySeed, key) | 1}
}

// latch covers the keys of the given rows. It returns their stripe, or nil if it has taken the whole.
func (ix *Index) latch(keys *vector.Vector, rows []int32) *stripe {
	if len(rows) != 1 {
		ix.whole.Lock()
		ix.batches++
		return nil
	}
	s := &ix.stripes[maphash.Bytes(keySeed, keys.Bytes(rows[0]))%uint64(len(ix.stripes))]
	ix.whole.RLock()
	s.Lock()
	return s
}

func (ix *Index) unlatch(s *stripe) {
	if s == nil {
		ix.whole.Unlock()
		return
	}
	s.Unlock()
	ix.whole.RUnlock()
}

// write applies a batch that sets and deletes entries, and ends it. The caller holds the latch of their keys.
func (ix *Index) write(b kv.Batch) {
	defer b.Discard()
	if !b.Empty() {
		writes := b.Reader()
		kv.MustWrite(b.Commit(pebble.NoSync))
		ix.leaves.Apply(writes)
	}
}

// appendKey appends what the entries of a key, or of part of one, start with.
func (ix *Index) appendKey(dst, key []byte) []byte {
	return append(keys.AppendObject(dst, keys.Index, ix.id), key...)
}

// appendEntry takes row.None for the end of the key's entries.
func (ix *Index) appendEntry(dst, key []byte, id row.ID) []byte {
	return binary.BigEndian.AppendUint64(ix.appendKey(dst, key), uint64(id))
}

func splitEntry(entry []byte) (key []byte, id row.ID) {
	end := len(entry) - keys.RowIDLen
	return entry[keys.ObjectLen:end], row.ID(binary.BigEndian.Uint64(entry[end:]))
}

// Handle is one goroutine's means of changing and checking an index.
type Handle struct {
	*Index
	// Keyer is the caller's to use. Checks have their own, so as not to overwrite the caller's keys.
	Keyer   Keyer
	checker Keyer
	state   *vector.Batch
	cursor  cursor
	entry   []byte
	order   []int32
	lists   postingLists
	// undoable has the first rows that a probe has met which its own transaction has changed.
	undoable []row.ID
	// keyErr is why the last state's key could not be computed.
	keyErr error
}

// Handle returns a new handle.
func (ix *Index) Handle(keyer Keyer) *Handle {
	return &Handle{Index: ix, Keyer: keyer, state: vector.NewBatch(row.Kinds(keyer.Columns())), cursor: cursor{index: ix}}
}

// stateKey computes the key of the row in h.state. It is nil if there is no row, or the index leaves it out.
// So it is if the key cannot be computed, which sets h.keyErr: a row may have been deleted for just that reason, before the index was built.
func (h *Handle) stateKey() []byte {
	if h.keyErr = nil; h.state.Len() == 0 {
		return nil
	}
	if h.checker == nil {
		h.checker = h.Keyer.Clone()
	}
	keys, err := h.checker.Keys(h.state)
	if h.keyErr = err; err != nil || keys.IsNull(0) {
		return nil
	}
	return keys.Bytes(0)
}

// eachState tells visit whether the row has the key, for its states from the newest back to since, until visit returns false.
func (h *Handle) eachState(id row.ID, key []byte, since txn.Timestamp, visit func(stamp txn.Stamp, hasKey bool) bool) error {
	return h.heap.States(h.state, h.Keyer.Columns(), id, since, func(stamp txn.Stamp) bool { return visit(stamp, h.stateHas(key)) })
}

// stateHas is also true if the key cannot be computed, so that a function which is cancelled or broken loses no entry.
func (h *Handle) stateHas(key []byte) bool {
	own := h.stateKey()
	return h.keyErr != nil || own != nil && bytes.Equal(own, key)
}
