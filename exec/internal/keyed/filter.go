package keyed

import (
	"math"
	"math/bits"

	"github.com/tributarydb/tributary/sql/selection"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// Filter rules out words that one integer key of a join's right input never has. It is small enough to stay in
// the processor's cache, so scans below the join apply it before they decode anything else.
// Any number of goroutines may read it once it is filled.
type Filter struct {
	Ready           bool
	Least, Greatest int64
	// If exact, bit i stands for the word least+i. Otherwise for all words with that hash.
	exact bool
	bits  []uint64
	shift uint
	// ranks has the number of bits that are set before each element of bits.
	ranks []int32
}

// bitsPerKey is how sparse keys may be, and still get a bit for every word of their range.
var bitsPerKey = threshold.Of[uint64](256, 2)

// fill takes the words at the given rows. An exact filter may have spare bits, however few the words.
func (f *Filter) fill(words []int64, rows []int32, spare uint64) {
	*f = Filter{Ready: true, Least: math.MaxInt64, Greatest: math.MinInt64}
	f.bound(words, rows)
	switch {
	case len(rows) == 0:
		f.exact, f.bits = true, make([]uint64, 1)
	case f.span() < spare+bitsPerKey*uint64(len(rows)):
		f.exact, f.bits = true, make([]uint64, f.span()/64+2) // the last element stays 0, and stands for all words out of range
		for _, i := range rows {
			at := uint64(words[i] - f.Least)
			f.bits[at/64] |= 1 << (at % 64)
		}
	default:
		f.StartHashed(16 * len(rows))
		f.Add(words, rows)
		f.Ready = true
	}
}

// FillForScans takes all the keys at once, for a filter that is to narrow scans.
func (f *Filter) FillForScans(words []int64) {
	f.fill(words, vector.Sequence(nil, 0, int32(len(words))), spareScanBits)
}

// StartHashed makes an empty filter of about that many bits, to which words can be added as they come.
func (f *Filter) StartHashed(size int) {
	width := max(bits.Len(uint(size)), 12)
	*f = Filter{Least: math.MaxInt64, Greatest: math.MinInt64, bits: make([]uint64, 1<<width/64), shift: uint(64 - width)}
}

func (f *Filter) Add(words []int64, rows []int32) {
	f.bound(words, rows)
	for _, i := range rows {
		at := spread(uint64(words[i])) >> f.shift
		f.bits[at/64] |= 1 << (at % 64)
	}
}

func (f *Filter) bound(words []int64, rows []int32) {
	f.Least, f.Greatest = widen(f.Least, f.Greatest, words, rows)
}

// widen returns a range that takes in some more words.
func widen(least, greatest int64, words []int64, rows []int32) (_, _ int64) {
	for _, i := range rows {
		least, greatest = min(least, words[i]), max(greatest, words[i])
	}
	return least, greatest
}

func (f *Filter) span() uint64 { return uint64(f.Greatest - f.Least) }

// Narrow writes to dst the rows whose word may be a key. dst has room for all, and may be rows itself.
func (f *Filter) Narrow(dst []int32, words []int64, rows []int32) []int32 {
	if f.exact {
		return selection.Members(dst[:len(rows)], words, rows, f.bits, f.Least)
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

// maxElementsRead bounds the test of a page against a filter. Reading more would cost as much as reading the page.
var maxElementsRead = threshold.Of[uint64](512, 1)

// Meets reports whether any key may be between two words.
func (f *Filter) Meets(least, greatest int64) bool {
	least, greatest = max(least, f.Least), min(greatest, f.Greatest)
	if least > greatest || !f.exact {
		return least <= greatest
	}
	from, to := uint64(least-f.Least)/64, uint64(greatest-f.Least)/64
	for _, element := range f.bits[from : min(to, from+maxElementsRead)+1] {
		if element != 0 {
			return true
		}
	}
	return to > from+maxElementsRead
}

// count is how many keys an exact filter has. Any other has a few more.
func (f *Filter) count() (keys int) {
	for _, element := range f.bits {
		keys += bits.OnesCount64(element)
	}
	return keys
}

// number makes an exact filter number its keys in order, and returns how many there are.
func (f *Filter) number() (count int32) {
	f.ranks = make([]int32, len(f.bits))
	for i, element := range f.bits {
		f.ranks[i], count = count, count+int32(bits.OnesCount64(element))
	}
	return count
}

// rank is the number of a word that is a key.
func (f *Filter) rank(word int64) int32 {
	at := uint64(word - f.Least)
	return f.ranks[at/64] + int32(bits.OnesCount64(f.bits[at/64]&(1<<(at%64)-1)))
}
