package scan

import (
	"context"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// copySource yields the rows of COPY FROM.
type copySource struct {
	operator.Leaf
	run *operator.Run
	out *vector.Batch
}

// NewCopySource returns the operator of a CopySource.
func NewCopySource(b operator.Builder, n *plan.CopySource) operator.Operator {
	return &copySource{run: b.Run, out: vector.NewBatch(expr.Kinds(n.Vars))}
}

func (c *copySource) Open(ctx context.Context) error {
	c.Ctx = ctx
	return nil
}

func (c *copySource) Next() (*vector.Batch, error) {
	if err := operator.Stopped(c.Ctx); err != nil {
		return nil, err
	}
	return c.out, c.run.Copy.Read(c.out, c.run.Settings.BatchSize)
}
