package keyed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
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

// sortEntry holds the start of a key, which settles most comparisons without following a pointer.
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
	keys, entries, spare := s.Keys(), s.entries[:s.Rows], s.entries[s.Rows:2*s.Rows]
	long := false
	for i := range s.Rows {
		var prefix [sortPrefixLen]byte
		copy(prefix[:], keys.Bytes(i))
		long = long || len(keys.Bytes(i)) > sortPrefixLen
		entries[i] = sortEntry{binary.BigEndian.Uint64(prefix[:]), binary.BigEndian.Uint64(prefix[8:]), i}
	}
	compare := func(a, b sortEntry) int {
		switch {
		case a.high != b.high:
			return cmp.Compare(a.high, b.high)
		case a.low != b.low:
			return cmp.Compare(a.low, b.low)
		case long:
			return cmp.Or(bytes.Compare(keys.Bytes(a.row), keys.Bytes(b.row)), int(a.row-b.row))
		}
		return int(a.row - b.row)
	}
	if err := radixSort(ctx, entries, spare, 0, compare); err != nil {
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

// radixSort splits entries by one byte of their prefix after another, and leaves fewEntries groups to compare.
func radixSort(ctx context.Context, entries, spare []sortEntry, at int, compare func(a, b sortEntry) int) error {
	if len(entries) <= fewEntries || at == sortPrefixLen {
		slices.SortFunc(entries, compare)
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var ends [256]int
	for i := range entries {
		ends[entries[i].digit(at)]++
	}
	if ends[entries[0].digit(at)] == len(entries) {
		return radixSort(ctx, entries, spare, at+1, compare)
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
			if err := radixSort(ctx, entries[start:end], spare[start:end], at+1, compare); err != nil {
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
		s.Cols[c].AppendRows(col, rows)
	}
	s.Rows = int32(len(rows))
}
