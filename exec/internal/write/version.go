package write

import (
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// xid is the transaction's ID as a row's xmin.
func (ts *tables) xid() int64 { return int64(uint32(ts.txn().ID())) }

// versioned adds to a table's columns the version that this transaction gives some rows. The result lasts until the next call.
func (t *table) versioned(cols []*vector.Vector, rows []int32) []*vector.Vector {
	t.version.Fill(vector.IntValue(t.xid()), vector.Extent(rows))
	t.withVersion = append(append(t.withVersion[:0], cols[:len(t.Columns)]...), &t.version)
	return t.withVersion
}

// returnVersions sets the xmin and xmax of written rows. Only a row that was deleted has an xmax, until markLocked.
func (m *modify) returnVersions(rows []int32) {
	if !m.node.ReturnsVersions {
		return
	}
	xmin, xmax := m.returnedVersions()
	for _, i := range rows {
		if xmin[i], xmax[i] = m.xid(), 0; m.node.Command == plan.Delete {
			xmin[i], xmax[i] = m.oldVersions.Words[i], m.xid()
		}
	}
}

// markLocked gives an xmax to the rows that an upsert has updated. In PostgreSQL that is the lock which it took first.
func (m *modify) markLocked(rows []int32) {
	for i := 0; i < len(rows) && m.node.ReturnsVersions; i++ {
		_, xmax := m.returnedVersions()
		xmax[rows[i]] = m.xid()
	}
}

func (m *modify) returnedVersions() (xmin, xmax []int64) {
	n := len(m.node.Result)
	return m.out.Cols[n-2].Words, m.out.Cols[n-1].Words
}
