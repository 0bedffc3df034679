package usage

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Need is a privilege that a statement needs on some columns of an object, or on any if none is listed.
// Needs are checked when a plan is made, which lasts only as long as its catalog and its role.
// A nil need is a superuser's.
type Need struct {
	Role, Object types.OID
	privilege    catalog.Privileges
	columns      []catalog.ColumnID
	// idle is set while the statement has done nothing that calls for it.
	idle bool
}

// Read notes that a column is read, or with 0 that the rows are.
func (n *Need) Read(id catalog.ColumnID) {
	if n == nil {
		return
	}
	n.idle = false
	if id != 0 && !slices.Contains(n.columns, id) {
		n.columns = append(n.columns, id)
	}
}

// Denied returns the error for the first privilege that the bound statement needs and lacks,
// or for a materialized view that cannot be read yet.
func (u *Usage) Denied(resolver *catalog.Resolver) error {
	for _, n := range u.needs {
		if object := resolver.Object(n.Object); object != nil && !n.idle {
			if err := resolver.As(n.Role).CheckColumns(object, n.privilege, n.columns); err != nil {
				return err
			}
		}
	}
	if u.Limited != nil {
		return u.Limited
	}
	if u.Unpopulated != nil {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, u.Unpopulated.Name).
			WithHint("Use the REFRESH MATERIALIZED VIEW command.")
	}
	return nil
}

// Need notes that the statement needs a privilege of a role.
func (u *Usage) Need(role, object types.OID, privilege catalog.Privileges, columns []catalog.ColumnID) *Need {
	n := &Need{Role: role, Object: object, privilege: privilege, columns: columns}
	u.needs = append(u.needs, n)
	return n
}

// OnlyIfRead leaves the privilege unchecked unless Read is called.
func (n *Need) OnlyIfRead() {
	if n != nil {
		n.idle = true
	}
}

// IsRead reports whether the statement has read what the need guards.
func (n *Need) IsRead() bool { return n != nil && !n.idle }
