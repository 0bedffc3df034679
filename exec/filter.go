package exec

import (
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/vector"
)

// filter keeps the rows where a condition is true, in order. It copies no values.
type filter struct {
	unary
	holds eval.Predicate
	out   vector.Batch
}

func (f *filter) Next() (*vector.Batch, error) {
	for {
		b, err := f.input.Next()
		if err != nil {
			return nil, err
		}
		f.out.Cols = b.Cols
		if f.out.Rows, err = f.holds(b.Cols, b.Rows); err != nil || f.out.Len() > 0 {
			return &f.out, err
		}
	}
}
