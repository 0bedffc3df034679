package exec

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// spool keeps an operator's batches for several readers. It runs the operator only as far as they ask.
type spool struct {
	ctx     context.Context
	source  Operator // nil if the batches are put there by someone else
	opened  bool
	end     error // io.EOF, or the failure that every reader gets after the last batch
	batches []*vector.Batch
	// generation changes whenever the rows may have.
	generation uint64
}

func (s *spool) batch(i int) (*vector.Batch, error) {
	if i == len(s.batches) && s.source != nil && s.end == nil {
		s.end = s.extend()
	}
	if i >= len(s.batches) {
		return nil, cmp.Or(s.end, io.EOF)
	}
	return s.batches[i], nil
}

func (s *spool) extend() error {
	if !s.opened {
		s.opened = true
		if err := s.source.Open(s.ctx); err != nil {
			return err
		}
	}
	b, err := s.source.Next()
	if err == nil {
		s.batches = append(s.batches, b.Clone())
	}
	return err
}

// spoolScan reads a spool from its start.
type spoolScan struct {
	leaf
	spool *spool
	next  int
}

func (s *spoolScan) Open(ctx context.Context) error {
	s.ctx, s.next = ctx, 0
	return nil
}

func (s *spoolScan) Next() (*vector.Batch, error) {
	if err := stopped(s.ctx); err != nil {
		return nil, err
	}
	s.next++
	return s.spool.batch(s.next - 1)
}

// with owns the spool of a WITH query.
type with struct {
	unary
	spool  *spool
	writes bool
}

func (b builder) with(n *plan.With) Operator {
	s := &spool{source: b.eager().buildAs(n.Query, n.CTE.Vars)}
	b.ctes[n.CTE] = s
	return &with{unary: unary{b.build(n.Input)}, spool: s, writes: n.Writes}
}

func (w *with) Open(ctx context.Context) error {
	*w.spool = spool{ctx: ctx, source: w.spool.source, generation: w.spool.generation + 1}
	return w.input.Open(ctx)
}

func (w *with) Next() (*vector.Batch, error) {
	b, err := w.input.Next()
	if errors.Is(err, io.EOF) && w.writes {
		for err = nil; err == nil; {
			_, err = w.spool.batch(len(w.spool.batches))
		}
	}
	return b, err
}

func (w *with) Close() {
	w.input.Close()
	w.spool.source.Close()
	w.spool.batches = nil
}

// recursiveUnion yields the rows of start, and then runs step on the last round's rows until a round has none.
type recursiveUnion struct {
	ctx         context.Context
	start, step Operator
	current     Operator
	working     *spool
	round       []*vector.Batch
	seen        *keyed.Table // nil for UNION ALL
	probe       *keyed.Probe
}

func (b builder) recursiveUnion(n *plan.RecursiveUnion) Operator {
	vars := n.Working.Vars
	r := &recursiveUnion{working: &spool{}}
	b.ctes[n.Working] = r.working
	r.start, r.step = b.buildAs(n.Start, vars), b.buildAs(n.Step, vars)
	if rowTypes := expr.Types(expr.Exprs(vars)); n.Distinct {
		r.seen, r.probe = keyed.NewTable(rowTypes), keyed.NewProbe(rowTypes)
	}
	return r
}

func (r *recursiveUnion) Open(ctx context.Context) error {
	r.ctx, r.current = ctx, r.start
	return r.start.Open(ctx)
}

func (r *recursiveUnion) Next() (*vector.Batch, error) {
	for {
		b, err := r.current.Next()
		if errors.Is(err, io.EOF) && len(r.round) > 0 {
			r.current.Close()
			r.current, r.working.batches, r.round = r.step, r.round, nil
			r.working.generation++
			if err = r.step.Open(r.ctx); err == nil {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		if r.seen != nil {
			r.probe.Add(r.seen, b.Cols, b.Rows)
			b = &vector.Batch{Cols: b.Cols, Rows: r.probe.Added}
		}
		if b.Len() > 0 {
			r.round = append(r.round, b.Clone())
			return b, nil
		}
	}
}

func (r *recursiveUnion) Close() {
	r.start.Close()
	r.step.Close()
	if r.working.batches, r.round = nil, nil; r.seen != nil {
		r.seen.Clear()
	}
}
