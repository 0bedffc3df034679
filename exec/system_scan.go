package exec

import (
	"context"
	"io"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// systemScan yields the rows that the host computes for a system table.
type systemScan struct {
	leaf
	host Host
	node *plan.Scan
	rows [][]vector.Value
	out  *vector.Batch
}

func (b builder) systemScan(n *plan.Scan) Operator {
	scan := &systemScan{host: b.run.Host, node: n, out: vector.NewBatch(expr.Kinds(n.Vars))}
	return &filter{unary: unary{scan}, holds: b.over(n.Vars).Predicate(n.Filter...)}
}

func (s *systemScan) Open(context.Context) (err error) {
	s.rows, err = s.host.SystemRows(s.node.Relation)
	return err
}

func (s *systemScan) Next() (*vector.Batch, error) {
	n := min(len(s.rows), vector.MaxRows)
	if n == 0 {
		return nil, io.EOF
	}
	s.out.Reset(n)
	for c, position := range s.node.Positions {
		for i, row := range s.rows[:n] {
			value := vector.IntValue(int64(s.node.Relation.OID))
			if position >= 0 {
				value = row[position]
			}
			s.out.Cols[c].Set(int32(i), value)
		}
	}
	s.rows = s.rows[n:]
	return s.out, nil
}
