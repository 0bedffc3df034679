package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// reindex builds indexes anew from their tables, without reading the old entries, which may be damaged.
// Readers lock only tables, so it must keep them out of each table until the old entries can go.
func (c *command) reindex(stmt *pg.ReindexStmt) error {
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
		return c.reindexIndex(stmt.Relation)
	case pg.ReindexObjectType_REINDEX_OBJECT_TABLE:
		return c.reindexTable(stmt.Relation)
	case pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		return c.reindexSchema(stmt.Name)
	case pg.ReindexObjectType_REINDEX_OBJECT_SYSTEM:
		_, err := c.databaseToReindex("REINDEX SYSTEM", stmt.Name) // the system catalogs have no indexes
		return err
	}
	database, err := c.databaseToReindex("REINDEX DATABASE", stmt.Name)
	if err != nil {
		return err
	}
	return each(catalog.Referrers[*catalog.Schema](c.catalog(), database.Head().OID), func(schema *catalog.Schema) error {
		if schema.Temporary && schema.OID != c.Names().TempSchema {
			return nil
		}
		return c.rebuildInSchema(schema.OID)
	})
}

func (c *command) reindexIndex(name *pg.RangeVar) error {
	object, err := c.lockToChange(syntax.TableName(name), txn.AccessExclusive)
	if err != nil {
		return err
	}
	index, ok := object.(*catalog.Index)
	if !ok {
		return errWrongType(`"%s" is not an index`, name.Relname)
	}
	if c.table(index.Table).Kind == catalog.Partitioned {
		if err := c.RefuseInBlock("REINDEX INDEX"); err != nil {
			return err
		}
	}
	return c.rebuildWithParts(index)
}

func (c *command) rebuildWithParts(index *catalog.Index) error {
	if err := c.rebuild(index); err != nil {
		return err
	}
	return each(c.catalog().Partitions(index.Table), func(partition *catalog.Table) error {
		if part := first(c.catalog().Indexes(partition.OID), func(i *catalog.Index) bool { return i.Parent == index.OID }); part != nil {
			return c.rebuildWithParts(part)
		}
		return nil
	})
}

func (c *command) reindexTable(name *pg.RangeVar) error {
	table, err := c.lockTable(name, txn.AccessExclusive, `"%s" is not a table or materialized view`,
		catalog.Heap, catalog.Partitioned, catalog.Materialized)
	if err != nil {
		return err
	}
	if table.Kind == catalog.Partitioned {
		if err := c.RefuseInBlock("REINDEX TABLE"); err != nil {
			return err
		}
	}
	return each(c.heaps(table.OID), func(heap *catalog.Table) error { return each(c.catalog().Indexes(heap.OID), c.rebuild) })
}

func (c *command) reindexSchema(name string) error {
	if err := c.RefuseInBlock("REINDEX SCHEMA"); err != nil {
		return err
	}
	schema, err := c.lockSchema(name, txn.AccessShare)
	if err == nil {
		err = c.Names().CheckOwner(schema)
	}
	if err != nil {
		return err
	}
	return c.rebuildInSchema(schema.OID)
}

func (c *command) databaseToReindex(command, name string) (catalog.Object, error) {
	if err := c.RefuseInBlock(command); err != nil {
		return nil, err
	}
	database := c.catalog().Object(c.Names().Database)
	if name != "" && name != database.Head().Name {
		return nil, errFeature("can only reindex the currently open database")
	}
	return database, c.Names().CheckOwner(database)
}

func (c *command) rebuildInSchema(schema types.OID) error {
	return each(catalog.Referrers[*catalog.Table](c.catalog(), schema), func(table *catalog.Table) error {
		if table.Kind != catalog.Heap || len(c.catalog().Indexes(table.OID)) == 0 {
			return nil
		}
		if err := c.lock(table.OID, txn.AccessExclusive); err != nil {
			return err
		}
		return each(c.catalog().Indexes(table.OID), c.rebuild)
	})
}

// rebuild gives an index new storage, and fills it. Its table is locked.
func (c *command) rebuild(index *catalog.Index) error {
	table := c.table(index.Table)
	if table.Kind != catalog.Heap {
		return nil
	}
	if err := c.RefuseIfInUse(table, "REINDEX"); err != nil {
		return err
	}
	edit(c, index, func(index *catalog.Index) { index.Storage = c.newStorage() })
	return c.BuildIndex(index.OID)
}
