package exec

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// spool keeps an operator's batches for several readers. It runs the operator only as far as they ask.
type spool struct {
	ctx    context.Context
	source Operator // nil if the batches are put there by someone else
	opened bool
	end    error // io.EOF, or the failure that every reader gets after the last batch
	rows   *Stash
	// generation changes whenever the rows may have.
	generation uint64
}

func (b builder) stash(node plan.Node) *Stash {
	return &Stash{file: b.spillFile(node), held: b.holding()}
}

// reach makes sure of a row, counting from 0, that is at most the first one not yet kept.
func (s *spool) reach(row int64) error {
	if row == s.rows.Rows() && s.source != nil && s.end == nil {
		s.end = s.extend()
	}
	if row >= s.rows.Rows() {
		return cmp.Or(s.end, io.EOF)
	}
	return nil
}

func (s *spool) extend() error {
	if !s.opened {
		s.opened = true
		if err := s.source.Open(s.ctx); err != nil {
			return err
		}
	}
	b, err := s.source.Next()
	if err != nil {
		return err
	}
	return s.rows.Add(b)
}

// spoolScan reads a spool from its start.
type spoolScan struct {
	leaf
	spool  *spool
	next   int64
	reader StashReader
	// claims is nil unless workers share the rows.
	claims *spoolClaims
}

// spoolClaims hands out the batches of a spool, which the leader has filled.
type spoolClaims struct {
	spool   *spool
	claimed atomic.Int64
}

func (c *spoolClaims) prepare(context.Context) (err error) {
	c.claimed.Store(0)
	for err == nil {
		err = c.spool.reach(c.spool.rows.Rows())
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (*spoolClaims) release() {}

func (b builder) spoolScan(n *plan.CTEScan) Operator {
	s := &spoolScan{spool: b.ctes[n.CTE]}
	if n.Parallel {
		s.claims = shared(b, n, true, func() *spoolClaims { return &spoolClaims{spool: s.spool} })
	}
	return s
}

func (s *spoolScan) Open(ctx context.Context) error {
	s.ctx, s.next, s.reader = ctx, 0, StashReader{}
	return nil
}

func (s *spoolScan) Next() (*vector.Batch, error) {
	if err := stopped(s.ctx); err != nil {
		return nil, err
	}
	if s.claims != nil {
		batch, starts := int(s.claims.claimed.Add(1)-1), s.spool.rows.starts
		if batch >= len(starts) {
			return nil, io.EOF
		}
		return s.reader.From(s.spool.rows, starts[batch])
	}
	if err := s.spool.reach(s.next); err != nil {
		return nil, err
	}
	b, err := s.reader.From(s.spool.rows, s.next)
	if err == nil {
		s.next += int64(b.Len())
	}
	return b, err
}

// with owns the spool of a WITH query.
type with struct {
	unary
	spool  *spool
	writes bool
}

func (b builder) with(n *plan.With) Operator {
	query := b
	query.mayStopEarly = !n.Writes && (b.mayStopEarly || plan.Any(n.Input, isLimit)) // it runs only as far as its readers ask
	s := &spool{source: query.buildAs(n.Query, n.CTE.Vars), rows: b.stash(n)}
	b.ctes[n.CTE] = s
	return &with{unary: unary{b.build(n.Input)}, spool: s, writes: n.Writes}
}

func (w *with) Open(ctx context.Context) error {
	w.spool.rows.Clear()
	*w.spool = spool{ctx: ctx, source: w.spool.source, rows: w.spool.rows, generation: w.spool.generation + 1}
	return w.input.Open(ctx)
}

func (w *with) Next() (*vector.Batch, error) {
	b, err := w.input.Next()
	if errors.Is(err, io.EOF) && w.writes {
		for err = nil; err == nil; {
			err = w.spool.reach(w.spool.rows.Rows())
		}
	}
	return b, err
}

func (w *with) Close() {
	w.input.Close()
	w.spool.source.Close()
	w.spool.rows.Clear()
}

// recursiveUnion yields the rows of start, and then runs step on the last round's rows until a round has none.
type recursiveUnion struct {
	ctx         context.Context
	start, step Operator
	current     Operator
	working     *spool
	round       *Stash
	seen        *keyed.Table // nil for UNION ALL
	probe       *keyed.Probe
	held        Holding
}

func (b builder) recursiveUnion(n *plan.RecursiveUnion) Operator {
	vars := n.Working.Vars
	r := &recursiveUnion{working: &spool{rows: b.stash(n)}, round: b.stash(n), held: b.holding()}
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
		if errors.Is(err, io.EOF) && r.round.Rows() > 0 {
			r.current.Close()
			r.working.rows.Clear()
			r.current, r.working.rows, r.round = r.step, r.round, r.working.rows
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
			if err := r.held.Set(r.seen.Size()); err != nil {
				return nil, err
			}
		}
		if b.Len() > 0 {
			return b, r.round.Add(b)
		}
	}
}

func (r *recursiveUnion) Close() {
	r.start.Close()
	r.step.Close()
	r.working.rows.Clear()
	r.round.Clear()
	if r.seen != nil {
		r.held.Release()
		r.seen.Clear()
	}
}
