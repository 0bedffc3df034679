package catalogs

import (
	"errors"
	"math"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/sharding"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	measure := func(signature string, parts func(*catalog.Catalog, catalog.Object) []catalog.Object) {
		syscat.DefineFunction(signature, func(c syscat.Call) (vector.Value, error) {
			if version := c.Names().Catalog; IsRelation(version.Object(c.OID(0))) {
				return fullSize(c, parts(version, version.Object(c.OID(0)))...)
			}
			return vector.Null, nil
		})
	}
	itself := func(_ *catalog.Catalog, o catalog.Object) []catalog.Object { return []catalog.Object{o} }
	measure("pg_relation_size(regclass) int8 volatile", itself)
	measure("pg_table_size(regclass) int8 volatile", itself)
	measure("pg_indexes_size(regclass) int8 volatile", indexesOf)
	measure("pg_total_relation_size(regclass) int8 volatile", func(c *catalog.Catalog, o catalog.Object) []catalog.Object {
		return append(indexesOf(c, o), o)
	})
	syscat.DefineFunction("pg_relation_size(regclass, text) int8 volatile", func(c syscat.Call) (vector.Value, error) {
		version, fork := c.Names().Catalog, c.Args[1].Text()
		switch o := version.Object(c.OID(0)); {
		case !slices.Contains([]string{"main", "fsm", "vm", "init"}, fork):
			return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "invalid fork name")
		case fork == "main" && IsRelation(o):
			return fullSize(c, o)
		default:
			return vector.Value{Null: !IsRelation(o)}, nil
		}
	})
	syscat.DefineFunction("pg_relation_filenode(regclass) oid", func(c syscat.Call) (vector.Value, error) {
		if stored, ok := c.Names().Object(c.OID(0)).(catalog.Stored); ok {
			return syscat.OIDValue(types.OID(stored.StorageID())), nil
		}
		return vector.Null, nil
	})
	syscat.DefineFunction("pg_tablespace_size(oid) int8 volatile", tablespaceSize)
	syscat.DefineFunction("pg_tablespace_size(name) int8 volatile", tablespaceSize)
	syscat.DefineFunction("pg_database_size(oid) int8 volatile", databaseSize)
	syscat.DefineFunction("pg_database_size(name) int8 volatile", databaseSize)
}

const pageSize = 8192

// LiveRows counts the rows of a table, or those that an index covers.
func LiveRows(s syscat.Reader, c *catalog.Catalog, o catalog.Object) int64 {
	if index, ok := o.(*catalog.Index); ok {
		o = c.Object(index.Table)
	}
	if table, ok := o.(*catalog.Table); ok && table.Kind == catalog.Heap {
		return s.LiveRows(table)
	}
	return 0
}

// totalSize is the disk that some relations take. Each counts in whole pages, since tools divide by their size.
func totalSize(s syscat.Reader, relations ...catalog.Object) (total vector.Value, _ error) {
	for _, o := range relations {
		size, err := s.StoredBytes(o)
		if _, isSequence := o.(*catalog.Sequence); err != nil {
			return total, err
		} else if isSequence {
			size = pageSize
		}
		total.Word += (size + pageSize - 1) / pageSize * pageSize
	}
	return total, nil
}

// fullSize is totalSize with what the relations have in shards. It is NULL if a server is down, so that a list of sizes has the others.
func fullSize(c syscat.Call, relations ...catalog.Object) (vector.Value, error) {
	total, err := totalSize(c, relations...)
	for i := 0; i < len(relations) && err == nil; i++ {
		var bytes int64
		bytes, err = sharding.ShardBytes(c.Live(), relations[i])
		total.Word += bytes
	}
	if errors.Is(err, sharding.ErrUnreachable) {
		return vector.Null, nil
	}
	return total, err
}

// pagesOf is 0 for a relation that is damaged, which must not keep the catalog from being read.
func pagesOf(s syscat.Reader, o catalog.Object) int32 {
	size, _ := totalSize(s, o)
	return int32(min(size.Word/pageSize, math.MaxInt32))
}

func indexesOf(c *catalog.Catalog, o catalog.Object) (indexes []catalog.Object) {
	for _, index := range c.Indexes(o.Head().OID) {
		indexes = append(indexes, index)
	}
	return indexes
}

func databaseSize(c syscat.Call) (size vector.Value, _ error) {
	version := c.Names().Catalog
	database := catalog.Get[*catalog.Database](version, c.OID(0))
	if c.Site.Args[0].Is(types.Name) {
		if database = catalog.Find[*catalog.Database](version, 0, c.Args[0].Text()); database == nil {
			return size, pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, c.Args[0].Text())
		}
	} else if database == nil {
		return vector.Null, nil
	}
	var all []catalog.Object
	for _, schema := range catalog.Referrers[*catalog.Schema](version, database.OID) {
		all = append(all, catalog.Referrers[catalog.Object](version, schema.OID)...)
	}
	return fullSize(c, all...)
}

// tablespaceSize counts every relation as in pg_default.
func tablespaceSize(c syscat.Call) (vector.Value, error) {
	id := c.OID(0)
	if c.Site.Args[0].Is(types.Name) {
		if id = tablespaces[c.Args[0].Text()]; id == 0 {
			return vector.Null, pgerr.New(pgerr.UndefinedObject, `tablespace "%s" does not exist`, c.Args[0].Text())
		}
	}
	if id != defaultTablespace {
		return vector.Value{Null: id != globalTablespace}, nil
	}
	return totalSize(c, slices.Collect(c.Names().All())...)
}
