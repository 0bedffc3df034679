package storage

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"log/slog"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
)

// exciser rids a damaged file of objects that have been dropped, as by REINDEX. Deleting their keys is not enough:
// a compaction reads what it deletes, so it would fail for ever. An excision reads only the two ends of a range.
// The janitor's work mutex guards it.
type exciser struct {
	// An ID is dead for good if it was at start-up, or has been dropped since. Only drops of many keys are listed.
	deadAtStart func(ID) bool
	dropped     map[ID]bool
	// suspects has, for each damaged file, the key prefixes of the objects beside its damage that are yet to be excised.
	suspects map[string][][]byte
}

// exciseDamage does nothing unless a file is known to be damaged.
func (s *Store) exciseDamage(ctx context.Context) {
	s.janitor.workMu.Lock()
	defer s.janitor.workMu.Unlock()
	x := &s.exciser
	for _, path := range s.faults.damagedFiles() {
		if _, known := x.suspects[path]; !known {
			x.suspects[path] = s.objectsBesideDamage(path)
		}
		x.suspects[path] = slices.DeleteFunc(x.suspects[path], func(prefix []byte) bool {
			if id := ID(binary.BigEndian.Uint64(prefix[1:])); !x.dropped[id] && !x.deadAtStart(id) {
				return false
			}
			s.Sync() // an excision is durable at once, so the commit that dropped the object must be
			if err := s.db.Excise(ctx, pebble.KeyRange{Start: prefix, End: PrefixEnd(prefix)}); err != nil {
				slog.Error("storage: could not cut a dropped object out of a damaged file", "file", path, "error", err.Error())
				return true
			}
			s.faults.clear(path) // if other damage is left, a read will report it
			return true
		})
	}
}

// objectsBesideDamage returns the prefixes of the objects that have the last sound key before a file's damage, and the first after it.
func (s *Store) objectsBesideDamage(path string) (prefixes [][]byte) {
	// The damage is known, so there is nothing to learn from an error.
	_ = s.readTable(path, func(table *sstable.Reader) error {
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
				last = append(last[:0], entry.K.UserKey[:min(objectKeyLen, len(entry.K.UserKey))]...)
			}
			if errors.Join(it.Error(), it.Close()) != nil && len(last) == objectKeyLen && slices.Contains(objectPrefixes, last[0]) {
				prefixes = append(prefixes, last)
			}
		}
		return nil
	})
	return slices.CompactFunc(prefixes, bytes.Equal)
}
