package ddl

import (
	"cmp"
	"embed"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
)

// extensionScripts define the functions of the extensions that are not wrappers. In a body, @schema@ is where they are installed.
//
//go:embed extensions
var extensionScripts embed.FS

func (c *command) createExtension(stmt *pg.CreateExtensionStmt) error {
	exists := pgerr.New(pgerr.DuplicateObject, `extension "%s" already exists`, stmt.Extname)
	script, _ := extensionScripts.ReadFile("extensions/" + stmt.Extname + ".sql")
	switch installed := catalog.Find[*catalog.Extension](c.catalog(), c.Names().Database, stmt.Extname) != nil; {
	case installed || stmt.Extname == catalog.LanguagePLpgSQL:
		return c.skipIf(stmt.IfNotExists, exists)
	case script == nil && c.Wrapper(stmt.Extname) == nil:
		return errFeature(`extension "%s" is not available`, stmt.Extname)
	case script == nil && !c.Names().IsSuperuser():
		return errDenied(`permission denied to create extension "%s"`, stmt.Extname).WithHint("Must be superuser to create this extension.")
	case c.Names().Check(c.database(), catalog.Create) != nil:
		return errDenied(`permission denied to create extension "%s"`, stmt.Extname).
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
			return errNoSchema(schemaName)
		}
	}
	if free, err := c.claimOr(c.Names().Database, catalog.ClassExtension, stmt.Extname, stmt.IfNotExists, exists); !free {
		return err
	}
	extension := &catalog.Extension{Header: c.newHeader(c.database(), stmt.Extname)}
	if script == nil {
		c.Put(extension)
		return nil
	}
	return c.install(extension, schemaName, string(script))
}

// install creates an extension's functions as its members.
func (c *command) install(extension *catalog.Extension, schemaName, script string) error {
	schema, err := c.creationSchema(&pg.RangeVar{Schemaname: schemaName})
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
	return each(statements, func(statement parser.Statement) error {
		stmt := statement.Node.GetCreateFunctionStmt()
		r, err := c.newRoutine(catalog.Function, append([]*pg.Node{pg.MakeStrNode(schema.Name)}, stmt.Funcname...), stmt.Parameters)
		if err != nil {
			return err
		}
		if err := cmp.Or(c.readResult(r, stmt.ReturnType), c.readAttributes(r, stmt.Options)); err != nil {
			return err
		}
		r.Extension, r.Body = extension.OID, strings.ReplaceAll(r.Body, "@schema@", quote.QuoteIdent(schema.Name))
		return c.putRoutine(r, false)
	})
}
