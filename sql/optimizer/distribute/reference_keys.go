package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
)

// largeReference is the number of rows from which a reference table is too many to filter once for each shard.
var largeReference = threshold.Of[float64](10_000, 2)

// FilterByReferenceKeys replaces a join to a reference table that only filters by "key = ANY (its keys)", which are found here.
// Each server would otherwise filter it again, and do so for each of its shards if it joins co-located tables.
func FilterByReferenceKeys(c *pass.Context, node plan.Node) plan.Node {
	switch node.(type) {
	case *plan.Aggregate, *plan.Project: // no column of the join passes them unread
	default:
		return node
	}
	join, _ := plan.Inputs(node)[0].(*plan.Join)
	if join == nil || !isPlainJoin(join) || !c.Enabled(pass.PushColocated) || !c.Enabled(pass.PushRemoteWork) || c.Statement.ChangesSession ||
		!readsDistributed(join) || !props.Repeatable(join) || yieldsRowIDs(join) {
		return node
	}
	inputs, conditions := flattenJoins(join)
	mostKeys, changed := keysWorthSending(c, join, inputs), false
	for i := len(inputs) - 1; i >= 0 && mostKeys > 0; i-- {
		scan, _ := inputs[i].(*plan.Scan)
		if scan == nil || !filtersLargeReference(c, scan) || c.Rows(scan) > mostKeys {
			continue
		}
		own := plan.ColumnSet(scan)
		links, others := expr.Partition(conditions, func(e *expr.Expr) bool { return expr.Columns(e).Meets(own) })
		if len(links) != 1 || expr.Columns(plan.Exprs(node)...).Meets(own) {
			continue
		}
		for k, input := range inputs {
			key, value := links[0].Equated(plan.ColumnSet(input), own)
			if key == nil || !isDistributedScan(input) || input.(*plan.Scan).Secured || key.CanFail() || value.CanFail() || !props.MatchesOnce(input, scan, links) {
				continue
			}
			if test := amongKeys(c, links[0], key, scan, value); test != nil {
				filtered := plan.Shallow(input.(*plan.Scan))
				filtered.Filter = append(slices.Clip(filtered.Filter), test(key))
				inputs[k] = filtered
				inputs, conditions, changed = slices.Delete(inputs, i, i+1), others, true
			}
			break
		}
	}
	if changed {
		tree, unused := joinAll(inputs, conditions)
		plan.MapInputs(node, func(plan.Node) plan.Node { return plan.NewFilter(tree, unused) })
	}
	return node
}

// keysWorthSending returns the most that are, to the shards that compute a join. It is 0 unless there are several.
func keysWorthSending(c *pass.Context, join *plan.Join, inputs []plan.Node) (keys float64) {
	var sizes []float64
	for _, input := range inputs {
		if isDistributedScan(input) {
			sizes = append(sizes, c.Rows(input))
		}
	}
	p := newPlacer(c).of(join)
	if sizes == nil || p.reach != eachShard {
		return 0
	}
	// Each key costs a server some planning for each shard, and each row that it need not look up saves a few times that.
	shards := len(byServer(p.table, p.shards, false))
	if keys = 2 * slices.Min(sizes) / float64(max(shards, 1)); len(sizes) == 1 || shards == len(byServer(p.table, p.shards, true)) {
		keys = min(keys, fewKeys) // it would read the reference table only once
	}
	return keys
}

func filtersLargeReference(c *pass.Context, scan *plan.Scan) bool {
	if !scan.Relation.IsReference() || scan.Secured || copySource(scan) == nil || len(plan.Subqueries(scan)) > 0 {
		return false
	}
	whole := plan.Shallow(scan)
	whole.Filter = nil
	return c.Rows(whole) >= largeReference && c.Rows(scan) <= min(maxSentKeys, c.Rows(whole)/storedKeysGain*3)
}
