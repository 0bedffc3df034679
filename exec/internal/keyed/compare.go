package keyed

import (
	"bytes"
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// comparer compares the keys of a batch with stored ones, a column at a time.
// Reads that may miss the processor's cache are in loops of their own, with no branch to wait on, so that the misses overlap.
type comparer struct {
	words     []int64 // stored, for each row in turn
	present   []int32
	differing []int32
	touched   int64 // keeps the compiler from dropping reads
}

// cachedHeap is the size of a heap that stays in the processor's cache.
var cachedHeap = threshold.Of(256<<10, 16)

// mismatches returns, in ascending order, each row i whose keys differ from row ids[i] of stored. rows may be in any order.
func (c *comparer) mismatches(keys, stored []*vector.Vector, ids, rows []int32) []int32 {
	c.differing = c.differing[:0]
	for k, key := range keys {
		rows, other := rows, stored[k]
		if key.HasNulls() || other.HasNulls() {
			rows = c.compareNulls(key, other, ids, rows)
		}
		c.words = slices.Grow(c.words[:0], len(rows))[:len(rows)]
		words, from := c.words, other.Words
		for k, i := range rows {
			words[k] = from[ids[i]]
		}
		if key.Kind == vector.Bytes {
			c.compareStrings(key, other.Heap, rows)
			continue
		}
		for k, i := range rows {
			if words[k] != key.Words[i] {
				c.differing = append(c.differing, i)
			}
		}
	}
	slices.Sort(c.differing)
	return slices.Compact(c.differing)
}

// compareNulls returns the rows in which neither is NULL.
func (c *comparer) compareNulls(key, stored *vector.Vector, ids, rows []int32) []int32 {
	c.present = slices.Grow(c.present[:0], len(rows))
	present, n := c.present[:len(rows)], 0
	for _, i := range rows {
		null, storedNull := key.IsNull(i), stored.IsNull(ids[i])
		if null != storedNull {
			c.differing = append(c.differing, i)
		}
		present[n] = i
		n += int(1 - (vector.BoolWord(null) | vector.BoolWord(storedNull)))
	}
	return present[:n]
}

func (c *comparer) compareStrings(key *vector.Vector, storedHeap []byte, rows []int32) {
	heap, words, stored := key.Heap, key.Words, c.words[:len(rows)]
	if len(storedHeap) > cachedHeap {
		c.touched += touchStrings(storedHeap, stored)
	}
	for k, i := range rows {
		start, length := spanOf(words[i])
		storedStart, storedLength := spanOf(stored[k])
		a, b := heap[start:], storedHeap[storedStart:]
		if length <= shortBytes && len(a) >= shortBytes && len(b) >= shortBytes {
			aLow, aHigh := twoWords((*[shortBytes]byte)(a))
			bLow, bHigh := twoWords((*[shortBytes]byte)(b))
			if (aLow^bLow)&shortMasks[length][0]|(aHigh^bHigh)&shortMasks[length][1]|uint64(length^storedLength) == 0 {
				continue
			}
		} else if bytes.Equal(a[:length], b[:storedLength]) {
			continue
		}
		c.differing = append(c.differing, i)
	}
}

// touchStrings reads both ends of each string.
func touchStrings(heap []byte, words []int64) (sum int64) {
	last := len(heap) - 1
	for _, word := range words {
		start, length := spanOf(word)
		sum += int64(heap[min(start, last)]) + int64(heap[min(start+length, last)])
	}
	return sum
}

// equalRows compares one row with one stored key.
func equalRows(keys []*vector.Vector, i int32, stored []*vector.Vector, id int32) bool {
	for c, key := range keys {
		switch other := stored[c]; {
		case key.IsNull(i) || other.IsNull(id):
			if key.IsNull(i) != other.IsNull(id) {
				return false
			}
		case key.Kind == vector.Int:
			if key.Words[i] != other.Words[id] {
				return false
			}
		case !bytes.Equal(key.Bytes(i), other.Bytes(id)):
			return false
		}
	}
	return true
}
