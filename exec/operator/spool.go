package operator

import (
	"cmp"
	"context"
	"io"

	"github.com/tributarydb/tributary/sql/plan"
)

// Spool keeps an operator's batches for several readers. It runs the operator only as far as they ask.
type Spool struct {
	Ctx    context.Context
	Source Operator // nil if the batches are put there by someone else
	opened bool
	end    error // io.EOF, or the failure that every reader gets after the last batch
	Rows   *TupleStore
	// Generation changes whenever the rows may have.
	Generation uint64
}

// TupleStore returns an empty one for a node.
func (b Builder) TupleStore(node plan.Node) *TupleStore {
	return &TupleStore{file: b.SpillFile(node), held: b.Holding()}
}

// Reach makes sure of a row, counting from 0, that is at most the first one not yet kept.
func (s *Spool) Reach(row int64) error {
	if row == s.Rows.Rows() && s.Source != nil && s.end == nil {
		s.end = s.extend()
	}
	if row >= s.Rows.Rows() {
		return cmp.Or(s.end, io.EOF)
	}
	return nil
}

func (s *Spool) extend() error {
	if !s.opened {
		s.opened = true
		if err := s.Source.Open(s.Ctx); err != nil {
			return err
		}
	}
	b, err := s.Source.Next()
	if err != nil {
		return err
	}
	return s.Rows.Add(b)
}
