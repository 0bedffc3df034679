package ordering

import (
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// prefetchedEntries is how far ahead of the ties their keys are read.
var prefetchedEntries = threshold.Of(256, 2)

// sortTies calls sortTie for each run of several equal digits. That will read key c next, from some offset if it is of bytes.
func (s *Sorter) sortTies(sorted []uint64, c, offset int, sortTie func([]uint64)) {
	nextDigit, prefetched := uint64(1)<<s.rowBits, 0
	for start := 0; start+1 < len(sorted) && s.err == nil; start++ {
		if sorted[start]^sorted[start+1] >= nextDigit {
			continue
		}
		end := start + 2
		for end < len(sorted) && sorted[start]^sorted[end] < nextDigit {
			end++
		}
		if end > prefetched && len(sorted) > prefetchedEntries/8 {
			prefetched = min(start+prefetchedEntries, len(sorted))
			s.prefetch(sorted[start:prefetched], c, offset)
		}
		sortTie(sorted[start:end])
		start = end - 1
	}
}

// prefetch reads key c of the entries that tie with a neighbour. Short runs would each wait for memory in turn,
// and these loops have no branch to wait on, so their cache misses overlap.
func (s *Sorter) prefetch(entries []uint64, c, offset int) {
	nextDigit, rows, n := uint64(1)<<s.rowBits, resized(s.tied, int32(len(entries))), 0
	before := int64(0)
	for i, e := range entries {
		after := vector.BoolWord(e^entries[min(i+1, len(entries)-1)] < nextDigit)
		rows[n] = s.row(e)
		n, before = n+int(before|after), after
	}
	s.tied = rows
	s.prefetched += Prefetch(s.keys[c].Values, rows[:n], offset)
}

// Prefetch brings some rows into the processor's cache: their words, and their strings at some offset and at the end.
// The caller keeps the result, so that the compiler does not drop the reads.
func Prefetch(v *vector.Vector, rows []int32, offset int) (sum int64) {
	for _, i := range rows {
		sum += v.Words[i]
	}
	if v.Kind != vector.Bytes || len(v.Heap) == 0 {
		return sum
	}
	last := uint64(len(v.Heap) - 1) // the word of a NULL may point anywhere
	for _, i := range rows {
		start, length := uint64(v.Words[i])/(vector.MaxBytes+1), uint64(v.Words[i])&vector.MaxBytes
		sum += int64(v.Heap[min(start+min(uint64(offset), length), last)]) + int64(v.Heap[min(start+length-1, last)])
	}
	return sum
}
