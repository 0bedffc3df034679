package write

import (
	"context"

	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// BoundTest tries the rows of a table on the bound of a partition, which includes those of the partition's ancestors.
type BoundTest struct {
	bound *table
	// Columns names those that it reads.
	Columns   []string
	positions []int
}

// NewBoundTest prepares one.
func NewBoundTest(ctx context.Context, run *Writes, partition *plan.Relation) (*BoundTest, error) {
	bound, err := standalone(ctx, run, partition)
	test := &BoundTest{bound: bound, positions: partition.BoundPositions()}
	for _, position := range test.positions {
		test.Columns = append(test.Columns, partition.Columns[position].Name)
	}
	return test, err
}

// Outside counts the rows of a batch of Columns that are not within the bound.
func (t *BoundTest) Outside(b *vector.Batch) (int, error) {
	cols := make([]*vector.Vector, len(t.bound.Columns))
	for c, position := range t.positions {
		cols[position] = b.Cols[c]
	}
	outsideBound, err := t.bound.outsideBound(cols, b.Rows)
	return len(outsideBound), err
}
