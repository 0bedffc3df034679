package routine

import (
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
)

// RowSet is a function's result or a transition table. It spills, and implements builtin.RowSet.
type RowSet struct {
	pager  *operator.Pager
	values *operator.PagedColumn // nil once it is closed
}

// NewRowSet returns an empty set of values of a kind.
func NewRowSet(host operator.Host, values *settings.Values, kind vector.Kind) *RowSet {
	pager := operator.NewPager(host, values)
	return &RowSet{pager, pager.Column(kind)}
}

// ErrRowsGone is for a cursor that has outlived the trigger which opened it.
var ErrRowsGone = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot read a transition table after its statement has ended")

// Add appends a copy of a value.
func (s *RowSet) Add(v vector.Value) error {
	s.values.Append(v)
	return s.pager.Err()
}

// Read implements builtin.RowSet.
func (s *RowSet) Read(out *vector.Vector, from int32, limit int) (int, error) {
	if s.values == nil {
		return 0, ErrRowsGone
	} else if from == s.values.Len() {
		return 0, nil
	}
	page, first := s.values.Page(from)
	n := min(limit, page.Len()-int(from-first))
	for i := range int32(n) {
		out.Append(page.Value(from - first + i))
	}
	return n, s.pager.Err()
}

// Close implements builtin.RowSet.
func (s *RowSet) Close() {
	s.pager.Close()
	s.values = nil
}

// Transition holds the transition tables of one command.
type Transition struct{ Old, New TransitionTable }

// TransitionTable is a set of rows, and the number by which statements ask their session for it. Its zero value is empty.
type TransitionTable struct {
	Number int64
	Rows   *RowSet
}
