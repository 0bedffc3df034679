package scan

import (
	"context"
	"io"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// values yields rows of expressions.
type values struct {
	operator.Leaf
	node      *plan.Values
	computed  map[*expr.Expr]eval.Evaluator // the cells that are not constants
	batchSize int
	next      int
	out       *vector.Batch
}

// NewValues returns the operator of a Values.
func NewValues(b operator.Builder, n *plan.Values) operator.Operator {
	v := &values{
		node:      n,
		computed:  map[*expr.Expr]eval.Evaluator{},
		batchSize: b.Run.Settings.BatchSize,
		out:       vector.NewBatch(expr.Kinds(n.Vars)),
	}
	if b.RowByRow(n) {
		v.batchSize = 1
	}
	for _, cell := range plan.Exprs(n) {
		if cell.Op != expr.Const {
			v.computed[cell] = b.Over(nil).Compile(cell)
		}
	}
	return v
}

func (v *values) Open(context.Context) error {
	v.next = 0
	return nil
}

func (v *values) Next() (_ *vector.Batch, err error) {
	rows := v.node.Rows[v.next:min(v.next+v.batchSize, len(v.node.Rows))]
	if len(rows) == 0 {
		return nil, io.EOF
	}
	v.next += len(rows)
	v.out.Reset(len(rows))
	for i, row := range rows {
		for c, cell := range row {
			value := cell.Value
			if cell.Op != expr.Const {
				if value, err = v.computed[cell].Value(); err != nil {
					return nil, err
				}
			}
			v.out.Cols[c].Set(int32(i), value)
		}
	}
	return v.out, nil
}
