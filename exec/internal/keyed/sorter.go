package keyed

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ordering"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Sorter holds rows, and orders them by some of their columns. Ties stay in the order they came.
type Sorter struct {
	Store
	// Keys are among its columns.
	Keys []ordering.Column
	// Interns has it store common strings once, which repays the search if most rows are to be sorted and read.
	Interns bool
	input   []*vector.Vector
	sorter  ordering.Sorter
	// interners has one for each column.
	interners  []interner
	prefetched int64
}

// NewSorter returns one for rows that get one more column, their encoded key.
func NewSorter(kinds []vector.Kind) *Sorter {
	return NewColumnSorter(append(slices.Clone(kinds), vector.Bytes), []int{len(kinds)}, []types.Direction{{}})
}

// NewColumnSorter returns one whose keys, in normal form, are the columns at some positions.
func NewColumnSorter(kinds []vector.Kind, positions []int, directions []types.Direction) *Sorter {
	s := &Sorter{Store: NewStore(kinds), interners: make([]interner, len(kinds))}
	for k, c := range positions {
		s.Keys = append(s.Keys, ordering.Column{Values: s.Cols[c], Direction: directions[k]})
		s.interners[c].isKey = true
	}
	return s
}

// Footprint is the memory that sorting the rows will take.
func (s *Sorter) Footprint() int64 { return s.Size() + ordering.BytesPerRow(s.Keys)*int64(s.Rows) }

func (s *Sorter) Kinds() (kinds []vector.Kind) {
	for _, col := range s.Cols {
		kinds = append(kinds, col.Kind)
	}
	return kinds
}

// Add appends copies of some rows, which may come in any order.
func (s *Sorter) Add(cols []*vector.Vector, rows []int32) {
	for c, col := range s.Cols {
		if col.Kind == vector.Bytes && s.Interns {
			s.interners[c].appendRows(col, cols[c], rows)
		} else {
			col.AppendShared(cols[c], rows)
		}
	}
	s.Rows += int32(len(rows))
}

// cachedBytes is the size of a heap that stays in the processor's cache.
var cachedBytes = threshold.Of(1<<20, 16)

// Gather makes out hold the first columns of a batch of rows, in that order. Their strings are fetched too, all together.
func (s *Sorter) Gather(out []*vector.Vector, rows []int32) {
	for c, col := range out {
		if col.Gather(s.Cols[c], rows); len(col.Heap) > cachedBytes {
			s.prefetched += ordering.Prefetch(col, vector.All(len(rows)), 0)
		}
	}
}

// AddKeyed is Add for the rows of a NewSorter.
func (s *Sorter) AddKeyed(cols []*vector.Vector, keys *vector.Vector, rows []int32) {
	s.input = append(append(s.input[:0], cols...), keys)
	s.Add(s.input, rows)
}

// Order returns the numbers of the rows, sorted. They are valid until the next call.
func (s *Sorter) Order(ctx context.Context) ([]int32, error) {
	return s.sorter.Sort(ctx, s.Keys, s.Rows)
}

// Empty drops the rows but keeps their memory, since fresh memory costs more than sorting does.
func (s *Sorter) Empty() {
	s.Rows = 0
	for _, col := range s.Cols {
		col.Reset(0)
	}
}

func (s *Sorter) Clear() {
	for _, col := range s.Cols {
		col.Words, col.Heap = col.Words[:cap(col.Words)], col.Heap[:cap(col.Heap)] // what Empty kept counts too
	}
	s.Store.Clear()
	s.sorter.Clear()
	for c := range s.interners {
		s.interners[c] = interner{isKey: s.interners[c].isKey}
	}
}

// Keep drops all but the given rows, which then come in that order.
func (s *Sorter) Keep(rows []int32) {
	kept := vector.Vector{}
	for _, col := range s.Cols {
		kept.Kind = col.Kind
		kept.Reset(0)
		kept.AppendShared(col, rows)
		col.Reset(0)
		col.Words, col.Nulls, col.Heap = append(col.Words, kept.Words...), append(col.Nulls, kept.Nulls...), append(col.Heap, kept.Heap...)
	}
	s.Rows = int32(len(rows))
}
