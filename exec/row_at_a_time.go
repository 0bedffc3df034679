package exec

import (
	"context"

	"github.com/tributarydb/tributary/sql/vector"
)

// rowAtATime passes on its input one row at a time, so that what is above it finishes with each row before
// it starts on the next, and does nothing for a row that is never read.
type rowAtATime struct {
	unary
	rest []int32
	out  vector.Batch
}

func (t *rowAtATime) Open(ctx context.Context) error {
	t.rest = nil
	return t.input.Open(ctx)
}

func (t *rowAtATime) Next() (*vector.Batch, error) {
	if len(t.rest) == 0 {
		b, err := t.input.Next()
		if err != nil {
			return nil, err
		}
		t.out.Cols, t.rest = b.Cols, b.Rows
	}
	t.out.Rows, t.rest = t.rest[:1], t.rest[1:]
	return &t.out, nil
}
