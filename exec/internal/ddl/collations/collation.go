// Package collations defines collations, and reads the options that name a locale.
package collations

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Create runs CREATE COLLATION.
func Create(c *command.Command, stmt *pg.DefineStmt) error {
	name, err := syntax.DottedName(syntax.Strings(stmt.Defnames))
	if err != nil {
		return err
	}
	schema, err := c.CreationSchema(&pg.RangeVar{Catalogname: name.Database, Schemaname: name.Schema, Relname: name.Name, Location: -1})
	if err != nil {
		return err
	}
	spec, err := readDefinition(c, stmt.Definition)
	if err != nil {
		return err
	}
	exists := pgerr.New(pgerr.DuplicateObject, `collation "%s" already exists`, name.Name)
	if spec.ICU == "" {
		exists = pgerr.New(pgerr.DuplicateObject, `collation "%s" for encoding "UTF8" already exists`, name.Name)
	}
	free, err := c.ClaimOr(schema.OID, catalog.ClassCollation, name.Name, stmt.IfNotExists, exists)
	if free {
		c.Put(&catalog.Collation{Header: c.NewHeader(schema, name.Name), LocaleSpec: spec})
	}
	return err
}

func errDefinition(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidObjectDefinition, format, args...)
}

func readDefinition(c *command.Command, nodes []*pg.Node) (spec catalog.LocaleSpec, _ error) {
	options, err := syntax.OptionsByName(nodes)
	if err != nil {
		return spec, err
	}
	given := map[string]string{}
	for _, node := range nodes {
		option := node.GetDefElem()
		switch name := option.Defname; {
		case name == "from" && len(nodes) == 1:
			return copyOf(c, append(option.Arg.GetList().GetItems(), option.Arg.GetTypeName().GetNames()...))
		case name == "rules":
			return spec, pgerr.Unsupported("a collation with rules of its own")
		case !slices.Contains([]string{"locale", "lc_collate", "lc_ctype", "provider", "deterministic", "version"}, name):
			return spec, command.ErrSyntax(`collation attribute "%s" not recognized`, name).At(option.Location)
		case option.Arg.GetTypeName() != nil:
			given[name] = strings.Join(syntax.Strings(option.Arg.GetTypeName().Names), ".")
		default:
			given[name] = syntax.OptionText(option)
		}
	}
	deterministic, valid := types.ParseBool(cmp.Or(given["deterministic"], "true"))
	switch provider := strings.ToLower(cmp.Or(given["provider"], "libc")); {
	case !valid:
		return spec, command.ErrSyntax("deterministic requires a Boolean value")
	case options["locale"] != nil && (options["lc_collate"] != nil || options["lc_ctype"] != nil):
		return spec, command.ErrSyntax("conflicting or redundant options")
	case provider == "icu" && options["locale"] == nil:
		return spec, errDefinition(`parameter "locale" must be specified`)
	case provider == "icu":
		spec.Locale, err = locale.ICU(given["locale"])
		spec.ICU, spec.Locale.Nondeterministic = spec.Locale.Order, !deterministic
		return spec, err
	case provider != "libc":
		return spec, errDefinition("unrecognized collation provider: %s", given["provider"])
	case !deterministic:
		return spec, command.ErrFeature("nondeterministic collations not supported with this provider")
	}
	for _, name := range []string{"lc_collate", "lc_ctype"} {
		if given[name] = cmp.Or(given[name], given["locale"]); given[name] == "" {
			return spec, errDefinition(`parameter "%s" must be specified`, name)
		}
	}
	spec, unknown := Libc(given["lc_collate"], given["lc_ctype"])
	if unknown != "" {
		return spec, pgerr.New(pgerr.InvalidParameterValue, `could not create locale "%s": No such file or directory`, unknown)
	}
	return spec, nil
}

// Libc takes the order of one of the C library's locales, and the ctype of another. It also returns a name that is of none.
func Libc(collate, ctype string) (spec catalog.LocaleSpec, unknown string) {
	order, found := locale.Libc(collate)
	if !found {
		return spec, collate
	}
	classes, found := locale.Libc(ctype)
	if !found {
		return spec, ctype
	}
	return catalog.LocaleSpec{Locale: locale.Locale{Order: order.Order, Ctype: classes.Ctype}, Collate: collate, Ctype: ctype}, ""
}

func copyOf(c *command.Command, path []*pg.Node) (catalog.LocaleSpec, error) {
	source, err := find(c, path)
	if err != nil {
		return catalog.LocaleSpec{}, err
	} else if source.OID == types.DefaultCollationOID {
		return catalog.LocaleSpec{}, errDefinition(`collation "default" cannot be copied`)
	}
	return source.LocaleSpec, nil
}

func find(c *command.Command, path []*pg.Node) (*catalog.Collation, error) {
	name, err := syntax.DottedName(syntax.Strings(path))
	if err != nil {
		return nil, err
	} else if found := c.Names().LookupCollation(name); found != nil {
		return found, c.Names().CheckSchemaOf(name)
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name)
}

// Lock finds and locks the user's collation that a statement names.
func Lock(c *command.Command, name *pg.Node, mode txn.Mode) (catalog.Object, error) {
	return c.LockFound(mode, func() (catalog.Object, error) {
		found, err := find(c, name.GetList().GetItems())
		if err != nil {
			return nil, err
		} else if found.BuiltIn() {
			return nil, pgerr.New(pgerr.DependentObjectsStillExist,
				"cannot change collation %s because it is required by the database system", c.Names().CollationName(found))
		}
		return found, nil
	})
}

// Move gives a collation another name, or another schema. What is empty stays.
func Move(c *command.Command, path *pg.Node, schemaName, name string) error {
	object, err := Lock(c, path, txn.AccessExclusive)
	if err != nil {
		return err
	}
	name = cmp.Or(name, object.Head().Name)
	schema, err := c.CreationSchema(&pg.RangeVar{Schemaname: cmp.Or(schemaName, c.Catalog().SchemaName(object)), Relname: name, Location: -1})
	if err != nil || schemaName != "" && schema.OID == object.Head().Scope {
		return err
	} else if schema.Temporary != object.Head().Temporary {
		return command.ErrFeature("cannot move objects into or out of temporary schemas")
	}
	free, err := c.ClaimOr(schema.OID, catalog.ClassCollation, name, false,
		pgerr.New(pgerr.DuplicateObject, `collation "%s" already exists in schema "%s"`, name, schema.Name))
	if free {
		command.Edit(c, object.(*catalog.Collation), func(moved *catalog.Collation) { moved.Scope, moved.Name = schema.OID, name })
	}
	return err
}
