package group

import (
	"bytes"
	"context"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// unique keeps the first of each run of rows with equal keys.
type unique struct {
	operator.Unary
	keys *keyed.Encoder
	last []byte // empty before the first row, which no key is
	out  vector.Batch
}

// NewUnique returns the operator of an Unique.
func NewUnique(b operator.Builder, n *plan.Unique) operator.Operator {
	return &unique{Unary: operator.Unary{Input: b.Build(n.Input)}, keys: keyed.NewEncoder(b.Over(n.Input.Columns()), plan.Ascending(n.Keys))}
}

func (u *unique) Open(ctx context.Context) error {
	u.last = u.last[:0]
	return u.Input.Open(ctx)
}

func (u *unique) Next() (*vector.Batch, error) {
	for u.out.Rows = u.out.Rows[:0]; u.out.Len() == 0; {
		b, err := u.Input.Next()
		if err != nil {
			return nil, err
		}
		keys, err := u.keys.Encode(b.Cols, b.Rows)
		if err != nil {
			return nil, err
		}
		u.out.Cols = b.Cols
		for _, i := range b.Rows {
			if key := keys.Bytes(i); !bytes.Equal(key, u.last) {
				u.last = append(u.last[:0], key...)
				u.out.Rows = append(u.out.Rows, i)
			}
		}
	}
	return &u.out, nil
}
