package operator

import (
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// project computes expressions. A column that passes through is not copied.
type project struct {
	Unary
	exprs *eval.List
	out   vector.Batch
}

func (p *project) Next() (*vector.Batch, error) {
	b, err := p.Input.Next()
	if err != nil {
		return nil, err
	}
	p.out.Rows = b.Rows
	p.out.Cols, err = p.exprs.Eval(b.Cols, b.Rows)
	return &p.out, err
}

// NewProject returns the operator of a Project.
func NewProject(b Builder, n *plan.Project) Operator {
	return &project{Unary: b.Input(n, n.Input), exprs: b.Over(n.Input.Columns()).CompileList(n.Exprs)}
}
