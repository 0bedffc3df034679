package ordering

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Sorter orders the numbers of rows, and keeps ties in the order they came.
//
// Each row has an entry of one word: its number, and above that a digit, which is as much of one key as fits.
// Entries are sorted as integers. Each run with equal digits is then sorted by the next digit, of that key or the next.
// So no key is copied, and a later key is read only for the rows that tie on those before it.
type Sorter struct {
	ctx  context.Context
	keys []Column
	// rowBits is the width of a row's number.
	rowBits        int
	entries, spare []uint64
	order          []int32
	// counts is a stack, with the buckets of each radix pass that is under way.
	counts     []int32
	tied       []int32
	prefetched int64
	// unchecked counts the entries handled since ctx was last looked at.
	unchecked int
	err       error
}

// BytesPerRow is the memory that sorting by some keys takes, beyond their own.
func BytesPerRow(keys []Column) int64 {
	const entries, encodedDecimal = 8 + 8 + 4, 24
	size := int64(entries)
	for _, key := range keys {
		size += encodedDecimal * vector.BoolWord(key.Values.Kind == vector.Decimal)
	}
	return size
}

// Sort returns the numbers from 0 to n-1 in the order of their rows. They are valid until the next call.
func (s *Sorter) Sort(ctx context.Context, keys []Column, n int32) ([]int32, error) {
	s.entries, s.rowBits = resized(s.entries, n), bits.Len32(uint32(n))
	for row := range s.entries {
		s.entries[row] = uint64(row)
	}
	return s.sort(ctx, keys)
}

// SortRows is Sort for the selected rows of a batch.
func (s *Sorter) SortRows(ctx context.Context, keys []Column, rows []int32) ([]int32, error) {
	s.entries, s.rowBits = s.entries[:0], bits.Len(vector.MaxRows)
	for _, row := range rows {
		s.entries = append(s.entries, uint64(row))
	}
	return s.sort(ctx, keys)
}

func (s *Sorter) sort(ctx context.Context, keys []Column) ([]int32, error) {
	s.ctx, s.keys, s.err = ctx, append(s.keys[:0], keys...), nil
	defer clear(s.keys)
	s.spare, s.order = resized(s.spare, int32(len(s.entries))), resized(s.order, int32(len(s.entries)))
	for c, key := range keys {
		if key.Values.Kind == vector.Decimal && !s.hasOneScale(key.Values) {
			s.keys[c].Values = s.encodeDecimals(key.Values)
		}
	}
	// Rows often come in the order of their last keys, such as a time and a serial number. Ties keep that order anyway.
	for len(s.keys) > 0 && s.inOrderBy(s.keys[len(s.keys)-1]) {
		s.keys = s.keys[:len(s.keys)-1]
	}
	s.sortFrom(s.entries, 0)
	for i, e := range s.entries {
		s.order[i] = s.row(e)
	}
	return s.order, s.err
}

// keptEntries is how many a sorter may keep room for.
var keptEntries = threshold.Of(4<<10, 2)

// Clear lets go of its memory, unless that is little.
func (s *Sorter) Clear() {
	if cap(s.entries) > keptEntries {
		*s = Sorter{}
	}
}

func resized[T any](list []T, n int32) []T { return slices.Grow(list[:0], int(n))[:n] }

func (s *Sorter) row(entry uint64) int32 { return int32(entry & (1<<(s.rowBits&63) - 1)) }

// stopped is told of work done, and reports whether the sort must end.
func (s *Sorter) stopped(entries int) bool {
	if s.unchecked += entries; s.unchecked >= vector.MaxRows {
		s.unchecked, s.err = 0, nil
		if s.ctx.Err() != nil {
			s.err = context.Cause(s.ctx)
		}
	}
	return s.err != nil
}

// inOrderBy reports whether the rows are seen to be sorted by one key of integers.
func (s *Sorter) inOrderBy(key Column) bool {
	if key.Values.Kind != vector.Int || key.Values.HasNulls() {
		return false
	}
	flip, previous := -vector.BoolWord(key.Descending), int64(math.MinInt64)
	for _, e := range s.entries {
		word := key.Values.Words[s.row(e)] ^ flip
		if word < previous {
			return false
		}
		previous = word
	}
	return true
}

func (s *Sorter) hasOneScale(v *vector.Vector) bool {
	first := int32(-1)
	for _, e := range s.entries {
		i := s.row(e)
		if v.IsNull(i) {
			continue
		} else if first < 0 {
			first = i
		}
		if !sameScale(v.Words[i], v.Words[first]) {
			return false
		}
	}
	return true
}

func (s *Sorter) encodeDecimals(v *vector.Vector) *vector.Vector {
	const usualBytes = 12
	out := &vector.Vector{Kind: vector.Bytes, Words: make([]int64, v.Len()), Nulls: v.Nulls, Heap: make([]byte, 0, usualBytes*v.Len())}
	for _, e := range s.entries {
		if i := s.row(e); !v.IsNull(i) && !s.stopped(1) {
			out.SetTail(i, decimal.AppendKey(out.Heap, v.Value(i)))
		}
	}
	return out
}

// sortFrom sorts a run that ties on the keys before c. Like every run, it is in the order of its rows' numbers.
func (s *Sorter) sortFrom(run []uint64, c int) {
	if len(run) < 2 || c == len(s.keys) || s.stopped(len(run)) {
		return
	}
	key := &s.keys[c]
	if key.Values.HasNulls() {
		var nulls []uint64
		nulls, run = s.splitNulls(run, key)
		if s.sortFrom(nulls, c+1); len(run) < 2 {
			return
		}
	}
	if key.Values.Kind == vector.Bytes {
		s.sortStrings(run, c, 0, 0)
	} else {
		s.sortWords(run, c)
	}
}

// splitNulls moves the rows whose key is NULL to their end of a run.
func (s *Sorter) splitNulls(run []uint64, key *Column) (nulls, values []uint64) {
	isNull, early, late := key.Values.Nulls, 0, 0
	for _, e := range run {
		run[early], s.spare[late] = e, e
		step := int(vector.BoolWord(isNull[s.row(e)] == key.NullsFirst))
		early, late = early+step, late+1-step
	}
	copy(run[early:], s.spare[:late])
	if key.NullsFirst {
		return run[:early], run[early:]
	}
	return run[early:], run[:early]
}

// sortWords sorts by a key of one word. Its digit is the leading bits of the distance from the run's least.
func (s *Sorter) sortWords(run []uint64, c int) {
	key := &s.keys[c]
	words, ranks, flip, isFloat := key.Values.Words, s.spare[:len(run)], -vector.BoolWord(key.Descending), key.Values.Kind == vector.Float
	least, greatest, rowMask := int64(math.MaxInt64), int64(math.MinInt64), uint64(1)<<s.rowBits-1
	for i, e := range run {
		rank := words[e&rowMask]
		if isFloat {
			rank = types.FloatRank(rank)
		}
		rank ^= flip
		ranks[i], least, greatest = uint64(rank), min(least, rank), max(greatest, rank)
	}
	if least == greatest {
		s.sortFrom(run, c+1)
		return
	}
	dropped := max(0, bits.Len64(uint64(greatest-least))+s.rowBits-64)
	for i, e := range run {
		run[i] = (ranks[i]-uint64(least))>>(dropped&63)<<(s.rowBits&63) | e&rowMask
	}
	if s.sortEntries(run); dropped > 0 {
		s.sortTies(run, c, 0, func(tie []uint64) { s.sortWords(tie, c) })
	} else if c+1 < len(s.keys) {
		s.sortTies(run, c+1, 0, func(tie []uint64) { s.sortFrom(tie, c+1) })
	}
}
