// Package leaf caches the entries of ordered indexes. A seek in Pebble visits a memtable and a file of each level, and merges them
// at each step. A leaf is the outcome for one range of keys: its entries, side by side, with none that were deleted.
//   - A cached leaf has every entry of its range whose write has returned. Writers go to Pebble first, and then Apply.
//   - A load reads Pebble with no lock held. The writes that it may have missed are kept for it, and replayed.
//   - Leaves live only in memory, and any may be evicted.
//   - A Tree's mutex is taken before its Cache's.
package leaf

import (
	"bytes"
	"container/list"
	"slices"
	"sync/atomic"
)

// leaf has the entries from lower up to upper. Its tree's mutex guards it.
type leaf struct {
	entries
	upper, lower []byte
	referenced   atomic.Bool

	// Its cache's mutex guards these.
	tree    *Tree
	place   *list.Element
	charged int64
}

// overhead is about what a leaf takes beyond its entries and bounds, with its places in the tree and the cache.
const overhead = 256

func (l *leaf) size() int64 {
	return int64(overhead + cap(l.data) + 4*cap(l.ends) + cap(l.lower) + cap(l.upper))
}

// entries is some strings, in order.
type entries struct {
	data []byte
	ends []uint32
}

func (e *entries) len() int { return len(e.ends) }

func (e *entries) start(i int) uint32 {
	if i == 0 {
		return 0
	}
	return e.ends[i-1]
}

func (e *entries) at(i int) []byte { return e.data[e.start(i):e.ends[i]:e.ends[i]] }

// search returns the place of the first entry that is not below key. It is known to be between from and to.
func (e *entries) search(key []byte, from, to int) int {
	for from < to {
		if middle := (from + to) / 2; bytes.Compare(e.at(middle), key) < 0 {
			from = middle + 1
		} else {
			to = middle
		}
	}
	return from
}

// prefetch reads from all over the entries, so that the processor waits for those misses at once, and not at each step of a search.
// Its result means nothing, and keeps the compiler from dropping the reads.
func (e *entries) prefetch() (touched uint32) {
	const endsPerLine, stride = 16, 192
	for i := 0; i < len(e.ends); i += endsPerLine {
		touched += e.ends[i]
	}
	for i := 0; i < len(e.data); i += max(stride, len(e.data)/32) {
		touched += uint32(e.data[i])
	}
	return touched
}

// searchAfter is search for a key that is likely to be soon after from.
func (e *entries) searchAfter(key []byte, from int) int {
	step := 1
	for ; from+step <= e.len() && bytes.Compare(e.at(from+step-1), key) < 0; step *= 4 {
		from += step
	}
	return e.search(key, from, min(from+step-1, e.len()))
}

func (e *entries) reset() { e.data, e.ends = e.data[:0], e.ends[:0] }

func (e *entries) add(entry []byte) {
	e.data = append(e.data, entry...)
	e.ends = append(e.ends, uint32(len(e.data)))
}

// copyFrom replaces the entries by some of another's.
func (e *entries) copyFrom(other *entries, from, to int) {
	start := other.start(from)
	e.data, e.ends = append(e.data[:0], other.data[start:other.start(to)]...), append(e.ends[:0], other.ends[from:to]...)
	e.shift(0, -start)
}

func (e *entries) shift(from int, by uint32) {
	ends := e.ends[from:]
	for i := range ends {
		ends[i] += by
	}
}

// set adds an entry or removes it, unless that has been done.
func (e *entries) set(entry []byte, present bool) {
	i := e.search(entry, 0, e.len())
	found, start := i < e.len() && bytes.Equal(e.at(i), entry), e.start(i)
	if present && !found {
		e.data, e.ends = slices.Insert(e.data, int(start), entry...), slices.Insert(e.ends, i, start)
		e.shift(i, uint32(len(entry)))
	} else if found && !present {
		e.data, e.ends = slices.Delete(e.data, int(start), int(e.ends[i])), slices.Delete(e.ends, i, i+1)
		e.shift(i, -uint32(len(entry)))
	}
}
