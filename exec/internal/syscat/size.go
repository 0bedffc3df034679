package syscat

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	measure := func(signature string, size func(Reader, *catalog.Catalog, catalog.Object) int64) {
		function(signature, func(c call) (vector.Value, error) {
			if version := c.Names().Catalog; isRelation(version.Object(c.oid(0))) {
				return vector.IntValue(size(c, version, version.Object(c.oid(0)))), nil
			}
			return vector.Null, nil
		})
	}
	measure("pg_relation_size(regclass) int8 volatile", relationSize)
	measure("pg_table_size(regclass) int8 volatile", relationSize)
	measure("pg_indexes_size(regclass) int8 volatile", indexesSize)
	measure("pg_total_relation_size(regclass) int8 volatile", func(s Reader, c *catalog.Catalog, o catalog.Object) int64 {
		return relationSize(s, c, o) + indexesSize(s, c, o)
	})
	measure("pg_stat_get_live_tuples(oid) int8", liveRows)
	function("pg_relation_size(regclass, text) int8 volatile", func(c call) (vector.Value, error) {
		version, fork := c.Names().Catalog, c.args[1].Text()
		switch o := version.Object(c.oid(0)); {
		case !slices.Contains([]string{"main", "fsm", "vm", "init"}, fork):
			return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "invalid fork name")
		case fork == "main" && isRelation(o):
			return vector.IntValue(relationSize(c, version, o)), nil
		default:
			return vector.Value{Null: !isRelation(o)}, nil
		}
	})
	function("pg_database_size(oid) int8 volatile", databaseSize)
	function("pg_database_size(name) int8 volatile", databaseSize)
}

const pageSize = 8192

// liveRows counts the rows of a table, or those that an index covers.
func liveRows(s Reader, c *catalog.Catalog, o catalog.Object) int64 {
	if index, ok := o.(*catalog.Index); ok {
		o = c.Object(index.Table)
	}
	if table, ok := o.(*catalog.Table); ok && table.Kind == catalog.Heap {
		return s.LiveRows(table)
	}
	return 0
}

// relationSize is an estimate from the count of rows, since all relations share their files.
func relationSize(s Reader, c *catalog.Catalog, o catalog.Object) int64 {
	const wordSize, typicalString = 8, 24
	var width int64
	switch o := o.(type) {
	case *catalog.Sequence:
		return pageSize
	case *catalog.Index:
		width = wordSize * int64(len(o.Keys)+1)
	case *catalog.Table:
		for _, column := range o.Columns {
			if column.Type.Size > 0 {
				width += int64(column.Type.Size)
			} else {
				width += typicalString
			}
		}
	}
	return (liveRows(s, c, o)*width + pageSize - 1) / pageSize * pageSize
}

func indexesSize(s Reader, c *catalog.Catalog, o catalog.Object) (size int64) {
	for _, index := range c.Indexes(o.Head().OID) {
		size += relationSize(s, c, index)
	}
	return size
}

func databaseSize(c call) (size vector.Value, _ error) {
	version := c.Names().Catalog
	database := catalog.Get[*catalog.Database](version, c.oid(0))
	if c.site.Args[0].Is(types.Name) {
		if database = catalog.Find[*catalog.Database](version, 0, c.args[0].Text()); database == nil {
			return size, pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, c.args[0].Text())
		}
	} else if database == nil {
		return vector.Null, nil
	}
	for _, schema := range catalog.Referrers[*catalog.Schema](version, database.OID) {
		for _, o := range catalog.Referrers[catalog.Object](version, schema.OID) {
			size.Word += relationSize(c, version, o)
		}
	}
	return size, nil
}
