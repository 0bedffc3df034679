// Package estimate guesses how many rows a plan yields, from samples of its tables. A wrong guess costs time, and changes no answer.
//   - The selectivity of a condition is the fraction of rows that pass it. Conditions are taken to be independent.
//   - Of two columns that a join equates, the one with fewer distinct values is taken to have only values of the other.
//
// It is not offered as API.
package estimate

import (
	"github.com/tributarydb/tributary/sql/builtin"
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
	Distinct, NullFraction float64
	// RowsPerValue is how often a value occurs in a page that has it, or 0 if that is not known.
	RowsPerValue float64
	// Quantiles cut the values that are not NULL into runs of equal length. They may be absent.
	Quantiles []vector.Value
	// Sample is nil, or has the column of some rows, no more than a batch.
	Sample *vector.Vector
}

// The guesses, where nothing is known.
const (
	defaultDistinct = 200
	// DefaultRows is that of a function's rows, or of a LIMIT that is not yet known.
	DefaultRows      = 1000
	rangeSelectivity = 1.0 / 3
	// UnknownSelectivity is that of a condition of which nothing is known.
	UnknownSelectivity = 0.25
)

// Estimator serves one statement.
type Estimator struct {
	// Correct, if not nil, may replace the guess for a node. Those for the nodes above start from what it returns.
	Correct func(node plan.Node, guess float64) float64
	// ParamValues, if not nil, are the values of the parameters, to peek at.
	ParamValues []vector.Value

	statistics Statistics
	session    builtin.Session
	large      func(rows float64) bool
	// known remembers each node's estimate, until Forget.
	known map[plan.Node]*relation
	// sampled remembers the selectivity of conditions that have been tried on a sample, or 0 if that told nothing.
	sampled map[*expr.Expr]float64
	// tried remembers how many results functions have had on one.
	tried       map[*expr.Expr]float64
	peeks       []peek
	wantsParams bool
}

// New returns an estimator. large says which tables are worth trying conditions on a sample of.
func New(statistics Statistics, session builtin.Session, large func(rows float64) bool) *Estimator {
	return &Estimator{
		statistics: statistics, session: session, large: large,
		known: map[plan.Node]*relation{}, sampled: map[*expr.Expr]float64{}, tried: map[*expr.Expr]float64{},
	}
}

// Forget drops the estimates made so far. It follows each pass, and any move of conditions within one.
func (e *Estimator) Forget() { clear(e.known) }

// WantParamsIf notes that a choice would have been better made with the values of the statement's parameters.
func (e *Estimator) WantParamsIf(it bool) { e.wantsParams = e.wantsParams || it }

// WantsParams reports whether that has been noted. Such a plan is not kept for other values.
func (e *Estimator) WantsParams() bool { return e.wantsParams }

// RowsWanted estimates the sum of a limit's count and offset, either of which may be nil.
func RowsWanted(terms ...*expr.Expr) (wanted float64) {
	for _, e := range terms {
		if e != nil && e.IsConst() && !e.Value.Null {
			wanted += float64(e.Value.Word)
		} else if e != nil {
			wanted += DefaultRows
		}
	}
	return wanted
}
