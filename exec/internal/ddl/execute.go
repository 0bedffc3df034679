package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// command is one statement being run. It changes the catalog step by step: if it fails, the
// transaction's rollback undoes the steps so far. It never changes the parse tree.
type command struct {
	Session
	// fresh is the table that this command created, whose rows need no checking as it has none.
	fresh types.OID
	// only says that the statement has ONLY, and that its table has partitions or children which are to be left alone.
	only bool
	// permit, if set, decides who may lock an object, in place of the rule in mayLock.
	permit func(catalog.Object) error
}

// Handles reports whether Execute runs statements of this kind.
func Handles(node *pg.Node) bool {
	_, run := new(command).dispatch(parser.Statement{Node: node})
	return run != nil
}

// Execute runs a statement that Handles accepts, and returns its command tag.
func Execute(s Session, statement parser.Statement) (tag string, err error) {
	tag, run := (&command{Session: s}).dispatch(statement)
	if run == nil {
		return "", pgerr.Unsupported("%s", syntax.Describe(statement.Node))
	}
	if role := s.Names().Role; role != catalog.FirstRole { // what it comes to own must not outlive it
		if err := (&command{Session: s}).pinRole(role); err != nil {
			return "", err
		}
	}
	return tag, run()
}

// Tag returns the command tag of a statement that Handles accepts.
func Tag(node *pg.Node) string {
	tag, _ := new(command).dispatch(parser.Statement{Node: node})
	return tag
}

func with[T any](run func(T) error, stmt T) func() error {
	return func() error { return run(stmt) }
}

func (c *command) dispatch(statement parser.Statement) (tag string, run func() error) {
	switch n := statement.Node.GetNode().(type) {
	case *pg.Node_CreatedbStmt:
		return "CREATE DATABASE", with(c.createDatabase, n.CreatedbStmt)
	case *pg.Node_DropdbStmt:
		return "DROP DATABASE", with(c.dropDatabase, n.DropdbStmt)
	case *pg.Node_CreateSchemaStmt:
		return "CREATE SCHEMA", with(c.createSchema, n.CreateSchemaStmt)
	case *pg.Node_CreateStmt:
		return "CREATE TABLE", func() error { return c.createTable(n.CreateStmt, nil) }
	case *pg.Node_CreateForeignTableStmt:
		return "CREATE FOREIGN TABLE", func() error { return c.createTable(n.CreateForeignTableStmt.BaseStmt, n.CreateForeignTableStmt) }
	case *pg.Node_CompositeTypeStmt:
		return "CREATE TYPE", with(c.createComposite, n.CompositeTypeStmt)
	case *pg.Node_CreateEnumStmt:
		return "CREATE TYPE", with(c.createEnum, n.CreateEnumStmt)
	case *pg.Node_AlterEnumStmt:
		return "ALTER TYPE", with(c.alterEnum, n.AlterEnumStmt)
	case *pg.Node_CreateDomainStmt:
		return "CREATE DOMAIN", with(c.createDomain, n.CreateDomainStmt)
	case *pg.Node_AlterDomainStmt:
		return "ALTER DOMAIN", with(c.alterDomain, n.AlterDomainStmt)
	case *pg.Node_CreateFunctionStmt:
		return createRoutineTag(n.CreateFunctionStmt), with(c.createRoutine, statement)
	case *pg.Node_AlterFunctionStmt:
		return "ALTER " + syntax.Keyword(n.AlterFunctionStmt.Objtype), with(c.alterRoutine, n.AlterFunctionStmt)
	case *pg.Node_CreateTrigStmt:
		return "CREATE TRIGGER", with(c.createTrigger, n.CreateTrigStmt)
	case *pg.Node_DefineStmt:
		if n.DefineStmt.Kind == pg.ObjectType_OBJECT_AGGREGATE {
			return "CREATE AGGREGATE", with(c.createAggregate, n.DefineStmt)
		}
	case *pg.Node_IndexStmt:
		return "CREATE INDEX", with(c.createIndex, n.IndexStmt)
	case *pg.Node_CreateSeqStmt:
		return "CREATE SEQUENCE", with(c.createSequence, n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		return "ALTER SEQUENCE", with(c.alterSequence, n.AlterSeqStmt)
	case *pg.Node_ViewStmt:
		return "CREATE VIEW", with(c.createView, statement)
	case *pg.Node_AlterTableStmt:
		return "ALTER " + syntax.Keyword(n.AlterTableStmt.Objtype), with(c.alterTable, n.AlterTableStmt)
	case *pg.Node_RenameStmt:
		return renameTag(n.RenameStmt), with(c.rename, n.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		return "ALTER " + syntax.Keyword(n.AlterObjectSchemaStmt.ObjectType), with(c.setSchema, n.AlterObjectSchemaStmt)
	case *pg.Node_AlterOwnerStmt:
		return "ALTER " + syntax.Keyword(n.AlterOwnerStmt.ObjectType), with(c.changeOwner, n.AlterOwnerStmt)
	case *pg.Node_CommentStmt:
		return "COMMENT", with(c.comment, n.CommentStmt)
	case *pg.Node_TruncateStmt:
		return "TRUNCATE TABLE", with(c.truncateTables, n.TruncateStmt)
	case *pg.Node_LockStmt:
		return "LOCK TABLE", with(c.lockTables, n.LockStmt)
	case *pg.Node_DropStmt:
		return "DROP " + syntax.Keyword(n.DropStmt.RemoveType), with(c.dropObjects, n.DropStmt)
	case *pg.Node_CreateExtensionStmt:
		return "CREATE EXTENSION", with(c.createExtension, n.CreateExtensionStmt)
	case *pg.Node_CreateForeignServerStmt:
		return "CREATE SERVER", with(c.createServer, n.CreateForeignServerStmt)
	case *pg.Node_AlterForeignServerStmt:
		return "ALTER SERVER", with(c.alterServer, n.AlterForeignServerStmt)
	case *pg.Node_ImportForeignSchemaStmt:
		return "IMPORT FOREIGN SCHEMA", with(c.importForeignSchema, n.ImportForeignSchemaStmt)
	case *pg.Node_CreateUserMappingStmt:
		return "CREATE USER MAPPING", with(c.createUserMapping, n.CreateUserMappingStmt)
	case *pg.Node_AlterUserMappingStmt:
		return "ALTER USER MAPPING", with(c.alterUserMapping, n.AlterUserMappingStmt)
	case *pg.Node_DropUserMappingStmt:
		return "DROP USER MAPPING", with(c.dropUserMapping, n.DropUserMappingStmt)
	}
	return c.dispatchRights(statement.Node)
}

func (c *command) catalog() *catalog.Catalog { return c.Names().Catalog }

func (c *command) table(oid types.OID) *catalog.Table {
	return catalog.Get[*catalog.Table](c.catalog(), oid)
}

// family lists a table, as it is now, and the partitions below it.
func (c *command) family(oid types.OID) []*catalog.Table { return c.catalog().Family(c.table(oid)) }

// descendants lists a table, as it is now, and the partitions or the children below it.
func (c *command) descendants(oid types.OID) []*catalog.Table {
	return c.catalog().Descendants(c.table(oid))
}

// reach lists the tables that an action applies to, if it is one that may leave those below alone.
func (c *command) reach(oid types.OID) []*catalog.Table {
	if c.only {
		return []*catalog.Table{c.table(oid)}
	}
	return c.descendants(oid)
}

// heaps lists the members of a table's family that may have local rows.
func (c *command) heaps(oid types.OID) []*catalog.Table {
	return slices.DeleteFunc(c.family(oid), func(t *catalog.Table) bool { return t.Kind != catalog.Heap || t.OID == c.fresh })
}

func (c *command) newStorage() uint64 { return uint64(c.Store().NewID()) }

func (c *command) newOID() types.OID { return types.OID(c.Store().NewID()) }

// newHeader starts an object within scope, which may be nil.
func (c *command) newHeader(scope catalog.Object, name string) catalog.Header {
	h := catalog.Header{OID: c.newOID(), Name: name, Owner: c.Names().Role}
	if scope != nil {
		h.Scope, h.Temporary = scope.Head().OID, scope.Head().Temporary
	}
	return h
}

// edit replaces an object with a changed copy, which it returns. The copy shares the original's slices.
func edit[T any, P interface {
	*T
	catalog.Object
}](c *command, object P, change func(P)) P {
	changed := *object
	change(&changed)
	c.Put(P(&changed))
	return &changed
}

// editColumn changes a column that a table is known to have.
func (c *command) editColumn(oid types.OID, name string, change func(*catalog.Column)) {
	table := c.table(oid).Clone()
	change(&table.Columns[table.Position(name)])
	c.Put(table)
}

// skipIf returns err, unless IF EXISTS or IF NOT EXISTS was given: then it reports it as a notice.
func (c *command) skipIf(given bool, err *pgerr.Error) error {
	if !given {
		return err
	}
	notice := pgerr.Notice("%s, skipping", err.Message)
	if strings.Contains(err.Message, "already exists") {
		notice.Code = err.Code
	}
	c.Notice(notice)
	return nil
}

// each calls f on the items until it fails.
func each[T any](items []T, f func(T) error) error {
	for _, item := range items {
		if err := f(item); err != nil {
			return err
		}
	}
	return nil
}

// first returns the first item that matches, or the zero value.
func first[T any](items []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return found
}

func errSyntax(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, format, args...)
}

func errDefinition(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTableDefinition, format, args...)
}

func errWrongType(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, format, args...)
}

func errFeature(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, format, args...)
}

func errParameter(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}
