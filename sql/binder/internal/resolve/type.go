package resolve

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// absentTypes are types that PostgreSQL has. Naming one that we lack is refused as a missing feature, not as a mistake.
var absentTypes = strings.Fields(`
	line lseg box path polygon circle
	cid pg_lsn
	int4multirange int8multirange nummultirange
	tsmultirange tstzmultirange datemultirange`)

// Type resolves the name of a type, with its modifier.
func (ns *Names) Type(node *pg.TypeName) (types.Type, error) {
	t, err := ns.typeName(node)
	return t, pgerr.At(err, node.Location)
}

func (ns *Names) typeName(node *pg.TypeName) (types.Type, error) {
	name, builtin, err := ns.BuiltinName(node.Names)
	if err != nil {
		return types.Type{}, err
	}
	if ns.Resolver.Catalog != nil && (ns.Stored == nil || ns.Stored.Recording) {
		if err := ns.Resolver.CheckSchemaOf(name); err != nil {
			return types.Type{}, err
		}
	}
	t, found := ns.UserType(name)
	if !found && builtin {
		t, found = types.ByName(name.Name)
	}
	switch {
	case node.PctType || node.Setof:
		return t, pgerr.Unsupported("%%TYPE or SETOF in a type name")
	case builtin && !found && slices.Contains(absentTypes, name.Name):
		return t, pgerr.Unsupported("type %s", name.Name)
	case !found:
		return t, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, name)
	}
	if len(node.Typmods) > 0 {
		if t.Mod, err = modifier(t, node.Typmods); err != nil {
			return t, err
		}
	}
	if len(node.ArrayBounds) == 0 || t.Elem != nil && t.Domain == nil {
		return t, nil
	}
	return typing.ArrayOf(t)
}

// UserType finds the type that a name means, if that is user-defined or an extension's.
func (ns *Names) UserType(name catalog.QualifiedName) (types.Type, bool) {
	for _, t := range ns.StoredTypes {
		if name.Name == StoredName(t.ID()) {
			return t, true
		}
	}
	if v := ns.Stored; v != nil && !v.Recording {
		i := slices.IndexFunc(v.types, func(t catalog.ViewType) bool { return t.Name == name.String() })
		if i < 0 {
			return types.Type{}, false
		}
		return v.types[i].Type, true
	}
	if ns.Resolver.Catalog == nil {
		return types.Type{}, false
	}
	t, found := ns.Resolver.LookupType(name)
	if found = found && t.Created(); found && ns.Stored != nil {
		ns.Stored.types = append(ns.Stored.types, catalog.ViewType{Name: name.String(), Type: t})
	}
	return t, found
}

func modifier(t types.Type, nodes []*pg.Node) (int32, error) {
	modifiable, ok := t.Codec.(types.Modifiable)
	if !ok || t.UserDefined() {
		return 0, pgerr.Syntax(`type modifier is not allowed for type "%s"`, t.Name)
	}
	args := make([]int64, len(nodes))
	for i, node := range nodes {
		if args[i], ok = syntax.IntegerLiteral(node); !ok {
			return 0, pgerr.Syntax("type modifiers must be simple constants or identifiers")
		}
	}
	return modifiable.Modifier(args)
}

// TypeSpelled resolves the text of a type's name.
func (ns *Names) TypeSpelled(text string) (types.Type, error) {
	if statements, err := parser.Parse("SELECT NULL::" + text); err == nil && len(statements) == 1 {
		query := statements[0].Node.GetSelectStmt()
		list := query.GetTargetList()
		if len(list) == 1 && query.FromClause == nil && list[0].GetResTarget().Val.GetTypeCast().GetArg().GetAConst() != nil {
			return ns.typeName(list[0].GetResTarget().Val.GetTypeCast().TypeName)
		}
	}
	return types.Type{}, pgerr.Syntax(`invalid type name "%s"`, text)
}

// StoredName is what a stored expression calls a user-defined type or one of its fields.
func StoredName[T types.OID | uint16](id T) string { return fmt.Sprint("$", id) }
