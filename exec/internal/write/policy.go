package write

import (
	"slices"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// policyChecks try new rows on the policies of row-level security. The zero value passes all.
type policyChecks struct {
	checks []eval.Predicate
	// row has the root's columns, and then the row's ID, which it has none of yet, and its table's.
	row []*vector.Vector
}

func (b builder) policyChecks(checks []*expr.Expr, checked plan.RowSource) (p policyChecks) {
	layout := append(slices.Clone(checked.Vars), checked.RowID, checked.TableOID)
	for _, check := range checks {
		p.checks = append(p.checks, b.Over(layout).Predicate(check))
	}
	if p.checks != nil {
		p.row = vector.NewBatch(expr.Kinds(layout)).Cols
	}
	return p
}

// check takes rows whose columns are in a table's own order.
func (p *policyChecks) check(t *table, cols []*vector.Vector, rows []int32) (err error) {
	if p.checks == nil || len(rows) == 0 {
		return nil
	}
	for c, position := range t.inRoot {
		p.row[position] = cols[c]
	}
	p.row[len(p.row)-2].Fill(vector.Null, vector.Extent(rows))
	p.row[len(p.row)-1].Fill(vector.IntValue(int64(t.OID)), vector.Extent(rows))
	for i := 0; i < len(p.checks) && err == nil; i++ {
		_, err = p.checks[i](p.row, rows)
	}
	return err
}
