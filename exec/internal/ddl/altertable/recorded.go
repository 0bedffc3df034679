package altertable

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// alterHints is SET and RESET of a table's or an index's storage parameters.
func alterHints(c *command.Command, oid types.OID, cmd *pg.AlterTableCmd) (err error) {
	nodes, reset := cmd.Def.GetList().Items, cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions
	change := hint.With
	if reset {
		change = hint.Without
	}
	switch o := c.Catalog().Object(oid).(type) {
	case *catalog.Index:
		err = hint.Index.Check(nodes)
		command.Edit(c, o, func(index *catalog.Index) { index.Hints = change(o.Hints, nodes) })
	case *catalog.Table:
		err = hint.CheckTable(o.Kind, nodes)
		command.Edit(c, o, func(table *catalog.Table) { table.Hints = change(o.Hints, nodes) })
	}
	if reset { // any name may be reset
		return nil
	}
	return err
}

// checkColumnHint checks SET STORAGE or SET STATISTICS, which are not kept either.
func (*alteration) checkColumnHint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	if cmd.Name == "" {
		return command.ErrFeature("cannot refer to non-index column by number")
	}
	column, err := columnToAlter(table, cmd.Name, "alter")
	switch storage := strings.ToLower(cmd.Def.GetString_().GetSval()); {
	case err != nil:
		return err
	case cmd.Def.GetInteger().GetIval() < -1:
		return command.ErrParameter("statistics target %d is too low", cmd.Def.GetInteger().Ival)
	case storage == "" || storage == "plain" || storage == "default":
	case storage != "external" && storage != "extended" && storage != "main":
		return command.ErrParameter(`invalid storage type "%s"`, storage)
	case column.Type.Size != -1:
		return command.ErrFeature("column data type %s can only have storage PLAIN", column.Type)
	}
	return nil
}

// These actions prepare a table for logical replication and for CLUSTER, which do not exist here. They are kept for dumps.

func (a *alteration) setReplicaIdentity(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	identity := cmd.Def.GetReplicaIdentityStmt()
	if identity.Name != "" {
		return pgerr.Unsupported("REPLICA IDENTITY USING INDEX")
	}
	command.Edit(a.Command, table, func(t *catalog.Table) { t.ReplicaIdentity = identity.IdentityType[0] })
	return nil
}

// setClustered marks the index that is named, if any, and no other.
func (a *alteration) setClustered(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	indexes := a.Catalog().Indexes(table.OID)
	chosen := command.First(indexes, func(index *catalog.Index) bool { return index.Name == cmd.Name })
	switch {
	case table.Kind == catalog.Partitioned:
		return command.ErrFeature("cannot mark index clustered in partitioned table")
	case cmd.Name != "" && chosen == nil:
		return pgerr.New(pgerr.UndefinedObject, `index "%s" for table "%s" does not exist`, cmd.Name, table.Name)
	case chosen != nil && chosen.Invalid:
		return command.ErrFeature(`cannot cluster on invalid index "%s"`, chosen.Name)
	case chosen != nil && (chosen.Predicate != nil || chosen.Method() != "btree"):
		return pgerr.Unsupported("clustering on an index that is partial or is not a btree")
	}
	for _, index := range indexes {
		command.Edit(a.Command, index, func(ix *catalog.Index) { ix.Clustered = index == chosen })
	}
	return nil
}
