package catalog

import (
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// Extension makes the members of the extension of its name available in a database, or the foreign-data wrapper of that name.
type Extension struct {
	Header
	// Schema holds its members. A wrapper has none.
	Schema types.OID `json:",omitempty"`
}

// PLpgSQLExtension is the OID of the extension that every database has. It is not stored, and its database holds its comment.
const PLpgSQLExtension types.OID = 8990

// IsWrapper reports whether the extension is a foreign-data wrapper.
func (e *Extension) IsWrapper() bool { return e.Schema == 0 }

// References implements Object.
func (e *Extension) References() []types.OID { return []types.OID{e.Schema} }

// Class implements Object.
func (*Extension) Class() Class { return ClassExtension }

// Installed finds an extension in the database, or returns nil.
func (r Resolver) Installed(name string) *Extension {
	return Find[*Extension](r.Catalog, r.Database, name)
}

// Reaches reports whether the name of a member leads to its extension, if a schema, or none, is written before it.
func (r Resolver) Reaches(schema, extension string) bool {
	e := r.Installed(extension)
	return e != nil && slices.ContainsFunc(r.schemasFor(QualifiedName{Schema: schema}), func(s *Schema) bool { return s.OID == e.Schema })
}

// MemberSchema returns the schema to write before the name of an extension's member, or "" if the path leads to it.
func (r Resolver) MemberSchema(extension string) string {
	if extension == "" || r.Installed(extension) == nil || r.Reaches("", extension) {
		return ""
	}
	return r.Object(r.Installed(extension).Schema).Head().Name
}

// MemberType finds a type that an extension has in a schema.
func (r Resolver) MemberType(schema types.OID, name string) (types.Type, bool) {
	t, found := types.InExtension(name)
	return t, found && r.Installed(t.Extension) != nil && r.Installed(t.Extension).Schema == schema
}

// Holds reports whether an object is within a database.
func (c *Catalog) Holds(database types.OID, o Object) bool {
	for o != nil && o.Head().Scope != database {
		o = c.Object(o.Head().Scope)
	}
	return o != nil
}
