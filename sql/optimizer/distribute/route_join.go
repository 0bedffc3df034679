package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// regroup takes some inner joins that cannot be sent as they stand. It sends each group of their inputs that meet by key,
// with the reference tables that those lead to. The conditions that a shard cannot compute, and the other joins, stay here.
func (s *sender) regroup(n *plan.Join, limited bool) plan.Node {
	inputs, conditions := flattenJoins(n)
	groups, sent := s.groupInputs(inputs, conditions), false
	var parts []plan.Node
	for i := range groups {
		g := &groups[i]
		if !g.readsShards() || g.shards == nil || slices.ContainsFunc(g.inputs, yieldsRowIDs) || expr.EffectsOf(conditions...).Has(expr.Volatile) {
			continue
		}
		members, taken := s.withReferences(g.inputs, groups, conditions)
		if len(members) < 2 {
			continue
		}
		server := catalog.Get[*catalog.Server](s.Catalog, g.table.Shards[0].Server)
		sendable := func(e *expr.Expr) bool { return !e.HasSubquery() && s.Pushdown(server).CanEvaluate(server, e) }
		var kept []*expr.Expr
		for k, member := range members {
			if scan, ok := member.(*plan.Scan); ok && !scan.Secured && !slices.ContainsFunc(scan.Filter, (*expr.Expr).Volatile) {
				// What follows a condition that stays here may need it as its guard.
				if first := slices.IndexFunc(scan.Filter, func(e *expr.Expr) bool { return !sendable(e) }); first >= 0 {
					later, stays := expr.Partition(scan.Filter[first:], func(e *expr.Expr) bool { return sendable(e) && !e.FailsOnRows() })
					scan = plan.Shallow(scan)
					scan.Filter, members[k], kept = slices.Concat(scan.Filter[:first], later), scan, append(kept, stays...)
				}
			}
		}
		own, rest := expr.Partition(conditions, func(e *expr.Expr) bool { return sendable(e) && (kept == nil || !e.FailsOnRows()) })
		tree, unused := joinAll(members, own)
		if remote := s.trySend(tree, false, limited); remote != nil {
			parts, conditions, sent, g.inputs = append(parts, plan.NewFilter(remote, kept)), append(unused, rest...), true, nil
			for _, k := range taken {
				groups[k].inputs = nil
			}
		}
	}
	if !sent {
		plan.MapInputs(n, func(input plan.Node) plan.Node { return s.visit(input, false, limited) })
		return n
	}
	for _, g := range groups {
		for _, input := range g.inputs {
			parts = append(parts, s.visit(input, false, limited))
		}
	}
	tree, unused := joinAll(parts, conditions)
	return plan.NewFilter(tree, unused)
}

// withReferences adds to some inputs those of other groups that every server has, and that equalities lead to. It also lists those groups.
func (s *sender) withReferences(inputs []plan.Node, groups []joinGroup, conditions []*expr.Expr) (members []plan.Node, taken []int) {
	members = slices.Clone(inputs)
	for grown := true; grown; {
		grown = false
		for k, g := range groups {
			if g.reach != anywhere || g.inputs == nil || slices.Contains(taken, k) || yieldsRowIDs(g.inputs[0]) {
				continue
			}
			var have expr.Set
			for _, member := range members {
				have = have.Union(plan.ColumnSet(member))
			}
			theirs := plan.ColumnSet(g.inputs[0])
			if slices.ContainsFunc(conditions, func(e *expr.Expr) bool {
				read := expr.Columns(e)
				return e.Comparison() == builtin.Equal && read.Meets(have) && read.Meets(theirs) && read.Within(have.Union(theirs))
			}) {
				members, taken, grown = append(members, g.inputs[0]), append(taken, k), true
			}
		}
	}
	return members, taken
}

// joinAll joins some inputs in turn, each under the conditions that it completes. It returns the others too.
func joinAll(inputs []plan.Node, conditions []*expr.Expr) (tree plan.Node, unused []*expr.Expr) {
	tree = inputs[0]
	for _, input := range inputs[1:] {
		join := &plan.Join{Left: tree, Right: input}
		join.On, conditions = expr.Partition(conditions, plan.Within(join))
		tree = join
	}
	return tree, conditions
}
