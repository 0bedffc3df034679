package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// These actions prepare a table for logical replication and for CLUSTER, which do not exist here. They are kept for dumps.

func (a *alteration) setReplicaIdentity(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	identity := cmd.Def.GetReplicaIdentityStmt()
	if identity.Name != "" {
		return pgerr.Unsupported("REPLICA IDENTITY USING INDEX")
	}
	edit(a.command, table, func(t *catalog.Table) { t.ReplicaIdentity = identity.IdentityType[0] })
	return nil
}

// setClustered marks the index that is named, if any, and no other.
func (a *alteration) setClustered(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	indexes := a.catalog().Indexes(table.OID)
	chosen := first(indexes, func(index *catalog.Index) bool { return index.Name == cmd.Name })
	switch {
	case table.Kind == catalog.Partitioned:
		return errFeature("cannot mark index clustered in partitioned table")
	case cmd.Name != "" && chosen == nil:
		return pgerr.New(pgerr.UndefinedObject, `index "%s" for table "%s" does not exist`, cmd.Name, table.Name)
	case chosen != nil && (chosen.Predicate != nil || chosen.Method() != "btree"):
		return pgerr.Unsupported("clustering on an index that is partial or is not a btree")
	}
	for _, index := range indexes {
		edit(a.command, index, func(ix *catalog.Index) { ix.Clustered = index == chosen })
	}
	return nil
}
