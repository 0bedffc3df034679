package resolve

import (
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
	if ns.Resolver.Schema(name.Schema) == nil {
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

// OperatorName reads the name of an operator, which can only be a built-in one.
func (ns *Names) OperatorName(nodes []*pg.Node) (string, error) {
	name, builtin, err := ns.BuiltinName(nodes)
	if err == nil && !builtin {
		err = pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", name)
	}
	return name.Name, err
}
