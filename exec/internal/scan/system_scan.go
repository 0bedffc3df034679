package scan

import (
	"context"
	"io"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// systemScan yields the rows that the host computes for a system table.
type systemScan struct {
	operator.Leaf
	run         *operator.Run
	node        *plan.Scan
	columns     []*vector.Vector
	next, count int
	out         *vector.Batch
}

func newSystemScan(b operator.Builder, n *plan.Scan) operator.Operator {
	scan := &systemScan{run: b.Run, node: n, out: vector.NewBatch(expr.Kinds(n.Vars))}
	return &operator.Filter{Unary: operator.Unary{Input: scan}, Holds: b.Over(n.Vars).Predicate(n.Filter...)}
}

func (s *systemScan) Open(context.Context) (err error) {
	s.next = 0
	s.count, s.columns, err = s.run.Host.SystemColumns(s.run.Remote.Catalog, s.node.Relation, s.node.Positions)
	return err
}

func (s *systemScan) Next() (*vector.Batch, error) {
	from, to := s.next, min(s.count, s.next+vector.MaxRows)
	if from == to {
		return nil, io.EOF
	}
	s.out.Reset(to - from)
	for c, out := range s.out.Cols {
		column := s.columns[c]
		if column == nil {
			out.Fill(vector.IntValue(int64(s.node.Relation.OID)), to-from)
			continue
		}
		copy(out.Words, column.Words[from:to])
		out.Borrow(column.Heap)
		if column.HasNulls() {
			copy(out.Nullable(), column.Nulls[from:to])
		}
	}
	s.next = to
	return s.out, nil
}
