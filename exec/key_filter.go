package exec

import (
	"math"
	"math/bits"

	"github.com/tributarydb/tributary/sql/vector"
)

// keyFilter rules out words that one integer key of a join's right input never has. It is small enough to stay in
// the processor's cache, so scans below the join apply it before they decode anything else.
// Any number of goroutines may read it once it is filled.
type keyFilter struct {
	ready           bool
	least, greatest int64
	// If exact, bit i stands for the word least+i. Otherwise for all words with that hash.
	exact bool
	bits  []uint64
	shift uint
	// ranks has the number of bits that are set before each element of bits.
	ranks []int32
}

// bitsPerKey is how sparse keys may be, and still get a bit for every word of their range.
const bitsPerKey = 256

// fill takes the words at the given rows. An exact filter may have spare bits, however few the words.
func (f *keyFilter) fill(words []int64, rows []int32, spare uint64) {
	*f = keyFilter{ready: true, least: math.MaxInt64, greatest: math.MinInt64}
	f.bound(words, rows)
	switch {
	case len(rows) == 0:
		f.exact, f.bits = true, make([]uint64, 1)
	case f.span() < spare+bitsPerKey*uint64(len(rows)):
		f.exact, f.bits = true, make([]uint64, f.span()/64+2) // the last element stays 0, and stands for all words out of range
		for _, i := range rows {
			at := uint64(words[i] - f.least)
			f.bits[at/64] |= 1 << (at % 64)
		}
	default:
		f.startHashed(16 * len(rows))
		f.add(words, rows)
		f.ready = true
	}
}

// startHashed makes an empty filter of about that many bits, to which words can be added as they come.
func (f *keyFilter) startHashed(size int) {
	width := max(bits.Len(uint(size)), 12)
	*f = keyFilter{least: math.MaxInt64, greatest: math.MinInt64, bits: make([]uint64, 1<<width/64), shift: uint(64 - width)}
}

func (f *keyFilter) add(words []int64, rows []int32) {
	f.bound(words, rows)
	for _, i := range rows {
		at := spread(uint64(words[i])) >> f.shift
		f.bits[at/64] |= 1 << (at % 64)
	}
}

func (f *keyFilter) bound(words []int64, rows []int32) {
	least, greatest := f.least, f.greatest
	for _, i := range rows {
		least, greatest = min(least, words[i]), max(greatest, words[i])
	}
	f.least, f.greatest = least, greatest
}

func (f *keyFilter) span() uint64 { return uint64(f.greatest - f.least) }

// narrow writes to dst the rows whose word may be a key. dst has room for all, and may be rows itself.
func (f *keyFilter) narrow(dst []int32, words []int64, rows []int32) []int32 {
	if f.exact {
		return selectMembers(dst[:len(rows)], words, rows, f.bits, f.least)
	}
	n, set, shift := 0, f.bits, f.shift&63
	dst = dst[:len(rows)]
	for _, i := range rows {
		at := spread(uint64(words[i])) >> shift
		dst[n] = i
		n += int(set[at/64] >> (at % 64) & 1)
	}
	return dst[:n]
}

// selectMembers keeps the rows whose word, less base, is the number of a bit that is set. set ends in a 0.
func selectMembers(dst []int32, words []int64, rows []int32, set []uint64, base int64) []int32 {
	n, last := 0, uint64(len(set)-1)
	for _, i := range rows {
		at := uint64(words[i] - base)
		dst[n] = i
		n += int(set[min(at/64, last)] >> (at % 64) & 1)
	}
	return dst[:n]
}

// meets reports whether any key may be between two words.
func (f *keyFilter) meets(least, greatest int64) bool {
	if least, greatest = max(least, f.least), min(greatest, f.greatest); least > greatest || !f.exact {
		return least <= greatest
	}
	const patience = 512 // elements; reading more would cost as much as reading the page
	from, to := uint64(least-f.least)/64, uint64(greatest-f.least)/64
	for _, element := range f.bits[from : min(to, from+patience)+1] {
		if element != 0 {
			return true
		}
	}
	return to > from+patience
}

// number makes an exact filter number its keys in order, and returns how many there are.
func (f *keyFilter) number() (count int32) {
	f.ranks = make([]int32, len(f.bits))
	for i, element := range f.bits {
		f.ranks[i], count = count, count+int32(bits.OnesCount64(element))
	}
	return count
}

// rank is the number of a word that is a key.
func (f *keyFilter) rank(word int64) int32 {
	at := uint64(word - f.least)
	return f.ranks[at/64] + int32(bits.OnesCount64(f.bits[at/64]&(1<<(at%64)-1)))
}

// sieve is one scan's use of a keyFilter. It rests for a while whenever the filter has not been worth its cost.
type sieve struct {
	filter       *keyFilter
	column       int
	seen, passed int
	resting      int // batches
	kept         []int32
}

func (s *sieve) active() bool {
	s.resting--
	return s.filter.ready && s.resting < 0
}

func (s *sieve) narrow(cols []*vector.Vector, rows []int32) ([]int32, error) {
	if cap(s.kept) < len(rows) {
		s.kept = make([]int32, vector.MaxRows)
	}
	// The word of a NULL means nothing, but the join drops such a row whether it passes or not.
	kept := s.filter.narrow(s.kept, cols[s.column].Words, rows)
	const trial, rest = 4 * vector.MaxRows, 128
	if s.seen, s.passed = s.seen+len(rows), s.passed+len(kept); s.seen >= trial {
		if s.passed > s.seen*3/4 {
			s.resting = rest
		}
		s.seen, s.passed = 0, 0
	}
	return kept, nil
}
