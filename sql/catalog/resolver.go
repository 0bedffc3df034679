package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// Resolver looks up names as one connection sees them.
type Resolver struct {
	*Catalog
	Database types.OID
	User     string
	// Role is the OID of User. With 0, no privilege is checked.
	Role       types.OID
	SearchPath []string
	// TempSchema is 0, or no longer in the catalog, until the connection has temporary objects.
	TempSchema types.OID
	// RefusesPolicies makes an error of a statement that row-level security would limit.
	RefusesPolicies bool
}

// QualifiedName is a name as it was written. Database and Schema may be empty.
type QualifiedName struct{ Database, Schema, Name string }

func (n QualifiedName) String() string {
	if n.Schema == "" {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// Schema finds a schema by name, or returns nil.
func (r Resolver) Schema(name string) *Schema {
	switch name {
	case "pg_catalog":
		return Get[*Schema](r.Catalog, SystemSchema)
	case "information_schema":
		return Get[*Schema](r.Catalog, InformationSchema)
	case "pg_temp":
		return Get[*Schema](r.Catalog, r.TempSchema)
	}
	return Find[*Schema](r.Catalog, r.Database, name)
}

// Path lists the schemas of the search path that exist and may be used, after those that are searched implicitly if asked.
func (r Resolver) Path(implicit bool) (path []*Schema) {
	add := func(name string) {
		if s := r.Schema(name); s != nil && !slices.Contains(path, s) && r.Check(s, Usage) == nil {
			path = append(path, s)
		}
	}
	for _, name := range []string{"pg_temp", "pg_catalog"} {
		if implicit && !slices.Contains(r.SearchPath, name) {
			add(name)
		}
	}
	for _, name := range r.SearchPath {
		if name == "$user" {
			name = r.User
		}
		add(name)
	}
	return path
}

// CheckDatabase refuses a name that is qualified by another database.
func (r Resolver) CheckDatabase(name QualifiedName) error {
	if name.Database != "" && name.Database != r.Object(r.Database).Head().Name {
		return pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s.%s"`, name.Database, name)
	}
	return nil
}

// schemasFor lists the schemas that a name may be in.
func (r Resolver) schemasFor(name QualifiedName) []*Schema {
	if name.Schema == "" {
		return r.Path(true)
	} else if s := r.Schema(name.Schema); s != nil {
		return []*Schema{s}
	}
	return nil
}

// LookupType finds a type, built-in or not, in the named schema or along the path.
func (r Resolver) LookupType(name QualifiedName) (types.Type, bool) {
	for _, s := range r.schemasFor(name) {
		if t, found := types.ByName(name.Name); found && s.OID == SystemSchema {
			return t, true
		}
		if t, found := r.MemberType(s.OID, name.Name); found {
			return t, true
		}
		if owner := r.TypeNamed(s.OID, name.Name); owner != nil {
			return r.Type(TypeOIDs(owner)[0])
		}
		if element, isArray := strings.CutPrefix(name.Name, "_"); isArray && r.TypeNamed(s.OID, element) != nil {
			return r.Type(TypeOIDs(r.TypeNamed(s.OID, element))[1])
		}
	}
	return types.Type{}, false
}

// Lookup finds an object of a namespace in the named schema or along the path, or returns nil.
func (r Resolver) Lookup(namespace Namespace, name QualifiedName) Object {
	for _, s := range r.schemasFor(name) {
		if o := r.Named(Name{s.OID, namespace, name.Name}); o != nil {
			return o
		}
	}
	return nil
}

// Relation finds a table, an index or a sequence.
func (r Resolver) Relation(name QualifiedName) (Object, error) {
	if err := cmp.Or(r.CheckDatabase(name), r.CheckSchemaOf(name)); err != nil {
		return nil, err
	}
	o := r.Lookup(Relations, name)
	if o == nil {
		return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name)
	}
	if h := o.Head(); h.Temporary && h.Scope != r.TempSchema {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot access temporary tables of other sessions")
	}
	return o, nil
}

// SchemaName returns the name of the schema that holds a relation.
func (c *Catalog) SchemaName(o Object) string { return c.Object(o.Head().Scope).Head().Name }

// SQLName spells a relation's name with its schema, quoted for use in a statement.
func (c *Catalog) SQLName(o Object) string {
	return quote.QuoteIdent(c.SchemaName(o)) + "." + quote.QuoteIdent(o.Head().Name)
}

// ShortName spells a relation's name as regclass does: with its schema only if the path does not lead to it.
func (r Resolver) ShortName(o Object) string {
	if r.Lookup(o.Class().Namespace(), QualifiedName{Name: o.Head().Name}) == o {
		return quote.QuoteIdent(o.Head().Name)
	}
	return r.SQLName(o)
}
