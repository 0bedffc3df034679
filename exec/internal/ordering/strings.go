package ordering

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// maxDigits bounds the recursion over one string. Those that still tie are compared.
var maxDigits = threshold.Of(64, 2)

// sortStrings sorts by a key of bytes, which agree before some offset if they are padded with zeros.
// Its digit is the first few bytes in which they do not all agree.
func (s *Sorter) sortStrings(run []uint64, c, offset, digits int) {
	key := &s.keys[c]
	shared, same := s.sharedPrefix(run, key.Values, offset)
	switch {
	case same:
		s.sortFrom(run, c+1)
		return
	case s.stopped(len(run)):
		return
	case digits == maxDigits:
		s.compareStrings(run, c)
		return
	}
	offset += shared
	width := (64 - s.rowBits) / 8
	digitMask, rowMask := ^uint64(0)<<(64-8*width), uint64(1)<<s.rowBits-1
	flip, longest := -uint64(vector.BoolWord(key.Descending)), 0
	for i, e := range run {
		text := key.Values.Bytes(int32(e & rowMask))
		longest = max(longest, len(text))
		run[i] = (prefixOf(text[min(offset, len(text)):])^flip)&digitMask | e&rowMask
	}
	if longest <= offset { // they differ only in how many zeros they end with
		s.compareStrings(run, c)
		return
	}
	s.sortEntries(run)
	s.sortTies(run, c, offset+width, func(tie []uint64) { s.sortStrings(tie, c, offset+width, digits+1) })
}

// sharedPrefix returns how many bytes from an offset all of a run's strings have in common, and whether they are all the same.
func (s *Sorter) sharedPrefix(run []uint64, v *vector.Vector, offset int) (shared int, same bool) {
	first := v.Bytes(s.row(run[0]))
	prefix, same := first[min(offset, len(first)):], true
	for _, e := range run[1:] {
		if v.Words[s.row(e)] == v.Words[s.row(run[0])] {
			continue
		}
		text := v.Bytes(s.row(e))
		same = same && len(text) == len(first)
		if text = text[min(offset, len(text)):]; len(prefix) > 0 && !bytes.HasPrefix(text, prefix) {
			prefix, same = prefix[:commonLength(prefix, text)], false
		}
		if len(prefix) == 0 && !same {
			break
		}
	}
	return len(prefix), same
}

func commonLength(a, b []byte) (n int) {
	for ; n+8 <= min(len(a), len(b)); n += 8 {
		if differing := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); differing != 0 {
			return n + bits.TrailingZeros64(differing)/8
		}
	}
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// prefixOf returns the first 8 bytes, padded with zeros, as a number that orders as they do.
func prefixOf(text []byte) (prefix uint64) {
	if len(text) >= 8 {
		return binary.BigEndian.Uint64(text)
	}
	for i, b := range text {
		prefix |= uint64(b) << (uint(56-8*i) & 63)
	}
	return prefix
}

// compareStrings sorts by whole strings.
func (s *Sorter) compareStrings(run []uint64, c int) {
	key := s.keys[c]
	compare := func(a, b uint64) int { return key.compare(s.row(a), key.Values.Value(s.row(b))) }
	slices.SortFunc(run, func(a, b uint64) int {
		if s.stopped(1) {
			return 0
		}
		return cmp.Or(compare(a, b), int(s.row(a)-s.row(b)))
	})
	for len(run) > 0 {
		end := 1
		for end < len(run) && compare(run[0], run[end]) == 0 {
			end++
		}
		s.sortFrom(run[:end], c+1)
		run = run[end:]
	}
}
