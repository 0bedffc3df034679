// Package extensions installs extensions: a foreign-data wrapper, or the functions of a script in this folder.
package extensions

import (
	"cmp"
	"embed"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
)

// extensionScripts define the functions of the extensions that are not wrappers. In a body, @schema@ is where they are installed.
//
//go:embed *.sql
var extensionScripts embed.FS

// Create runs CREATE EXTENSION.
func Create(c *command.Command, stmt *pg.CreateExtensionStmt) error {
	exists := pgerr.New(pgerr.DuplicateObject, `extension "%s" already exists`, stmt.Extname)
	script, _ := extensionScripts.ReadFile(stmt.Extname + ".sql")
	switch installed := catalog.Find[*catalog.Extension](c.Catalog(), c.Names().Database, stmt.Extname) != nil; {
	case installed || stmt.Extname == catalog.LanguagePLpgSQL:
		return c.SkipIf(stmt.IfNotExists, exists)
	case script == nil && c.Wrapper(stmt.Extname) == nil:
		return command.ErrFeature(`extension "%s" is not available`, stmt.Extname)
	case script == nil && !c.Names().IsSuperuser():
		return command.ErrDenied(`permission denied to create extension "%s"`, stmt.Extname).WithHint("Must be superuser to create this extension.")
	case c.Names().Check(c.Database(), catalog.Create) != nil:
		return command.ErrDenied(`permission denied to create extension "%s"`, stmt.Extname).
			WithHint("Must have CREATE privilege on current database to create this extension.")
	}
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	if options["new_version"] != nil {
		return pgerr.Unsupported("CREATE EXTENSION with VERSION")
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
	extension := &catalog.Extension{Header: c.NewHeader(c.Database(), stmt.Extname)}
	if script == nil {
		c.Put(extension)
		return nil
	}
	return install(c, extension, schemaName, string(script))
}

// install creates an extension's functions as its members.
func install(c *command.Command, extension *catalog.Extension, schemaName, script string) error {
	schema, err := c.CreationSchema(&pg.RangeVar{Schemaname: schemaName})
	if err != nil {
		return err
	}
	if schema.Temporary {
		return pgerr.Unsupported("an extension in a temporary schema")
	}
	extension.Schema = schema.OID
	c.Put(extension)
	statements, err := parser.Parse(script)
	if err != nil {
		return err
	}
	return command.Each(statements, func(statement parser.Statement) error {
		stmt := statement.Node.GetCreateFunctionStmt()
		r, err := routines.New(c, catalog.Function, append([]*pg.Node{pg.MakeStrNode(schema.Name)}, stmt.Funcname...), stmt.Parameters)
		if err != nil {
			return err
		}
		if err := cmp.Or(routines.ReadResult(c, r, stmt.ReturnType), routines.ReadAttributes(c, r, stmt.Options)); err != nil {
			return err
		}
		r.Extension, r.Body = extension.OID, strings.ReplaceAll(r.Body, "@schema@", quote.QuoteIdent(schema.Name))
		return routines.Put(c, r, false)
	})
}
