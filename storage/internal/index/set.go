package index

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/leaf"
	"github.com/tributarydb/tributary/txn"
)

// Set is the indexes of a store.
type Set struct {
	db        *kv.DB
	txns      *txn.Manager
	shortcuts shortcuts
	leaves    *leaf.Cache
	// runBytes bounds the memory of each build of an index.
	runBytes int64
	// lists numbers the stored lists of entries to sweep.
	lists   atomic.Uint64
	sweeper sweeper

	mu      sync.Mutex
	indexes map[keys.ID]*Index
}

// NewSet returns one whose memory is in proportion to a cache of the given size. Its leaves are charged to that cache.
func NewSet(db *kv.DB, txns *txn.Manager, cacheBytes int64, charge func(bytes int64)) *Set {
	const leafShare = 4
	return &Set{
		db: db, txns: txns, shortcuts: newShortcuts(cacheBytes), indexes: map[keys.ID]*Index{},
		runBytes: min(max(cacheBytes/8, 4<<20), maxRunBytes), leaves: leaf.NewCache(cacheBytes/leafShare, charge),
	}
}

// Open returns the index with the given ID. One that was never written is empty.
func (s *Set) Open(id keys.ID, oid uint32, heap Heap, newKeyer func() Keyer) *Index {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.indexes[id] == nil {
		s.indexes[id] = &Index{Footprint: s.db.NewFootprint(id, keys.Index, keys.Sweep), set: s, id: id, oid: oid, heap: heap, newKeyer: newKeyer}
		s.indexes[id].leaves = s.leaves.NewTree(s.db.Pebble, keys.Object(keys.Index, id), keys.Object(keys.Index, id+1))
		s.sweeper.adopt(s.indexes[id])
	}
	return s.indexes[id]
}

// All lists the indexes that have been opened.
func (s *Set) All() []*Index {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.indexes))
}

// Footprint returns that of an index, which need not have been opened.
func (s *Set) Footprint(id keys.ID) *kv.Footprint {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ix := s.indexes[id]; ix != nil {
		return ix.Footprint
	}
	return s.db.NewFootprint(id, keys.Index)
}

// Forget comes before an index's keys are deleted. No sweep writes any afterwards.
func (s *Set) Forget(id keys.ID) {
	s.mu.Lock()
	ix := s.indexes[id]
	delete(s.indexes, id)
	s.mu.Unlock()
	if ix != nil {
		ix.whole.Lock()
		defer ix.whole.Unlock()
		ix.dropped = true
		ix.leaves.Close()
	}
}
