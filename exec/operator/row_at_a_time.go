package operator

import (
	"context"

	"github.com/tributarydb/tributary/sql/vector"
)

// RowAtATime passes on its input one row at a time, so that what is above it finishes with each row before
// it starts on the next, and does nothing for a row that is never read.
type RowAtATime struct {
	Unary
	// only, unless nil, says whether to split batches at all.
	only *bool
	rest []int32
	out  vector.Batch
}

func (t *RowAtATime) Open(ctx context.Context) error {
	t.rest = nil
	return t.Input.Open(ctx)
}

func (t *RowAtATime) Next() (*vector.Batch, error) {
	if t.only != nil && !*t.only {
		return t.Rest()
	} else if len(t.rest) == 0 {
		b, err := t.Input.Next()
		if err != nil {
			return nil, err
		}
		t.out.Cols, t.rest = b.Cols, b.Rows
	}
	t.out.Rows, t.rest = t.rest[:1], t.rest[1:]
	return &t.out, nil
}

// Rest returns the rows of the input's batch that are yet to be passed on, or else its next batch.
func (t *RowAtATime) Rest() (*vector.Batch, error) {
	if len(t.rest) == 0 {
		return t.Input.Next()
	}
	t.out.Rows, t.rest = t.rest, nil
	return &t.out, nil
}
