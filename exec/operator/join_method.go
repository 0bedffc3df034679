package operator

import (
	"github.com/tributarydb/tributary/sql/vector"
)

// JoinMethod is a way to find the pairs of a join with keys. It reads the right input to its end, once for all workers.
type JoinMethod func(right JoinInput) (JoinTable, error)

// ProvidesOperator implements plan.CustomProvider.
func (JoinMethod) ProvidesOperator() {}

// JoinTable is what a JoinMethod has built. Each worker calls it, with its share of the left input.
type JoinTable func(left JoinInput, out JoinOutput) error

// JoinInput is one side of a join, for one goroutine. Its batches have one more column, the hash of the keys.
type JoinInput interface {
	Resources() *Resources
	Next() (*vector.Batch, error)
	NewBatch() *vector.Batch
	Keys(*vector.Batch) ([]*vector.Vector, error)
}

// JoinOutput turns the pairs that may match into the join's rows.
type JoinOutput interface {
	// Pairs tests the keys and the other conditions of row lefts[i] and row rights[i], for each i. It marks the left rows that match, unless matched is nil.
	Pairs(left []*vector.Vector, lefts []int32, right []*vector.Vector, rights []int32, matched []bool) error
	// Finish takes left rows that have had all their pairs.
	Finish(left *vector.Batch, matched []bool) error
}
