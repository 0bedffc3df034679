package command

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Constraint finds a table's constraint by name, or returns nil.
func (c *Command) Constraint(table types.OID, name string) *catalog.Constraint {
	return catalog.Find[*catalog.Constraint](c.Catalog(), table, name)
}

// PrimaryKey returns a table's primary key, or nil.
func (c *Command) PrimaryKey(table types.OID) *catalog.Constraint {
	return First(c.Catalog().Constraints(table), func(k *catalog.Constraint) bool { return k.Kind == catalog.PrimaryKey })
}

// ForeignKeysFrom lists the foreign keys of a table and of its ancestors, all of which bind its rows.
func (c *Command) ForeignKeysFrom(oid types.OID) (keys []*catalog.Constraint) {
	for _, table := range c.Catalog().Lineage(oid) {
		keys = append(keys, c.Catalog().Constraints(table.OID)...)
	}
	return slices.DeleteFunc(keys, func(k *catalog.Constraint) bool { return k.Kind != catalog.ForeignKey })
}

// Table returns a table as it is now, or nil.
func (c *Command) Table(oid types.OID) *catalog.Table {
	return catalog.Get[*catalog.Table](c.Catalog(), oid)
}

// Index returns an index as it is now, or nil.
func (c *Command) Index(oid types.OID) *catalog.Index {
	return catalog.Get[*catalog.Index](c.Catalog(), oid)
}

// Family lists a table, as it is now, and the partitions below it.
func (c *Command) Family(oid types.OID) []*catalog.Table { return c.Catalog().Family(c.Table(oid)) }

// Descendants lists a table, as it is now, and the partitions or the children below it.
func (c *Command) Descendants(oid types.OID) []*catalog.Table {
	return c.Catalog().Descendants(c.Table(oid))
}

// Reach lists the tables that an action applies to, if it is one that may leave those below alone.
func (c *Command) Reach(oid types.OID) []*catalog.Table {
	if c.Only {
		return []*catalog.Table{c.Table(oid)}
	}
	return c.Descendants(oid)
}

// Heaps lists the members of a table's family that may have local rows.
func (c *Command) Heaps(oid types.OID) []*catalog.Table {
	return slices.DeleteFunc(c.Family(oid), func(t *catalog.Table) bool { return t.Kind != catalog.Heap || t.OID == c.Fresh })
}

// Server returns a foreign server as it is now, or nil.
func (c *Command) Server(oid types.OID) *catalog.Server {
	return catalog.Get[*catalog.Server](c.Catalog(), oid)
}

// KeyOf returns the primary or unique key that an index enforces, or nil.
func (c *Command) KeyOf(index types.OID) *catalog.Constraint {
	return First(catalog.Referrers[*catalog.Constraint](c.Catalog(), index), func(k *catalog.Constraint) bool {
		return k.Index == index && k.Kind != catalog.ForeignKey
	})
}

// AllObjects lists those of every database, oldest first.
func (c *Command) AllObjects() []catalog.Object {
	return slices.SortedFunc(c.Catalog().All(), func(a, b catalog.Object) int { return cmp.Compare(a.Head().OID, b.Head().OID) })
}

// Database returns the current one.
func (c *Command) Database() catalog.Object { return c.Catalog().Object(c.Names().Database) }

// IdentityColumnOf returns the identity column that a sequence is part of, or nil.
func (c *Command) IdentityColumnOf(s *catalog.Sequence) *catalog.Column {
	if table := c.Table(s.OwnerTable); table != nil {
		if column := table.ColumnOf(s.OwnerColumn); column.Identity != catalog.NotIdentity && column.Default.Objects[0] == s.OID {
			return column
		}
	}
	return nil
}

// AnyTemporary reports whether any of some OIDs is a temporary object's.
func (c *Command) AnyTemporary(oids []types.OID) bool {
	return slices.ContainsFunc(oids, func(oid types.OID) bool {
		object := c.Catalog().Object(oid) // a regclass literal may be any number
		return object != nil && object.Head().Temporary
	})
}
