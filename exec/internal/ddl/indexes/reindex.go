package indexes

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// reindexing is a REINDEX being run.
type reindexing struct {
	*command.Command
	concurrently, verbose bool
	// mode is that of its locks on tables. Readers lock only tables, so a plain one must keep them out until the old entries can go.
	mode txn.Mode
}

// Reindex builds indexes anew from their tables, without reading the old entries, which may be damaged.
func Reindex(cmd *command.Command, stmt *pg.ReindexStmt) error {
	on := map[string]bool{"concurrently": false, "verbose": false}
	if err := syntax.ReadSwitches("REINDEX", stmt.Params, on, "tablespace"); err != nil {
		return err
	}
	c := &reindexing{cmd, on["concurrently"], on["verbose"], txn.AccessExclusive}
	if c.concurrently {
		if err := c.RefuseInBlock("REINDEX CONCURRENTLY"); err != nil {
			return err
		} else if stmt.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SYSTEM {
			return command.ErrFeature("cannot reindex system catalogs concurrently")
		}
		c.mode = txn.ShareUpdateExclusive
	}
	switch stmt.Kind {
	case pg.ReindexObjectType_REINDEX_OBJECT_INDEX:
		return reindexIndex(c, stmt.Relation)
	case pg.ReindexObjectType_REINDEX_OBJECT_TABLE:
		return reindexTable(c, stmt.Relation)
	case pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		return reindexSchema(c, stmt.Name)
	case pg.ReindexObjectType_REINDEX_OBJECT_SYSTEM:
		_, err := databaseToReindex(c, "REINDEX SYSTEM", stmt.Name) // the system catalogs have no indexes
		return err
	}
	database, err := databaseToReindex(c, "REINDEX DATABASE", stmt.Name)
	if err != nil {
		return err
	}
	return command.Each(catalog.Referrers[*catalog.Schema](c.Catalog(), database.Head().OID), func(schema *catalog.Schema) error {
		if schema.Temporary && schema.OID != c.Names().TempSchema {
			return nil
		}
		return rebuildInSchema(c, schema.OID)
	})
}

func reindexIndex(c *reindexing, name *pg.RangeVar) error {
	object, err := c.LockToChange(syntax.TableName(name), c.mode)
	if err != nil {
		return err
	}
	index, ok := object.(*catalog.Index)
	if !ok {
		return command.ErrWrongType(`"%s" is not an index`, name.Relname)
	}
	if c.Table(index.Table).Kind == catalog.Partitioned {
		if err := c.RefuseInBlock("REINDEX INDEX"); err != nil {
			return err
		}
	}
	return command.Each(withParts(c, index), c.rebuild)
}

// withParts lists an index and its parts in all partitions.
func withParts(c *reindexing, index *catalog.Index) []*catalog.Index {
	all := []*catalog.Index{index}
	for i := 0; i < len(all); i++ {
		all = append(all, catalog.Referrers[*catalog.Index](c.Catalog(), all[i].OID)...)
	}
	return all
}

func reindexTable(c *reindexing, name *pg.RangeVar) error {
	table, err := c.LockTable(name, c.mode, `"%s" is not a table or materialized view`,
		catalog.Heap, catalog.Partitioned, catalog.Materialized)
	if err != nil {
		return err
	}
	if table.Kind == catalog.Partitioned {
		if err := c.RefuseInBlock("REINDEX TABLE"); err != nil {
			return err
		}
	}
	return command.Each(c.Heaps(table.OID), c.rebuildAll)
}

func reindexSchema(c *reindexing, name string) error {
	if err := c.RefuseInBlock("REINDEX SCHEMA"); err != nil {
		return err
	}
	schema, err := c.LockSchema(name, txn.AccessShare)
	if err == nil {
		err = c.Names().CheckOwner(schema)
	}
	if err != nil {
		return err
	}
	return rebuildInSchema(c, schema.OID)
}

func databaseToReindex(c *reindexing, tag, name string) (catalog.Object, error) {
	if err := c.RefuseInBlock(tag); err != nil {
		return nil, err
	}
	database := c.Catalog().Object(c.Names().Database)
	if name != "" && name != database.Head().Name {
		return nil, command.ErrFeature("can only reindex the currently open database")
	}
	return database, c.Names().CheckOwner(database)
}

func rebuildInSchema(c *reindexing, schema types.OID) error {
	return command.Each(catalog.Referrers[*catalog.Table](c.Catalog(), schema), c.rebuildAll)
}

// rebuildAll rebuilds the indexes of one table, if it is still there.
func (c *reindexing) rebuildAll(table *catalog.Table) error {
	if table.Kind != catalog.Heap || len(c.Catalog().Indexes(table.OID)) == 0 {
		return nil
	}
	if err := c.Lock(table.OID, c.mode); err != nil {
		return err
	}
	return command.Each(c.Catalog().Indexes(table.OID), func(index *catalog.Index) error {
		if c.concurrently && index.Invalid {
			c.Warn(pgerr.FeatureNotSupported, `cannot reindex invalid index "%s.%s" concurrently, skipping`, c.Catalog().SchemaName(index), index.Name)
			return nil
		}
		return c.rebuild(index)
	})
}

// rebuild gives an index new storage, and fills it. It locks the table again, since a concurrent rebuild of another has committed.
func (c *reindexing) rebuild(index *catalog.Index) (err error) {
	if err := c.Lock(index.Table, c.mode); err != nil {
		return err
	}
	if index = c.Index(index.OID); index == nil || index.Storage == 0 {
		return nil
	}
	if err := c.RefuseIfInUse(c.Table(index.Table), "REINDEX"); err != nil {
		return err
	}
	defer func() {
		if c.verbose && err == nil {
			c.Notice(pgerr.Notice(`index "%s" was reindexed`, index.Name).WithSeverity(pgerr.SeverityInfo))
		}
	}()
	if c.concurrently && !index.Temporary {
		defer report(c.Command, "REINDEX CONCURRENTLY", index.Table, index.OID)()
		return rebuildConcurrently(c.Command, index.OID)
	}
	defer report(c.Command, "REINDEX", index.Table, index.OID)()
	Renew(c.Command, index)
	return c.BuildIndex(index.OID)
}

// Refresh builds an index anew because its expressions have come to mean something else.
func Refresh(c *command.Command, index *catalog.Index) error {
	return (&reindexing{Command: c, mode: txn.AccessExclusive}).rebuild(index)
}

// Renew points an index at new, empty storage. The caller has its table to itself, and fills it if need be.
func Renew(c *command.Command, index *catalog.Index) {
	command.Edit(c, index, func(index *catalog.Index) {
		index.Storage = c.NewStorage()
		index.MarkValid()
	})
}
