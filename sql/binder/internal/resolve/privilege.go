package resolve

import (
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// CheckedRole is the role whose rights count at this point: within a view, its owner.
func (ns *Names) CheckedRole() types.OID {
	if ns.Stored != nil && ns.Stored.owner != 0 {
		return ns.Stored.owner
	}
	return ns.Resolver.Role
}

// viewOwner returns the role that a view reads as, or 0 if that is the current one.
func (ns *Names) viewOwner(view *catalog.Table) types.OID {
	if view.Hints.Enabled("security_invoker") {
		return 0
	}
	return ns.Resolver.OwnerOf(view)
}

// Need notes that the statement needs a privilege of a role. It returns nil for a superuser, who needs none.
func (ns *Names) Need(role, object types.OID, privilege catalog.Privileges, columns ...catalog.ColumnID) *usage.Need {
	if ns.Resolver.As(role).IsSuperuser() {
		return nil
	}
	return ns.Usage.Need(role, object, privilege, columns)
}

// Guard makes reading any of a relation's columns need SELECT on it.
func (ns *Names) Guard(relation types.OID, columns []scope.Column) *usage.Need {
	n := ns.Need(ns.CheckedRole(), relation, catalog.Select)
	n.OnlyIfRead()
	for i := range columns {
		columns[i].Need = n
	}
	return n
}

// NoteUse notes that the statement reads a column.
func (ns *Names) NoteUse(c *scope.Column) {
	c.Need.Read(c.Column)
	ns.Stored.NoteUse(c)
}

// NeedToLock notes that the rows of a source are locked.
func (ns *Names) NeedToLock(src *scope.Source) {
	if n := src.Need; n != nil {
		ns.Need(n.Role, n.Object, catalog.Update)
	}
}
