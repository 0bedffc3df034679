package binder

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// need is a privilege that a statement needs on some columns of an object, or on any if none is listed.
// Needs are checked when a plan is made, which lasts only as long as its catalog and its role.
// A nil need is a superuser's.
type need struct {
	role, object types.OID
	privilege    catalog.Privileges
	columns      []catalog.ColumnID
	// idle is set while the statement has done nothing that calls for it.
	idle bool
}

// checkedRole is the role whose rights count at this point: within a view, its owner.
func (b *Binder) checkedRole() types.OID {
	if b.view != nil && b.view.owner != 0 {
		return b.view.owner
	}
	return b.Resolver.Role
}

// viewOwner returns the role that a view reads as, or 0 if that is the current one.
func (b *Binder) viewOwner(view *catalog.Table) types.OID {
	if view.Hints.Enabled("security_invoker") {
		return 0
	}
	return b.Resolver.OwnerOf(view)
}

func (b *Binder) need(role, object types.OID, privilege catalog.Privileges, columns ...catalog.ColumnID) *need {
	if b.Resolver.As(role).IsSuperuser() {
		return nil
	}
	n := &need{role: role, object: object, privilege: privilege, columns: columns}
	b.needs = append(b.needs, n)
	return n
}

// guard makes reading any of a relation's columns need SELECT on it.
func (b *Binder) guard(relation types.OID, columns []column) *need {
	n := b.need(b.checkedRole(), relation, catalog.Select)
	if n != nil {
		n.idle = true
	}
	for i := range columns {
		columns[i].need = n
	}
	return n
}

// read notes that a column is read, or with 0 that the rows are.
func (n *need) read(id catalog.ColumnID) {
	if n == nil {
		return
	}
	n.idle = false
	if id != 0 && !slices.Contains(n.columns, id) {
		n.columns = append(n.columns, id)
	}
}

// noteUse notes that the statement reads a column.
func (b *Binder) noteUse(c *column) {
	c.need.read(c.Column)
	b.view.noteUse(c)
}

// needToLock notes that the rows of a source are locked.
func (b *Binder) needToLock(src *source) {
	if n := src.need; n != nil {
		b.need(n.role, n.object, catalog.Update)
	}
}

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
		b.need(view.role, view.OID, privilege, ids...)
	}
	b.need(w.role, w.own.OID, privilege, columnIDs(w.own, positions)...)
}

// Denied returns the error for the first privilege that the bound statement needs and lacks,
// or for a materialized view that cannot be read yet.
func (b *Binder) Denied() error {
	for _, n := range b.needs {
		if object := b.Resolver.Object(n.object); object != nil && !n.idle {
			if err := b.Resolver.As(n.role).CheckColumns(object, n.privilege, n.columns); err != nil {
				return err
			}
		}
	}
	if b.unpopulated != nil {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, b.unpopulated.Name).
			WithHint("Use the REFRESH MATERIALIZED VIEW command.")
	}
	return nil
}
