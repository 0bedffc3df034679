package kv

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/storagetest"
)

func openInMemory(t *testing.T, fs vfs.FS) *DB {
	db, err := Open(Options{Dir: "data", FS: fs, CacheBytes: 64 << 10})
	storagetest.Must(t, err)
	return db
}

func (db *DB) pauseCompactions(duration time.Duration) {
	db.faults.mu.Lock()
	defer db.faults.mu.Unlock()
	db.faults.pausedUntil = time.Now().Add(duration)
}

// Pebble cannot set a file of level 0 aside, so nothing but the pause keeps it from trying again at once.
func TestFailedCompactionsPauseAndWritesAreRefusedBeforeTheyBlock(t *testing.T) {
	db := openInMemory(t, vfs.NewMem())
	defer func() { storagetest.Must(t, db.Close()) }()
	overlap := func() { // adds a sublevel whose compaction must read the whole index
		db.Remove(keys.Object(keys.Index, 1), pebble.NoSync)
		db.Remove(keys.Object(keys.Index, 2), pebble.NoSync)
		storagetest.Must(t, db.Pebble.Flush())
	}
	for key := range 5000 {
		db.Put(fmt.Appendf(keys.Object(keys.Index, 1), "%d row id..", key), nil, pebble.NoSync)
	}
	db.pauseCompactions(time.Hour) // keeps the file in level 0 for now
	storagetest.Must(t, db.Pebble.Flush())
	files, err := db.tableFiles()
	storagetest.Must(t, err)
	name := slices.Collect(maps.Keys(files))[0]
	storagetest.Change(t, db.dir.fs, db.dir.join(name), storagetest.FlipMiddle)
	overlap()
	db.pauseCompactions(0)
	storagetest.Await(t, "a compaction to fail", db.faults.pausing)
	storagetest.Must(t, db.stall())
	db.pauseCompactions(time.Hour)
	before := db.Pebble.Metrics().Compact.FailedCount
	for range refusedSublevels {
		overlap()
	}
	if after := db.Pebble.Metrics().Compact.FailedCount; after != before {
		t.Errorf("%d more compactions failed during the pause", after-before)
	}
	db.Tend()
	err = db.Space.Take(1)
	if storagetest.ExpectError(t, err, name); !pgerr.Is(err, pgerr.DataCorrupted) {
		t.Errorf("got %v", err)
	}

	db.Clear(Prefixed(keys.Object(keys.Index, 1)))
	db.ExciseDamage(func(id keys.ID) bool { return id == 1 })
	storagetest.Await(t, "writes to resume", func() bool { db.Tend(); return db.Space.Take(1) == nil })
}

func TestTheControlFileGrows(t *testing.T) {
	db := openInMemory(t, vfs.NewMem())
	defer func() { storagetest.Must(t, db.Close()) }()
	var added []controlEntry
	for i := range 3 * controlGrowth {
		added = append(added, controlEntry{fmt.Sprint("other-", i), int64(i), uint32(i)})
		storagetest.Must(t, db.control.note(added[i]))
	}
	list, ok := decodeControl([]byte(storagetest.Content(t, db.dir.fs, db.dir.join(controlFile))))
	if !ok || slices.ContainsFunc(added, func(e controlEntry) bool { return !slices.Contains(list.entries, e) }) {
		t.Errorf("it lists %v", list)
	}
}
