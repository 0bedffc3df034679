package objects

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/altertable"
	"github.com/tributarydb/tributary/exec/internal/ddl/collations"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/eventtriggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/exec/internal/ddl/policies"
	"github.com/tributarydb/tributary/exec/internal/ddl/publications"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/exec/internal/ddl/schemas"
	"github.com/tributarydb/tributary/exec/internal/ddl/search"
	"github.com/tributarydb/tributary/exec/internal/ddl/subscriptions"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/exec/internal/ddl/triggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/usertypes"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

// RenameTag is the command tag of a RENAME, which names the kind of relation if the object is a part of one.
func RenameTag(stmt *pg.RenameStmt) string {
	switch stmt.RenameType {
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return "ALTER DOMAIN"
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_ATTRIBUTE:
		return "ALTER " + syntax.Keyword(stmt.RelationType)
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		return "ALTER TABLE"
	}
	return "ALTER " + syntax.Keyword(stmt.RenameType)
}

// Rename runs ALTER ... RENAME.
func Rename(c *command.Command, stmt *pg.RenameStmt) error {
	if routines.IsKind(stmt.RenameType) {
		return routines.Move(c, stmt.RenameType, stmt.Object, "", stmt.Newname)
	}
	switch stmt.RenameType {
	case pg.ObjectType_OBJECT_TSCONFIGURATION, pg.ObjectType_OBJECT_TSDICTIONARY:
		return search.Move(c, stmt.RenameType, stmt.Object, "", stmt.Newname)
	case pg.ObjectType_OBJECT_TRIGGER:
		return triggers.Rename(c, stmt)
	case pg.ObjectType_OBJECT_POLICY:
		return policies.Rename(c, stmt)
	case pg.ObjectType_OBJECT_STATISTIC_EXT:
		return moveAlone(c, stmt.RenameType, stmt.Object, "", stmt.Newname)
	case pg.ObjectType_OBJECT_EVENT_TRIGGER:
		return eventtriggers.Rename(c, stmt.Object.GetString_().Sval, stmt.Newname)
	case pg.ObjectType_OBJECT_PUBLICATION:
		return publications.Rename(c, stmt.Object.GetString_().Sval, stmt.Newname)
	case pg.ObjectType_OBJECT_COLLATION:
		return collations.Move(c, stmt.Object, "", stmt.Newname)
	case pg.ObjectType_OBJECT_DATABASE:
		return schemas.RenameDatabase(c, stmt.Subname, stmt.Newname)
	case pg.ObjectType_OBJECT_SUBSCRIPTION:
		return subscriptions.Rename(c, stmt.Object.GetString_().Sval, stmt.Newname)
	case pg.ObjectType_OBJECT_ROLE:
		return roles.Rename(c, stmt.Subname, stmt.Newname)
	case pg.ObjectType_OBJECT_SCHEMA:
		return schemas.Rename(c, stmt.Subname, stmt.Newname)
	case pg.ObjectType_OBJECT_FOREIGN_SERVER:
		return foreign.RenameServer(c, stmt.Object.GetString_().Sval, stmt.Newname)
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		return usertypes.Move(c, stmt.RenameType, stmt.Object, "", stmt.Newname)
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return usertypes.RenameDomainCheck(c, stmt)
	}
	said := stmt.RenameType
	switch {
	case said == pg.ObjectType_OBJECT_COLUMN, said == pg.ObjectType_OBJECT_TABCONSTRAINT, said == pg.ObjectType_OBJECT_INDEX:
		said = pg.ObjectType_OBJECT_TABLE // these take any relation
	case said == pg.ObjectType_OBJECT_ATTRIBUTE:
		said = pg.ObjectType_OBJECT_TYPE
	case command.RelationKinds[said] == "":
		return pgerr.Unsupported("%s", RenameTag(stmt))
	}
	object, err := c.LockToAlter(stmt.Relation, said, txn.AccessExclusive)
	if err != nil {
		return c.SkipMissing(stmt.MissingOk, stmt.Relation, err)
	}
	if command.RelationKinds[stmt.RenameType] != "" {
		return tables.Rename(c, object, stmt.Newname)
	}
	table, ok := object.(*catalog.Table)
	if !ok {
		return command.ErrNotFor(object, `cannot rename columns of relation "%s"`, stmt.Relation.Relname)
	}
	only := !stmt.Relation.Inh && len(c.Catalog().Below(table.OID)) > 0
	if stmt.RenameType != pg.ObjectType_OBJECT_TABCONSTRAINT {
		typed, err := altertable.TypedTables(c, table, stmt.Behavior)
		if err != nil {
			return err
		}
		return command.Each(append(typed, table), func(t *catalog.Table) error { return altertable.RenameColumn(c, t, stmt.Subname, stmt.Newname, only) })
	}
	return altertable.RenameConstraint(c, table, stmt.Subname, stmt.Newname, only)
}
