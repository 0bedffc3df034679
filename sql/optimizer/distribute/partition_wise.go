package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
)

// WorkByPartition moves joins and groupings below an Append of partitions, where no partition needs another's rows.
// One pass does both, since each can make way for the other, as in a join to a grouping by the partition key.
func WorkByPartition(c *pass.Context, node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Join:
		if c.Settings.EnablePartitionwiseJoin {
			plan.MapInputs(n, projectRemoteParts)
			return joinPartitions(n, 0)
		}
	case *plan.Aggregate:
		return aggregatePartitions(c, n)
	case *plan.Unique:
		if c.Enabled(pass.PushRemoteWork) && c.Enabled(pass.PushRemoteDistinct) {
			thinPartitions(n)
		}
	}
	return node
}

// thinPartitions has each server keep only its own first row for each key of a DISTINCT ON. The first of all is among those.
func thinPartitions(n *plan.Unique) {
	sort, _ := n.Input.(*plan.Sort)
	if sort == nil || len(sort.Bound) > 0 || !props.Repeatable(sort) || len(plan.Subqueries(sort))+len(plan.Subqueries(n)) > 0 {
		return
	}
	sort.Input = projectRemoteParts(sort.Input)
	if all, ok := sort.Input.(*plan.Append); ok {
		plan.MapInputs(all, func(input plan.Node) plan.Node {
			if !props.ReadsServers(input) {
				return input
			}
			return &plan.Unique{Input: &plan.Sort{Input: input, Keys: slices.Clone(sort.Keys)}, Keys: slices.Clone(n.Keys)}
		})
	}
}

// projectRemoteParts moves a Project below an Append of foreign inputs, where their servers can compute it.
func projectRemoteParts(node plan.Node) plan.Node {
	if n, ok := node.(*plan.Project); ok {
		if _, ok := n.Input.(*plan.Append); ok && props.ReadsServers(n.Input) && !slices.ContainsFunc(n.Exprs, (*expr.Expr).HasSubquery) {
			return plan.ProjectEach(n)
		}
	}
	return node
}

// joinPartitions turns the join of inputs that are partitioned alike, at some depth of their trees, into an Append of the joins
// of their partitions. Each join's hash table is smaller, and two partitions on one server can be joined there.
func joinPartitions(n *plan.Join, depth int) plan.Node {
	l, r, partner := props.CoPartitioned(n.Left, n.Right, n.On, depth)
	if partner == nil || len(n.Params) > 0 || !props.Repeatable(n) {
		return n
	}
	all := &plan.Append{Vars: n.Columns()}
	for _, i := range l.Table.Scheme.Order() {
		noLeft, noRight := l.Parts[i] == nil, r.Parts[partner[i]] == nil
		if noLeft && (noRight || !n.Kind.KeepsUnmatchedRight()) || noRight && !n.Kind.KeepsUnmatchedLeft() {
			continue
		}
		join := &plan.Join{Kind: n.Kind, Left: l.Part(i), Right: r.Part(partner[i]), On: slices.Clone(n.On)}
		all.Inputs = append(all.Inputs, joinPartitions(join, depth+1))
	}
	return plan.Flatten(all)
}

// manyGroups make it worth grouping local partitions one by one.
var manyGroups = threshold.Of[float64](20000, 2)

// aggregatePartitions finishes the groups of each partition apart, if no group can span two.
// That lets a server do all of the work, and keeps each hash table small.
func aggregatePartitions(c *pass.Context, n *plan.Aggregate) plan.Node {
	if n.Phase != plan.Complete || !c.Settings.EnablePartitionwiseAggregate || !props.Repeatable(n) {
		return n
	}
	for _, d := range props.Divisions(n.Input, 0) {
		if _, several := n.Input.(*plan.Append); !several || slices.ContainsFunc(d.Keys, func(key *expr.Expr) bool {
			return !slices.ContainsFunc(n.Keys, func(e *expr.Expr) bool { return e.Bare().Equal(key) })
		}) || !props.ReadsServers(n) && c.Rows(n) < manyGroups {
			continue
		}
		all := &plan.Append{Vars: n.Columns()}
		for _, i := range d.Table.Scheme.Order() {
			if d.Parts[i] != nil {
				all.Inputs = append(all.Inputs,
					&plan.Aggregate{Input: d.Part(i), Keys: slices.Clone(n.Keys), KeyVars: n.KeyVars, Calls: slices.Clone(n.Calls)})
			}
		}
		return plan.Flatten(all)
	}
	return n
}
