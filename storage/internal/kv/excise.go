package kv

import (
	"bytes"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/tributarydb/tributary/storage/internal/keys"
)

// exciser rids a damaged file of objects that have been dropped, as by REINDEX. Deleting their keys is not enough:
// a compaction reads what it deletes, so it would fail for ever. An excision reads only the two ends of a range.
type exciser struct {
	mu sync.Mutex
	// suspects has, for each damaged file, the key prefixes of the objects beside its damage that are yet to be excised.
	suspects map[string][][]byte
}

// ExciseDamage does nothing unless a file is known to be damaged. dead reports whether an object is gone for good.
func (db *DB) ExciseDamage(dead func(keys.ID) bool) {
	x := &db.exciser
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.suspects == nil {
		x.suspects = map[string][][]byte{}
	}
	for _, path := range db.faults.damagedFiles() {
		if _, known := x.suspects[path]; !known {
			x.suspects[path] = db.objectsBesideDamage(path)
		}
		x.suspects[path] = slices.DeleteFunc(x.suspects[path], func(prefix []byte) bool {
			if !dead(keys.ObjectOf(prefix)) {
				return false
			}
			if err := db.excise(Prefixed(prefix)); err != nil {
				slog.Error("storage: could not cut a dropped object out of a damaged file", "file", path, "error", err.Error())
				return true
			}
			db.faults.clear(path) // if other damage is left, a read will report it
			return true
		})
	}
}

// objectsBesideDamage returns the prefixes of the objects that have the last sound key before a file's damage, and the first after it.
func (db *DB) objectsBesideDamage(path string) (prefixes [][]byte) {
	// The damage is known, so there is nothing to learn from an error.
	_ = db.readTable(path, func(table *sstable.Reader) error {
		for _, reverse := range []bool{false, true} {
			it, err := table.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles)
			if err != nil {
				return err
			}
			start, step := it.First, it.Next
			if reverse {
				start, step = it.Last, it.Prev
			}
			var last []byte
			for entry := start(); entry != nil; entry = step() {
				last = append(last[:0], entry.K.UserKey[:min(keys.ObjectLen, len(entry.K.UserKey))]...)
			}
			if errors.Join(it.Error(), it.Close()) != nil && len(last) == keys.ObjectLen && slices.Contains(keys.OfObjects, last[0]) {
				prefixes = append(prefixes, last)
			}
		}
		return nil
	})
	return slices.CompactFunc(prefixes, bytes.Equal)
}
