package group

import (
	"context"

	"github.com/tributarydb/tributary/exec/internal/ordering"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// unique keeps the first of each run of rows with equal keys.
type unique struct {
	operator.Unary
	keys ordering.Boundaries
	out  vector.Batch
}

// NewUnique returns the operator of an Unique.
func NewUnique(b operator.Builder, n *plan.Unique) operator.Operator {
	keys := ordering.NewKeys(b.Over(n.Input.Columns()), plan.Ascending(n.Keys))
	return &unique{Unary: operator.Unary{Input: b.Build(n.Input)}, keys: ordering.Boundaries{Keys: keys}}
}

func (u *unique) Open(ctx context.Context) error {
	u.keys.Restart()
	return u.Input.Open(ctx)
}

func (u *unique) Next() (*vector.Batch, error) {
	for u.out.Rows = u.out.Rows[:0]; u.out.Len() == 0; {
		b, err := u.Input.Next()
		if err != nil {
			return nil, err
		}
		starts, err := u.keys.Find(b.Cols, b.Rows)
		if err != nil {
			return nil, err
		}
		u.out.Cols = b.Cols
		for k, i := range b.Rows {
			if starts[k] {
				u.out.Rows = append(u.out.Rows, i)
			}
		}
	}
	return &u.out, nil
}
