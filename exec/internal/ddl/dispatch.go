package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/altertable"
	"github.com/tributarydb/tributary/exec/internal/ddl/collations"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/eventtriggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/extensions"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/exec/internal/ddl/importing"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/exec/internal/ddl/objects"
	"github.com/tributarydb/tributary/exec/internal/ddl/operators"
	"github.com/tributarydb/tributary/exec/internal/ddl/policies"
	"github.com/tributarydb/tributary/exec/internal/ddl/privileges"
	"github.com/tributarydb/tributary/exec/internal/ddl/publications"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/exec/internal/ddl/schemas"
	"github.com/tributarydb/tributary/exec/internal/ddl/search"
	"github.com/tributarydb/tributary/exec/internal/ddl/sequences"
	"github.com/tributarydb/tributary/exec/internal/ddl/statistics"
	"github.com/tributarydb/tributary/exec/internal/ddl/subscriptions"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/exec/internal/ddl/triggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/usertypes"
	"github.com/tributarydb/tributary/exec/internal/ddl/views"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/syntax"
)

// dispatch returns a statement's tag and the function that runs it, which is nil if it is not one of ours.
func dispatch(statement parser.Statement) (tag string, run runner) {
	switch n := statement.Node.GetNode().(type) {
	case *pg.Node_CreatedbStmt:
		return "CREATE DATABASE", with(schemas.CreateDatabase, n.CreatedbStmt)
	case *pg.Node_DropdbStmt:
		return "DROP DATABASE", with(schemas.DropDatabase, n.DropdbStmt)
	case *pg.Node_CreateSchemaStmt:
		return "CREATE SCHEMA", func(c *command.Command) error { return schemas.Create(c, n.CreateSchemaStmt, execute) }
	case *pg.Node_CreateStmt:
		return "CREATE TABLE", func(c *command.Command) error { return tables.Create(c, n.CreateStmt, nil) }
	case *pg.Node_CompositeTypeStmt:
		return "CREATE TYPE", with(usertypes.CreateComposite, n.CompositeTypeStmt)
	case *pg.Node_CreateEnumStmt:
		return "CREATE TYPE", with(usertypes.CreateEnum, n.CreateEnumStmt)
	case *pg.Node_AlterEnumStmt:
		return "ALTER TYPE", with(usertypes.AlterEnum, n.AlterEnumStmt)
	case *pg.Node_CreateDomainStmt:
		return "CREATE DOMAIN", with(usertypes.CreateDomain, n.CreateDomainStmt)
	case *pg.Node_AlterDomainStmt:
		return "ALTER DOMAIN", with(usertypes.AlterDomain, n.AlterDomainStmt)
	case *pg.Node_CreateFunctionStmt:
		return routines.CreateTag(n.CreateFunctionStmt), with(routines.Create, statement)
	case *pg.Node_AlterFunctionStmt:
		return "ALTER " + syntax.Keyword(n.AlterFunctionStmt.Objtype), with(routines.Alter, n.AlterFunctionStmt)
	case *pg.Node_CreateTrigStmt:
		return "CREATE TRIGGER", with(triggers.Create, n.CreateTrigStmt)
	case *pg.Node_CreatePolicyStmt:
		return "CREATE POLICY", with(policies.Create, statement)
	case *pg.Node_AlterPolicyStmt:
		return "ALTER POLICY", with(policies.Alter, statement)
	case *pg.Node_DefineStmt:
		if n.DefineStmt.Kind == pg.ObjectType_OBJECT_COLLATION {
			return "CREATE COLLATION", with(collations.Create, n.DefineStmt)
		}
		if n.DefineStmt.Kind == pg.ObjectType_OBJECT_AGGREGATE {
			return "CREATE AGGREGATE", with(routines.CreateAggregate, n.DefineStmt)
		} else if n.DefineStmt.Kind == pg.ObjectType_OBJECT_OPERATOR {
			return "CREATE OPERATOR", with(operators.Create, n.DefineStmt)
		} else if search.IsKind(n.DefineStmt.Kind) {
			return "CREATE " + syntax.Keyword(n.DefineStmt.Kind), with(search.Create, n.DefineStmt)
		}
	case *pg.Node_AlterTsconfigurationStmt:
		return "ALTER TEXT SEARCH CONFIGURATION", with(search.AlterConfiguration, n.AlterTsconfigurationStmt)
	case *pg.Node_AlterTsdictionaryStmt:
		return "ALTER TEXT SEARCH DICTIONARY", with(search.AlterDictionary, n.AlterTsdictionaryStmt)
	case *pg.Node_CreateOpClassStmt:
		return "CREATE OPERATOR CLASS", with(operators.CreateClass, n.CreateOpClassStmt)
	case *pg.Node_CreateCastStmt:
		return "CREATE CAST", with(operators.CreateCast, n.CreateCastStmt)
	case *pg.Node_CreateStatsStmt:
		return "CREATE STATISTICS", with(statistics.Create, n.CreateStatsStmt)
	case *pg.Node_AlterStatsStmt:
		return "ALTER STATISTICS", with(statistics.Alter, n.AlterStatsStmt)
	case *pg.Node_IndexStmt:
		return "CREATE INDEX", with(indexes.Create, n.IndexStmt)
	case *pg.Node_ReindexStmt:
		return "REINDEX", with(indexes.Reindex, n.ReindexStmt)
	case *pg.Node_CreateSeqStmt:
		return "CREATE SEQUENCE", with(sequences.Create, n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		return "ALTER SEQUENCE", with(sequences.Alter, n.AlterSeqStmt)
	case *pg.Node_ViewStmt:
		return "CREATE VIEW", with(views.Create, statement)
	case *pg.Node_AlterTableStmt:
		return "ALTER " + syntax.Keyword(n.AlterTableStmt.Objtype), with(altertable.Run, n.AlterTableStmt)
	case *pg.Node_RenameStmt:
		return objects.RenameTag(n.RenameStmt), with(objects.Rename, n.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		return "ALTER " + syntax.Keyword(n.AlterObjectSchemaStmt.ObjectType), with(objects.SetSchema, n.AlterObjectSchemaStmt)
	case *pg.Node_AlterOwnerStmt:
		return "ALTER " + syntax.Keyword(n.AlterOwnerStmt.ObjectType), with(privileges.ChangeOwner, n.AlterOwnerStmt)
	case *pg.Node_CommentStmt:
		return "COMMENT", with(objects.Comment, n.CommentStmt)
	case *pg.Node_TruncateStmt:
		return "TRUNCATE TABLE", with(tables.Truncate, n.TruncateStmt)
	case *pg.Node_LockStmt:
		return "LOCK TABLE", with(tables.Lock, n.LockStmt)
	case *pg.Node_DropStmt:
		return "DROP " + syntax.Keyword(n.DropStmt.RemoveType), with(objects.Drop, n.DropStmt)
	}
	return dispatchDatabaseWide(statement.Node)
}

// dispatchDatabaseWide goes on with the statements about event triggers and publications.
func dispatchDatabaseWide(node *pg.Node) (tag string, run runner) {
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateEventTrigStmt:
		return "CREATE EVENT TRIGGER", with(eventtriggers.Create, n.CreateEventTrigStmt)
	case *pg.Node_AlterEventTrigStmt:
		return "ALTER EVENT TRIGGER", with(eventtriggers.Alter, n.AlterEventTrigStmt)
	case *pg.Node_CreatePublicationStmt:
		return "CREATE PUBLICATION", with(publications.Create, n.CreatePublicationStmt)
	case *pg.Node_AlterPublicationStmt:
		return "ALTER PUBLICATION", with(publications.Alter, n.AlterPublicationStmt)
	}
	return dispatchForeign(node)
}

// dispatchForeign goes on with the statements about other servers.
func dispatchForeign(node *pg.Node) (tag string, run runner) {
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateForeignTableStmt:
		stmt := n.CreateForeignTableStmt
		return "CREATE FOREIGN TABLE", func(c *command.Command) error { return tables.Create(c, stmt.BaseStmt, stmt) }
	case *pg.Node_AlterExtensionStmt:
		return "ALTER EXTENSION", with(extensions.Update, n.AlterExtensionStmt)
	case *pg.Node_CreateExtensionStmt:
		return "CREATE EXTENSION", with(extensions.Create, n.CreateExtensionStmt)
	case *pg.Node_CreateForeignServerStmt:
		return "CREATE SERVER", with(foreign.CreateServer, n.CreateForeignServerStmt)
	case *pg.Node_AlterForeignServerStmt:
		return "ALTER SERVER", with(foreign.AlterServer, n.AlterForeignServerStmt)
	case *pg.Node_ImportForeignSchemaStmt:
		return "IMPORT FOREIGN SCHEMA", func(c *command.Command) error { return importing.Run(c, n.ImportForeignSchemaStmt, Execute) }
	case *pg.Node_CreateSubscriptionStmt:
		return "CREATE SUBSCRIPTION", func(c *command.Command) error { return subscriptions.Create(c, n.CreateSubscriptionStmt, execute) }
	case *pg.Node_AlterSubscriptionStmt:
		return "ALTER SUBSCRIPTION", func(c *command.Command) error { return subscriptions.Alter(c, n.AlterSubscriptionStmt, execute) }
	case *pg.Node_DropSubscriptionStmt:
		return "DROP SUBSCRIPTION", with(subscriptions.Drop, n.DropSubscriptionStmt)
	case *pg.Node_CreateUserMappingStmt:
		return "CREATE USER MAPPING", with(foreign.CreateUserMapping, n.CreateUserMappingStmt)
	case *pg.Node_AlterUserMappingStmt:
		return "ALTER USER MAPPING", with(foreign.AlterUserMapping, n.AlterUserMappingStmt)
	case *pg.Node_DropUserMappingStmt:
		return "DROP USER MAPPING", with(foreign.DropUserMapping, n.DropUserMappingStmt)
	}
	return dispatchRights(node)
}

// dispatchRights goes on with those about roles and privileges.
func dispatchRights(node *pg.Node) (tag string, run runner) {
	verb := map[bool]string{true: "GRANT", false: "REVOKE"}
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateRoleStmt:
		return "CREATE ROLE", with(roles.Create, n.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		return "ALTER ROLE", with(roles.Alter, n.AlterRoleStmt)
	case *pg.Node_AlterRoleSetStmt:
		return "ALTER ROLE", with(roles.AlterSetting, n.AlterRoleSetStmt)
	case *pg.Node_AlterDatabaseSetStmt:
		return "ALTER DATABASE", func(c *command.Command) error {
			return roles.AlterDatabaseSetting(c, n.AlterDatabaseSetStmt.Dbname, n.AlterDatabaseSetStmt.Setstmt)
		}
	case *pg.Node_DropRoleStmt:
		return "DROP ROLE", with(roles.Drop, n.DropRoleStmt)
	case *pg.Node_GrantRoleStmt:
		return verb[n.GrantRoleStmt.IsGrant] + " ROLE", with(roles.Grant, n.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return verb[n.GrantStmt.IsGrant], with(privileges.Grant, n.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return "ALTER DEFAULT PRIVILEGES", with(privileges.AlterDefault, n.AlterDefaultPrivilegesStmt)
	case *pg.Node_ReassignOwnedStmt:
		return "REASSIGN OWNED", with(privileges.ReassignOwned, n.ReassignOwnedStmt)
	case *pg.Node_DropOwnedStmt:
		return "DROP OWNED", with(privileges.DropOwned, n.DropOwnedStmt)
	}
	return "", nil
}

// runner runs a statement that it has been given.
type runner func(*command.Command) error

func with[T any](run func(*command.Command, T) error, stmt T) runner {
	return func(c *command.Command) error { return run(c, stmt) }
}
