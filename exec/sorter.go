package exec

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

// sorter orders rows by their encoded keys, and keeps ties in the order they came.
type sorter struct {
	rowStore // whose last column is the key
	input    []*vector.Vector
	entries  []sortEntry
}

// sortEntry holds the start of a key, which settles most comparisons without following a pointer.
type sortEntry struct {
	high, low uint64
	row       int32
}

const sortPrefixLen = 16

func newSorter(kinds []vector.Kind) *sorter {
	return &sorter{rowStore: newRowStore(append(slices.Clone(kinds), vector.Bytes))}
}

func (s *sorter) keys() *vector.Vector { return s.cols[len(s.cols)-1] }

// footprint is the memory that sorting the rows will take.
func (s *sorter) footprint() int64 {
	const bytesPerEntry = 2*24 + 4
	return s.size() + bytesPerEntry*int64(s.rows)
}

func (s *sorter) kinds() (kinds []vector.Kind) {
	for _, col := range s.cols {
		kinds = append(kinds, col.Kind)
	}
	return kinds
}

func (s *sorter) addKeyed(cols []*vector.Vector, keys *vector.Vector, rows []int32) {
	s.input = append(append(s.input[:0], cols...), keys)
	s.add(s.input, rows)
}

// order returns the numbers of the rows, sorted.
func (s *sorter) order(ctx context.Context) ([]int32, error) {
	s.entries = slices.Grow(s.entries[:0], 2*int(s.rows))
	keys, entries, spare := s.keys(), s.entries[:s.rows], s.entries[s.rows:2*s.rows]
	long := false
	for i := range s.rows {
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

// radixSort splits entries by one byte of their prefix after another, and leaves small groups to compare.
func radixSort(ctx context.Context, entries, spare []sortEntry, at int, compare func(a, b sortEntry) int) error {
	const small = 48
	if len(entries) <= small || at == sortPrefixLen {
		slices.SortFunc(entries, compare)
		return nil
	}
	if err := stopped(ctx); err != nil {
		return err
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

// empty drops the rows but keeps their memory, since fresh memory costs more than sorting does.
func (s *sorter) empty() {
	s.rows = 0
	for _, col := range s.cols {
		col.Reset(0)
	}
}

func (s *sorter) clear() {
	s.rowStore.clear()
	s.entries = nil
}

// keep drops all but the given rows, which then come in that order.
func (s *sorter) keep(rows []int32) {
	for c, col := range s.cols {
		s.cols[c] = vector.New(col.Kind)
		s.cols[c].AppendRows(col, rows)
	}
	s.rows = int32(len(rows))
}
