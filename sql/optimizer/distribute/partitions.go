package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// ExpandPartitions replaces the scan of a partitioned table by those of the partitions that its filter
// can reach, and merges an Append with the Appends below it.
func ExpandPartitions(c *pass.Context, node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		if excluded(c, n) {
			return &plan.Values{Vars: n.Vars}
		}
		all := &plan.Append{Vars: n.Vars}
		switch n.Relation.Kind {
		case catalog.Sharded:
			all.Inputs = shardScans(c, n)
		case catalog.Partitioned:
			for _, scan := range partitionScans(c, n) {
				all.Inputs = append(all.Inputs, ExpandPartitions(c, scan))
			}
		default:
			return n
		}
		return plan.Flatten(all)
	case *plan.Append:
		return plan.Flatten(n)
	}
	return node
}

func partitionScans(c *pass.Context, parent *plan.Scan) (scans []*plan.Scan) {
	table := parent.Relation
	keys := make([]*expr.Expr, len(table.KeyExprs))
	for i, key := range table.KeyExprs {
		keys[i] = access.LocalKey(c, parent, key)
	}
	reached := reach(c, table, keys, parent.Filter)
	for _, i := range table.Scheme.Order() {
		if !reached[i] {
			continue
		}
		child, err := c.Relations.Relation(table.Partitions[i])
		if err != nil {
			c.Fail(err)
			return nil
		}
		scan := &plan.Scan{Relation: child, Alias: parent.Alias, Vars: parent.Vars, Filter: slices.Clone(parent.Filter), Secured: parent.Secured}
		scan.Path = append(slices.Clip(parent.Path), plan.Placement{Table: table, Keys: keys, Partition: i})
		positions := table.PositionsIn(child)
		for _, position := range parent.Positions {
			if position >= 0 {
				position = positions[position]
			}
			scan.Positions = append(scan.Positions, position)
		}
		scans = append(scans, scan)
	}
	return scans
}
