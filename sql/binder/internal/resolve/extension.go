package resolve

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/types"
)

// StoredSchema is what a stored expression writes before the name of an extension's function or operator.
func StoredSchema(extension string) string { return "$" + extension }

// Members lists the functions or operators of extensions that a name may mean.
func (ns *Names) Members(name catalog.QualifiedName) (found []*builtin.Function) {
	for _, f := range builtin.Members(name.Name) {
		if ns.reaches(name, f) {
			found = append(found, f)
		}
	}
	return found
}

func (ns *Names) reaches(name catalog.QualifiedName, f *builtin.Function) bool {
	switch {
	case ns.Resolver.Catalog == nil: // IN and CASE have no place for a schema, and the planner names none
		return name.Schema == StoredSchema(f.Extension) || name.Schema == "" && f.Compare != 0
	case ns.Stored != nil && !ns.Stored.Recording:
		return slices.Contains(ns.Stored.extensions, useOf(name, f))
	}
	return ns.Resolver.Reaches(name.Schema, f.Extension) && !ns.hidden(name, f)
}

// hidden reports whether a user's routine with a member's signature comes before it in the path.
func (ns *Names) hidden(name catalog.QualifiedName, f *builtin.Function) bool {
	return slices.ContainsFunc(ns.Resolver.Routines(name), func(r *catalog.Routine) bool {
		place := func(schema types.OID) int {
			return slices.IndexFunc(ns.Resolver.Path(true), func(s *catalog.Schema) bool { return s.OID == schema })
		}
		return slices.EqualFunc(r.Signature(), f.Args, types.Type.Same) && place(r.Scope) < place(ns.Resolver.Installed(f.Extension).Schema)
	})
}

func useOf(name catalog.QualifiedName, f *builtin.Function) catalog.ViewExtension {
	return catalog.ViewExtension{Schema: name.Schema, OID: extension.Named(f.Extension).OID}
}

// NoteCall notes that a name was found to mean a function, which may be a member of an extension.
func (ns *Names) NoteCall(name catalog.QualifiedName, f *builtin.Function) error {
	v := ns.Stored
	if f.Extension == "" || ns.Resolver.Catalog == nil || v != nil && !v.Recording {
		return nil
	} else if v != nil && !slices.Contains(v.extensions, useOf(name, f)) {
		v.extensions = append(v.extensions, useOf(name, f))
	}
	return ns.Resolver.CheckSchemaOf(name)
}

// AbsentMember reports whether a name is that of a function which an installed extension has in PostgreSQL, and lacks here.
func (ns *Names) AbsentMember(name catalog.QualifiedName) bool {
	return ns.Resolver.Catalog != nil && slices.ContainsFunc(extension.All(), func(e *extension.Extension) bool {
		return slices.Contains(e.Absent, name.Name) && ns.Resolver.Reaches(name.Schema, e.Name)
	})
}
