package storage

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/image"
	"github.com/tributarydb/tributary/storage/internal/index"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/pageset"
	"github.com/tributarydb/tributary/storage/internal/spill"
	"github.com/tributarydb/tributary/txn"
)

// Options configure a store.
type Options struct {
	Dir string
	FS  FS // nil for the real one
	// CacheBytes bounds the chunks, page headers and index leaves held in memory.
	CacheBytes int64
	// PageRows is the most rows in a new page.
	PageRows int
	// VersionBytes bounds the row versions and row locks in memory. The others spill.
	VersionBytes int64
	// ReadOnly opens a store to be checked. No file is changed, and the caller must neither write nor call Start.
	ReadOnly bool
	// Home, unless nil, keeps the shared records. HomeRecords is what it has now.
	Home        Home
	HomeRecords map[string][]byte
}

// Store is an open data directory.
type Store struct {
	db       *kv.DB
	options  Options
	txns     *txn.Manager
	cache    *image.Cache
	headers  headerCache
	versions versionBudget
	spill    *spill.Store
	indexes  *index.Set
	janitor  janitor
	// cluster is the id that the store shares with its home. homeCommit is the write there of the last commit that made one.
	cluster    []byte
	homeCommit int64

	mu        sync.Mutex
	heaps     map[ID]*Heap
	sequences map[ID]*Sequence

	idMu             sync.Mutex
	nextID, reserved uint64

	// What recovery has found, until Start: the pages that were never published, and the parts of prepared transactions.
	unpublished map[*Heap]pageset.Set
	parts       map[ID]bool
}

var idKey = []byte{keys.Meta, 'i'}

// firstID leaves room below it for PostgreSQL's built-in OIDs, since OIDs come from the same counter.
const firstID = 16384

// Open opens or creates a store. The caller reads the catalog and the prepared transactions, then calls Start.
func Open(o Options, txns *txn.Manager) (*Store, error) {
	db, err := kv.Open(kv.Options{Dir: o.Dir, FS: o.FS, CacheBytes: o.CacheBytes, ReadOnly: o.ReadOnly})
	if err != nil {
		return nil, err
	}
	s := &Store{
		db: db, options: o, txns: txns, cache: image.NewCache(o.CacheBytes),
		heaps: map[ID]*Heap{}, sequences: map[ID]*Sequence{}, unpublished: map[*Heap]pageset.Set{}, parts: map[ID]bool{},
	}
	s.indexes = index.NewSet(db, txns, o.CacheBytes, s.cache.Charge)
	s.janitor.store, s.headers.store = s, s
	s.versions.limit = cmp.Or(o.VersionBytes, math.MaxInt64)
	scratch := spill.Options{Logger: kv.Logger{}, MemoryBytes: s.versions.limit / 2, Take: db.Space.Take}
	scratch.FS, scratch.Dir = db.Scratch("spill")
	if s.spill, err = spill.Open(scratch); err == nil {
		err = s.attachHome()
	}
	if err == nil {
		err = s.recover()
	}
	if err != nil {
		return nil, errors.Join(err, s.spill.Close(), db.Close())
	}
	return s, nil
}

// Close stops background work and closes the store. No transaction may be running.
func (s *Store) Close() error {
	if !s.options.ReadOnly {
		s.janitor.stop()
		for _, heap := range s.heaps {
			heap.saveExactly()
		}
		b := s.db.NewBatch()
		for _, sequence := range s.sequences {
			sequence.saveExactly(b)
		}
		if s.writeShared(b, pebble.Sync); s.HasHome() {
			s.markHome(homeClosed, s.cluster)
		}
		s.db.Sync()
	}
	return errors.Join(s.spill.Close(), s.db.Close())
}

// NewID returns a number that it has never returned, in this run or an earlier one.
func (s *Store) NewID() ID {
	s.idMu.Lock()
	defer s.idMu.Unlock()
	if s.nextID == s.reserved {
		const reserve = 1024
		s.reserved += reserve
		s.putShared(idKey, binary.BigEndian.AppendUint64(nil, s.reserved), pebble.Sync)
	}
	s.nextID++
	return ID(s.nextID - 1)
}

// Catalog visits the committed catalog records in key order. Key and value last until visit returns.
func (s *Store) Catalog(visit func(key, value []byte) error) error {
	return s.db.Scan([]byte{keys.Catalog}, func(key, value []byte) error { return visit(key[1:], value) })
}

// Stats describes the memory that a store holds.
type Stats struct {
	CacheBytes   int64 // chunks, page headers and index leaves
	VersionBytes int64 // row versions and locks
}

// Stats returns the current figures.
func (s *Store) Stats() Stats {
	return Stats{CacheBytes: s.cache.Size(), VersionBytes: s.versions.bytes.Load()}
}

// SpilledBytes is the disk that spilled and old row versions take.
func (s *Store) SpilledBytes() int64 { return s.spill.Size() }

// Sync makes every commit so far durable.
func (s *Store) Sync() { s.db.Sync() }

// Backup makes dir, which must not exist, a store as this one would be after a crash at some moment during the call.
// The copy has no cluster id, and so takes a new one: it can never mistake this store's prepared transactions for its own.
func (s *Store) Backup(dir string) error { return s.BackupAt(dir, AtOnce) }

// Moment chooses what a backup holds, by when it calls checkpoint. That is brief: the files are copied afterwards.
type Moment func(checkpoint func() error) error

// AtOnce is the Moment of a backup that need agree with nothing else.
func AtOnce(checkpoint func() error) error { return checkpoint() }

// BackupAt is Backup at a chosen moment.
func (s *Store) BackupAt(dir string, moment Moment) error {
	return s.db.Backup(dir, clusterKey, moment)
}

// CheckFiles verifies the checksum of every block, and returns an error for each file that is damaged.
func (s *Store) CheckFiles(ctx context.Context) []error { return s.db.CheckFiles(ctx) }
