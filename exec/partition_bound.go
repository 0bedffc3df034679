package exec

import (
	"context"

	"github.com/tributarydb/tributary/sql/expr"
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
func NewBoundTest(ctx context.Context, run *Run, partition *plan.Relation) (*BoundTest, error) {
	bound, err := standalone(ctx, run, partition)
	test := &BoundTest{bound: bound}
	for parent := partition.ParentRelation; parent != nil; parent = parent.ParentRelation {
		for _, v := range expr.Columns(parent.KeyExprs...).Filter(parent.Vars) {
			name := parent.Columns[expr.Position(parent.Vars, v.ID)].Name
			test.Columns, test.positions = append(test.Columns, name), append(test.positions, partition.Position(name))
		}
	}
	return test, err
}

// Outside counts the rows of a batch of Columns that are not within the bound.
func (t *BoundTest) Outside(b *vector.Batch) (int, error) {
	cols := make([]*vector.Vector, len(t.bound.Columns))
	for c, position := range t.positions {
		cols[position] = b.Cols[c]
	}
	strays, err := t.bound.strays(cols, b.Rows)
	return len(strays), err
}
