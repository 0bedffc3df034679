package optimizer

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// Statistics describes tables. That of a partitioned table covers all its partitions.
type Statistics interface {
	Rows(table *plan.Relation) float64
	// Column returns nil if nothing is known.
	Column(table *plan.Relation, position int) *ColumnStatistics
}

// ColumnStatistics describes a column.
type ColumnStatistics struct {
	Distinct, NullShare float64
	// Quantiles cut the values that are not NULL into runs of equal length. They may be absent.
	Quantiles []vector.Value
	// Sample is nil, or has the column of some rows, no more than a batch.
	Sample *vector.Vector
}

// origin is the table's column that a column's values come from.
type origin struct {
	table    *plan.Relation
	position int
}

func (o *optimizer) noteOrigins(node plan.Node) {
	copyOrigins := func(vars []expr.Var, values []*expr.Expr) {
		for i, v := range vars {
			if from, ok := o.origins[values[i].Bare().ID]; ok && values[i].Bare().Op == expr.Column {
				o.origins[v.ID] = from
			}
		}
	}
	switch n := node.(type) {
	case *plan.Scan:
		for i, position := range n.Positions {
			if position >= 0 {
				o.origins[n.Vars[i].ID] = origin{n.Relation, position}
			}
		}
	case *plan.Project:
		copyOrigins(n.Vars, n.Exprs)
	case *plan.Aggregate:
		copyOrigins(n.KeyVars, n.Keys)
	case *plan.With:
		o.withs[n.CTE] = n
	}
}

func (o *optimizer) statisticsOf(e *expr.Expr) *ColumnStatistics {
	if from, ok := o.origins[e.Bare().ID]; ok && e.Bare().Op == expr.Column {
		return o.Statistics.Column(from.table, from.position)
	}
	return nil
}

// The guesses, where nothing is known.
const (
	defaultDistinct = 200
	defaultRows     = 1000
	rangeShare      = 1.0 / 3
	unknownShare    = 0.25
)

func (o *optimizer) distinct(e *expr.Expr) float64 {
	if stats := o.statisticsOf(e); stats != nil {
		return max(1, stats.Distinct)
	}
	return defaultDistinct
}

// share estimates the fraction of rows that pass all the conditions.
func (o *optimizer) share(conditions ...*expr.Expr) float64 {
	share := 1.0
	// Both ends of a range cut from the same rows.
	ranges := map[expr.ColumnID]float64{}
	for _, e := range conditions {
		own := o.shareOfOne(e)
		var key *expr.Expr
		compare, limit := e.Versus(func(side *expr.Expr) bool { key = side; return side.Op == expr.Column })
		if compare == 0 || compare == builtin.Equal || compare == builtin.NotEqual || !limit.Fixed() {
			share *= own
		} else if other, ok := ranges[key.ID]; !ok {
			ranges[key.ID] = own
		} else if both := own + other - 1; isConst(limit) && both > 0 {
			ranges[key.ID] = both
		} else {
			ranges[key.ID] = own * other / 100
		}
	}
	for _, own := range ranges {
		share *= own
	}
	return share
}

// sampledShare tries a condition on a sample, if it reads one column and its other values are known.
// It fails if too few rows pass to tell.
func (o *optimizer) sampledShare(e *expr.Expr) (float64, bool) {
	if share, ok := o.sampled[e]; ok {
		return share, share > 0
	}
	var column *expr.Expr
	if key, _, _ := eval.WordTest(e); key != nil && key.Op == expr.Column && e.Comparison() != builtin.Equal || // quantiles are finer
		e.Volatility() != builtin.Immutable || e.Has(func(n *expr.Expr) bool {
		if n.Op == expr.Column && column == nil {
			column = n
		}
		return n.Op == expr.Column && n.ID != column.ID || n.Op == expr.Param || n.Op == expr.Outer
	}) || column == nil {
		return 0, false
	}
	from, known := o.origins[column.ID]
	o.sampled[e] = 0
	if !known || !o.large(4*o.Statistics.Rows(from.table)) {
		return 0, false
	}
	stats := o.statisticsOf(column)
	if stats == nil || stats.Sample == nil || stats.Sample.Kind != column.Type.Kind {
		return 0, false
	}
	holds := eval.Env{Session: o.Session}.Over([]expr.Var{column.Var()}).Predicate(e)
	passed, err := holds([]*vector.Vector{stats.Sample}, vector.All(stats.Sample.Len()))
	const telling = 4
	if err == nil && (len(passed) >= telling || e.Op == expr.Call && e.Comparison() == 0) {
		o.sampled[e] = max(0.5, float64(len(passed))) / float64(stats.Sample.Len())
	}
	return o.sampled[e], o.sampled[e] > 0
}

func (o *optimizer) shareOfOne(e *expr.Expr) float64 {
	if share, ok := o.sampledShare(e); ok {
		return share
	}
	switch e.Op {
	case expr.And:
		return o.share(e.Args...)
	case expr.Or:
		fails := 1.0
		for _, arg := range e.Args {
			fails *= 1 - o.shareOfOne(arg)
		}
		return 1 - fails
	case expr.Not:
		return 1 - o.shareOfOne(e.Args[0])
	case expr.IsNotNull:
		return 1 - o.shareOfOne(expr.New(expr.IsNull, e.Type, e.Args...))
	case expr.IsNull:
		if stats := o.statisticsOf(e.Args[0]); stats != nil {
			return stats.NullShare
		}
	case expr.In:
		return min(1, float64(len(e.Args)-1)/o.distinct(e.Args[0]))
	case expr.AnyOf:
		const typicalLength = 10
		return min(1, typicalLength/o.distinct(e.Args[0]))
	case expr.Call:
		if e.Comparison() != 0 {
			return o.shareOfComparison(e)
		}
	}
	return unknownShare
}

func (o *optimizer) shareOfComparison(e *expr.Expr) float64 {
	key, other, compare := e.Args[0], e.Args[1], e.Comparison()
	if key.Fixed() || o.statisticsOf(key) == nil && !other.Fixed() {
		key, other, compare = other, key, compare.Commuted()
	}
	equal := 1 / o.distinct(key)
	if stats := o.statisticsOf(other); stats != nil {
		equal = min(equal, 1/max(1, stats.Distinct))
	}
	switch compare {
	case builtin.Equal:
		return equal
	case builtin.NotEqual:
		return 1 - equal
	}
	stats := o.statisticsOf(key)
	o.sensitive = o.sensitive || stats != nil && other.HasOp(expr.Param)
	if stats == nil || len(stats.Quantiles) < 2 || !isConst(other) || other.Value.Null {
		return rangeShare
	}
	below := shareBelow(stats.Quantiles, other)
	if compare&builtin.Greater != 0 {
		below = 1 - below
	}
	return min(1, below+equal) * (1 - stats.NullShare)
}

// shareBelow places a constant among quantiles, in a straight line between two if they are numbers.
func shareBelow(quantiles []vector.Value, limit *expr.Expr) float64 {
	order, i := limit.Type.Order(), 0
	for i < len(quantiles) && order.Compare(quantiles[i], limit.Value) < 0 {
		i++
	}
	if i == 0 || i == len(quantiles) {
		return float64(min(i, 1))
	}
	number := map[vector.Kind]func(vector.Value) float64{
		vector.Int:     func(v vector.Value) float64 { return float64(v.Word) },
		vector.Float:   vector.Value.Float,
		vector.Decimal: decimal.ToFloat64,
	}[limit.Type.Kind]
	part := 0.5
	if number != nil {
		exact := (number(limit.Value) - number(quantiles[i-1])) / (number(quantiles[i]) - number(quantiles[i-1]))
		if exact >= 0 && exact <= 1 {
			part = exact
		}
	}
	return (float64(i-1) + part) / float64(len(quantiles)-1)
}

// rows estimates how many rows a node yields.
func (o *optimizer) rows(node plan.Node) (rows float64) {
	switch n := node.(type) {
	case *plan.Scan:
		rows = o.Statistics.Rows(n.Relation) * o.share(n.Filter...)
	case *plan.ForeignScan:
		rows = o.rows(n.Pushed)
	case *plan.Values:
		return float64(len(n.Rows))
	case *plan.Filter:
		rows = o.rows(n.Input) * o.share(n.Conditions...)
	case *plan.Join:
		rows = o.joinRows(n)
	case *plan.Aggregate:
		rows = 1
		for _, key := range n.Keys {
			rows *= o.distinct(key)
		}
		rows = min(rows, o.rows(n.Input))
	case *plan.Limit:
		rows = o.rows(n.Input)
		if n.Count != nil && isConst(n.Count) && !n.Count.Value.Null {
			rows = min(rows, float64(n.Count.Value.Word))
		}
		o.sensitive = o.sensitive || n.Count != nil && n.Count.HasOp(expr.Param) && !hasForeign(n)
	case *plan.ProjectSet:
		rows = o.rows(n.Input) * defaultRows
	case *plan.With:
		rows = o.rows(n.Input)
	case *plan.Custom:
		rows = n.Rows
	case *plan.CTEScan, *plan.CopySource:
		rows = defaultRows
	default:
		for _, input := range plan.Inputs(node) {
			rows += o.rows(input)
		}
	}
	return max(1, rows)
}

// joinShare is share for join conditions. The parts of a composite key are far from independent,
// so together they are taken to leave no fewer rows than a key of the smaller table would.
func (o *optimizer) joinShare(on []*expr.Expr) float64 {
	share := o.share(on...)
	equalities, rest := partitionBy(on, func(e *expr.Expr) bool { return e.Comparison() == builtin.Equal })
	if len(equalities) < 2 {
		return share
	}
	largestKey := 1.0
	for _, e := range equalities {
		a, b := o.origins[e.Args[0].Bare().ID], o.origins[e.Args[1].Bare().ID]
		largestKey = max(largestKey, 1/o.shareOfOne(e))
		if a.table != nil && b.table != nil {
			largestKey = max(largestKey, min(o.Statistics.Rows(a.table), o.Statistics.Rows(b.table)))
		}
	}
	return max(share, o.share(rest...)/largestKey)
}

func (o *optimizer) joinRows(n *plan.Join) float64 {
	left, right := o.rows(n.Left), o.rows(n.Right)
	pairs := left * right * o.joinShare(n.Conditions())
	switch n.Kind {
	case plan.Left:
		return max(pairs, left)
	case plan.Right:
		return max(pairs, right)
	case plan.Full:
		return max(pairs, left, right)
	case plan.Semi:
		return min(pairs, left)
	case plan.RightSemi:
		return min(pairs, right)
	case plan.Anti:
		return left / 2
	case plan.RightAnti:
		return right / 2
	}
	return pairs
}
