package syscat

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	tableFunction("pg_partition_tree(regclass) record", "relid regclass, parentrelid regclass, isleaf bool, level int4", partitionTree)
	tableFunction("pg_partition_ancestors(regclass) regclass", "relid regclass", func(c call) ([]vector.Value, error) {
		return convert(lineage(c), oidValue), nil
	})
	function("pg_partition_root(regclass) regclass", func(c call) (vector.Value, error) {
		if all := lineage(c); len(all) > 0 {
			return oidValue(all[len(all)-1]), nil
		}
		return vector.Null, nil
	})
}

// placeOf says what a table or an index is a partition of, and whether it is partitioned itself.
func placeOf(o catalog.Object) (parent oid, partitioned bool) {
	switch o := o.(type) {
	case *catalog.Table:
		return o.Parent, o.Key != nil
	case *catalog.Index:
		return o.Parent, o.Storage == 0
	}
	return 0, false
}

// lineage lists the argument and its ancestors, unless it has no part in partitioning.
func lineage(c call) (all []oid) {
	names := c.Names()
	for id := c.oid(0); id != 0; {
		parent, partitioned := placeOf(names.Object(id))
		if parent != 0 || partitioned {
			all = append(all, id)
		}
		id = parent
	}
	return all
}

func partitionTree(c call) (values []vector.Value, _ error) {
	version, members := c.Names().Catalog, lineage(c)
	members = members[:min(len(members), 1)]
	for level := int64(0); len(members) > 0; level++ {
		var below []oid
		for _, id := range members {
			parent, partitioned := placeOf(version.Object(id))
			values = append(values, oidValue(id), oidValue(parent), vector.BoolValue(!partitioned), vector.IntValue(level))
			for _, o := range catalog.Referrers[catalog.Object](version, id) {
				if parent, _ := placeOf(o); parent == id {
					below = append(below, o.Head().OID)
				}
			}
		}
		members = below
	}
	return values, nil
}
