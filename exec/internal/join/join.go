package join

import (
	"context"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// New returns the operator of a Join.
func New(b operator.Builder, n *plan.Join) operator.Operator {
	if n.Provider != nil {
		return newMethodJoin(b, n)
	}
	switch n.Method {
	case plan.Lookup:
		return newLookupJoin(b, n)
	case plan.MergeJoin:
		return newMergeJoin(b, n)
	case plan.HashAlternatives:
		return newAlternativesJoin(b, n)
	}
	return newHashJoin(b, n) // with no keys, it is a nested loop
}

// pairing lays out the rows of a join: pairs of a left and a right row, with the columns that are read or yielded.
type pairing struct {
	ctx   context.Context
	kind  plan.JoinKind
	holds eval.Predicate
	// left and right have a vector for each column of that input, or nil if it is not wanted.
	left, right []*vector.Vector
	// cols has the wanted columns, the left ones first. Those are the left input's own while its rows stay in place.
	cols    []*vector.Vector
	layout  []expr.Var
	yielded []int // among cols
	out     vector.Batch
}

func newPairing(b operator.Builder, n *plan.Join, conditions []*expr.Expr) pairing {
	p := pairing{kind: n.Kind}
	wanted := expr.Columns(conditions...)
	if p.yieldsPairs() || n.Kind == plan.RightSemi || n.Kind == plan.RightAnti {
		wanted = wanted.Union(expr.SetOf(n.Columns()))
	}
	side := func(vars []expr.Var) []*vector.Vector {
		vectors := make([]*vector.Vector, len(vars))
		for c, v := range vars {
			if wanted.Has(v.ID) {
				vectors[c] = vector.New(v.Type.Kind)
				p.layout = append(p.layout, v)
				p.cols = append(p.cols, vectors[c])
			}
		}
		return vectors
	}
	p.left, p.right = side(n.Left.Columns()), side(n.Right.Columns())
	p.holds = b.Over(p.layout).Predicate(conditions...)
	if b.RowByRow(n) {
		p.holds = operator.EachRowInTurn(p.holds)
	}
	for _, v := range n.Columns() {
		if c := expr.Position(p.layout, v.ID); c >= 0 {
			p.yielded = append(p.yielded, c)
		}
	}
	return p
}

func (p *pairing) yieldsPairs() bool { return p.kind <= plan.Full }

// gatherSide fills one side's vectors from the given rows of cols.
func gatherSide(side, cols []*vector.Vector, rows []int32) {
	for c, v := range side {
		if v != nil {
			v.Gather(cols[c], rows)
		}
	}
}

// shareLeft makes the pairs' left columns be the given ones.
func (p *pairing) shareLeft(cols []*vector.Vector) {
	at := 0
	for c, v := range p.left {
		if v != nil {
			p.cols[at] = cols[c]
			at++
		}
	}
}

// gatherLeft makes the pairs' left columns hold the given rows of cols.
func (p *pairing) gatherLeft(cols []*vector.Vector, rows []int32) {
	gatherSide(p.left, cols, rows)
	p.shareLeft(p.left)
}

func nullSide(side []*vector.Vector, n int) {
	for _, v := range side {
		if v != nil {
			v.Fill(vector.Null, n)
		}
	}
}

func (p *pairing) yield(rows []int32) *vector.Batch {
	p.out.Cols, p.out.Rows = p.out.Cols[:0], rows
	for _, c := range p.yielded {
		p.out.Cols = append(p.out.Cols, p.cols[c])
	}
	return &p.out
}

// leftOver returns what the join yields for left rows whose matching is over, or nil.
func (p *pairing) leftOver(left *vector.Batch, matched []bool, scratch *vector.Batch) *vector.Batch {
	if p.kind != plan.Semi && !p.kind.KeepsUnmatchedLeft() {
		return nil
	}
	scratch.Cols, scratch.Rows = left.Cols, scratch.Rows[:0]
	for _, i := range left.Rows {
		if matched[i] == (p.kind == plan.Semi) {
			scratch.Rows = append(scratch.Rows, i)
		}
	}
	if scratch.Len() == 0 {
		return nil
	} else if !p.yieldsPairs() {
		return scratch
	}
	p.gatherLeft(left.Cols, scratch.Rows)
	nullSide(p.right, scratch.Len())
	return p.yield(vector.All(scratch.Len()))
}

func (p *pairing) letGo() {
	p.shareLeft(p.left)
	for _, v := range p.cols {
		v.Reset(0)
	}
}
