package storage

import (
	"encoding/binary"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/txn"
)

// FS is a file system. Tests supply one that can lose power.
type FS = vfs.FS

// Options configure a store.
type Options struct {
	Dir string
	FS  FS // nil for the real one
	// CacheBytes bounds the chunks held in memory.
	CacheBytes int64
	// PageRows is the most rows in a new page.
	PageRows int
	// TransactionBytes bounds the row versions and row locks of one transaction.
	TransactionBytes int64
	// ReadOnly opens a store to be checked. No file is changed, and the caller must neither write nor call Start.
	ReadOnly bool
}

// Store is an open data directory.
type Store struct {
	kv
	options   Options
	txns      *txn.Manager
	cache     cache
	shortcuts shortcuts
	janitor   janitor
	space     space
	exciser   exciser
	bulkFiles atomic.Int64
	// skipsFilters is set while the Bloom filters of the indexes are too large to stay cached.
	skipsFilters atomic.Bool
	// backupMu is held for reading while files are added.
	backupMu sync.RWMutex

	mu        sync.Mutex
	heaps     map[ID]*Heap
	indexes   map[ID]*Index
	sequences map[ID]*Sequence

	idMu             sync.Mutex
	nextID, reserved uint64
}

var idKey = []byte{prefixMeta, 'i'}

// firstID leaves room below it for PostgreSQL's built-in OIDs, since OIDs come from the same counter.
const firstID = 16384

// Open opens or creates a store. The caller reads the catalog and the prepared transactions, then calls Start.
func Open(o Options, txns *txn.Manager) (*Store, error) {
	k, err := openKV(o)
	if err != nil {
		return nil, err
	}
	s := &Store{
		kv: k, options: o, txns: txns, shortcuts: newShortcuts(o.CacheBytes),
		heaps: map[ID]*Heap{}, indexes: map[ID]*Index{}, sequences: map[ID]*Sequence{},
	}
	s.cache.init(o.CacheBytes)
	s.janitor.store = s
	s.exciser.dropped, s.exciser.suspects = map[ID]bool{}, map[string][][]byte{}
	s.space.fs, s.space.dir, s.space.reserve = k.dir.fs, o.Dir, max(8*uint64(k.bulkBytes), 32<<20)
	if s.nextID, err = s.number(idKey, firstID); err != nil {
		return nil, errors.Join(err, k.release())
	}
	s.reserved = s.nextID
	if err = s.loadPages(); err == nil && !o.ReadOnly {
		err = s.removeBulkFiles()
	}
	if err != nil {
		return nil, errors.Join(err, k.release())
	}
	return s, nil
}

func (s *Store) number(key []byte, otherwise uint64) (uint64, error) {
	value, err := s.get(key)
	if value == nil {
		return otherwise, err
	}
	if len(value) != 8 {
		return 0, errCorrupt("counter")
	}
	return binary.BigEndian.Uint64(value), nil
}

func (s *Store) setNumber(key []byte, n uint64) {
	mustWrite(s.db.Set(key, binary.BigEndian.AppendUint64(nil, n), pebble.Sync))
}

// Close stops background work and closes the store. No transaction may be running.
func (s *Store) Close() error {
	if s.options.ReadOnly {
		return s.release()
	}
	s.janitor.stop()
	b := s.newBatch()
	for _, sequence := range s.sequences {
		sequence.saveExactly(b)
	}
	b.write(pebble.Sync)
	return s.close(!s.space.low.Load())
}

// NewID returns a number that it has never returned, in this run or an earlier one.
func (s *Store) NewID() ID {
	s.idMu.Lock()
	defer s.idMu.Unlock()
	if s.nextID == s.reserved {
		const reserve = 1024
		s.reserved += reserve
		s.setNumber(idKey, s.reserved)
	}
	s.nextID++
	return ID(s.nextID - 1)
}

// Catalog visits the committed catalog records in key order. Key and value last until visit returns.
func (s *Store) Catalog(visit func(key, value []byte) error) error {
	return s.scan([]byte{prefixCatalog}, func(key, value []byte) error { return visit(key[1:], value) })
}

// Drop deletes a heap, an index or a sequence that no transaction can reach any more.
func (s *Store) Drop(id ID) { s.janitor.queueDrop(id) }

// drop does the work of Drop. Folds and sweeps are held off meanwhile.
func (s *Store) drop(id ID) {
	s.mu.Lock()
	heap, index := s.heaps[id], s.indexes[id]
	delete(s.heaps, id)
	delete(s.indexes, id)
	delete(s.sequences, id)
	s.mu.Unlock()
	if index != nil {
		index.dropped = true
	}
	if heap != nil {
		heap.dropped = true
		for _, p := range heap.pageList() {
			p.mu.Lock()
			p.clear()
			p.mu.Unlock()
		}
	}
	b := s.newBatch()
	for _, prefix := range objectPrefixes {
		if s.removePrefix(b, objectKey(prefix, id)) {
			s.exciser.dropped[id] = true
		}
	}
	b.write(pebble.NoSync)
	// A deletion frees nothing until it leaves the memtable, which it never would while writes are refused.
	if s.space.low.Load() {
		if _, err := s.db.AsyncFlush(); err != nil {
			slog.Error("storage: could not flush", "error", err)
		}
	}
}

// Stats describes the memory that a store holds.
type Stats struct {
	CacheBytes   int64 // chunks in the cache
	VersionBytes int64 // row versions waiting to be folded
}

// Stats returns the current figures.
func (s *Store) Stats() Stats {
	return Stats{CacheBytes: s.cache.size(), VersionBytes: s.janitor.versionBytes.Load()}
}

// Sync makes every commit so far durable.
func (s *Store) Sync() { mustWrite(s.db.LogData(nil, pebble.Sync)) }
