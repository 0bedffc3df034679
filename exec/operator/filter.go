package operator

import (
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// Filter keeps the rows where a condition is true, in order. It copies no values.
type Filter struct {
	Unary
	Holds eval.Predicate
	out   vector.Batch
}

func (f *Filter) Next() (*vector.Batch, error) {
	for {
		b, err := f.Input.Next()
		if err != nil {
			return nil, err
		}
		f.out.Cols = b.Cols
		if f.out.Rows, err = f.Holds(b.Cols, b.Rows); err != nil || f.out.Len() > 0 {
			return &f.out, err
		}
	}
}

// NewFilter returns the operator of a Filter.
func NewFilter(b Builder, n *plan.Filter) Operator {
	return &Filter{Unary: b.Input(n, n.Input), Holds: b.Over(n.Input.Columns()).Predicate(n.Conditions...)}
}
