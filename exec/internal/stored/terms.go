package stored

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// termEncoder computes the sets of terms of an inverted index, and tests its exclusion constraint if it has one.
type termEncoder struct {
	index   *plan.Index
	session builtin.Session
	exprs   *eval.List
	values  []*vector.Vector
	out     vector.Vector

	// The row that another is tested against has evaluators of its own. pair holds the other's values, and then this one's.
	otherCovered eval.Predicate
	otherExprs   *eval.List
	pair         *vector.Batch
	conflicts    eval.Predicate
}

func newTermEncoder(compiler eval.Compiler, ix *plan.Index) *termEncoder {
	keys := plan.KeyExprs(ix.Keys)
	e := &termEncoder{index: ix, session: compiler.Session, exprs: compiler.CompileList(keys), out: vector.Vector{Kind: vector.Bytes}}
	if ix.Excludes == nil {
		return e
	}
	var layout []expr.Var
	var tests []*expr.Expr
	for i, key := range slices.Concat(keys, keys) {
		layout = append(layout, expr.Var{ID: expr.ColumnID(i + 1), Type: key.Type})
	}
	for c, operator := range ix.Excludes {
		tests = append(tests, expr.NewCall(operator, layout[c].Expr(), layout[len(keys)+c].Expr()))
	}
	e.otherCovered, e.otherExprs = compiler.Predicate(ix.Predicate), compiler.CompileList(keys)
	e.pair, e.conflicts = vector.NewBatch(expr.Kinds(layout)), eval.Env{Session: e.session}.Over(layout).Predicate(tests...)
	return e
}

func (e *termEncoder) encode(cols []*vector.Vector, rows []int32) (_ *vector.Vector, err error) {
	if e.values, err = e.exprs.Eval(cols, rows); err != nil {
		return nil, err
	}
	e.out.Reset(vector.Extent(rows))
	var set []byte
	column := 0
	add := func(t []byte) { set = term.AppendToSet(set, column, t) }
	for _, i := range rows {
		for set, column = e.out.Heap, 0; column < len(e.values); column++ {
			before, terms := len(set), e.index.Supports[column].Terms
			if e.values[column].IsNull(i) {
				continue
			} else if terms != nil {
				terms(e.index.Keys[column].Expr.Type, e.values[column].Value(i), add)
			}
			if len(set) == before { // every value has a term
				add(nil)
			}
		}
		if len(set) == len(e.out.Heap) {
			e.out.SetNull(i)
		} else {
			e.out.SetTail(i, set)
		}
	}
	return &e.out, nil
}

// Constrains implements storage's Excluder: a NULL conflicts with nothing.
func (e *termEncoder) Constrains(i int32) bool {
	return !slices.ContainsFunc(e.values, func(v *vector.Vector) bool { return v.IsNull(i) })
}

// Candidates implements storage's Excluder.
func (e *termEncoder) Candidates(i int32) (term.Query, error) {
	var all []term.Query
	for c, operator := range e.index.Excludes {
		t := e.index.Keys[c].Expr.Type
		if strategy := e.index.Supports[c].Strategy(operator, true, t, t); strategy != nil {
			query, err := strategy.Query(index.Search{Session: e.session, Key: t, Operand: e.values[c].Value(i)})
			if all = append(all, query.In(c)); err != nil {
				return query, err
			}
		}
	}
	return term.All(all...), nil
}

// Conflicts implements storage's Excluder.
func (e *termEncoder) Conflicts(i int32, other *vector.Batch) (bool, error) {
	if rows, err := e.otherCovered(other.Cols, other.Rows); len(rows) == 0 || err != nil {
		return false, err
	}
	theirs, err := e.otherExprs.Eval(other.Cols, other.Rows)
	if err != nil {
		return false, err
	}
	e.pair.Reset(0)
	for c := range theirs {
		e.pair.Cols[c].Append(theirs[c].Value(0))
		e.pair.Cols[len(theirs)+c].Append(e.values[c].Value(i))
	}
	rows, err := e.conflicts(e.pair.Cols, vector.All(1))
	return len(rows) > 0, err
}
