package exec

import (
	"github.com/tributarydb/tributary/sql/vector"
)

// rowStore holds any number of rows in memory, by column.
type rowStore struct {
	cols []*vector.Vector
	rows int32
}

func newRowStore(kinds []vector.Kind) rowStore { return rowStore{cols: vector.NewBatch(kinds).Cols} }

func (s *rowStore) add(cols []*vector.Vector, rows []int32) {
	for c, col := range s.cols {
		col.AppendRows(cols[c], rows)
	}
	s.rows += int32(len(rows))
}

func (s *rowStore) size() (bytes int64) {
	for _, col := range s.cols {
		bytes += int64(col.Size())
	}
	return bytes
}

// gather makes out hold the given rows, in that order.
func (s *rowStore) gather(out []*vector.Vector, rows []int32) {
	for c, col := range s.cols {
		out[c].Gather(col, rows)
	}
}

// keptBytes is how much memory an operator may keep for its next run.
const keptBytes = 64 << 10

func (s *rowStore) clear() {
	s.rows = 0
	for _, col := range s.cols {
		if col.Size() > keptBytes {
			*col = vector.Vector{Kind: col.Kind}
		}
		col.Reset(0)
	}
}

// sequence makes rows hold the numbers from to to-1.
func sequence(rows []int32, from, to int32) []int32 {
	for rows = rows[:0]; from < to; from++ {
		rows = append(rows, from)
	}
	return rows
}

// letGo ends a batch's borrowing, so that it does not keep a large heap alive after its run.
func letGo(b *vector.Batch) { b.Reset(0) }
