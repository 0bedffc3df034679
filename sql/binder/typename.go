package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// absentTypes are types that PostgreSQL has. Naming one that we lack is refused as a missing feature, not as a mistake.
var absentTypes = strings.Fields(`
	point line lseg box path polygon circle xml tsvector tsquery money bit varbit macaddr macaddr8
	xid8 cid pg_lsn cstring
	int4multirange int8multirange nummultirange
	tsmultirange tstzmultirange datemultirange regconfig regdictionary`)

// Type resolves the name of a type, with its modifier.
func (b *Binder) Type(node *pg.TypeName) (types.Type, error) {
	t, err := b.typeName(node)
	return t, at(err, node.Location)
}

func (b *Binder) typeName(node *pg.TypeName) (types.Type, error) {
	name, builtin, err := b.builtinName(node.Names)
	if err != nil {
		return types.Type{}, err
	}
	if b.Resolver.Catalog != nil && (b.view == nil || b.view.recording) {
		if err := b.Resolver.CheckSchemaOf(name); err != nil {
			return types.Type{}, err
		}
	}
	t, found := b.userType(name)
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

// userType finds the user-defined type that a name means, unless that is a built-in one.
func (b *Binder) userType(name catalog.QualifiedName) (types.Type, bool) {
	for _, t := range b.storedTypes {
		if name.Name == storedName(t.ID()) {
			return t, true
		}
	}
	if v := b.view; v != nil && !v.recording {
		i := slices.IndexFunc(v.types, func(t catalog.ViewType) bool { return t.Name == name.String() })
		if i < 0 {
			return types.Type{}, false
		}
		return v.types[i].Type, true
	}
	if b.Resolver.Catalog == nil {
		return types.Type{}, false
	}
	t, found := b.Resolver.LookupType(name)
	if found = found && t.UserDefined(); found && b.view != nil {
		b.view.types = append(b.view.types, catalog.ViewType{Name: name.String(), Type: t})
	}
	return t, found
}

func modifier(t types.Type, nodes []*pg.Node) (int32, error) {
	modifiable, ok := t.Codec.(types.Modifiable)
	if !ok || t.UserDefined() {
		return 0, errSyntax(`type modifier is not allowed for type "%s"`, t.Name)
	}
	args := make([]int64, len(nodes))
	for i, node := range nodes {
		if args[i], ok = syntax.IntegerLiteral(node); !ok {
			return 0, errSyntax("type modifiers must be simple constants or identifiers")
		}
	}
	return modifiable.Modifier(args)
}

// CheckCollation accepts the names of the one collation that there is.
func CheckCollation(nodes []*pg.Node) error {
	if len(nodes) == 0 {
		return nil
	}
	switch name := syntax.Strings(nodes)[len(nodes)-1]; name {
	case "C", "POSIX", "default", "ucs_basic":
		return nil
	default:
		return pgerr.Unsupported(`collation "%s"`, name)
	}
}

// TableNamed finds the table, the view or the composite type of a dotted name.
func (b *Binder) TableNamed(parts []string) (*catalog.Table, error) {
	name, err := syntax.DottedName(parts)
	if err != nil {
		return nil, err
	}
	object, err := b.Resolver.Relation(name)
	if table := tableOf(object); err != nil || table != nil {
		return table, err
	}
	return nil, pgerr.New(pgerr.WrongObjectType, `relation "%s" does not have a composite type`, name)
}

// ColumnType resolves table.column%TYPE.
func (b *Binder) ColumnType(parts []string) (types.Type, *catalog.Table, error) {
	last := len(parts) - 1
	if last == 0 {
		return types.Type{}, nil, errSyntax("improper %%TYPE reference (too few dotted names): %s", parts[0])
	}
	table, err := b.TableNamed(parts[:last])
	if err != nil {
		return types.Type{}, nil, err
	}
	if i := table.Position(parts[last]); i >= 0 {
		return table.Columns[i].Type, table, nil
	}
	return types.Type{}, nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, parts[last], table.Name)
}

// builtinName reads the name of a type, a function or an operator. It reports false if the name is outside pg_catalog.
func (b *Binder) builtinName(nodes []*pg.Node) (name catalog.QualifiedName, builtin bool, err error) {
	if name, err = syntax.DottedName(syntax.Strings(nodes)); err != nil {
		return name, false, err
	}
	if name.Schema == "" || name.Schema == "pg_catalog" || name.Schema == "information_schema" && strings.HasPrefix(name.Name, "_pg_") {
		return name, true, b.Resolver.CheckDatabase(name)
	}
	if b.Resolver.Schema(name.Schema) == nil {
		err = pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schema)
	}
	return name, false, err
}
