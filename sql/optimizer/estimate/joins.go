package estimate

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// Term is what is known of one join condition. The search for a join order combines the same terms many times.
type Term struct {
	Selectivity float64
	// KeyValues is 0 unless it is an equality. Then it is the most combinations that a composite key with this part may have.
	KeyValues float64
}

// Terms describes conditions over the columns of some nodes.
func (e *Estimator) Terms(nodes []plan.Node, conditions []*expr.Expr) []Term {
	all := &relation{}
	for _, node := range nodes {
		all.inputs = append(all.inputs, e.of(node))
	}
	return e.terms(all, conditions)
}

func (e *Estimator) terms(r *relation, conditions []*expr.Expr) []Term {
	terms := make([]Term, len(conditions))
	for i, x := range conditions {
		terms[i].Selectivity = e.selectivityOfOne(r, x)
		if x.Comparison() == builtin.Equal || x.Op == expr.NotDistinct {
			a, b := e.valuesOf(r, x.Args[0]), e.valuesOf(r, x.Args[1])
			terms[i].KeyValues = max(1/terms[i].Selectivity, min(a.tableRows, b.tableRows))
		}
	}
	return terms
}

// Combine returns the fraction of pairs that meet all of some terms. The parts of a composite key are far from
// independent, so together they are taken to leave no fewer rows than a key of the smaller table would.
func Combine(terms []Term) float64 {
	equalities, others, keyValues := 1.0, 1.0, 1.0
	for _, term := range terms {
		if term.KeyValues > 0 {
			equalities, keyValues = equalities*term.Selectivity, max(keyValues, term.KeyValues)
		} else {
			others *= term.Selectivity
		}
	}
	return max(equalities, 1/keyValues) * others
}

func (e *Estimator) joinRows(n *plan.Join, r *relation) float64 {
	left, right := r.inputs[0].rows, r.inputs[1].rows
	switch n.Kind {
	case plan.Semi, plan.Anti:
		return left * e.KeptFraction(n.Kind, []plan.Node{n.Left}, n.Right, n.Conditions())
	case plan.RightSemi, plan.RightAnti:
		return right * e.KeptFraction(n.Kind.Swapped(), []plan.Node{n.Right}, n.Left, n.Conditions())
	}
	rows := left * right * Combine(e.terms(r, n.Conditions()))
	if n.Kind.KeepsUnmatchedLeft() {
		rows = max(rows, left)
	}
	if n.Kind.KeepsUnmatchedRight() {
		rows = max(rows, right)
	}
	return rows
}

// KeptFraction estimates the fraction of rows that a Semi or an Anti join keeps. Those rows have the columns of some nodes.
// A row has a match if its key is among the other side's, however many rows have that key.
func (e *Estimator) KeptFraction(kind plan.JoinKind, nodes []plan.Node, other plan.Node, on []*expr.Expr) float64 {
	own, theirs, columns := &relation{}, e.of(other), plan.ColumnSet(other)
	for _, node := range nodes {
		own.inputs = append(own.inputs, e.of(node))
	}
	matched := 1.0
	for _, x := range on {
		if key, otherKey := x.Equated(expr.Columns(x).Without(columns), columns); key != nil {
			matched = min(matched, min(e.valuesOf(theirs, otherKey).distinct, theirs.rows)/e.valuesOf(own, key).distinct)
		}
	}
	if kind == plan.Semi {
		return matched
	}
	const fewestUnmatched = 0.2 // a query that asks for them expects some
	return max(1-matched, fewestUnmatched)
}
