package resolve

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
)

// BuiltinName reads the name of a type, a function or an operator. It reports false if the name is outside pg_catalog.
func (ns *Names) BuiltinName(nodes []*pg.Node) (name catalog.QualifiedName, builtin bool, err error) {
	if name, err = syntax.DottedName(syntax.Strings(nodes)); err != nil {
		return name, false, err
	}
	if name.Schema == "" || name.Schema == "pg_catalog" || name.Schema == "information_schema" && strings.HasPrefix(name.Name, "_pg_") {
		return name, true, ns.Resolver.CheckDatabase(name)
	}
	if ns.Resolver.Catalog != nil && (ns.Stored == nil || ns.Stored.Recording) && ns.Resolver.Schema(name.Schema) == nil {
		err = pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schema)
	}
	return name, false, err
}

// Overloads lists the built-in functions of a name, or those that the program has added.
func (ns *Names) Overloads(name string) []*builtin.Function {
	if added := ns.Added[name]; added != nil {
		return added
	}
	return builtin.Named(name)
}

// Routines lists the users' routines that a name may mean. Within a view, they are those that it first meant.
func (ns *Names) Routines(name catalog.QualifiedName) (found []*catalog.Routine) {
	if ns.Resolver.Catalog == nil {
		return nil
	}
	if ns.Stored == nil || ns.Stored.Recording {
		return ns.Resolver.Routines(name)
	}
	for _, known := range ns.Stored.Routines {
		if known.Name == name.String() {
			found = append(found, catalog.Get[*catalog.Routine](ns.Resolver.Catalog, known.OID))
		}
	}
	return found
}

// OperatorName reads the name of an operator. It keeps any schema, as in "public.=".
func (ns *Names) OperatorName(nodes []*pg.Node) (string, error) {
	name, _, err := ns.BuiltinName(nodes)
	return name.String(), err
}

// Operators lists the operators that a result of OperatorName may mean, and takes that apart.
func (ns *Names) Operators(spelled string) ([]*builtin.Function, catalog.QualifiedName) {
	dot := strings.LastIndexByte(spelled, '.') // no operator has one
	name := catalog.QualifiedName{Schema: spelled[:max(dot, 0)], Name: spelled[dot+1:]}
	if name.Schema != "" && name.Schema != "pg_catalog" {
		return ns.Members(name), name
	}
	return append(slices.Clip(builtin.Operators(name.Name)), ns.Members(name)...), name
}
