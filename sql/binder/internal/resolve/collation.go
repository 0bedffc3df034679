package resolve

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// SetLocale says what the collation "default" is.
func (ns *Names) SetLocale(l locale.Locale) {
	if ns.Locale, ns.DefaultCollation = l, nil; l.Order != "" {
		ns.DefaultCollation = types.NewCollation(types.DefaultCollationOID, l)
	}
}

// Collation resolves the name in a COLLATE clause on a value of some type.
func (ns *Names) Collation(nodes []*pg.Node, t types.Type) (*types.Collation, error) {
	name, _, err := ns.BuiltinName(nodes)
	if err != nil {
		return nil, err
	}
	c := ns.storedCollation(name)
	if v := ns.Stored; c == nil && ns.Resolver.Catalog != nil {
		if found := ns.Resolver.LookupCollation(name); found != nil && found.OID == types.DefaultCollationOID {
			c = types.NewCollation(found.OID, ns.Locale)
		} else if found != nil {
			c = types.NewCollation(found.OID, found.Locale)
		}
		if c != nil && v != nil && v.Recording {
			v.types = append(v.types, catalog.ViewType{Name: collatePrefix + name.String(), Type: types.Text.WithCollation(c)})
		}
	}
	switch {
	case c == nil:
		return nil, pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name)
	case !t.Collatable() && !t.Is(types.Unknown):
		return nil, pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", t.Plain())
	}
	return c, nil
}

// collatePrefix sets a view's collations apart from its types, among which each is recorded as text in that collation.
const collatePrefix = "\x01"

// storedCollation finds what a name meant when a view or a stored expression was defined, or returns nil.
func (ns *Names) storedCollation(name catalog.QualifiedName) *types.Collation {
	for _, t := range ns.StoredTypes {
		if t.Collation != nil && name.Name == StoredName(t.Collation.OID) {
			return t.Collation
		}
	}
	if v := ns.Stored; v != nil {
		if i := slices.IndexFunc(v.types, func(t catalog.ViewType) bool { return t.Name == collatePrefix+name.String() }); i >= 0 {
			return v.types[i].Type.Collation
		}
	}
	return nil
}

// Collated returns the type of a column or a variable, given the name in its COLLATE clause, which may be empty.
func (ns *Names) Collated(t types.Type, nodes []*pg.Node) (_ types.Type, err error) {
	if len(nodes) > 0 {
		if t.Collation, err = ns.Collation(nodes, t); t.Collation.IsDefault() && !IsName(t) {
			t.Collation = nil
		}
	}
	return ns.WithDefault(t), err
}

// IsName reports whether t is name, or an array of it. Unless it has a collation, that is C.
func IsName(t types.Type) bool { return t.Is(types.Name) || t.Elem != nil && IsName(t.Element()) }

// WithDefault gives a string type that has no collation the database's, if that is linguistic.
func (ns *Names) WithDefault(t types.Type) types.Type {
	if ns.DefaultCollation != nil && t.Collation == nil && t.Collatable() && !IsName(t) {
		t.Collation = ns.DefaultCollation
	}
	return t
}
