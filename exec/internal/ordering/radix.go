package ordering

import (
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
)

var (
	// fewEntries are sorted by insertion.
	fewEntries = threshold.Of(24, 2)
	// radixBits is the most that one pass splits by. More buckets would not stay in the processor's cache.
	radixBits = threshold.Of(11, 2)
)

// sortEntries sorts by a radix, from the most significant bits. Entries with equal digits are in order already, and stay so.
func (s *Sorter) sortEntries(entries []uint64) {
	if len(entries) <= fewEntries {
		insertionSort(entries)
		return
	}
	var differing, descents uint64
	previous := entries[0]
	for _, e := range entries {
		_, descent := bits.Sub64(e, previous, 0)
		differing, descents, previous = differing|(e^previous), descents|descent, e
	}
	if descents == 0 || s.stopped(len(entries)) {
		return
	}
	top := bits.Len64(differing)
	width := min(radixBits, bits.Len(uint(len(entries))), top-s.rowBits)
	outer := len(s.counts)
	s.counts = slices.Grow(s.counts, 1<<width)[:outer+1<<width]
	ends := s.counts[outer:]
	scatter(s.spare[:len(entries)], entries, ends, uint(top-width))
	copy(entries, s.spare)
	// The small buckets between two large ones are finished together, which spares a branch for each.
	var start, unsorted int32
	for _, end := range ends {
		if int(end-start) > fewEntries {
			insertionSort(entries[unsorted:start])
			s.sortEntries(entries[start:end])
			unsorted = end
		}
		start = end
	}
	insertionSort(entries[unsorted:])
	s.counts = s.counts[:outer]
}

// scatter copies entries into buckets, one for each value of some bits, and sets where each bucket ends.
func scatter(dst, entries []uint64, ends []int32, shift uint) {
	clear(ends)
	mask := uint64(len(ends) - 1)
	for _, e := range entries {
		ends[e>>(shift&63)&mask]++
	}
	var start int32
	for bucket, count := range ends {
		ends[bucket], start = start, start+count
	}
	for _, e := range entries {
		next := &ends[e>>(shift&63)&mask]
		dst[*next] = e
		*next++
	}
}

func insertionSort(entries []uint64) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && entries[at-1] > e; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
}
