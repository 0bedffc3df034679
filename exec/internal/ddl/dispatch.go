package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/syntax"
)

// dispatch returns a statement's tag and the function that runs it, which is nil if it is not one of ours.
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
	case *pg.Node_ReindexStmt:
		return "REINDEX", with(c.reindex, n.ReindexStmt)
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
	}
	return c.dispatchForeign(statement.Node)
}

// dispatchForeign goes on with the statements about other servers.
func (c *command) dispatchForeign(node *pg.Node) (tag string, run func() error) {
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateForeignTableStmt:
		stmt := n.CreateForeignTableStmt
		return "CREATE FOREIGN TABLE", func() error { return c.createTable(stmt.BaseStmt, stmt) }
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
	return c.dispatchRights(node)
}

// dispatchRights goes on with those about roles and privileges.
func (c *command) dispatchRights(node *pg.Node) (tag string, run func() error) {
	verb := map[bool]string{true: "GRANT", false: "REVOKE"}
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateRoleStmt:
		return "CREATE ROLE", with(c.createRole, n.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		return "ALTER ROLE", with(c.alterRole, n.AlterRoleStmt)
	case *pg.Node_AlterRoleSetStmt:
		return "ALTER ROLE", with(c.alterRoleSetting, n.AlterRoleSetStmt)
	case *pg.Node_AlterDatabaseSetStmt:
		return "ALTER DATABASE", func() error {
			return c.alterDatabaseSetting(n.AlterDatabaseSetStmt.Dbname, n.AlterDatabaseSetStmt.Setstmt)
		}
	case *pg.Node_DropRoleStmt:
		return "DROP ROLE", with(c.dropRoles, n.DropRoleStmt)
	case *pg.Node_GrantRoleStmt:
		return verb[n.GrantRoleStmt.IsGrant] + " ROLE", with(c.grantRoles, n.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return verb[n.GrantStmt.IsGrant], with(c.grant, n.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return "ALTER DEFAULT PRIVILEGES", with(c.alterDefaultPrivileges, n.AlterDefaultPrivilegesStmt)
	case *pg.Node_ReassignOwnedStmt:
		return "REASSIGN OWNED", with(c.reassignOwned, n.ReassignOwnedStmt)
	case *pg.Node_DropOwnedStmt:
		return "DROP OWNED", with(c.dropOwned, n.DropOwnedStmt)
	}
	return "", nil
}

func with[T any](run func(T) error, stmt T) func() error {
	return func() error { return run(stmt) }
}
