package keyed

import (
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// Store holds any number of rows in memory, by column.
type Store struct {
	Cols []*vector.Vector
	Rows int32
}

func NewStore(kinds []vector.Kind) Store { return Store{Cols: vector.NewBatch(kinds).Cols} }

func (s *Store) Add(cols []*vector.Vector, rows []int32) {
	for c, col := range s.Cols {
		col.AppendShared(cols[c], rows)
	}
	s.Rows += int32(len(rows))
}

func (s *Store) Size() (bytes int64) {
	for _, col := range s.Cols {
		bytes += int64(col.Size())
	}
	return bytes
}

// Gather makes out hold the given rows, in that order.
func (s *Store) Gather(out []*vector.Vector, rows []int32) {
	for c, col := range s.Cols {
		out[c].Gather(col, rows)
	}
}

// keptBytes is how much memory an operator may keep for its next run.
var keptBytes = threshold.Of(64<<10, 16)

func (s *Store) Clear() {
	s.Rows = 0
	for _, col := range s.Cols {
		if col.Size() > keptBytes {
			*col = vector.Vector{Kind: col.Kind}
		}
		col.Reset(0)
	}
}
