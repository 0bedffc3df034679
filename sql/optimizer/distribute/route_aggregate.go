package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
)

// splitAggregate has the shards compute the parts of the aggregates that later passes could not send, or returns nil. One is count(DISTINCT key),
// since no two shards have the same key. Another is of rows that would be too many to fetch, and so would be made here, as by unnest.
func (s *sender) splitAggregate(n *plan.Aggregate) plan.Node {
	if !s.toAll || s.onlyLookups || !s.Enabled(pass.PushRemoteAggregate) || len(plan.Subqueries(n)) > 0 || props.Volatile(n) || yieldsRowIDs(n.Input) {
		return nil
	} else if s.of(n.Input).reach == nowhere {
		return s.splitOuterJoin(n)
	}
	p, final := s.of(n.Input), plan.Copy(n).(*plan.Aggregate)
	var distinct []int
	for i, call := range n.Calls {
		if call.Distinct && slices.ContainsFunc(call.Call.Args, p.isKey) {
			final.Calls[i].Distinct, distinct = false, append(distinct, i)
		}
	}
	if p.reach != eachShard || distinct == nil && (!s.multipliesRows(n.Input) || s.multipliesRows(n)) {
		return nil
	}
	// Rows with no key are in any shard, after an outer join. The aggregates here pass over them.
	if !final.Splittable() || slices.ContainsFunc(distinct, func(i int) bool { return n.Calls[i].Call.Func.CalledOnNull }) {
		return nil
	}
	partial := s.Split(final)(n.Input).(*plan.Aggregate)
	for _, i := range distinct {
		partial.Calls[i].Distinct = true
	}
	if final.Input = s.sendWhole(partial, p); final.Input == nil {
		return nil
	}
	return final
}

// splitOuterJoin has the shards compute the parts of aggregates over "small LEFT JOIN distributed", as for a calendar's days and their orders.
// No shard can tell that a day has no order. So each groups the inner join by the day's values, and the left join is made here, to those groups.
// It returns nil for any other grouping, and leaves a join with keys to AggregateEarly.
func (s *sender) splitOuterJoin(n *plan.Aggregate) plan.Node {
	join, _ := n.Input.(*plan.Join)
	if join == nil || join.Kind != plan.Left || len(join.Params) > 0 || !n.Splittable() || !props.Repeatable(n) || !props.Repeatable(join) {
		return nil
	}
	left, right := plan.ColumnSet(join.Left), plan.ColumnSet(join.Right)
	hasKey := slices.ContainsFunc(join.On, func(e *expr.Expr) bool { key, _ := e.Equated(left, right); return key != nil })
	read, small := expr.Columns(join.On...).Filter(join.Left.Columns()), s.of(join.Left)
	if hasKey || len(read) == 0 || small.reach != anywhere || small.picks || props.Volatile(join.Left) || !props.Outer(join).Empty() ||
		!expr.AllExact(expr.Exprs(read)...) || !expr.Columns(n.Keys...).Within(left) || !skipsUnmatched(n.Calls, right) || yieldsRowIDs(join) {
		return nil
	}
	cloner := plan.NewCloner(s.Names)
	domain := cloner.Node(s.GroupBy(join.Left, expr.Exprs(read))).(*plan.Aggregate)
	inner := &plan.Join{Left: join.Right, Right: domain}
	for _, e := range join.On {
		inner.On = append(inner.On, e.Substitute(read, expr.Exprs(domain.KeyVars)))
	}
	final := plan.Copy(n).(*plan.Aggregate)
	final.Phase = plan.Final
	s.AddStates(final.Calls)
	partial := s.GroupBy(inner, expr.Exprs(domain.KeyVars))
	partial.Phase, partial.Calls = plan.Partial, slices.Clone(final.Calls)
	outer := &plan.Join{Kind: plan.Left, Left: join.Left}
	for i, v := range read {
		if v.Type.Order() == nil || !expr.Join(expr.And, join.On...).Rejects(v.Expr().Equal) {
			return nil
		}
		outer.On = append(outer.On, s.Operator("=", v.Expr(), partial.KeyVars[i].Expr()))
	}
	if p := s.of(inner); p.reach == eachShard {
		outer.Right = s.sendWhole(partial, p)
	}
	if outer.Right == nil {
		return nil
	}
	for i := range final.Calls {
		final.Calls[i].Filter, final.Calls[i].StateFilter = nil, expr.New(expr.IsNotNull, types.Bool, partial.KeyVars[0].Expr())
	}
	final.Input = outer
	return final
}

// skipsUnmatched reports whether some calls read only certain columns, and pass over a row in which those are NULL.
func skipsUnmatched(calls []plan.AggregateCall, columns expr.Set) bool {
	return !slices.ContainsFunc(calls, func(call plan.AggregateCall) bool {
		isNull := func(e *expr.Expr) bool { return e.Op == expr.Column }
		return call.Call.Func.CalledOnNull || !expr.Columns(call.Call, call.Filter).Within(columns) ||
			!slices.ContainsFunc(call.Call.Args, func(arg *expr.Expr) bool { return arg.NullIfAny(isNull) })
	})
}
