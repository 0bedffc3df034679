package exec

import (
	"context"

	"github.com/tributarydb/tributary/exec/internal/scan"
	"github.com/tributarydb/tributary/exec/internal/write"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// Tree is the operators of a statement. Its batches have the statement's output columns.
type Tree struct {
	operator.Operator
	Run    operator.Run
	Writes *write.Writes
	scans  *scan.ForeignScans
}

// Open implements Operator.
func (t *Tree) Open(ctx context.Context) error {
	t.Run.Begin(ctx)
	t.Writes.Written = 0
	return t.Operator.Open(ctx)
}

// Next implements Operator.
func (t *Tree) Next() (*vector.Batch, error) {
	b, err := t.Operator.Next()
	return b, t.Writes.Settle(err)
}

// Close implements Operator.
func (t *Tree) Close() {
	t.Operator.Close()
	t.scans.End()
	t.Writes.End()
	t.Run.End()
}

// ForeignScans lists the foreign scans that the next run may open, without those that its parameters rule out.
func (t *Tree) ForeignScans(root plan.Node) []fdw.Read { return t.scans.Survey(root) }
