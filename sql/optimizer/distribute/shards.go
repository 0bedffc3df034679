package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// shardScans replaces the scan of a distributed table. The shards on one server are read in one statement,
// unless their rows are to be locked, or a run may rule some of them out.
func shardScans(c *pass.Context, parent *plan.Scan) (scans []plan.Node) {
	table := parent.Relation
	keys := []*expr.Expr{access.LocalKey(c, parent, table.KeyExprs[0])}
	together := c.Enabled(pass.MergeShards) && !slices.Contains(parent.Positions, plan.RowIDPosition) && !prunesAtRunTime(c, parent)
	for _, group := range byServer(table, shardsReached(c, table, parent, keys[0]), together) {
		var shards []*plan.Relation
		for _, i := range group {
			shards = append(shards, table.Shards[i])
		}
		scan := &plan.Scan{
			Relation: plan.UnionOf(shards), Alias: parent.Alias, Vars: parent.Vars, Positions: parent.Positions,
			Filter: slices.Clone(parent.Filter), Secured: parent.Secured, Path: parent.Path,
		}
		if len(group) == 1 {
			scan.Path = append(slices.Clip(parent.Path), plan.Placement{Table: table, Keys: keys, Partition: group[0]})
		}
		scans = append(scans, scan)
	}
	return scans
}

// shardsReached is reach for a scan of a distributed table, or of one above it. key is the scan's distribution column, or nil.
func shardsReached(c *pass.Context, table *plan.Relation, scan *plan.Scan, key *expr.Expr) []bool {
	reached := reach(c, table, []*expr.Expr{key}, scan.Filter)
	if first := slices.Index(reached, true); first < 0 || !slices.Contains(reached[first+1:], true) || scan.Relation != table {
		return reached
	}
	lookup := globalKeyIn(c, scan)
	if lookup == nil {
		return reached
	}
	value, err := c.LookUp(lookup)
	if err != nil { // the scan meets it too, if it has any row
		return reached
	}
	equal := plan.KeyConstraint{Constraint: partition.Constraint{Compare: builtin.Equal}}
	pruning := &plan.Pruning{Scheme: table.Scheme, Values: lookup.Values, Test: plan.KeyTest{Constraints: []plan.KeyConstraint{equal}}}
	holder := pruning.Reach(func(int) (vector.Value, bool) { return value, true })
	assume(c, plan.Assumption{Pruning: pruning, Reached: holder, Lookup: lookup})
	return combine(reached, holder, func(a, b bool) bool { return a && b })
}

// globalKeyIn finds a global key whose whole value a scan's filter gives, or returns nil.
func globalKeyIn(c *pass.Context, scan *plan.Scan) *plan.KeyLookup {
	table := scan.Relation
	// The lookup gives NULL for no row, so that must be no row's key. And a routine of the statement might add the row.
	if table.GlobalKeys == nil || table.Distribution.NullKeys && !table.Columns[table.KeyPosition()].NotNull || c.LookUp == nil || !c.Enabled(pass.RouteByGlobalKey) || c.Statement.ChangesSession {
		return nil
	}
next:
	for _, ix := range table.GlobalKeys.Indexes {
		if predicate := ix.Predicate; !ix.Unique || ix.Deferrable() ||
			predicate != nil && (scan.Localize(predicate) == nil || !expr.Implies(scan.Filter, scan.Localize(predicate))) {
			continue
		}
		lookup := &plan.KeyLookup{Table: table, Index: ix}
		for _, key := range ix.Keys {
			value := valueOf(c, access.LocalKey(c, scan, key.Expr), scan.Filter)
			if value == nil {
				continue next
			}
			lookup.Values = append(lookup.Values, value)
		}
		return lookup
	}
	return nil
}

// valueOf returns what some conditions say that a key, which may be nil, equals, if that follows from the statement's parameters.
func valueOf(c *pass.Context, key *expr.Expr, conditions []*expr.Expr) *expr.Expr {
	for i := 0; key != nil && i < len(conditions); i++ {
		if values, ok := access.KeyValues(conditions[i], key); ok && !values.IsNull && values.Single() {
			if value := values.Values[0]; value.Fixed() && !knownOnlyToRun(c, value) {
				return value
			}
		}
	}
	return nil
}
