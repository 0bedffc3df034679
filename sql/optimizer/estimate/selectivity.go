package estimate

import (
	"math"
	"slices"
	"sort"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// ScanSelectivity estimates the fraction of a table's rows that pass some conditions over a scan's columns.
func (e *Estimator) ScanSelectivity(scan *plan.Scan, conditions ...*expr.Expr) float64 {
	return e.selectivity(&relation{node: scan, rows: math.Inf(1)}, conditions)
}

// Selectivity estimates the fraction of a node's rows that pass some conditions.
func (e *Estimator) Selectivity(node plan.Node, conditions ...*expr.Expr) float64 {
	return e.selectivity(e.of(node), conditions)
}

func (e *Estimator) selectivity(r *relation, conditions []*expr.Expr) float64 {
	// The two ends of a range cut from the same rows, so their selectivities are not multiplied.
	type bounded struct {
		column      expr.ColumnID
		selectivity float64
	}
	var ranges []bounded
	all, conditions := e.ofParameterRanges(r, conditions)
	for _, condition := range conditions {
		own := e.selectivityOfOne(r, condition)
		var key *expr.Expr
		compare, limit := condition.Versus(func(side *expr.Expr) bool { key = side; return side.Op == expr.Column })
		if compare == 0 || compare == builtin.Equal || compare == builtin.NotEqual || !limit.Fixed() {
			all *= own
		} else if i := slices.IndexFunc(ranges, func(b bounded) bool { return b.column == key.ID }); i < 0 {
			ranges = append(ranges, bounded{key.ID, own})
		} else if both := own + ranges[i].selectivity - 1; limit.IsConst() && both > 0 {
			ranges[i].selectivity = both
		} else { // a range that is not known, or too short to tell, is taken to be narrow
			ranges[i].selectivity *= own / 100
		}
	}
	for _, b := range ranges {
		all *= b.selectivity
	}
	return all
}

func (e *Estimator) selectivityOfOne(r *relation, x *expr.Expr) float64 {
	if selectivity := e.onSample(r, x); selectivity > 0 {
		return selectivity
	}
	switch x.Op {
	case expr.And:
		return e.selectivity(r, x.Args)
	case expr.Or:
		within, arms := e.ofParameterArms(r, x.Args)
		fails := 1 - within
		for _, arg := range arms {
			fails *= 1 - e.selectivityOfOne(r, arg)
		}
		return 1 - fails
	case expr.Not:
		return 1 - e.selectivityOfOne(r, x.Args[0])
	case expr.IsTrue:
		return e.selectivityOfOne(r, x.Args[0])
	case expr.IsNotNull:
		return 1 - e.selectivityOfOne(r, expr.New(expr.IsNull, x.Type, x.Args...))
	case expr.IsNull:
		// Above an outer join, a column has NULLs that its table does not.
		if _, stored := r.node.(*plan.Scan); stored {
			if stats := e.valuesOf(r, x.Args[0]).stats; stats != nil {
				return stats.NullFraction
			}
		}
	case expr.In:
		return min(1, float64(len(x.Args)-1)/e.valuesOf(r, x.Args[0]).distinct)
	case expr.AnyOf:
		length := 10.0
		if list := x.Args[1]; list.IsConst() && !list.Value.Null {
			length = float64(len(types.ReadArray(list.Value).Elements))
		}
		return min(1, length/e.valuesOf(r, x.Args[0]).distinct)
	case expr.NotDistinct:
		return e.ofComparison(r, x.Args[0], builtin.Equal, x.Args[1])
	case expr.Call:
		if x.Comparison() != 0 {
			return e.ofComparison(r, x.Args[0], x.Comparison(), x.Args[1])
		}
	}
	return UnknownSelectivity
}

// costlyCall is not tried on a sample: parsing every document of one would take longer than a search of an index does.
const costlyCall = 1000

// onSample tries a condition on a sample, if it reads one column and its other values are known.
// It returns 0 if it cannot, or if too few rows pass to tell.
func (e *Estimator) onSample(r *relation, x *expr.Expr) float64 {
	if selectivity, ok := e.sampled[x]; ok {
		return selectivity
	}
	column := columnOfFunction(x, expr.CanFail)
	if key, _, _ := eval.WordTest(x); column == nil || x.CallCost() >= costlyCall || key != nil && key.Op == expr.Column && x.Comparison() != builtin.Equal { // quantiles are finer
		return 0
	} else if scan, ok := r.node.(*plan.Scan); !ok || len(scan.Path) == 0 && !e.large(4*e.statistics.Rows(scan.Relation)) {
		return 0
	}
	e.sampled[x] = 0
	v := e.valuesOf(r, column)
	if v.stats == nil || v.stats.Sample == nil || v.stats.Sample.Kind != column.Type.Kind || !e.large(4*v.tableRows) {
		return 0
	}
	sample := v.stats.Sample
	holds := eval.Env{Session: e.session}.Over([]expr.Var{column.Var()}).Predicate(x)
	passed, err := holds([]*vector.Vector{sample}, vector.All(sample.Len()))
	const telling = 4
	if err == nil && (len(passed) >= telling || x.Op == expr.Call && x.Comparison() == 0) {
		e.sampled[x] = max(0.5, float64(len(passed))) / float64(sample.Len())
	}
	return e.sampled[x]
}

// columnOfFunction returns the column that an expression reads, if it reads no other value and has no other effects than some.
func columnOfFunction(x *expr.Expr, allowed expr.Effects) (column *expr.Expr) {
	if x.Effects()&^allowed != 0 || x.Has(func(n *expr.Expr) bool {
		if n.Op == expr.Column && column == nil {
			column = n
		}
		return n.Op == expr.Column && n.ID != column.ID || n.Op == expr.Param || n.Op == expr.Outer
	}) {
		return nil
	}
	return column
}

func (e *Estimator) ofComparison(r *relation, key *expr.Expr, compare builtin.Comparison, other *expr.Expr) float64 {
	if key.Fixed() {
		key, other, compare = other, key, compare.Commuted()
	}
	own, theirs := e.valuesOf(r, key), e.valuesOf(r, other)
	equal := 1 / max(own.distinct*own.gapsBeside(theirs, key.Type), theirs.distinct*theirs.gapsBeside(own, other.Type))
	switch compare {
	case builtin.Equal:
		return equal
	case builtin.NotEqual:
		return max(1-equal, 0.5)
	}
	stats := own.stats
	e.WantParamsIf(stats != nil && other.HasOp(expr.Param))
	if stats == nil || len(stats.Quantiles) < 2 || !other.IsConst() || other.Value.Null {
		return rangeSelectivity
	}
	below := fractionBelow(stats.Quantiles, other.Type, other.Value, false)
	if compare&builtin.Greater != 0 {
		below = 1 - below
	}
	return min(1, below+equal) * (1 - stats.NullFraction)
}

// fractionBelow places a value among quantiles, in a straight line between two if they are numbers. orEqual puts it after those that equal it.
func fractionBelow(quantiles []vector.Value, t types.Type, limit vector.Value, orEqual bool) float64 {
	order := t.Order()
	i := sort.Search(len(quantiles), func(i int) bool { return order.Compare(quantiles[i], limit) >= int(vector.BoolWord(orEqual)) })
	if i == 0 || i == len(quantiles) {
		return float64(min(i, 1))
	}
	var number func(vector.Value) float64
	switch t.Kind {
	case vector.Int:
		number = func(v vector.Value) float64 { return float64(v.Word) }
	case vector.Float:
		number = vector.Value.Float
	case vector.Decimal:
		number = decimal.ToFloat64
	}
	part := 0.5
	if number != nil {
		exact := (number(limit) - number(quantiles[i-1])) / (number(quantiles[i]) - number(quantiles[i-1]))
		if exact >= 0 && exact <= 1 {
			part = exact
		}
	}
	return (float64(i-1) + part) / float64(len(quantiles)-1)
}
