package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// values describes what a column or an expression holds.
type values struct {
	distinct float64
	// stats and tableRows are those of the table's column that the values come from, if they do.
	stats     *ColumnStatistics
	tableRows float64
	// origin is the scan or the grouping that made them. It is nil if nothing is known.
	origin *relation
}

var unknownValues = values{distinct: defaultDistinct}

// gapsBeside is how many of another column's values lie in the range of an integer column, for each of its own.
// Weekly rows meet one in seven days of a calendar, however the calendar is filtered.
func (v values) gapsBeside(other values, t types.Type) float64 {
	if v.stats == nil || other.stats == nil || len(v.stats.Quantiles) < 2 || t.Kind != vector.Int {
		return 1
	}
	span := float64(v.stats.Quantiles[len(v.stats.Quantiles)-1].Word) - float64(v.stats.Quantiles[0].Word) + 1
	return max(1, min(span, other.stats.Distinct)/max(1, v.stats.Distinct))
}

// valuesOf describes an expression over a relation's columns.
func (e *Estimator) valuesOf(r *relation, x *expr.Expr) values {
	if x = x.Bare(); x.Op == expr.Column {
		if v, found := e.column(r, x.ID); found {
			return v
		}
		return unknownValues
	} else if x.Fixed() {
		return values{distinct: 1}
	} else if x.Type.Is(types.Bool) {
		return values{distinct: 2}
	}
	// A function has no more results than it has arguments.
	most := values{}
	x.Walk(func(n *expr.Expr) {
		if n.Op == expr.Column {
			if v := e.valuesOf(r, n); v.distinct > most.distinct {
				most = values{distinct: min(v.distinct, e.results(x, v)), origin: v.origin}
			}
		}
	})
	return cmp.Or(most, unknownValues)
}

// column follows a column down to where it is made. Filters there bound its distinct values.
// Joins on the way do not: they keep a random part of the rows, so the chance that two rows agree stays as it was.
func (e *Estimator) column(r *relation, id expr.ColumnID) (v values, found bool) {
	switch n := r.node.(type) {
	case *plan.Scan:
		i := expr.Position(n.Vars, id)
		if i < 0 {
			return v, false
		}
		v = e.stored(n, n.Positions[i], r)
		if !math.IsInf(r.rows, 1) { // the rows after the scan's filter
			v.distinct = min(v.distinct, listed(id, n.Filter...))
		}
	case *plan.Project:
		if i := expr.Position(n.Vars, id); i >= 0 {
			return e.valuesOf(r.inputs[0], n.Exprs[i]), true
		}
		return v, false
	case *plan.Aggregate:
		if i := expr.Position(n.KeyVars, id); i >= 0 {
			v = e.valuesOf(r.inputs[0], n.Keys[i])
			v.tableRows = r.rows
		} else if expr.Position(n.Columns(), id) >= 0 {
			v = values{distinct: r.rows, origin: r}
		} else {
			return v, false
		}
	case *plan.CTEScan:
		i := expr.Position(n.Vars, id)
		if i < 0 || len(r.inputs) == 0 {
			return unknownValues, i >= 0
		}
		return e.valuesOf(r.inputs[0], n.CTE.Vars[i].Expr()), true
	case *plan.Append:
		if expr.Position(n.Vars, id) < 0 {
			return v, false
		}
		v = e.united(r, id)
	case *plan.Values:
		return values{distinct: max(1, r.rows), origin: r}, expr.Position(n.Vars, id) >= 0
	default:
		for i := len(r.inputs) - 1; i >= 0 && !found; i-- { // the right side of a join is the shallower
			v, found = e.column(r.inputs[i], id)
		}
		if _, joins := n.(*plan.Join); joins || n == nil || !found {
			return v, found
		}
	}
	v.distinct = max(1, min(v.distinct, r.rows))
	return v, true
}

// listed returns how many values some conditions leave to a column by naming them, or infinity.
func listed(id expr.ColumnID, conditions ...*expr.Expr) float64 {
	isKey := func(x *expr.Expr) bool { return x.Op == expr.Column && x.ID == id }
	fewest := math.Inf(1)
	for _, x := range conditions {
		count := math.Inf(1)
		switch compare, other := x.Versus(isKey); {
		case compare == builtin.Equal && other.Fixed():
			count = 1
		case x.Op == expr.In && isKey(x.Args[0].Bare()):
			count = float64(len(x.Args) - 1)
		case x.Op == expr.And:
			count = listed(id, x.Args...)
		case x.Op == expr.Or:
			count = 0
			for i, arg := range x.Args {
				const compared = 16 // arms repeat when each reader of a WITH query has added its own
				if !slices.ContainsFunc(x.Args[:min(i, compared)], arg.Equal) {
					count += listed(id, arg)
				}
			}
		}
		fewest = min(fewest, count)
	}
	return fewest
}

// stored describes a table's column. A partition's is taken from its whole table, which is sampled once for all.
func (e *Estimator) stored(scan *plan.Scan, position int, r *relation) values {
	table := scan.Relation
	if len(scan.Path) > 0 && position >= 0 {
		table = scan.Path[0].Table
		position = table.Match(&scan.Relation.Columns[position])
	}
	v := values{distinct: defaultDistinct, origin: r, tableRows: e.statistics.Rows(table)}
	if position >= 0 {
		v.stats = e.statistics.Column(table, position)
	}
	if v.stats != nil {
		if owner := scan.Relation.Owner; owner != nil && position == table.KeyPosition() { // each value is in one shard
			v.stats = new(*v.stats)
			v.stats.Distinct = max(1, v.stats.Distinct*float64(len(scan.Relation.Members()))/float64(len(owner.Shards)))
		}
		v.distinct = v.stats.Distinct
		if scan.Secured { // the estimates in EXPLAIN must not tell which values the hidden rows have
			v.stats = &ColumnStatistics{Distinct: v.stats.Distinct, NullFraction: v.stats.NullFraction}
		}
	}
	return v
}

// united describes a column of an Append by the most varied of its first few inputs.
func (e *Estimator) united(r *relation, id expr.ColumnID) (most values) {
	const inputsAsked = 8
	for _, input := range r.inputs[:min(len(r.inputs), inputsAsked)] {
		if v, _ := e.column(input, id); v.distinct > most.distinct {
			most = v
		}
	}
	switch {
	case most.distinct == 1: // such as a tag for each branch of a UNION
		most.distinct = float64(len(r.inputs))
	case most.stats != nil && len(props.Placements(r.inputs[0].node, 0)) > 0:
		most.distinct, most.origin = most.stats.Distinct, r
	}
	return most
}
