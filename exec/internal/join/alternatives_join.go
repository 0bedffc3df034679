package join

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// alternativesJoin joins on an OR of equalities, such as "team = home OR team = away". It indexes the right rows
// once for each branch, and looks up each batch of left rows in one index after another.
// A pair is tried only with the first branch whose keys it has equal, so none is yielded twice.
type alternativesJoin struct {
	matcher
	operator.Unary
	right    operator.Operator
	builders indexBuilders
	branches []joinBranch
	branch   int // the next one for the batch in hand
}

type joinBranch struct {
	leftKeys, rightKeys *eval.List
	// holds is the join's condition, for the pairs that no earlier branch has found.
	holds eval.Predicate
	keys  keyed.Store
	index keyed.JoinIndex
	probe *keyed.JoinProbe
	keyed.Chains
}

func newAlternativesJoin(b operator.Builder, n *plan.Join) operator.Operator {
	right := newChains(b, n)
	j := &alternativesJoin{matcher: newMatcher(b, n, &right), Unary: operator.Unary{Input: b.Build(n.Left)}, right: b.Eager().Build(n.Right)}
	j.builders = newIndexBuilders(b, n)
	var unseen []*expr.Expr
	for _, keys := range n.Alternatives {
		keyTypes := expr.Types(keys.RightKeys)
		j.branches = append(j.branches, joinBranch{
			leftKeys: b.Over(n.Left.Columns()).CompileList(keys.LeftKeys), rightKeys: b.Over(n.Right.Columns()).CompileList(keys.RightKeys),
			holds: b.Over(j.layout).Predicate(slices.Concat(unseen, n.On)...), keys: keyed.NewStore(types.Kinds(keyTypes)),
			index: keyed.NewJoinIndex(keyTypes, false), probe: keyed.NewJoinProbe(expr.Types(keys.LeftKeys)),
		})
		unseen = append(unseen, expr.NewNot(expr.New(expr.IsTrue, types.Bool, expr.Join(expr.And, keys.Keyed...))))
	}
	return j
}

func (j *alternativesJoin) Open(ctx context.Context) error {
	j.ctx, j.in, j.rest = ctx, nil, keyed.Absent
	if err := operator.RunAll(ctx, j.right, j.keep); err != nil {
		return err
	}
	for i := range j.branches {
		branch := &j.branches[i]
		var err error
		if branch.Chains, err = j.builders.build(&branch.index, branch.keys.Cols); err != nil {
			return err
		}
	}
	j.chains.resetMatches()
	return j.Input.Open(ctx)
}

func (j *alternativesJoin) keep(b *vector.Batch) error {
	size := j.chains.rows.Size() + vector.SharedSizeOf(b.Cols, b.Rows)
	for i := range j.branches {
		branch := &j.branches[i]
		keys, err := branch.rightKeys.Eval(b.Cols, b.Rows)
		if err != nil {
			return err
		}
		branch.keys.Add(keys, b.Rows)
		size += branch.keys.Size() + indexBytesPerRow*int64(branch.keys.Rows)
	}
	if err := j.chains.held.Set(size); err != nil {
		return err
	}
	j.chains.rows.Add(b.Cols, b.Rows)
	return nil
}

func (j *alternativesJoin) Next() (out *vector.Batch, err error) {
	for out == nil && err == nil {
		switch err = operator.Stopped(j.ctx); {
		case err != nil:
		case j.rest != keyed.Absent:
			return j.rightOver()
		case j.in == nil:
			err = j.readLeft()
		case len(j.pending) == 0 && j.branch < len(j.branches):
			err = j.search(&j.branches[j.branch])
			j.branch++
		default:
			out, err = j.step()
		}
	}
	return out, err
}

func (j *alternativesJoin) readLeft() error {
	in, err := j.Input.Next()
	if errors.Is(err, io.EOF) && j.chains.tracks {
		j.rest = 0
		return nil
	} else if err == nil {
		j.begin(in)
		j.pending, j.branch = nil, 0
	}
	return err
}

// search points the matcher at one branch's chains.
func (j *alternativesJoin) search(branch *joinBranch) error {
	if j.chains.rows.Rows == 0 {
		return nil
	}
	keys, err := branch.leftKeys.Eval(j.in.Cols, j.in.Rows)
	if err == nil {
		j.holds, j.chains.Next, j.chains.Unique = branch.holds, branch.Next, branch.Unique
		j.pending = branch.index.Find(branch.probe, keys, j.in.Rows, j.heads)
	}
	return err
}

func (j *alternativesJoin) Close() {
	j.Input.Close()
	j.letGo()
	j.chains.clear()
	for i := range j.branches {
		branch := &j.branches[i]
		branch.keys.Clear()
		branch.index.Clear()
		branch.Next = nil
	}
}
