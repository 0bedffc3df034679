// Package depend finds what depends on an object or a column, for DROP and ALTER. No dependency is stored:
// each is derived from one version of the catalog. The package takes no locks, so the caller asks again once it has them.
package depend

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Target is something that can be dropped: an object, a table's column, that column's default, or a domain's check.
type Target struct {
	OID     types.OID
	Column  catalog.ColumnID
	Default bool
	Check   types.OID
}

// Whole is the target that is all of an object.
func Whole(o catalog.Object) Target { return Target{OID: o.Head().OID} }

// ExistsIn reports whether a target's object, and its column if it has one, is still there.
func (t Target) ExistsIn(c *catalog.Catalog) bool {
	if table := catalog.Get[*catalog.Table](c, t.OID); table != nil && t.Column != 0 {
		return table.PositionOf(t.Column) >= 0
	}
	return c.Object(t.OID) != nil
}

// Dependent is something that cannot outlive On.
type Dependent struct {
	Target
	On Target
	// Part is set if it is a part of On, and so goes with it even without CASCADE.
	Part bool
}

// On lists what directly depends on a target, which must exist.
func On(c *catalog.Catalog, target Target) []Dependent {
	s := &search{catalog: c, on: target}
	switch {
	case target.Default, target.Check != 0:
	case target.Column != 0:
		s.column(s.table(target.OID), target.Column)
	default:
		s.object(c.Object(target.OID))
		s.typeUsers(c.Object(target.OID))
	}
	return s.found
}

// search gathers the dependents of one target.
type search struct {
	catalog *catalog.Catalog
	on      Target
	found   []Dependent
}

func (s *search) add(t Target, part bool) {
	s.found = append(s.found, Dependent{Target: t, On: s.on, Part: part})
}

// addUser adds something that only CASCADE drops.
func (s *search) addUser(t Target) { s.add(t, false) }

// addPart adds something that always goes with the target.
func (s *search) addPart(t Target) { s.add(t, true) }

func (s *search) table(oid types.OID) *catalog.Table {
	return catalog.Get[*catalog.Table](s.catalog, oid)
}
