package join

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// hashJoin looks up each batch of left rows in a joinTable.
type hashJoin struct {
	matcher
	operator.Unary
	table    *joinTable
	parallel bool
	keys     *eval.List
	probe    *keyed.JoinProbe
	// bounds are those of the join's Band.
	bounds *eval.List
	// If the table spills, spilled yields the rows instead, from joins that joinRuns makes.
	spilled  operator.Operator
	dealing  bool
	joinRuns func(left, right operator.Operator, depth int) operator.Operator
}

func newHashJoin(b operator.Builder, n *plan.Join) operator.Operator {
	// The table is made first, and so a Gather prepares it first: the left input may use its filters.
	table := operator.Shared(b, n, n.Parallel, func() *joinTable { return newJoinTable(b, n, rightBuilder(b, n).Build(n.Right), 0) })
	b = withFilters(b, n, table.index.Filters)
	return probing(b, n, b.Build(n.Left), table)
}

// rightBuilder returns the builder of a right input that is read whole.
func rightBuilder(b operator.Builder, n *plan.Join) operator.Builder {
	if n.Parallel { // the leader reads it, before any worker starts
		b.Env.Session = b.Team.Session
	}
	return b.Eager()
}

// withFilters returns the builder of the left input, given a filter for each key.
func withFilters(b operator.Builder, n *plan.Join, byKey []keyed.Filter) operator.Builder {
	if len(n.Filters) > 0 {
		filters := map[*plan.RuntimeFilter]*keyed.Filter{}
		maps.Copy(filters, b.Filters)
		for _, f := range n.Filters {
			filters[f] = &byKey[f.Key]
		}
		b.Filters = filters
	}
	return b
}

func probing(b operator.Builder, n *plan.Join, left operator.Operator, table *joinTable) operator.Operator {
	j := &hashJoin{
		matcher: newMatcher(b, n, &table.chains), Unary: operator.Unary{Input: left}, table: table, parallel: n.Parallel && table.depth == 0,
		keys: b.Over(n.Left.Columns()).CompileList(n.LeftKeys), probe: keyed.NewJoinProbe(expr.Types(n.LeftKeys)),
		joinRuns: func(left, right operator.Operator, depth int) operator.Operator {
			return probing(b, n, left, newJoinTable(b, n, right, depth))
		},
	}
	if n.Band != nil {
		j.bounds = b.Over(n.Left.Columns()).CompileList(n.Band.Left[:])
	}
	return j
}

func (j *hashJoin) Open(ctx context.Context) error {
	j.ctx, j.in, j.rest = ctx, nil, keyed.Absent
	if !j.parallel {
		if err := j.table.Prepare(ctx); err != nil {
			return err
		}
	}
	if spill := j.table.spill; spill != nil {
		if j.dealing = spill.left.Enter(); !j.dealing {
			return nil
		}
	}
	j.table.probing.Add(1)
	return j.Input.Open(ctx)
}

func (j *hashJoin) Next() (out *vector.Batch, err error) {
	for out == nil && err == nil {
		switch err = operator.Stopped(j.ctx); {
		case err != nil:
		case j.table.spill != nil:
			return j.nextSpilled()
		case j.rest != keyed.Absent:
			return j.rightOver()
		case j.in == nil:
			err = j.readLeft()
		default:
			out, err = j.step()
		}
	}
	return out, err
}

func (j *hashJoin) readLeft() error {
	t := j.table
	if t.rows.Rows == 0 && !j.kind.KeepsUnmatchedLeft() {
		return io.EOF
	}
	in, err := j.Input.Next()
	if errors.Is(err, io.EOF) && t.tracks && t.leave() {
		j.rest = 0
		return nil
	} else if err != nil {
		return err
	}
	j.begin(in)
	if t.rows.Rows == 0 {
		j.pending = nil
		return nil
	} else if j.pending = in.Rows; t.band != nil && t.band.order != nil {
		j.findInBand(in)
		return nil
	} else if len(t.keyColumns) == 0 {
		j.stops = nil
		clear(j.heads)
		return nil
	}
	keys, err := j.keys.Eval(in.Cols, in.Rows)
	if err == nil {
		j.pending = t.index.Find(j.probe, keys, in.Rows, j.heads)
	}
	return err
}

func (j *hashJoin) findInBand(in *vector.Batch) {
	bounds, err := j.bounds.Eval(in.Cols, in.Rows)
	if err != nil { // the join's condition raises it, if any pair gets that far
		bounds = nil
	}
	j.stops = slices.Grow(j.stops[:0], len(j.heads))[:len(j.heads)]
	j.table.band.find(bounds, in.Rows, j.heads, j.stops)
}

func (j *hashJoin) Close() {
	j.Input.Close()
	if j.spilled != nil {
		j.spilled.Close()
		j.spilled = nil
	}
	j.letGo()
	if !j.parallel {
		j.table.Release()
	}
}
