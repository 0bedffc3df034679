package kv

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/keys"
)

var (
	// Range deletes slow every read until they are flushed, so up to maxPointDeletes keys are deleted one by one.
	maxPointDeletes = threshold.Of(64, 2)
	// excisedBytes is the size from which a range is cut out of the files at once, rather than left to compactions.
	excisedBytes = threshold.Of[int64](2<<20, 32<<10)
	// scannedBytes is the size up to which an object is measured by reading it, since Pebble counts whole blocks.
	scannedBytes = threshold.Of[int64](256<<10, 1<<10)
)

var errEnough = errors.New("enough keys have been seen")

// Prefixed returns the range of the keys that start with prefix.
func Prefixed(prefix []byte) pebble.KeyRange {
	return pebble.KeyRange{Start: prefix, End: keys.PrefixEnd(prefix)}
}

// Clear deletes ranges that no one can reach any more, and gives back their disk. What made them so must be in the log.
// It reports whether they had many keys.
func (db *DB) Clear(ranges ...pebble.KeyRange) (many bool) {
	b := db.NewBatch()
	for _, r := range ranges {
		count := 0
		err := db.ScanRange(r.Start, r.End, func(key, _ []byte) error {
			if count++; count > maxPointDeletes {
				return errEnough
			}
			b.Remove(key)
			return nil
		})
		many = many || err != nil
		if excised := (count > 0 || err != nil) && db.diskBytes(r) >= excisedBytes && db.excise(r) == nil; !excised && err != nil {
			MustWrite(b.DeleteRange(r.Start, r.End, nil))
		}
	}
	b.Write(pebble.NoSync)
	// A deletion frees nothing until it leaves the memtable, which it never would while writes are refused.
	if db.Space.low.Load() {
		if _, err := db.Pebble.AsyncFlush(); err != nil {
			slog.Error("storage: could not flush", "error", err)
		}
	}
	return many
}

func (db *DB) excise(r pebble.KeyRange) error {
	db.Sync() // an excision is durable at once, so the commit that led to it must be
	db.backupMu.RLock()
	defer db.backupMu.RUnlock()
	return db.Pebble.Excise(context.Background(), r)
}

// diskBytes is the size of a range in the table files, or 0 if that cannot be read.
func (db *DB) diskBytes(r pebble.KeyRange) int64 {
	size, _ := db.Pebble.EstimateDiskUsage(r.Start, r.End)
	return int64(size)
}

// Footprint follows the disk that one heap or index takes.
type Footprint struct {
	db       *DB
	id       keys.ID
	prefixes []byte
	// written is what the memtables may hold of it, and garbage what has been replaced or deleted since it was compacted.
	written, garbage atomic.Int64
	lastGarbage      int64 // at the last Reclaim
}

// NewFootprint returns that of an object with keys under the given prefixes.
func (db *DB) NewFootprint(id keys.ID, prefixes ...byte) *Footprint {
	return &Footprint{db: db, id: id, prefixes: prefixes}
}

// Wrote counts bytes that have been written.
func (f *Footprint) Wrote(bytes int) { f.written.Add(int64(bytes)) }

// Freed counts bytes that have been replaced or deleted.
func (f *Footprint) Freed(bytes int) { f.garbage.Add(int64(bytes)) }

func (f *Footprint) diskBytes() (size int64) {
	for _, prefix := range f.prefixes {
		size += f.db.diskBytes(Prefixed(keys.Object(prefix, f.id)))
	}
	return size
}

// Size is the object's share of the table files. It flushes, if enough of the object is still in the memtables to matter.
func (f *Footprint) Size() (int64, error) {
	size, written := f.diskBytes(), f.written.Load()
	if size+written <= scannedBytes {
		size = 0
		for _, prefix := range f.prefixes {
			err := f.db.Scan(keys.Object(prefix, f.id), func(key, value []byte) error { size += int64(len(key) + len(value)); return nil })
			if err != nil {
				return 0, err
			}
		}
		return size, nil
	}
	const negligible = 32
	if written <= size/negligible || f.db.Space.Refusing() || f.db.flush() != nil {
		return size, nil
	}
	f.written.Add(-written)
	return f.Size()
}

// Pebble compacts a level when that is too large, not when it is mostly dead. So an object is compacted once
// a share of it is garbage, and at least some bytes. The first pair holds while it is written, and the second once it is not.
var (
	busyGarbageBytes  = threshold.Of[int64](64<<20, 256<<10)
	quietGarbageBytes = threshold.Of[int64](8<<20, 64<<10)
)

const busyGarbageShare, quietGarbageShare = 3, 5

// Reclaim compacts the object if that is worth it. One goroutine calls it, every few seconds.
func (f *Footprint) Reclaim(ctx context.Context) error {
	garbage := f.garbage.Load()
	least, share := busyGarbageBytes, int64(busyGarbageShare)
	if garbage == f.lastGarbage {
		least, share = quietGarbageBytes, quietGarbageShare
	}
	if f.lastGarbage = garbage; garbage < least || garbage < f.diskBytes()/share {
		return nil
	}
	return f.Compact(ctx)
}

// Wasteful reports whether a compaction would give back a fair share of the object.
func (f *Footprint) Wasteful() bool {
	garbage := f.garbage.Load()
	return garbage >= scannedBytes && garbage >= f.diskBytes()/quietGarbageShare
}

// Compact rewrites the object's files without what is dead.
func (f *Footprint) Compact(ctx context.Context) error {
	if f.db.faults.sawDamage() || f.db.Space.Refusing() {
		return nil
	}
	f.garbage.Store(0)
	for _, prefix := range f.prefixes {
		r := Prefixed(keys.Object(prefix, f.id))
		if err := f.db.Pebble.Compact(ctx, r.Start, r.End, true); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return ErrRead(err)
		}
	}
	return nil
}
