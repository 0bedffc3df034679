package dml

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
)

func columnIDs(table *plan.Relation, positions []int) (ids []catalog.ColumnID) {
	for _, position := range positions {
		ids = append(ids, table.Columns[position].ID)
	}
	return ids
}

func assignedPositions(assigned []bool) (positions []int) {
	for position, is := range assigned {
		if is {
			positions = append(positions, position)
		}
	}
	return positions
}

// needToWrite notes a write to some columns of a table, and to those of each view on the way that show them.
func (b *Binder) needToWrite(w *written, privilege catalog.Privileges, positions []int) {
	for _, view := range slices.Backward(w.views) {
		var ids []catalog.ColumnID
		for i, position := range view.positions {
			if slices.Contains(positions, position) {
				ids = append(ids, view.Columns[i].ID)
			}
		}
		b.Names.Need(view.role, view.OID, privilege, ids...)
	}
	b.Names.Need(w.role, w.own.OID, privilege, columnIDs(w.own, positions)...)
}
