package exec

import (
	"context"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// copySource yields the rows of COPY FROM.
type copySource struct {
	leaf
	run *Run
	out *vector.Batch
}

func (b builder) copySource(n *plan.CopySource) Operator {
	return &copySource{run: b.run, out: vector.NewBatch(expr.Kinds(n.Vars))}
}

func (c *copySource) Open(ctx context.Context) error {
	c.ctx = ctx
	return nil
}

func (c *copySource) Next() (*vector.Batch, error) {
	if err := stopped(c.ctx); err != nil {
		return nil, err
	}
	return c.out, c.run.Copy.Read(c.out, c.run.Settings.BatchSize)
}
