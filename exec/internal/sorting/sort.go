package sorting

import (
	"context"
	"errors"
	"io"

	"github.com/tributarydb/tributary/exec/internal/ordering"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// sorting orders its input. Below a limit it keeps only the rows that can still be among the first.
// Past work_mem it writes sorted runs to a file, and merges them.
type sorting struct {
	operator.Unary
	ctx       context.Context
	keys      *ordering.Keys
	batchSize int
	workMem   int64
	held      operator.Holding

	top top

	// parts is nil unless workers trade their rows. Each part that this one claims is then sorted by itself.
	parts *parts

	rows   *buffer
	loaded bool
	order  []int32
	out    *vector.Batch

	runs   Runs
	merger operator.Operator
}

// New returns the operator of a Sort.
func New(b operator.Builder, n *plan.Sort) operator.Operator {
	layout := n.Input.Columns()
	s := &sorting{
		keys:      ordering.NewKeys(b.Over(layout), n.Keys),
		batchSize: b.Run.Settings.BatchSize, workMem: b.Run.WorkMem(), held: b.Holding(),
		rows: newBuffer(layout, n.Keys), out: vector.NewBatch(expr.Kinds(layout)),
	}
	s.top.compile(b, n)
	s.rows.Interns = len(n.Bound) == 0
	s.runs = Runs{File: b.SpillFile(n), WithKeys: func(run operator.Operator) operator.Operator { return s.rows.withKeys(b.Env.Session, run) }}
	b.Cutoff = &s.top.cutoff
	s.Unary = b.Eager().Input(n, n.Input)
	if n.GroupBound != nil {
		s.Input = newGroupFilter(b, n, s.Input)
	}
	if n.Parallel {
		s.parts = newParts(b, n, s.Input)
		s.Input = s.parts
	}
	return s
}

func (s *sorting) Open(ctx context.Context) error {
	s.ctx, s.loaded = ctx, false
	s.top.cutoff.Clear()
	return s.Input.Open(ctx)
}

// load reads the input, or one part of it, and makes ready to yield it in order.
func (s *sorting) load() (err error) {
	s.rows.Empty()
	if err := s.top.start(); err != nil {
		return err
	}
	if err := operator.Drain(s.Input, s.add); err != nil {
		return err
	}
	if s.runs.Empty() {
		s.order, err = s.rows.Order(s.ctx)
		s.order = s.top.first(s.rows.Keys, s.order)
		return err
	}
	if err := s.writeRun(); err != nil {
		return err
	}
	s.rows.Clear()
	s.held.Release()
	if s.merger, err = s.runs.Merge(s.ctx, len(s.out.Cols), s.batchSize); err != nil {
		return err
	}
	return s.merger.Open(s.ctx)
}

func (s *sorting) add(b *vector.Batch) error {
	keys, err := s.keys.Eval(b.Cols, b.Rows)
	if err != nil {
		return err
	}
	rows, err := s.top.admit(s.ctx, keys, b.Rows)
	if err != nil {
		return err
	}
	cols := s.rows.join(b.Cols, keys)
	// The memory of the last run is kept for the next.
	if err := s.held.Set(max(s.rows.Footprint()+vector.SharedSizeOf(cols, rows), s.held.Size)); err != nil {
		return err
	}
	s.rows.Add(cols, rows)
	if s.held.Outgrows(s.rows.Footprint(), s.workMem) {
		return s.writeRun()
	}
	return s.top.trim(s.ctx, s.rows.Sorter)
}

func (s *sorting) writeRun() error {
	if err := s.runs.Write(s.ctx, s.rows.Sorter, s.top.runLimit()); err != nil {
		return err
	}
	if s.rows.Footprint() > s.workMem {
		s.rows.Empty()
	} else { // the last run, or one that makes way for other holders
		s.rows.Clear()
		s.held.Release()
	}
	return nil
}

func (s *sorting) Next() (*vector.Batch, error) {
	for {
		if s.loaded {
			if b, err := s.nextSorted(); s.parts == nil || !errors.Is(err, io.EOF) {
				return b, err
			}
			s.endMerge()
		}
		if s.parts != nil {
			if err := s.parts.claim(); err != nil {
				return nil, err
			}
		}
		if err := s.load(); err != nil {
			return nil, err
		}
		s.loaded = true
	}
}

func (s *sorting) nextSorted() (*vector.Batch, error) {
	if s.merger != nil {
		return s.merger.Next()
	}
	n := min(len(s.order), s.batchSize)
	if n == 0 {
		return nil, io.EOF
	}
	s.rows.Gather(s.out.Cols, s.order[:n])
	s.out.Rows, s.order = vector.All(n), s.order[n:]
	return s.out, operator.Stopped(s.ctx)
}

func (s *sorting) endMerge() {
	s.runs.Close()
	s.merger = nil
}

func (s *sorting) Close() {
	s.Input.Close()
	s.rows.Clear()
	s.held.Release()
	s.top.cutoff.Clear()
	operator.LetGo(s.out)
	s.endMerge()
	s.order = nil
}
