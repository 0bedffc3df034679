package types

import (
	"slices"

	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/vector"
)

// Domain is what sets a domain apart from its base type. The rest of its Def, even the OID, is the base's:
// so all that reads its values takes it for the base, and only a cast to it need know better.
type Domain struct {
	OID     OID
	Name    string
	Base    Type // which may be a domain too
	NotNull bool
	Default *Formula
	Checks  []Check
}

// Formula is an expression in its stored form, with the user-defined types that it names.
type Formula struct {
	SQL   string
	Types []Type
	// Locale is the database's, if the expression depends on that.
	Locale locale.Locale
}

// Check is a domain's check constraint, in which $1 is the value.
type Check struct {
	Name string
	Formula
}

// ID is the type's own OID. It differs from the field OID only for a domain.
func (d *Def) ID() OID {
	if d.Domain != nil {
		return d.Domain.OID
	}
	return d.OID
}

// UserDefined reports whether the type belongs to a catalog.
func (d *Def) UserDefined() bool { return d.user }

// Base returns t without its domains.
func (t Type) Base() Type {
	for t.Domain != nil {
		t.Def = t.Domain.Base.Def
	}
	return t
}

// Same reports whether t and o are one type with one modifier. Unlike Is, it tells a domain from its base.
func (t Type) Same(o Type) bool { return t.ID() == o.ID() && t.Mod == o.Mod }

// IsRow reports whether t's values are rows, of a named type or not.
func (t Type) IsRow() bool { return t.Category == CategoryComposite || t.Is(Record) }

// Has reports whether match holds of t, or of any type that it is made from.
func (t Type) Has(match func(Type) bool) bool {
	switch {
	case match(t):
		return true
	case t.Domain != nil:
		return t.Domain.Base.Has(match)
	case t.Elem != nil:
		return t.Element().Has(match)
	}
	return slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.Has(match) })
}

// defineUser completes a user-defined type, and makes the type of its arrays.
func defineUser(def *Def, name string, arrayOID OID) Type {
	t := Type{Def: def, Mod: NoMod}
	def.user, def.ArrayOID = true, arrayOID
	def.array = &Def{
		OID: arrayOID, Name: "_" + name, SQLName: quote.QuoteIdent(name) + "[]", Kind: vector.Bytes,
		Category: CategoryArray, Size: -1, Elem: def, Codec: arrayCodec{t}, user: true,
	}
	return t
}

// NewDomain returns a domain, which has its base's modifier.
func NewDomain(domain Domain, arrayOID OID) Type {
	def := *domain.Base.Def
	def.Domain, def.Preferred = &domain, false
	return defineUser(&def, domain.Name, arrayOID).WithMod(domain.Base.Mod).WithCollation(domain.Base.Collation)
}
