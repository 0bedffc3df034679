package engine

import (
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/vector"
)

// transitionTables has those of the statements in hand, by number. No number is used twice.
type transitionTables struct {
	byNumber map[int64]*routine.RowSet
	last     int64
}

func (t *transitionTables) drop(numbers []int64) {
	for _, number := range numbers {
		t.byNumber[number].Close()
		delete(t.byNumber, number)
	}
}

// NewTransitionTable implements write.WriteHost.
func (s *Session) NewTransitionTable() routine.TransitionTable {
	t := &s.transitions
	if t.byNumber == nil {
		t.byNumber = map[int64]*routine.RowSet{}
	}
	t.last++
	t.byNumber[t.last] = routine.NewRowSet(s, s.values, vector.Bytes)
	s.statementEvents.tables = append(s.statementEvents.tables, t.last)
	return routine.TransitionTable{Number: t.last, Rows: t.byNumber[t.last]}
}

// TransitionTable implements builtin.Routines.
func (s *Session) TransitionTable(number int64) (builtin.RowSet, error) {
	if rows := s.transitions.byNumber[number]; rows != nil {
		return rows, nil
	} else if number != 0 {
		return nil, routine.ErrRowsGone
	}
	return nil, nil
}
