package keyed

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// interner appends strings to a vector so that the common ones are stored once. Rows then take less memory, and equal
// words spare a sort from following them. It remembers only recent strings, and rests while few of them come again.
type interner struct {
	// isKey says that the strings are sorted by, which repays a longer memory and a lower rate of repeats.
	isKey bool
	// recent is indexed by hash. Its words are checked against the heap, so they may outlive a Reset.
	recent       []recentString
	tried, found int
	resting      int // rows
}

type recentString struct {
	hash           uint64
	offset, length uint32
}

var (
	// A string that is not a key is worth finding only while it is still in the processor's cache.
	recentKeys, recentOthers = threshold.Of(1<<15, 4), threshold.Of(1<<11, 2)
	// internedFrom is how many rows repay making room for those.
	internedFrom = threshold.Of(8<<10, 1)
	internSeed   = maphash.MakeSeed()
)

func (t *interner) appendRows(dst, src *vector.Vector, rows []int32) {
	const maxHeap = 1 << 31
	size := int(vector.SizeOf([]*vector.Vector{src}, rows)) - 8*len(rows)
	if t.resting -= len(rows); t.resting >= 0 || dst.Len() < internedFrom || len(dst.Heap)+size >= maxHeap || size >= vector.Shared*len(rows) {
		dst.AppendShared(src, rows)
		return
	}
	remembered, worthwhile := recentOthers, 0.75
	if t.isKey {
		remembered, worthwhile = recentKeys, 0.2
	}
	if t.recent == nil {
		t.recent = make([]recentString, remembered)
	}
	if cap(dst.Heap)-len(dst.Heap) < size {
		dst.Heap = slices.Grow(dst.Heap, max(size, len(dst.Heap)/2))
	}
	at := dst.Extend(len(rows))
	for _, i := range rows {
		if src.IsNull(i) {
			dst.SetNull(at)
		} else {
			dst.Words[at] = t.intern(dst, src.Bytes(i))
		}
		at++
	}
	const trial, rest = 16 * vector.MaxRows, 256 * vector.MaxRows
	if t.tried += len(rows); t.tried >= trial {
		if float64(t.found) < worthwhile*float64(t.tried) {
			t.resting = rest
		}
		t.tried, t.found = 0, 0
	}
}

// intern returns the word of a string in dst's heap, to which it is added unless it is known to be there.
func (t *interner) intern(dst *vector.Vector, text []byte) int64 {
	hash := maphash.Bytes(internSeed, text)
	known := &t.recent[hash&uint64(len(t.recent)-1)]
	if end := int(known.offset + known.length); known.hash == hash && end <= len(dst.Heap) && bytes.Equal(dst.Heap[known.offset:end], text) {
		t.found++
	} else {
		*known = recentString{hash, uint32(len(dst.Heap)), uint32(len(text))}
		dst.Heap = append(dst.Heap, text...)
	}
	return vector.Span(int(known.offset), len(text))
}
