package indexes

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Reindex builds indexes anew from their tables, without reading the old entries, which may be damaged.
// Readers lock only tables, so it must keep them out of each table until the old entries can go.
func Reindex(c *command.Command, stmt *pg.ReindexStmt) error {
	on := map[string]bool{"concurrently": false}
	if err := syntax.ReadSwitches("REINDEX", stmt.Params, on, "verbose", "tablespace"); err != nil {
		return err
	}
	if on["concurrently"] {
		if err := c.RefuseInBlock("REINDEX CONCURRENTLY"); err != nil {
			return err
		}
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

func reindexIndex(c *command.Command, name *pg.RangeVar) error {
	object, err := c.LockToChange(syntax.TableName(name), txn.AccessExclusive)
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
	return rebuildWithParts(c, index)
}

func rebuildWithParts(c *command.Command, index *catalog.Index) error {
	if err := rebuild(c, index); err != nil {
		return err
	}
	return command.Each(c.Catalog().Partitions(index.Table), func(partition *catalog.Table) error {
		if part := command.First(c.Catalog().Indexes(partition.OID), func(i *catalog.Index) bool { return i.Parent == index.OID }); part != nil {
			return rebuildWithParts(c, part)
		}
		return nil
	})
}

func reindexTable(c *command.Command, name *pg.RangeVar) error {
	table, err := c.LockTable(name, txn.AccessExclusive, `"%s" is not a table or materialized view`,
		catalog.Heap, catalog.Partitioned, catalog.Materialized)
	if err != nil {
		return err
	}
	if table.Kind == catalog.Partitioned {
		if err := c.RefuseInBlock("REINDEX TABLE"); err != nil {
			return err
		}
	}
	return command.Each(c.Heaps(table.OID), func(heap *catalog.Table) error {
		return command.Each(c.Catalog().Indexes(heap.OID), func(index *catalog.Index) error { return rebuild(c, index) })
	})
}

func reindexSchema(c *command.Command, name string) error {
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

func databaseToReindex(c *command.Command, tag, name string) (catalog.Object, error) {
	if err := c.RefuseInBlock(tag); err != nil {
		return nil, err
	}
	database := c.Catalog().Object(c.Names().Database)
	if name != "" && name != database.Head().Name {
		return nil, command.ErrFeature("can only reindex the currently open database")
	}
	return database, c.Names().CheckOwner(database)
}

func rebuildInSchema(c *command.Command, schema types.OID) error {
	return command.Each(catalog.Referrers[*catalog.Table](c.Catalog(), schema), func(table *catalog.Table) error {
		if table.Kind != catalog.Heap || len(c.Catalog().Indexes(table.OID)) == 0 {
			return nil
		}
		if err := c.Lock(table.OID, txn.AccessExclusive); err != nil {
			return err
		}
		return command.Each(c.Catalog().Indexes(table.OID), func(index *catalog.Index) error { return rebuild(c, index) })
	})
}

// rebuild gives an index new storage, and fills it. Its table is locked.
func rebuild(c *command.Command, index *catalog.Index) error {
	table := c.Table(index.Table)
	if table.Kind != catalog.Heap {
		return nil
	}
	if err := c.RefuseIfInUse(table, "REINDEX"); err != nil {
		return err
	}
	command.Edit(c, index, func(index *catalog.Index) { index.Storage = c.NewStorage() })
	return c.BuildIndex(index.OID)
}
