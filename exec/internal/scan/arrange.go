package scan

import (
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// arranger turns the batches of an index, which have the stored columns and then the row id, into those of a scan.
type arranger struct {
	node   *plan.Scan
	stored []int
	oid    vector.Vector
	out    vector.Batch
}

func newArranger(n *plan.Scan, stored []int) arranger {
	return arranger{node: n, stored: stored, out: vector.Batch{Cols: make([]*vector.Vector, len(n.Vars))}}
}

func (a *arranger) arrange(b *vector.Batch) *vector.Batch {
	for c, position := range a.node.Positions {
		switch position {
		case plan.RowIDPosition:
			a.out.Cols[c] = b.Cols[len(b.Cols)-1]
		case plan.TableOIDPosition:
			a.oid.Fill(vector.IntValue(int64(a.node.Relation.OID)), vector.Extent(b.Rows))
			a.out.Cols[c] = &a.oid
		default:
			a.out.Cols[c] = b.Cols[a.stored[c]]
		}
	}
	a.out.Rows = b.Rows
	return &a.out
}
