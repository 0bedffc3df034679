package keyed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// Sorter orders rows by their encoded keys, and keeps ties in the order they came.
type Sorter struct {
	Store   // whose last column is the key
	input   []*vector.Vector
	entries []sortEntry
}

// sortEntry holds a part of a key, which settles most comparisons without following a pointer.
type sortEntry struct {
	high, low uint64
	row       int32
}

const sortPrefixLen = 16

func NewSorter(kinds []vector.Kind) *Sorter {
	return &Sorter{Store: NewStore(append(slices.Clone(kinds), vector.Bytes))}
}

func (s *Sorter) Keys() *vector.Vector { return s.Cols[len(s.Cols)-1] }

// Footprint is the memory that sorting the rows will take.
func (s *Sorter) Footprint() int64 {
	const bytesPerEntry = 2*24 + 4
	return s.Size() + bytesPerEntry*int64(s.Rows)
}

func (s *Sorter) Kinds() (kinds []vector.Kind) {
	for _, col := range s.Cols {
		kinds = append(kinds, col.Kind)
	}
	return kinds
}

func (s *Sorter) AddKeyed(cols []*vector.Vector, keys *vector.Vector, rows []int32) {
	s.input = append(append(s.input[:0], cols...), keys)
	s.Add(s.input, rows)
}

// Order returns the numbers of the rows, sorted.
func (s *Sorter) Order(ctx context.Context) ([]int32, error) {
	s.entries = slices.Grow(s.entries[:0], 2*int(s.Rows))
	entries, spare := s.entries[:s.Rows], s.entries[s.Rows:2*s.Rows]
	for i := range s.Rows {
		entries[i].row = i
	}
	if err := (radixSorter{ctx, s.Keys()}).sortFrom(entries, spare, 0); err != nil {
		return nil, err
	}
	rows := make([]int32, len(entries))
	for i, e := range entries {
		rows[i] = e.row
	}
	return rows, nil
}

func (e *sortEntry) digit(at int) byte {
	if at < 8 {
		return byte(e.high >> (56 - 8*at))
	}
	return byte(e.low >> (120 - 8*at))
}

// fewEntries are sorted by comparing them.
var fewEntries = threshold.Of(48, 2)

// radixSorter splits entries by one byte of their keys after another. Each split keeps their order, and so ties keep theirs.
type radixSorter struct {
	ctx  context.Context
	keys *vector.Vector
}

// maxRadixBytes bounds the recursion. Keys that agree for longer are compared.
var maxRadixBytes = threshold.Of(256, sortPrefixLen)

// sortFrom takes entries whose keys agree before some byte, and loads their prefixes from there.
// No key is the start of another, so if one has ended they are all equal.
func (r radixSorter) sortFrom(entries, spare []sortEntry, from int) error {
	if len(entries) == 0 || len(r.keys.Bytes(entries[0].row)) <= from {
		return nil
	}
	for i := range entries {
		var prefix [sortPrefixLen]byte
		key := r.keys.Bytes(entries[i].row)
		copy(prefix[:], key[min(from, len(key)):])
		entries[i].high, entries[i].low = binary.BigEndian.Uint64(prefix[:]), binary.BigEndian.Uint64(prefix[8:])
	}
	return r.sort(entries, spare, from)
}

func (r radixSorter) compare(a, b sortEntry) int {
	switch {
	case a.high != b.high:
		return cmp.Compare(a.high, b.high)
	case a.low != b.low:
		return cmp.Compare(a.low, b.low)
	}
	return cmp.Or(bytes.Compare(r.keys.Bytes(a.row), r.keys.Bytes(b.row)), int(a.row-b.row))
}

// sort splits entries by the first byte in which their prefixes, which start at from, differ.
func (r radixSorter) sort(entries, spare []sortEntry, from int) error {
	switch {
	case len(entries) <= fewEntries || from >= maxRadixBytes:
		slices.SortFunc(entries, r.compare)
		return nil
	case r.ctx.Err() != nil:
		return context.Cause(r.ctx)
	}
	var high, low uint64 // the bits in which some entries differ
	for i := range entries {
		high, low = high|(entries[i].high^entries[0].high), low|(entries[i].low^entries[0].low)
	}
	at := bits.LeadingZeros64(high) / 8
	if high == 0 {
		at += bits.LeadingZeros64(low) / 8
	}
	if at == sortPrefixLen {
		return r.sortFrom(entries, spare, from+sortPrefixLen)
	}
	var ends [256]int
	for i := range entries {
		ends[entries[i].digit(at)]++
	}
	start := 0
	for digit, count := range ends {
		ends[digit], start = start, start+count
	}
	for i := range entries {
		digit := entries[i].digit(at)
		spare[ends[digit]] = entries[i]
		ends[digit]++
	}
	copy(entries, spare)
	start = 0
	for _, end := range ends {
		if end-start > 1 {
			if err := r.sort(entries[start:end], spare[start:end], from); err != nil {
				return err
			}
		}
		start = end
	}
	return nil
}

// Empty drops the rows but keeps their memory, since fresh memory costs more than sorting does.
func (s *Sorter) Empty() {
	s.Rows = 0
	for _, col := range s.Cols {
		col.Reset(0)
	}
}

func (s *Sorter) Clear() {
	s.Store.Clear()
	s.entries = nil
}

// Keep drops all but the given rows, which then come in that order.
func (s *Sorter) Keep(rows []int32) {
	for c, col := range s.Cols {
		s.Cols[c] = vector.New(col.Kind)
		s.Cols[c].AppendShared(col, rows)
	}
	s.Rows = int32(len(rows))
}
