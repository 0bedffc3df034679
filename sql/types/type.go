// Package types describes the SQL types: their OIDs, their text and binary forms, and their order.
// Each family of types has a file, and a Codec.
// It is not offered as API.
package types

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/vector"
)

// OID identifies a type or a catalog object. Built-in types have PostgreSQL's numbers.
type OID uint32

// Category groups the types that coercion treats alike, under PostgreSQL's letters.
type Category byte

// The categories.
const (
	CategoryArray     Category = 'A'
	CategoryBool      Category = 'B'
	CategoryComposite Category = 'C'
	CategoryDateTime  Category = 'D'
	CategoryEnum      Category = 'E'
	CategoryNumeric   Category = 'N'
	CategoryPseudo    Category = 'P'
	CategoryRange     Category = 'R'
	CategoryString    Category = 'S'
	CategoryTimespan  Category = 'T'
	CategoryUser      Category = 'U'
	CategoryUnknown   Category = 'X'
	CategoryInternal  Category = 'Z'
)

// Def is what all uses of a type share. It is immutable.
type Def struct {
	OID       OID
	ArrayOID  OID    // 0 if there are no arrays of it
	Name      string // as in pg_type: int4
	SQLName   string // as in messages: integer
	Kind      vector.Kind
	Category  Category
	Preferred bool    // wins ties within its category
	Size      int16   // length of the binary form, or -1
	Elem      *Def    // of an array
	Fields    []Field // of a row type, where they are known
	Labels    []Label // of an enum, in order
	Domain    *Domain
	Codec     Codec
	// Extension names the one that it is a member of, if any.
	Extension string

	user  bool
	array *Def // of a user-defined type
}

// Field is one field of a row type.
type Field struct {
	Name string
	Type Type
	ID   uint16 // its attnum in a named row type, and otherwise 0
}

// Type is a type with its modifier, as in varchar(10). An array has its element's modifier.
type Type struct {
	*Def
	Mod int32 // encoded as in PostgreSQL, or NoMod
	// Collation is that of a string, or of the strings in an array. It may be nil.
	Collation *Collation
}

// NoMod is the modifier of a type that has none.
const NoMod = -1

// Is reports whether t and o are the same type, whatever their modifiers.
func (t Type) Is(o Type) bool { return t.OID == o.OID }

// WithMod returns t with another modifier.
func (t Type) WithMod(mod int32) Type { return Type{t.Def, mod, t.Collation} }

// Plain returns t without its modifier. That of a domain is a part of the type, and stays.
func (t Type) Plain() Type {
	if t.Domain != nil {
		return t
	}
	return t.WithMod(NoMod)
}

// Element returns the type of an array's elements.
func (t Type) Element() Type {
	if t.Elem.Domain != nil {
		return Type{t.Elem, t.Elem.Domain.Base.Mod, t.Collation}
	}
	return Type{t.Elem, t.Mod, t.Collation}
}

// String spells the type as format_type does.
func (t Type) String() string {
	if t.Domain != nil {
		return quote.QuoteIdent(t.Domain.Name)
	}
	if t.Elem != nil && !t.IsVector() {
		return t.Element().String() + "[]"
	}
	if m, ok := t.Codec.(Modifiable); ok && t.Mod != NoMod {
		return m.Spell(t.Mod)
	}
	return t.SQLName
}

var (
	byOID  = map[OID]Type{}
	byName = map[string]Type{}
)

// define registers a built-in type.
func define(def Def) Type {
	if def.SQLName == "" {
		def.SQLName = def.Name
	}
	t := Type{Def: &def, Mod: NoMod}
	byOID[def.OID], byName[def.Name] = t, t
	return t
}

// ByOID finds a built-in type.
func ByOID(oid OID) (Type, bool) {
	t, ok := byOID[oid]
	return t, ok
}

// ByName finds a built-in type by its name in pg_type.
func ByName(name string) (Type, bool) {
	t, ok := byName[name]
	return t, ok
}

// ArrayOf returns the type of arrays of t, if there is one.
func ArrayOf(t Type) (Type, bool) {
	if t.array != nil {
		return Type{t.array, NoMod, t.Collation}, true
	}
	array, ok := byOID[t.ArrayOID]
	if t.Fields != nil { // the elements keep their fields
		def := *array.Def
		def.Elem, def.Codec, array.Def = t.Def, arrayCodec{t}, &def
	}
	return array.WithMod(t.Mod).WithCollation(t.Collation), ok
}

// Builtins lists the built-in types in OID order, less those of extensions.
func Builtins() []Type {
	return slices.SortedFunc(maps.Values(byName), func(a, b Type) int { return int(a.OID) - int(b.OID) })
}

// Kinds returns the kind of each type.
func Kinds(ts []Type) []vector.Kind {
	kinds := make([]vector.Kind, len(ts))
	for i, t := range ts {
		kinds[i] = t.Kind
	}
	return kinds
}
