// Package extensions installs those of package sql/extension, and foreign-data wrappers.
package extensions

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/textsearch/dictionary"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Create runs CREATE EXTENSION.
func Create(c *command.Command, stmt *pg.CreateExtensionStmt) error {
	exists := pgerr.New(pgerr.DuplicateObject, `extension "%s" already exists`, stmt.Extname)
	offered := extension.Named(stmt.Extname)
	switch {
	case c.Names().Installed(stmt.Extname) != nil || stmt.Extname == catalog.LanguagePLpgSQL:
		return c.SkipIf(stmt.IfNotExists, exists)
	case offered == nil && c.Wrapper(stmt.Extname) == nil:
		return command.ErrFeature(`extension "%s" is not available`, stmt.Extname)
	case offered == nil && !c.Names().IsSuperuser():
		return command.ErrDenied(`permission denied to create extension "%s"`, stmt.Extname).WithHint("Must be superuser to create this extension.")
	case c.Names().Check(c.Database(), catalog.Create) != nil:
		return command.ErrDenied(`permission denied to create extension "%s"`, stmt.Extname).
			WithHint("Must have CREATE privilege on current database to create this extension.")
	}
	options, err := syntax.OptionsByName(stmt.Options)
	if err := cmp.Or(err, checkVersion(stmt.Extname, options)); err != nil {
		return err
	}
	var schemaName string
	if option := options["schema"]; option != nil {
		if schemaName = syntax.OptionText(option); c.Names().Schema(schemaName) == nil {
			return command.ErrNoSchema(schemaName)
		}
	}
	if free, err := c.ClaimOr(c.Names().Database, catalog.ClassExtension, stmt.Extname, stmt.IfNotExists, exists); !free {
		return err
	}
	installed := &catalog.Extension{Header: c.NewHeader(c.Database(), stmt.Extname)}
	if offered != nil {
		if installed.Schema, err = claimSchema(c, offered, schemaName); err != nil {
			return err
		}
	}
	c.Put(installed)
	return placeMembers(c, installed)
}

// placeMembers puts those of an extension's members that are objects of the catalog in its schema.
func placeMembers(c *command.Command, installed *catalog.Extension) error {
	return cmp.Or(placeDictionary(c, installed), placeTrigger(c, installed), placeViews(c, installed))
}

func placeTrigger(c *command.Command, installed *catalog.Extension) error {
	name := installed.Name
	if e := extension.Named(name); e == nil || !e.Trigger {
		return nil
	} else if installed.Schema == catalog.SystemSchema {
		return pgerr.Unsupported(`the extension "%s" in pg_catalog`, name)
	}
	r := &catalog.Routine{
		Header: c.NewHeader(c.Catalog().Object(installed.Schema), name), Kind: catalog.Function, Language: catalog.LanguageInternal, Body: name,
		Result: types.Trigger, Volatility: 'v', Parallel: 'u', Cost: 1, Extension: installed.OID,
	}
	for _, member := range catalog.Referrers[*catalog.Routine](c.Catalog(), installed.OID) {
		if member.Extension == installed.OID {
			r = new(*member)
			r.Scope = installed.Schema
		}
	}
	taken := pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, name)
	_, err := c.ClaimOr(installed.Schema, catalog.ClassRoutine, catalog.NameOf(r).Name, false, taken)
	if err == nil {
		c.Put(r)
	}
	return err
}

// placeDictionary puts an extension's text search dictionary, if it has one, in its schema.
func placeDictionary(c *command.Command, installed *catalog.Extension) error {
	name := installed.Name
	if e := extension.Named(name); e == nil || e.Filter == nil {
		return nil
	}
	members := catalog.Referrers[*catalog.SearchDictionary](c.Catalog(), installed.OID)
	if installed.Schema == catalog.SystemSchema { // which all databases share, so nothing can be stored in it
		if members != nil {
			return pgerr.Unsupported(`moving the extension "%s" to pg_catalog`, name)
		}
		return nil
	}
	taken := pgerr.New(pgerr.DuplicateObject, `text search dictionary "%s" already exists`, name)
	if _, err := c.ClaimOr(installed.Schema, catalog.ClassSearchDictionary, name, false, taken); err != nil {
		return err
	}
	if members != nil {
		command.Edit(c, members[0], func(d *catalog.SearchDictionary) { d.Scope = installed.Schema })
		return nil
	}
	c.Put(&catalog.SearchDictionary{
		Header: c.NewHeader(c.Catalog().Object(installed.Schema), name), Template: name, Options: dictionary.FilterOptions(name), Extension: installed.OID,
	})
	return nil
}

// checkVersion accepts the one version that there is.
func checkVersion(name string, options map[string]*pg.DefElem) error {
	if option := options["new_version"]; option != nil && syntax.OptionText(option) != extension.Version(name) {
		return pgerr.Unsupported(`version "%s" of extension "%s"`, syntax.OptionText(option), name)
	}
	return nil
}

// claimSchema finds the schema for an extension's members, whose names must be free in it. Without a name it is the current one.
func claimSchema(c *command.Command, e *extension.Extension, name string) (types.OID, error) {
	if name == "pg_catalog" && c.Names().IsSuperuser() {
		return catalog.SystemSchema, nil
	}
	schema, err := c.CreationSchema(&pg.RangeVar{Schemaname: name, Relname: e.Name, Location: -1})
	if err != nil {
		return 0, err
	} else if schema.Temporary {
		return 0, pgerr.Unsupported("an extension in a temporary schema")
	}
	for _, f := range e.Functions {
		for _, r := range c.Names().Routines(catalog.QualifiedName{Schema: schema.Name, Name: f.Name}) {
			if !slices.EqualFunc(r.Signature(), f.Args, types.Type.Same) {
				continue
			} else if c.Names().Installed(e.Name) != nil {
				return 0, pgerr.New(pgerr.DuplicateFunction, `function %s already exists in schema "%s"`,
					strings.ReplaceAll(c.Names().RoutineSignature(r), ",", ", "), schema.Name)
			}
			return 0, pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, f.Name)
		}
	}
	return schema.OID, command.Each(types.OfExtension(e.Name), func(t types.Type) error { return c.ClaimType(schema.OID, t.Name) })
}

// Lock finds and locks an extension.
func Lock(c *command.Command, name string, mode txn.Mode) (*catalog.Extension, error) {
	if name == catalog.LanguagePLpgSQL {
		return nil, pgerr.Unsupported("changing or dropping the extension plpgsql")
	}
	return command.LockNamed[*catalog.Extension](c, c.Names().Database, name, mode, pgerr.New(pgerr.UndefinedObject, `extension "%s" does not exist`, name))
}

// Update runs ALTER EXTENSION ... UPDATE, which finds nothing to do.
func Update(c *command.Command, stmt *pg.AlterExtensionStmt) error {
	options, err := syntax.OptionsByName(stmt.Options)
	if err == nil && stmt.Extname != catalog.LanguagePLpgSQL {
		_, err = Lock(c, stmt.Extname, txn.AccessExclusive)
	}
	if err = cmp.Or(err, checkVersion(stmt.Extname, options)); err == nil {
		c.Notice(pgerr.Notice(`version "%s" of extension "%s" is already installed`, extension.Version(stmt.Extname), stmt.Extname))
	}
	return err
}

// Move runs ALTER EXTENSION ... SET SCHEMA.
func Move(c *command.Command, name, schemaName string) error {
	installed, err := Lock(c, name, txn.AccessExclusive)
	if err != nil {
		return err
	} else if to := c.Names().Schema(schemaName); to != nil && to.OID == installed.Schema {
		return nil
	} else if installed.IsWrapper() || !extension.Named(name).Trigger && len(catalog.Referrers[*catalog.Routine](c.Catalog(), installed.OID)) > 0 {
		return pgerr.Unsupported(`moving the extension "%s"`, name)
	}
	schema, err := claimSchema(c, extension.Named(name), schemaName)
	if err != nil {
		return err
	}
	return placeMembers(c, command.Edit(c, installed, func(e *catalog.Extension) { e.Schema = schema }))
}
