package estimate

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// The rows within a range or a LIMIT depend on its parameters, and planning for each run would cost more than reading a few.
// So the estimator peeks at the parameters, but keeps only a class of sizes. The plan then suits all values in that class.

// Each class has up to classRatio times the rows of the one before. The first has up to fewRows.
const classRatio = 4

var fewRows = threshold.Of[float64](32, 2)

func classOf(rows float64) (class uint8) {
	for most := fewRows; rows > most; most *= classRatio {
		class++
	}
	return class
}

// peek is an estimate that the plan assumes. columns has that of each of its values, if they bound ranges.
type peek struct {
	plan.Assumption
	columns []*ColumnStatistics
}

// Assumptions lists the classes that the estimates so far are for.
func (e *Estimator) Assumptions() (all []plan.Assumption) {
	for _, p := range e.peeks {
		all = append(all, p.Assumption)
	}
	return all
}

// HasPeeked reports whether there are any.
func (e *Estimator) HasPeeked() bool { return len(e.peeks) > 0 }

// knownWhenBound reports whether a value follows from the parameters alone.
func knownWhenBound(x *expr.Expr) bool {
	return x.Fixed() && x.Volatility() == builtin.Immutable && !x.HasOp(expr.Outer)
}

// peekAt returns the rows that are typical of the class which count gives for the values at hand.
func (e *Estimator) peekAt(values []*expr.Expr, columns []*ColumnStatistics, count func(values func(int) (vector.Value, bool)) float64) float64 {
	assumed := plan.Assumption{Estimate: &plan.Estimate{
		Values:   values,
		Classify: func(values func(int) (vector.Value, bool)) uint8 { return classOf(count(values)) },
	}}
	i := slices.IndexFunc(e.peeks, func(p peek) bool { return p.Asks(assumed) && slices.Equal(p.columns, columns) })
	if i < 0 {
		assumed = assumed.For(eval.Env{Session: e.session, Params: &e.ParamValues}.Over(nil).Known(values, knownWhenBound))
		i, e.peeks = len(e.peeks), append(e.peeks, peek{assumed, columns})
	}
	return fewRows * math.Pow(classRatio, float64(e.peeks[i].Class)-0.5)
}

// PeekAtLimit is RowsWanted, with the help of the parameters. It reports false if one is of no help.
func (e *Estimator) PeekAtLimit(terms ...*expr.Expr) (rows float64, ok bool) {
	terms = slices.DeleteFunc(slices.Clone(terms), func(x *expr.Expr) bool { return x == nil })
	if !expr.HasParam(terms...) {
		return RowsWanted(terms...), true
	} else if e.ParamValues == nil || slices.ContainsFunc(terms, func(x *expr.Expr) bool { return !knownWhenBound(x) }) {
		return RowsWanted(terms...), false
	}
	return e.peekAt(terms, nil, func(values func(int) (vector.Value, bool)) (sum float64) {
		for i := range terms {
			v, known := values(i)
			if !known || v.Null {
				return math.MaxInt64
			}
			sum += float64(v.Word)
		}
		return sum
	}), true
}

// columnRange is some bounds on one column of a local table.
type columnRange struct {
	column *expr.Expr
	values
	conditions []*expr.Expr
	compares   []builtin.Comparison
	limits     []*expr.Expr
}

// parameterRanges gathers the conditions that bound a column by parameters, with the others that bound it.
func (e *Estimator) parameterRanges(r *relation, conditions []*expr.Expr) (ranges []columnRange) {
	if e.ParamValues == nil {
		return nil
	}
	for _, condition := range conditions {
		var key *expr.Expr
		compare, limit := condition.Versus(func(side *expr.Expr) bool { key = side; return side.Op == expr.Column })
		if compare == 0 || compare == builtin.Equal || compare == builtin.NotEqual || !knownWhenBound(limit) {
			continue
		}
		i := slices.IndexFunc(ranges, func(c columnRange) bool { return c.column.ID == key.ID })
		if i < 0 {
			i, ranges = len(ranges), append(ranges, columnRange{column: key, values: e.valuesOf(r, key)})
		}
		c := &ranges[i]
		c.conditions, c.compares, c.limits = append(c.conditions, condition), append(c.compares, compare), append(c.limits, limit)
	}
	return slices.DeleteFunc(ranges, func(c columnRange) bool {
		if !expr.HasParam(c.limits...) || c.stats == nil || len(c.stats.Quantiles) < 2 || c.origin == nil {
			return true
		}
		scan, _ := c.origin.node.(*plan.Scan)
		return scan == nil || scan.Relation.Kind != catalog.Heap || scan.Relation.IsDistributed()
	})
}

// ofRanges estimates the fraction of rows that are within any of some ranges.
func (e *Estimator) ofRanges(ranges ...columnRange) float64 {
	var limits []*expr.Expr
	var columns []*ColumnStatistics
	rows := 1.0
	for i := range ranges {
		c := &ranges[i]
		limits, columns, rows = append(limits, c.limits...), append(columns, c.stats), max(rows, c.tableRows)
	}
	return min(1, e.peekAt(limits, columns, func(values func(int) (vector.Value, bool)) (sum float64) {
		first := 0
		for i := range ranges {
			sum, first = sum+ranges[i].fraction(values, first), first+len(ranges[i].limits)
		}
		return rows * min(1, sum)
	})/rows)
}

// fraction takes the values of the limits from first on.
func (c *columnRange) fraction(values func(int) (vector.Value, bool), first int) float64 {
	from, to := 0.0, 1.0
	for i, limit := range c.limits {
		v, known := values(first + i)
		switch {
		case !known:
		case v.Null:
			return 0
		case c.compares[i]&builtin.Greater != 0:
			from = max(from, fractionBelow(c.stats.Quantiles, limit.Type, v, false))
		default:
			to = min(to, fractionBelow(c.stats.Quantiles, limit.Type, v, true))
		}
	}
	return min(1, max(0, to-from)+1/c.distinct) * (1 - c.stats.NullFraction)
}

// ofParameterRanges takes the ranges of parameters out of some conditions that must all hold, and estimates them.
func (e *Estimator) ofParameterRanges(r *relation, conditions []*expr.Expr) (selectivity float64, others []*expr.Expr) {
	selectivity = 1
	for _, c := range e.parameterRanges(r, conditions) {
		_, conditions = expr.Partition(conditions, func(x *expr.Expr) bool { return slices.Contains(c.conditions, x) })
		selectivity *= e.ofRanges(c)
	}
	return selectivity, conditions
}

// ofParameterArms does so for the arms of an OR. They share one class, or each mix of classes would need a plan.
func (e *Estimator) ofParameterArms(r *relation, arms []*expr.Expr) (selectivity float64, others []*expr.Expr) {
	var ranges []columnRange
	for _, arm := range arms {
		conditions := expr.Conjuncts(arm)
		if own := e.parameterRanges(r, conditions); len(own) == 1 && len(own[0].conditions) == len(conditions) {
			ranges = append(ranges, own[0])
		} else {
			others = append(others, arm)
		}
	}
	if len(ranges) == 0 {
		return 0, others
	}
	return e.ofRanges(ranges...), others
}
