package storage

import (
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/threshold"
)

// filteredShare is the size of the indexes, as a share of the cache, up to which lookups use filters.
var filteredShare = threshold.Of(0.5, 0)

// weighFilters decides whether lookups use Pebble's Bloom filters. Pebble reads a file's filter whole, so one that
// is not cached costs hundreds of times the block that it might spare. They are about a sixth of an index's size.
func (s *Store) weighFilters() {
	if size, err := s.db.EstimateDiskUsage([]byte{prefixIndex}, []byte{prefixIndex + 1}); err == nil {
		s.skipsFilters.Store(size > uint64(float64(s.cache.budget)*filteredShare))
	}
}

// seekKey moves to an index entry or the next, and keeps the iterator to those with its key.
func (s *Store) seekKey(it *pebble.Iterator, entry []byte) bool {
	if hasFilters && !s.skipsFilters.Load() {
		it.SetBounds(nil, nil)
		return it.SeekPrefixGE(entry)
	}
	end := slices.Clone(entry)
	end[len(end)-rowIDLen] = math.MaxUint8 // no row id is negative
	it.SetBounds(entry, end)
	return it.SeekGE(entry)
}
