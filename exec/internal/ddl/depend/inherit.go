package depend

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// heirs lists the tables below root that have something only because root has it. inherited reports whether a table
// has it only from its parents, and sources lists the parents that it has it from.
func (s *search) heirs(root *catalog.Table, inherited func(*catalog.Table) bool, sources func(*catalog.Table) []types.OID) (found []*catalog.Table) {
	losing := map[types.OID]bool{root.OID: true}
	below := s.catalog.Descendants(root)[1:]
	for grown := true; grown; {
		grown = false
		for _, t := range below {
			if !losing[t.OID] && inherited(t) && !slices.ContainsFunc(sources(t), func(oid types.OID) bool { return !losing[oid] }) {
				losing[t.OID], found, grown = true, append(found, t), true
			}
		}
	}
	return found
}

// columnHeirs finds the children's columns that go when a table's column does.
func (s *search) columnHeirs(table *catalog.Table, name string) {
	inherited := func(t *catalog.Table) bool { return t.ColumnNamed(name) != nil && t.ColumnNamed(name).Inherited }
	sources := func(t *catalog.Table) (oids []types.OID) {
		for _, parent := range s.catalog.ColumnSources(t, name) {
			oids = append(oids, parent.OID)
		}
		return oids
	}
	for _, heir := range s.heirs(table, inherited, sources) {
		s.addPart(Target{OID: heir.OID, Column: heir.ColumnNamed(name).ID})
	}
}

// checkHeirs finds the children's checks that go when a table's check does.
func (s *search) checkHeirs(check *catalog.Constraint) {
	inherited := func(t *catalog.Table) bool {
		own := s.constraint(t.OID, check.Name)
		return own != nil && own.Inherited
	}
	sources := func(t *catalog.Table) (oids []types.OID) {
		for _, source := range s.catalog.CheckSources(s.constraint(t.OID, check.Name)) {
			oids = append(oids, source.Scope)
		}
		return oids
	}
	for _, heir := range s.heirs(s.table(check.Scope), inherited, sources) {
		s.addPart(Target{OID: s.constraint(heir.OID, check.Name).OID})
	}
}

func (s *search) constraint(table types.OID, name string) *catalog.Constraint {
	return catalog.Find[*catalog.Constraint](s.catalog, table, name)
}
