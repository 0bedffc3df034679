package catalog

import (
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// TypeKind is the kind of a Type.
type TypeKind byte

// The kinds, under PostgreSQL's letters.
const (
	Enum   TypeKind = 'e'
	Domain TypeKind = 'd'
)

// Type is an enum or a domain. A composite type is a Table, as every table is a composite type.
type Type struct {
	Header
	Kind     TypeKind
	ArrayOID types.OID

	Labels []types.Label `json:",omitempty"` // of an enum, in order

	Base    *types.Type   `json:",omitempty"`
	NotNull bool          `json:",omitempty"`
	Default *Expression   `json:",omitempty"`
	Checks  []DomainCheck `json:",omitempty"`
}

// DomainCheck is a check constraint of a domain. It reads the value as the column with ID 1.
type DomainCheck struct {
	OID      types.OID
	Name     string
	Check    *Expression
	NotValid bool `json:",omitempty"`
}

// Class implements Object.
func (*Type) Class() Class { return ClassType }

// References implements Object.
func (t *Type) References() (oids []types.OID) {
	if t.Default != nil {
		oids = slices.Clone(t.Default.Objects)
	}
	for _, check := range t.Checks {
		oids = append(oids, check.Check.Objects...)
	}
	return oids
}

// AsTable describes what a domain's checks read.
func (t *Type) AsTable() *Table {
	value := *t.Base
	if value.Domain == nil { // as in PostgreSQL, the domain's own collation does not count there
		value.Collation = nil
	}
	return &Table{Columns: []Column{{ID: 1, Name: "value", Type: value}}}
}

func (t *Type) define(older *types.Def) types.Type {
	if t.Kind == Enum {
		return types.NewEnum(t.OID, t.ArrayOID, t.Name, t.Labels, older)
	}
	domain := types.Domain{OID: t.OID, Name: t.Name, Base: *t.Base, NotNull: t.NotNull}
	if t.Default != nil {
		domain.Default = &types.Formula{SQL: t.Default.SQL, Types: t.Default.Types, Locale: t.Default.Locale}
	}
	for _, c := range t.Checks {
		domain.Checks = append(domain.Checks, types.Check{Name: c.Name, Formula: types.Formula{SQL: c.Check.SQL, Types: c.Check.Types, Locale: c.Check.Locale}})
	}
	return types.NewDomain(domain, t.ArrayOID)
}

// Fields describes a table's columns as the fields of its row type.
func (t *Table) Fields() []types.Field {
	fields := make([]types.Field, len(t.Columns))
	for i, c := range t.Columns {
		fields[i] = types.Field{Name: c.Name, Type: c.Type, ID: uint16(c.ID)}
	}
	return fields
}

// TypeOIDs returns the OIDs of the type that an object defines and of its arrays, or nil.
func TypeOIDs(o Object) []types.OID {
	switch o := o.(type) {
	case *Type:
		return []types.OID{o.OID, o.ArrayOID}
	case *Table:
		if o.RowType != 0 {
			return []types.OID{o.RowType, o.RowArray}
		}
	}
	return nil
}

// definedType is a type, and the object that defines it.
type definedType struct {
	types.Type
	owner types.OID
}

// Type finds any type by OID: a built-in one, an enum, a domain, a row type, or an array of these.
func (c *Catalog) Type(oid types.OID) (types.Type, bool) {
	if t, ok := types.ByOID(oid); ok {
		return t, true
	}
	t, ok := c.types.Get(oid)
	return t.Type, ok
}

// TypeOwner returns the *Type or the *Table that defines a type or its elements, or nil.
func (c *Catalog) TypeOwner(oid types.OID) Object {
	if t, ok := c.types.Get(oid); ok {
		return c.Object(t.owner)
	}
	return nil
}

// TypeUsers lists the objects that hold or name the type that an object defines, or arrays of it.
func (c *Catalog) TypeUsers(owner Object) (users []Object) {
	for _, oid := range TypeOIDs(owner) {
		for _, user := range Referrers[Object](c, oid) {
			if !slices.Contains(users, user) {
				users = append(users, user)
			}
		}
	}
	return users
}

// TypeNamed finds what defines the type with a name in a schema, or returns nil.
func (c *Catalog) TypeNamed(schema types.OID, name string) Object {
	if t := Find[*Type](c, schema, name); t != nil {
		return t
	}
	if t := Find[*Table](c, schema, name); t != nil && t.RowType != 0 {
		return t
	}
	return nil
}
