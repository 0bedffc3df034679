// Package spill keeps what pages cannot hold in memory, a value for each slot, in a Pebble store of its own.
//   - Nothing in it outlives the process, so it has no log and is never synced.
//   - It exists only while it is needed. Once it holds nothing, its directory is removed whole.
package spill

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/pageset"
)

// Options configure a store.
type Options struct {
	FS     vfs.FS
	Dir    string
	Logger pebble.Logger
	// MemoryBytes is about what its memtables and cache may take.
	MemoryBytes int64
	// Take accounts for disk that is about to be used, or refuses it.
	Take func(bytes int) error
}

// Store is the spill store of a server.
type Store struct {
	options Options

	mu    sync.Mutex
	db    *pebble.DB // nil while there are no areas
	next  uint64
	areas int
	freed []pageset.Run // areas, since the last Tidy
	dead  pageset.Set   // areas that were freed before it, and whose keys are still there
	idle  bool          // at the last Tidy
}

// Open removes what an earlier process has left.
func Open(o Options) (*Store, error) { return &Store{options: o}, o.FS.RemoveAll(o.Dir) }

func errSpill(err error) error {
	if err == nil {
		return nil
	}
	return pgerr.New(pgerr.IOError, "could not use the files of spilled row versions: %v", err)
}

// NewArea returns an empty area, which must be freed.
func (s *Store) NewArea() (*Area, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		if err := s.create(); err != nil {
			return nil, errSpill(err)
		}
	}
	s.areas, s.next, s.idle = s.areas+1, s.next+1, false
	return &Area{store: s, db: s.db, number: s.next}, nil
}

func (s *Store) create() (err error) {
	memTable := min(max(s.options.MemoryBytes/4, 1<<20), 32<<20)
	options := &pebble.Options{
		FS: unsyncedFS{s.options.FS}, Logger: s.options.Logger, DisableWAL: true, Cache: pebble.NewCache(4 * memTable),
		MemTableSize: uint64(memTable), MemTableStopWritesThreshold: 3,
		// Most is read once and then dropped, so compactions are put off.
		L0CompactionThreshold: 4, L0StopWritesThreshold: 64, LBaseMaxBytes: 256 << 20,
		EventListener: &pebble.EventListener{DataCorruption: func(pebble.DataCorruptionInfo) {}}, // the read fails instead
	}
	defer options.Cache.Unref()
	options.TargetFileSizes[0] = 8 << 20
	options.Levels[0].Compression = func() *sstable.CompressionProfile { return sstable.SnappyCompression }
	if err := errors.Join(s.options.FS.RemoveAll(s.options.Dir), s.options.FS.MkdirAll(s.options.Dir, 0o700)); err != nil {
		return err
	}
	s.db, err = pebble.Open(s.options.Dir, options)
	return err
}

func (s *Store) free(number uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.areas, s.freed = s.areas-1, append(s.freed, pageset.Run{First: number, End: number + 1})
}

// leastDeadBytes is the least that is worth a compaction.
var leastDeadBytes = threshold.Of[uint64](4<<20, 64<<10)

// Tidy gives back the disk of the areas that have been freed. One goroutine calls it, now and then.
func (s *Store) Tidy(ctx context.Context) error {
	s.mu.Lock()
	if s.areas == 0 && s.idle {
		defer s.mu.Unlock()
		return s.destroy()
	}
	db, quiet := s.db, len(s.freed) == 0
	s.idle, s.dead, s.freed = s.areas == 0, pageset.Of(slices.AppendSeq(s.freed, s.dead.Runs())), nil
	idle := s.idle
	if s.mu.Unlock(); idle {
		return nil
	}
	var dead uint64
	for run := range s.dead.Runs() {
		size, err := db.EstimateDiskUsage(areaKey(run.First), areaKey(run.End))
		if dead += size; err != nil {
			return err
		}
	}
	// A compaction copies what is alive. While areas are being freed, that may soon be dead too.
	const quietShare, busyShare = 0.5, 0.9
	all, err := db.EstimateDiskUsage(areaKey(0), areaKey(math.MaxUint64))
	if share := float64(dead) / float64(all+1); err != nil || dead < leastDeadBytes || share < quietShare || share < busyShare && !quiet {
		return err
	}
	b := db.NewBatch()
	for run := range s.dead.Runs() {
		err = errors.Join(err, b.DeleteRange(areaKey(run.First), areaKey(run.End), nil))
	}
	s.dead = pageset.Set{}
	return errors.Join(err, b.Commit(pebble.NoSync), b.Close(), db.Compact(ctx, areaKey(0), areaKey(math.MaxUint64), true))
}

func (s *Store) destroy() error {
	if s.db == nil {
		return nil
	}
	err := s.db.Close()
	s.db, s.freed, s.dead = nil, nil, pageset.Set{}
	return errors.Join(err, s.options.FS.RemoveAll(s.options.Dir))
}

// Close removes the store. No area may be used afterwards.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.destroy()
}

// Size is the disk that it takes.
func (s *Store) Size() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		return 0
	}
	return int64(s.db.Metrics().DiskSpaceUsage())
}

func areaKey(number uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 10), number) }

// unsyncedFS never waits for the disk.
type unsyncedFS struct{ vfs.FS }

func (fs unsyncedFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return unsynced(fs.FS.Create(name, category))
}

func (fs unsyncedFS) OpenDir(name string) (vfs.File, error) { return unsynced(fs.FS.OpenDir(name)) }

func unsynced(f vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return unsyncedFile{f}, nil
}

type unsyncedFile struct{ vfs.File }

func (unsyncedFile) Sync() error                { return nil }
func (unsyncedFile) SyncData() error            { return nil }
func (unsyncedFile) SyncTo(int64) (bool, error) { return false, nil }
