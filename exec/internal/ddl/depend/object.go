package depend

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// object finds what refers to an object by its OID, and what goes with it.
func (s *search) object(object catalog.Object) {
	for _, referrer := range catalog.Referrers[catalog.Object](s.catalog, s.on.OID) {
		if object.Class() == catalog.ClassCollation {
			s.typeUser(referrer, typeSet{s.on.OID})
		} else {
			s.referrer(referrer, object)
		}
	}
	switch o := object.(type) {
	case *catalog.Extension:
		s.memberUsers(o)
	case *catalog.Constraint:
		if o.Kind == catalog.Check && !o.NoInherit {
			s.checkHeirs(o)
		}
		if o.Kind != catalog.ForeignKey && o.Index != 0 {
			s.addPart(Target{OID: o.Index})
		}
	case *catalog.Table:
		for _, key := range s.catalog.ForeignKeysReaching(o.Parent) {
			s.addUser(Whole(key))
		}
	}
}

// referrer adds as much of a referrer as depends on an object.
func (s *search) referrer(referrer, object catalog.Object) {
	oid := object.Head().OID
	switch r := referrer.(type) {
	case *catalog.Trigger:
		s.add(Whole(r), r.Scope == oid || r.From == oid || r.Parent != 0)
	case *catalog.Statistics:
		s.add(Whole(r), r.Table == oid)
	case *catalog.Published:
		s.addPart(Whole(r))
	case *catalog.Policy:
		s.add(Whole(r), r.Scope == oid)
	case *catalog.Type:
		s.referringType(r, oid)
	case *catalog.Index:
		if r.Scope != oid { // in a schema, it is reached through its table
			s.add(Whole(r), object.Class() != catalog.ClassRoutine && object.Class() != catalog.ClassOperator && catalog.SearchWords[object.Class()] == "")
		}
	case *catalog.Routine:
		s.add(Whole(r), r.Extension == oid)
	case *catalog.SearchDictionary:
		s.add(Whole(r), r.Extension == oid)
	case *catalog.Sequence:
		s.add(Whole(r), r.OwnerTable == oid)
	case *catalog.Constraint:
		s.add(Whole(r), r.Scope == oid || r.Parent == oid || r.Index == oid && r.Kind != catalog.ForeignKey)
	case *catalog.Table:
		s.referringTable(r, oid)
	default:
		s.addUser(Whole(r))
	}
}

func (s *search) referringType(t *catalog.Type, oid types.OID) {
	if t.Scope == oid || namesObject(t.Default, oid) {
		s.addUser(Whole(t))
	}
	for _, check := range t.Checks {
		if namesObject(check.Check, oid) {
			s.addUser(Target{OID: t.OID, Check: check.OID})
		}
	}
}

func (s *search) referringTable(t *catalog.Table, oid types.OID) {
	foundations := slices.Concat([]types.OID{t.Scope, t.Parent, t.Server, t.OfType}, t.Inherits, t.Key.References())
	if t.View != nil || slices.Contains(foundations, oid) {
		s.add(Whole(t), t.Parent == oid || t.Extension == oid)
		return
	}
	for _, column := range t.Columns {
		if namesObject(column.Default, oid) {
			s.addUser(Target{OID: t.OID, Column: column.ID, Default: !column.Generated})
		}
	}
}

func namesObject(e *catalog.Expression, oid types.OID) bool {
	return e != nil && slices.Contains(e.Objects, oid)
}

// typeUsers finds what uses the type that an object defines, or the array of that.
func (s *search) typeUsers(owner catalog.Object) {
	owned := typeSet(catalog.TypeOIDs(owner))
	for _, user := range s.catalog.TypeUsers(owner) {
		s.typeUser(user, owned)
	}
}

func (s *search) typeUser(user catalog.Object, owned typeSet) {
	switch u := user.(type) {
	case *catalog.Table:
		s.tableUsing(u, owned)
	case *catalog.Type:
		if owned.has(*u.Base) || owned.namedIn(u.Default) {
			s.addUser(Whole(u))
		}
		for _, check := range u.Checks {
			if owned.namedIn(check.Check) {
				s.addUser(Target{OID: u.OID, Check: check.OID})
			}
		}
	default:
		s.addUser(Whole(u))
	}
}

func (s *search) tableUsing(t *catalog.Table, owned typeSet) {
	namedInPart := func(e catalog.Expression) bool { return owned.namedIn(&e) }
	inKey := t.Key != nil && (slices.ContainsFunc(t.Key.Types, owned.has) || slices.ContainsFunc(t.Key.Parts, namedInPart))
	if t.View != nil || inKey {
		s.addUser(Whole(t))
		return
	}
	for _, column := range t.Columns {
		if owned.has(column.Type) || owned.namedIn(column.Default) {
			s.addUser(Target{OID: t.OID, Column: column.ID, Default: !owned.has(column.Type) && !column.Generated})
		}
	}
}

// typeSet has the OIDs of types, or that of a collation for the types that are in it.
type typeSet []types.OID

func (set typeSet) has(t types.Type) bool {
	return slices.Contains(set, t.ID()) || t.Collation != nil && slices.Contains(set, t.Collation.OID)
}

func (set typeSet) namedIn(e *catalog.Expression) bool {
	return e != nil && slices.ContainsFunc(e.Types, set.has)
}
