package catalog

import (
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// A user-defined type is stored as its OID. In memory, each object holds the current definitions of its types:
// Put links them in, and links the users of a type again when that changes. No stored record changes by this.

// typeMap replaces the types within an object. It copies whatever holds one, as objects are shared.
type typeMap func(types.Type) types.Type

func mapEach[T any](list []T, change func(*T)) []T {
	list = slices.Clone(list)
	for i := range list {
		change(&list[i])
	}
	return list
}

func (m typeMap) list(list []types.Type) []types.Type {
	return mapEach(list, func(t *types.Type) { *t = m(*t) })
}

func (m typeMap) expression(e *Expression) *Expression {
	if e == nil || len(e.Types) == 0 {
		return e
	}
	mapped := *e
	mapped.Types = m.list(e.Types)
	return &mapped
}

func (m typeMap) table(t Table) *Table {
	t.Columns = mapEach(t.Columns, func(c *Column) { c.Type, c.Default = m(c.Type), m.expression(c.Default) })
	if t.Key != nil {
		t.Key = &PartitionKey{t.Key.Strategy, mapEach(t.Key.Parts, func(e *Expression) { *e = *m.expression(e) }), m.list(t.Key.Types), t.Key.Hashes}
	}
	if t.View != nil {
		t.View = new(*t.View)
		m.query(t.View)
	}
	return &t
}

func (m typeMap) query(q *ViewQuery) {
	q.Literals = mapEach(q.Literals, func(l *ViewLiteral) { l.Type = m(l.Type) })
	q.Types = mapEach(q.Types, func(v *ViewType) { v.Type = m(v.Type) })
}

func (m typeMap) object(o Object) Object {
	switch o := o.(type) {
	case *Table:
		return m.table(*o)
	case *Routine:
		return m.routine(*o)
	case *Policy:
		return m.policy(*o)
	case *Statistics:
		s := *o
		s.Keys = mapEach(s.Keys, func(e *Expression) { *e = *m.expression(e) })
		return &s
	case *Operator:
		op := *o
		op.Args, op.Result = m.list(op.Args), m(op.Result)
		return &op
	case *Cast:
		k := *o
		k.Source, k.Target = m(k.Source), m(k.Target)
		return &k
	case *Trigger:
		t := *o
		t.When = m.expression(t.When)
		return &t
	case *Index:
		ix := *o
		ix.Keys = mapEach(ix.Keys, func(k *IndexKey) { k.Expression = *m.expression(&k.Expression) })
		ix.Predicate = m.expression(ix.Predicate)
		return &ix
	case *Constraint:
		k := *o
		k.Check = m.expression(k.Check)
		return &k
	case *Type:
		t := *o
		if t.Base != nil {
			t.Base, t.Default = new(m(*t.Base)), m.expression(t.Default)
			t.Checks = mapEach(t.Checks, func(c *DomainCheck) { c.Check = m.expression(c.Check) })
		}
		return &t
	}
	return o
}

// userTypes lists the OIDs of the types, user-defined or of extensions, that an object holds or names, and of their collations.
func userTypes(o Object) (oids []types.OID) {
	typeMap(func(t types.Type) types.Type {
		if t.Created() {
			oids = append(oids, t.ID())
		}
		if t.Collation != nil && t.Collation.OID >= firstUserOID {
			oids = append(oids, t.Collation.OID)
		}
		return t
	}).object(o)
	return oids
}

// linked returns an object with the current definitions of its types. It is the same object if it has them.
func (c *Catalog) linked(o Object) Object {
	stale := false
	mapped := typeMap(func(t types.Type) types.Type {
		if now, ok := c.types.Get(t.ID()); ok && now.Def != t.Def {
			stale, t.Def = true, now.Def
		}
		return t
	}).object(o)
	if stale {
		return mapped
	}
	return o
}

// typeOf returns the type that an object defines. That of a table is the old one while it would be the same.
func typeOf(o Object, old types.Type) types.Type {
	t, ok := o.(*Table)
	if !ok {
		return o.(*Type).define(old.Def)
	}
	if fields := t.Fields(); old.Def == nil || old.Name != t.Name || !slices.Equal(old.Fields, fields) {
		return types.NewComposite(t.RowType, t.RowArray, t.Name, fields)
	}
	return old
}

// define records the type that an object of the catalog defines, and passes a change on to its users.
func (c *Catalog) define(o Object, old types.Type) *Catalog {
	t := typeOf(o, old)
	if t.Def == old.Def {
		return c
	}
	array, _ := types.ArrayOf(t)
	c.types = c.types.Set(t.ID(), definedType{t, o.Head().OID}).Set(array.OID, definedType{array, o.Head().OID})
	for _, user := range c.TypeUsers(o) {
		c = c.Put(c.Object(user.Head().OID))
	}
	return c
}
