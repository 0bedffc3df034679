package exec

import (
	"bytes"
	"context"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// unique keeps the first of each run of rows with equal keys.
type unique struct {
	unary
	keys *keyed.Encoder
	last []byte // empty before the first row, which no key is
	out  vector.Batch
}

func (b builder) unique(n *plan.Unique) Operator {
	return &unique{unary: unary{b.build(n.Input)}, keys: keyed.NewEncoder(b.over(n.Input.Columns()), plan.Ascending(n.Keys))}
}

func (u *unique) Open(ctx context.Context) error {
	u.last = u.last[:0]
	return u.input.Open(ctx)
}

func (u *unique) Next() (*vector.Batch, error) {
	for u.out.Rows = u.out.Rows[:0]; u.out.Len() == 0; {
		b, err := u.input.Next()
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
