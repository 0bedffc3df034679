package scan

import (
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
)

// New returns the operator that reads a local table.
func New(b operator.Builder, n *plan.Scan) operator.Operator {
	switch {
	case n.Relation.Kind == catalog.System:
		return newSystemScan(b, n)
	case n.Index != nil && n.Index.Inverted():
		return newTermScan(b, n)
	case n.Index != nil:
		return newIndexScan(b, n)
	}
	return newSeqScan(b, n)
}
