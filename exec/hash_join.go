package exec

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// hashJoin looks up each batch of left rows in a joinTable.
type hashJoin struct {
	pairing
	unary
	right    *joinTable
	parallel bool
	keys     *eval.List
	probe    *keyProbe
	// firstMatch is set if one key match settles a left row.
	firstMatch bool
	// If the table spills, spilled yields the rows instead, from joins that joinRuns makes.
	spilled  Operator
	joinRuns func(left, right Operator, depth int) Operator

	in      *vector.Batch // nil between batches
	pending []int32       // its rows that have a chain to follow
	at      int32         // in the chain of the first of them
	matched []bool
	live    []int32

	lefts, rights []int32
	scratch       vector.Batch
	rest          int32 // the next right row to consider once the left input has ended, or absent until then
}

func (b builder) hashJoin(n *plan.Join) Operator {
	left := b.build(n.Left)
	return b.probing(n, left, shared(b, n, n.Parallel, func() *joinTable { return b.joinTable(n, b.eager().build(n.Right), 0) }))
}

func (b builder) probing(n *plan.Join, left Operator, right *joinTable) Operator {
	return &hashJoin{
		pairing: b.newPairing(n), unary: unary{left}, right: right, parallel: n.Parallel && right.depth == 0,
		keys: b.over(n.Left.Columns()).CompileList(n.LeftKeys), probe: newKeyProbe(expr.Types(n.LeftKeys)),
		firstMatch: len(n.On) == 0 && (n.Kind == plan.Semi || n.Kind == plan.Anti),
		joinRuns: func(left, right Operator, depth int) Operator {
			return b.probing(n, left, b.joinTable(n, right, depth))
		},
	}
}

func (j *hashJoin) Open(ctx context.Context) error {
	j.ctx, j.in, j.rest = ctx, nil, absent
	if !j.parallel {
		if err := j.right.prepare(ctx); err != nil {
			return err
		}
	}
	j.right.probing.Add(1)
	return j.input.Open(ctx)
}

func (j *hashJoin) Next() (out *vector.Batch, err error) {
	for out == nil && err == nil {
		switch err = stopped(j.ctx); {
		case err != nil:
		case j.spilled != nil:
			return j.spilled.Next()
		case j.right.spill != nil:
			j.spilled, err = j.spillLeft(j.ctx)
		case j.rest != absent:
			return j.rightOver()
		case j.in == nil:
			err = j.readLeft()
		case len(j.pending) > 0:
			out, err = j.match()
		default:
			out, j.in = j.leftOver(j.in, j.matched, &j.scratch), nil
		}
	}
	return out, err
}

func (j *hashJoin) readLeft() (err error) {
	right := j.right
	if right.rows.rows == 0 && j.kind != plan.Left && j.kind != plan.Full && j.kind != plan.Anti {
		return io.EOF
	}
	in, err := j.input.Next()
	if errors.Is(err, io.EOF) && right.tracks && right.leave() {
		j.rest = 0
		return nil
	} else if err != nil {
		return err
	}
	n := vector.Extent(in.Rows)
	j.in, j.at, j.matched = in, absent, slices.Grow(j.matched[:0], n)[:n]
	clear(j.matched)
	if j.pending = in.Rows; !right.keyed {
		return nil
	}
	keys, err := j.keys.Eval(in.Cols, in.Rows)
	if err != nil {
		return err
	}
	rows := eval.NonNull(&j.live, keys, in.Rows)
	j.probe.find(right.table, keys, rows)
	j.live = slices.Grow(j.live[:0], len(rows))[:len(rows)]
	found := 0
	for _, i := range rows {
		j.live[found] = i
		found += int(vector.BoolWord(j.probe.ids[i] != absent))
	}
	j.pending = j.live[:found]
	return nil
}

// candidates lists the next batch of pairs whose keys are equal.
func (j *hashJoin) candidates() {
	lefts, rights, right := j.lefts[:0], j.rights[:0], j.right
	settles := j.kind == plan.Semi || j.kind == plan.Anti
	for len(j.pending) > 0 && len(lefts) < vector.MaxRows {
		i, at := j.pending[0], j.at
		if at == absent && right.keyed {
			at = right.first[j.probe.ids[i]]
		} else if at == absent {
			at = right.first[0]
		}
		if at != absent && settles && (j.firstMatch || j.matched[i]) {
			j.matched[i], at = true, absent
		}
		for ; at != absent && len(lefts) < vector.MaxRows; at = right.next[at] {
			lefts, rights = append(lefts, i), append(rights, at)
		}
		if j.at = at; at == absent {
			j.pending = j.pending[1:]
		}
	}
	j.lefts, j.rights = lefts, rights
}

func (j *hashJoin) match() (*vector.Batch, error) {
	if j.candidates(); len(j.lefts) == 0 {
		return nil, nil
	}
	gatherSide(j.left, j.in.Cols, j.lefts)
	gatherSide(j.pairing.right, j.right.rows.cols, j.rights)
	passed, err := j.holds(j.cols, vector.All(len(j.lefts)))
	for k := 0; k < len(passed) && j.kind != plan.Inner; k++ {
		j.matched[j.lefts[passed[k]]] = true
		if row := j.rights[passed[k]]; j.right.tracks && !j.right.matched[row].Load() {
			j.right.matched[row].Store(true)
		}
	}
	if err != nil || len(passed) == 0 || !j.yieldsPairs() {
		return nil, err
	}
	return j.yield(passed), nil
}

// rightOver yields the right rows that the join wants once all matching is over.
func (j *hashJoin) rightOver() (*vector.Batch, error) {
	j.rights = j.rights[:0]
	for ; j.rest < j.right.rows.rows && len(j.rights) < vector.MaxRows; j.rest++ {
		if j.right.matched[j.rest].Load() == (j.kind == plan.RightSemi) {
			j.rights = append(j.rights, j.rest)
		}
	}
	if len(j.rights) == 0 {
		return nil, io.EOF
	}
	nullSide(j.left, len(j.rights))
	gatherSide(j.pairing.right, j.right.rows.cols, j.rights)
	return j.yield(vector.All(len(j.rights))), nil
}

func (j *hashJoin) Close() {
	j.input.Close()
	if j.spilled != nil {
		j.spilled.Close()
		j.spilled = nil
	}
	if j.letGo(); !j.parallel {
		j.right.release()
	}
}
