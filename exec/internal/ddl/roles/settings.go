package roles

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// changedSettings applies SET or RESET to the settings that sessions start with in a database, or with 0 in all.
func changedSettings(c *command.Command, old []catalog.Setting, database types.OID, stmt *pg.VariableSetStmt) ([]catalog.Setting, error) {
	name := stmt.Name
	if definition, known := settings.Lookup(name); known {
		name = definition.Name
	}
	if err := c.MaySet(name); err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(slices.Clone(old), func(s catalog.Setting) bool {
		return c.MaySet(s.Name) == nil && s.Database == database && (s.Name == name || stmt.Kind == pg.VariableSetKind_VAR_RESET_ALL)
	})
	switch stmt.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE, pg.VariableSetKind_VAR_SET_CURRENT:
		value, err := c.SettingValue(stmt)
		return append(kept, catalog.Setting{Database: database, Name: name, Value: value}), err
	case pg.VariableSetKind_VAR_SET_MULTI:
		return nil, pgerr.Unsupported("storing SET %s", name)
	}
	return kept, nil
}

// AlterDatabaseSetting runs ALTER DATABASE SET, which is for all roles in one database.
func AlterDatabaseSetting(c *command.Command, name string, stmt *pg.VariableSetStmt) error {
	database, err := command.LockNamed[*catalog.Database](c, 0, name, txn.ShareUpdateExclusive, command.ErrNoDatabase(name))
	if err == nil {
		command.Edit(c, database, func(d *catalog.Database) { d.Settings, err = changedSettings(c, d.Settings, d.OID, stmt) })
	}
	return err
}

// AlterSetting runs ALTER ROLE SET.
func AlterSetting(c *command.Command, stmt *pg.AlterRoleSetStmt) error {
	var scope types.OID
	switch database := catalog.Find[*catalog.Database](c.Catalog(), 0, stmt.Database); {
	case stmt.Role == nil && stmt.Database == "":
		return pgerr.Unsupported("ALTER ROLE ALL without IN DATABASE")
	case stmt.Role == nil:
		return AlterDatabaseSetting(c, stmt.Database, stmt.Setstmt)
	case database != nil:
		scope = database.OID
	case stmt.Database != "":
		return command.ErrNoDatabase(stmt.Database)
	}
	role, err := Lock(c, stmt.Role, ChangeLock, func(o catalog.Object) error { return mayAlterOwn(c, o) })
	if err == nil {
		command.Edit(c, role, func(r *catalog.Role) { r.Settings, err = changedSettings(c, r.Settings, scope, stmt.Setstmt) })
	}
	return err
}
