package kv

import (
	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/keys"
)

// filteredShare is the size of the indexes, as a share of the cache, up to which lookups use filters.
var filteredShare = threshold.Of(0.5, 0)

// weighFilters decides whether lookups use Pebble's Bloom filters. Pebble reads a file's filter whole, so one that
// is not cached costs hundreds of times the block that it might spare. They are about a sixth of an index's size.
func (db *DB) weighFilters() {
	if size, err := db.Pebble.EstimateDiskUsage([]byte{keys.Index}, []byte{keys.Index + 1}); err == nil {
		db.skipsFilters.Store(size > uint64(float64(db.options.CacheBytes)*filteredShare))
	}
}

// SeekKey moves to an index entry or the next, and keeps the iterator to those with its key, which all come before end.
func (db *DB) SeekKey(it *pebble.Iterator, entry, end []byte) bool {
	if hasFilters && !db.skipsFilters.Load() {
		it.SetBounds(nil, nil)
		return it.SeekPrefixGE(entry)
	}
	it.SetBounds(entry, end)
	return it.SeekGE(entry)
}

// comparer is bytewise. It tells Pebble that an index entry's row id is a suffix, so that bloom
// filters serve key lookups. Separators are never shortened, since Split knows only whole keys.
var comparer = func() *pebble.Comparer {
	c := *pebble.DefaultComparer
	c.Name = "tributary.v1"
	c.Separator = func(dst, a, _ []byte) []byte { return append(dst, a...) }
	c.Successor = func(dst, a []byte) []byte { return append(dst, a...) }
	c.Split = func(key []byte) int {
		if hasFilters && len(key) > keys.ObjectLen+keys.RowIDLen && key[0] == keys.Index {
			return len(key) - keys.RowIDLen
		}
		return len(key)
	}
	return &c
}()
