package subquery

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// spoolScan reads a spool from its start.
type spoolScan struct {
	operator.Leaf
	spool  *operator.Spool
	next   int64
	reader operator.TupleReader
	// claims is nil unless workers share the rows.
	claims *spoolClaims
}

// spoolClaims hands out the batches of a spool, which the leader has filled.
type spoolClaims struct {
	spool   *operator.Spool
	claimed atomic.Int64
}

func (c *spoolClaims) Prepare(context.Context) (err error) {
	c.claimed.Store(0)
	for err == nil {
		err = c.spool.Reach(c.spool.Rows.Rows())
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (*spoolClaims) Release() {}

// NewCTEScan returns the operator of a CTEScan.
func NewCTEScan(b operator.Builder, n *plan.CTEScan) operator.Operator {
	s := &spoolScan{spool: b.Ctes[n.CTE]}
	if n.Parallel {
		s.claims = operator.Shared(b, n, true, func() *spoolClaims { return &spoolClaims{spool: s.spool} })
	}
	return s
}

func (s *spoolScan) Open(ctx context.Context) error {
	s.Ctx, s.next, s.reader = ctx, 0, operator.TupleReader{}
	return nil
}

func (s *spoolScan) Next() (*vector.Batch, error) {
	if err := operator.Stopped(s.Ctx); err != nil {
		return nil, err
	}
	if s.claims != nil {
		batch, starts := int(s.claims.claimed.Add(1)-1), s.spool.Rows.Starts
		if batch >= len(starts) {
			return nil, io.EOF
		}
		return s.reader.From(s.spool.Rows, starts[batch])
	}
	if err := s.spool.Reach(s.next); err != nil {
		return nil, err
	}
	b, err := s.reader.From(s.spool.Rows, s.next)
	if err == nil {
		s.next += int64(b.Len())
	}
	return b, err
}

// with owns the spool of a WITH query.
type with struct {
	operator.Unary
	spool  *operator.Spool
	writes bool
}

// NewWith returns the operator of a With.
func NewWith(b operator.Builder, n *plan.With) operator.Operator {
	query := b
	limited := plan.Any(n.Input, isLimit) // it runs only as far as its readers ask
	query.MayStopEarly, query.IfStepwise = !n.Writes && (b.MayStopEarly || limited), b.IfStepwise && !limited
	s := &operator.Spool{Source: query.BuildAs(n.Query, n.CTE.Vars), Rows: b.TupleStore(n)}
	b.Ctes[n.CTE] = s
	return &with{Unary: operator.Unary{Input: b.Build(n.Input)}, spool: s, writes: n.Writes}
}

func (w *with) Open(ctx context.Context) error {
	w.spool.Rows.Clear()
	*w.spool = operator.Spool{Ctx: ctx, Source: w.spool.Source, Rows: w.spool.Rows, Generation: w.spool.Generation + 1}
	return w.Input.Open(ctx)
}

func (w *with) Next() (*vector.Batch, error) {
	b, err := w.Input.Next()
	if errors.Is(err, io.EOF) && w.writes {
		for err = nil; err == nil; {
			err = w.spool.Reach(w.spool.Rows.Rows())
		}
	}
	return b, err
}

func (w *with) Close() {
	w.Input.Close()
	w.spool.Source.Close()
	w.spool.Rows.Clear()
}

// recursiveUnion yields the rows of start, and then runs step on the last round's rows until a round has none.
type recursiveUnion struct {
	ctx         context.Context
	start, step operator.Operator
	current     operator.Operator
	working     *operator.Spool
	round       *operator.TupleStore
	seen        *keyed.Table // nil for UNION ALL
	probe       *keyed.Probe
	held        operator.Holding
}

// NewRecursiveUnion returns the operator of a RecursiveUnion.
func NewRecursiveUnion(b operator.Builder, n *plan.RecursiveUnion) operator.Operator {
	vars := n.Working.Vars
	r := &recursiveUnion{working: &operator.Spool{Rows: b.TupleStore(n)}, round: b.TupleStore(n), held: b.Holding()}
	b.Ctes[n.Working] = r.working
	r.start, r.step = b.BuildAs(n.Start, vars), b.BuildAs(n.Step, vars)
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
			r.working.Rows.Clear()
			r.current, r.working.Rows, r.round = r.step, r.round, r.working.Rows
			r.working.Generation++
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
	r.working.Rows.Clear()
	r.round.Clear()
	if r.seen != nil {
		r.held.Release()
		r.seen.Clear()
	}
}

func isLimit(node plan.Node) bool {
	_, ok := node.(*plan.Limit)
	return ok
}
