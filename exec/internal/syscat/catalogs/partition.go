package catalogs

import (
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineTableFunction("pg_partition_tree(regclass) record", "relid regclass, parentrelid regclass, isleaf bool, level int4", partitionTree)
	syscat.DefineTableFunction("pg_partition_ancestors(regclass) regclass", "relid regclass", func(c syscat.Call) ([]vector.Value, error) {
		return syscat.Convert(lineage(c), syscat.OIDValue), nil
	})
	syscat.DefineFunction("pg_partition_root(regclass) regclass", func(c syscat.Call) (vector.Value, error) {
		if all := lineage(c); len(all) > 0 {
			return syscat.OIDValue(all[len(all)-1]), nil
		}
		return vector.Null, nil
	})
}

// placeOf says what a table or an index is a partition of, and whether it is partitioned itself.
func placeOf(o catalog.Object) (parent types.OID, partitioned bool) {
	switch o := o.(type) {
	case *catalog.Table:
		return o.Parent, o.Key != nil
	case *catalog.Index:
		return o.Parent, o.Storage == 0
	}
	return 0, false
}

// lineage lists the argument and its ancestors, unless it has no part in partitioning.
func lineage(c syscat.Call) (all []types.OID) {
	names := c.Names()
	for id := c.OID(0); id != 0; {
		parent, partitioned := placeOf(names.Object(id))
		if parent != 0 || partitioned {
			all = append(all, id)
		}
		id = parent
	}
	return all
}

func partitionTree(c syscat.Call) (values []vector.Value, _ error) {
	version, members := c.Names().Catalog, lineage(c)
	members = members[:min(len(members), 1)]
	for level := int64(0); len(members) > 0; level++ {
		var below []types.OID
		for _, id := range members {
			parent, partitioned := placeOf(version.Object(id))
			values = append(values, syscat.OIDValue(id), syscat.OIDValue(parent), vector.BoolValue(!partitioned), vector.IntValue(level))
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
