package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Assumption says which parameters a plan is for. It is right only if a Pruning reaches just these partitions,
// or else good only if an Estimate comes out in this class.
type Assumption struct {
	*Pruning
	Reached []bool
	// Lookup, if set, gives the Pruning's one value. The run must confirm it under its own snapshot.
	Lookup *KeyLookup

	Estimate *Estimate
	Class    uint8
}

// Estimate is a number of rows that depends on parameters, such as those in "id BETWEEN $1 AND $2".
type Estimate struct {
	Values []*expr.Expr
	// Classify gives its order of magnitude.
	Classify func(values func(int) (vector.Value, bool)) uint8
}

// Inputs are the values that decide it.
func (a *Assumption) Inputs() []*expr.Expr {
	if a.Estimate != nil {
		return a.Estimate.Values
	}
	return a.Values
}

// For returns the assumption that a plan for other values of the Inputs would make.
func (a Assumption) For(values func(int) (vector.Value, bool)) Assumption {
	if a.Estimate != nil {
		a.Class = a.Estimate.Classify(values)
	} else {
		a.Reached = a.Reach(values)
	}
	return a
}

// Asks reports whether two assumptions are about one question.
func (a Assumption) Asks(other Assumption) bool {
	if a.Estimate != nil || other.Estimate != nil {
		return a.Estimate != nil && other.Estimate != nil && slices.EqualFunc(a.Inputs(), other.Inputs(), (*expr.Expr).Equal)
	}
	return a.Equal(other.Pruning) && (a.Lookup == nil) == (other.Lookup == nil) && (a.Lookup == nil || a.Lookup.Index == other.Lookup.Index)
}
