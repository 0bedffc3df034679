package exec

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// trickle passes on its input one row at a time, so that what is above it finishes with each row before
// it starts on the next, and does nothing for a row that is never read.
type trickle struct {
	unary
	rest []int32
	out  vector.Batch
}

func (t *trickle) Open(ctx context.Context) error {
	t.rest = nil
	return t.input.Open(ctx)
}

func (t *trickle) Next() (*vector.Batch, error) {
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

// sharesSequence reports whether one call among exprs may see what another did to a sequence.
// They must then be computed row by row, and not column by column.
func sharesSequence(exprs []*expr.Expr) bool {
	var used []*expr.Expr
	shares := func(e *expr.Expr) bool {
		if e.Op != expr.Call {
			return false
		}
		switch e.Func.Name {
		case "lastval":
			return true
		case "nextval", "currval", "setval":
			sequence := e.Args[0]
			again := slices.ContainsFunc(used, func(other *expr.Expr) bool {
				return other.Op != expr.Const || sequence.Op != expr.Const || other.Equal(sequence)
			})
			used = append(used, sequence)
			return again
		}
		return false
	}
	return slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e != nil && e.Has(shares) })
}
