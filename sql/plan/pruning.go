package plan

import (
	"reflect"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Placement says that a scan's rows are all in one partition of a table.
type Placement struct {
	Table *Relation
	// Keys are the table's partition keys, over the scan's columns. One that the scan cannot compute is nil.
	Keys      []*expr.Expr
	Partition int
}

// Pruning is what some conditions say of a partition key. It can be applied whenever more of its Values are known:
// while planning, when parameters are bound, and for each run of a plan.
type Pruning struct {
	Scheme *partition.Scheme
	// Values are Fixed.
	Values []*expr.Expr
	Test   KeyTest
}

// KeyTest holds if all its constraints do, and one test of each of its choices.
type KeyTest struct {
	Constraints []KeyConstraint
	Choices     [][]KeyTest
}

// KeyConstraint is a constraint whose value, unless it tests for NULL, is one of the Pruning's.
type KeyConstraint struct {
	partition.Constraint
	Index int
	// Array says that the value is an array, and the constraint holds for one of its elements.
	Array bool
}

// Reach reports for each partition whether it may hold a row that passes the test.
// value gives one of Values by its index, or false if that is not known.
func (p *Pruning) Reach(value func(int) (vector.Value, bool)) []bool {
	return p.reach(p.Test, nil, value)
}

func (p *Pruning) reach(test KeyTest, known []partition.Constraint, value func(int) (vector.Value, bool)) []bool {
	var arrays []partition.Constraint
	for _, c := range test.Constraints {
		ok := true
		if c.Test == 0 {
			c.Value, ok = value(c.Index)
		}
		if ok && c.Array && !c.Value.Null {
			arrays = append(arrays, c.Constraint)
		} else if ok {
			known = append(slices.Clip(known), c.Constraint)
		}
	}
	reached := p.Scheme.Prune(known)
	narrow := func(alternatives int, reach func(int) []bool) {
		some := make([]bool, len(reached))
		for a := range alternatives {
			for i, may := range reach(a) {
				some[i] = some[i] || may
			}
		}
		for i := range reached {
			reached[i] = reached[i] && some[i]
		}
	}
	for _, c := range arrays {
		elements := types.ReadArray(c.Value).Elements
		narrow(len(elements), func(a int) []bool {
			c.Value = elements[a]
			return p.Scheme.Prune(append(slices.Clip(known), c))
		})
	}
	for _, choice := range test.Choices {
		narrow(len(choice), func(a int) []bool { return p.reach(choice[a], known, value) })
	}
	return reached
}

// KeyLookup finds the distribution column of the row that has a global key, or NULL if there is none.
type KeyLookup struct {
	Table *Relation
	Index *Index
	// Values follow from the statement's parameters.
	Values []*expr.Expr
}

// RunPruning rules out some inputs of an Append at the start of each run.
type RunPruning struct {
	*Pruning
	// Partitions has, for each input, the partition that all its rows are in, or -1.
	Partitions []int
}

// Equal reports whether two prunings always reach the same partitions.
func (p *Pruning) Equal(other *Pruning) bool {
	return p.Scheme == other.Scheme && slices.EqualFunc(p.Values, other.Values, (*expr.Expr).Equal) && reflect.DeepEqual(p.Test, other.Test)
}
