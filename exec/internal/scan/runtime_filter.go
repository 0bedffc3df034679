package scan

import (
	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/vector"
)

// runtimeFilter is one scan's use of a keyed.Filter. It rests for a while whenever the filter has not been worth its cost.
type runtimeFilter struct {
	filter       *keyed.Filter
	column       int
	seen, passed int
	resting      int // batches
	kept         []int32
}

func (s *runtimeFilter) active() bool {
	s.resting--
	return s.filter.Ready && s.resting < 0
}

func (s *runtimeFilter) narrow(cols []*vector.Vector, rows []int32) ([]int32, error) {
	if cap(s.kept) < len(rows) {
		s.kept = make([]int32, vector.MaxRows)
	}
	// The word of a NULL means nothing, but the join drops such a row whether it passes or not.
	kept := s.filter.Narrow(s.kept, cols[s.column].Words, rows)
	const trial, rest = 4 * vector.MaxRows, 128
	s.seen, s.passed = s.seen+len(rows), s.passed+len(kept)
	if s.seen >= trial {
		if s.passed > s.seen*3/4 {
			s.resting = rest
		}
		s.seen, s.passed = 0, 0
	}
	return kept, nil
}
