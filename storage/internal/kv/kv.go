// Package kv is Pebble in a data directory: its files, their verification, and what happens when the disk fails or fills.
// It has one policy for failures: a failed read is an error, and a failed write ends the process,
// because Pebble shows a write to readers even if its log failed.
package kv

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/storage/internal/keys"
)

// Options configure a DB.
type Options struct {
	Dir string
	FS  vfs.FS // nil for the real one
	// CacheBytes is the size of the caller's cache, in proportion to which Pebble gets its memory.
	CacheBytes int64
	// ReadOnly changes no file.
	ReadOnly bool
}

// DB is an open data directory.
type DB struct {
	Pebble *pebble.DB
	Space  Space
	// FileBytes is the size of the files that large writes make.
	FileBytes int64

	options       Options
	dir           directory
	lock          *pebble.Lock
	control       *control // nil if the store is only read
	faults        *faults
	readerOptions sstable.ReaderOptions
	tableOptions  sstable.WriterOptions
	exciser       exciser
	// fileCount numbers the files that have been written for ingestion.
	fileCount atomic.Int64
	// unsynced is set by a commit that did not wait for the disk.
	unsynced atomic.Bool
	// skipsFilters is set while the Bloom filters of the indexes are too large to stay cached.
	skipsFilters atomic.Bool
	// backupMu is held for reading while files are added.
	backupMu sync.RWMutex
}

// Interval is how often background work is done.
const Interval = 200 * time.Millisecond

// Tend is to be called at each Interval. It bounds what a crash can lose, and notices a disk that fills.
func (db *DB) Tend() {
	db.weighFilters()
	db.Space.setStall(db.stall())
	db.Space.Measure()
	if db.unsynced.Swap(false) {
		db.Sync()
	}
	MustWrite(db.control.sync())
}

// Sync makes every write so far durable.
func (db *DB) Sync() { MustWrite(db.Pebble.LogData(nil, pebble.Sync)) }

// SyncSoon has the next Tend do so.
func (db *DB) SyncSoon() { db.unsynced.Store(true) }

// Put sets one key.
func (db *DB) Put(key, value []byte, options *pebble.WriteOptions) {
	MustWrite(db.Pebble.Set(key, value, options))
}

// Remove deletes one key.
func (db *DB) Remove(key []byte, options *pebble.WriteOptions) {
	MustWrite(db.Pebble.Delete(key, options))
}

// Logger passes on what Pebble has to say.
type Logger struct{}

func (Logger) Infof(format string, args ...any) { slog.Debug(fmt.Sprintf(format, args...)) }

func (Logger) Errorf(format string, args ...any) {
	slog.Error("storage: " + fmt.Sprintf(format, args...))
}

// Fatalf must not return, or the commit that failed would report success.
func (Logger) Fatalf(format string, args ...any) { MustWrite(fmt.Errorf(format, args...)) }

// MustWrite ends the process if a write has failed.
func MustWrite(err error) {
	if err != nil {
		slog.Error("storage: cannot write the log; stopping so that no commit is lost", "error", err)
		os.Exit(1)
	}
}

// ErrRead gives a failure of Pebble's its SQLSTATE.
func ErrRead(err error) error {
	if err == nil {
		return nil
	}
	if damage := pebble.ExtractDataCorruptionInfo(err); damage != nil {
		return pgerr.New(pgerr.DataCorrupted, "invalid block in storage file %s", filepath.Base(damage.Path)).WithDetail("%v", damage.Details)
	} else if pebble.IsCorruptionError(err) {
		return pgerr.New(pgerr.DataCorrupted, "invalid block in storage").WithDetail("%v", err)
	}
	return pgerr.New(pgerr.IOError, "could not read from storage: %v", err)
}

// IsReadFailure reports whether an error says that stored data is damaged or cannot be read.
func IsReadFailure(err error) bool {
	return pgerr.Is(err, pgerr.DataCorrupted) || pgerr.Is(err, pgerr.IOError)
}

// ErrCorrupt says that something stored makes no sense.
func ErrCorrupt(what string) error {
	return pgerr.New(pgerr.DataCorrupted, "invalid %s in storage", what)
}

// Batch is a set of writes that land together.
type Batch struct{ *pebble.Batch }

// NewBatch returns an empty one.
func (db *DB) NewBatch() Batch { return Batch{db.Pebble.NewBatch()} }

// Put sets a key.
func (b Batch) Put(key, value []byte) { MustWrite(b.Set(key, value, nil)) }

// Remove deletes a key.
func (b Batch) Remove(key []byte) { MustWrite(b.Delete(key, nil)) }

// Discard ends the batch.
func (b Batch) Discard() { MustWrite(b.Close()) }

// Write applies the batch, and ends it. Unsynced writes become durable, in order, with the next synced one.
func (b Batch) Write(options *pebble.WriteOptions) {
	MustWrite(b.Commit(options))
	b.Discard()
}

// View calls use with a key's value, which lasts until it returns, or with nil if the key has none.
func (db *DB) View(key []byte, use func(value []byte) error) error {
	value, closer, err := db.Pebble.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return use(nil)
	} else if err != nil {
		return ErrRead(err)
	}
	return cmp.Or(use(value), ErrRead(closer.Close()))
}

// Get returns a copy of a key's value, or nil if it has none.
func (db *DB) Get(key []byte) (value []byte, err error) {
	err = db.View(key, func(stored []byte) error { value = slices.Clone(stored); return nil })
	return value, err
}

// Scan visits the keys that start with prefix. Key and value last until visit returns.
func (db *DB) Scan(prefix []byte, visit func(key, value []byte) error) error {
	return db.ScanRange(prefix, keys.PrefixEnd(prefix), visit)
}

// ScanRange is Scan for the keys from lower up to upper.
func (db *DB) ScanRange(lower, upper []byte, visit func(key, value []byte) error) error {
	it, err := db.Pebble.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return ErrRead(err)
	}
	for it.First(); it.Valid() && err == nil; it.Next() {
		if value, failure := it.ValueAndErr(); failure != nil {
			err = ErrRead(failure)
		} else {
			err = visit(it.Key(), value)
		}
	}
	return cmp.Or(err, ErrRead(it.Close()))
}

// Skim visits some of the keys under a prefix. visit returns the key to go on from, so what lies between is not read.
func (db *DB) Skim(prefix byte, visit func(key []byte) (next []byte, err error)) error {
	it, err := db.Pebble.NewIter(&pebble.IterOptions{LowerBound: []byte{prefix}, UpperBound: []byte{prefix + 1}})
	if err != nil {
		return ErrRead(err)
	}
	for valid := it.First(); valid; {
		var next []byte
		next, err = visit(it.Key())
		valid = err == nil && it.SeekGE(next)
	}
	return cmp.Or(err, ErrRead(it.Close()))
}

// Scratch returns a place for files that need not outlive the process. If the directory is only read, that is in memory.
func (db *DB) Scratch(name string) (vfs.FS, string) {
	if db.options.ReadOnly {
		return vfs.NewMem(), name
	}
	return patientFS{cmp.Or(db.options.FS, vfs.Default)}, db.dir.join(name)
}
