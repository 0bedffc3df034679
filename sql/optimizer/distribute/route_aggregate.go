package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// splitDistinctKeys has the shards compute the parts of aggregates such as count(DISTINCT key), since no two of them have the same key.
// It returns nil for any other grouping.
func (s *sender) splitDistinctKeys(n *plan.Aggregate) plan.Node {
	if !s.toAll || !s.Enabled(pass.PushRemoteAggregate) || len(plan.Subqueries(n)) > 0 || props.Volatile(n) || yieldsRowIDs(n.Input) {
		return nil
	}
	p, final := s.of(n.Input), plan.Copy(n).(*plan.Aggregate)
	var distinct []int
	for i, call := range n.Calls {
		if call.Distinct && slices.ContainsFunc(call.Call.Args, p.isKey) {
			final.Calls[i].Distinct, distinct = false, append(distinct, i)
		}
	}
	// Rows with no key are in any shard, after an outer join. The aggregates here pass over them.
	if p.reach != eachShard || distinct == nil || !final.Splittable() || slices.ContainsFunc(distinct, func(i int) bool { return n.Calls[i].Call.Func.CalledOnNull }) {
		return nil
	}
	partial := s.Split(final)(n.Input).(*plan.Aggregate)
	for _, i := range distinct {
		partial.Calls[i].Distinct = true
	}
	if final.Input = s.send(partial, p, func(l *localizer) plan.Node { return l.node(partial) }, partial.Columns(), true); final.Input == nil {
		return nil
	}
	return final
}
