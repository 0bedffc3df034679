package exec

import (
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/vector"
)

// project computes expressions. A column that passes through is not copied.
type project struct {
	unary
	exprs *eval.List
	out   vector.Batch
}

func (p *project) Next() (*vector.Batch, error) {
	b, err := p.input.Next()
	if err != nil {
		return nil, err
	}
	p.out.Rows = b.Rows
	p.out.Cols, err = p.exprs.Eval(b.Cols, b.Rows)
	return &p.out, err
}
