package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
)

// decorrelate turns the subqueries of a filter into joins, where that is safe. It returns the new input and conditions.
func (o *optimizer) decorrelate(input plan.Node, conditions []*expr.Expr) (plan.Node, []*expr.Expr) {
	if !o.enabled(Decorrelate) {
		return input, conditions
	}
	var rest []*expr.Expr
	for _, e := range conditions {
		if !hasSubquery(e) || e.Volatile() || o.stopped() {
			rest = append(rest, e)
		} else if join := o.semiJoin(input, e); join != nil {
			input = join
		} else {
			rest = append(rest, e.Replace(func(n *expr.Expr) *expr.Expr { return o.joinAggregate(&input, e, n) }))
		}
	}
	return input, rest
}

// lifted is a subquery's body, without the conditions that tie it to the outer row.
type lifted struct {
	body       plan.Node
	conditions []*expr.Expr
}

// lift splits a subquery of the form "rows WHERE conditions", if only the conditions read its parameters.
func lift(node plan.Node, params []expr.Var) (lifted, bool) {
	l := lifted{body: node}
	if filter, ok := node.(*plan.Filter); ok {
		var own []*expr.Expr
		l.conditions, own = partitionBy(expr.Split(expr.And, expr.Join(expr.And, filter.Conditions...)), func(e *expr.Expr) bool {
			return e.Has(plan.ReadsOuter(params))
		})
		l.body = plan.NewFilter(filter.Input, own)
	}
	return l, !plan.AnyExpr(l.body, plan.ReadsOuter(params))
}

// semiJoin returns the join for a condition that is EXISTS, NOT EXISTS or IN, or nil.
// NOT IN is left alone, because a NULL on either side makes it differ from an anti join.
func (o *optimizer) semiJoin(input plan.Node, e *expr.Expr) plan.Node {
	kind := plan.Semi
	if e.Op == expr.Not {
		kind, e = plan.Anti, e.Args[0]
	}
	s, _ := e.Plan.(*plan.Subquery)
	if o.uses[s] != 1 || s.Kind != plan.Exists && (s.Kind != plan.AnyRow || kind == plan.Anti) ||
		expr.Columns(e).Empty() || slices.ContainsFunc(e.Args, hasSubquery) {
		return nil
	}
	body, test := s.Input, s.Test
	if project, ok := body.(*plan.Project); ok {
		body = project.Input
		if test != nil {
			if !cheapToRepeat(test, project.Vars, project.Exprs) {
				return nil
			}
			test = test.Substitute(project.Vars, project.Exprs)
		}
	}
	l, ok := lift(body, s.Params)
	if !ok {
		return nil
	}
	on := o.substitute(append(l.conditions, expr.Split(expr.And, test)...), s.Params, e.Args)
	join := &plan.Join{Kind: kind, Left: input, Right: l.body, On: on}
	if !slices.ContainsFunc(on, func(e *expr.Expr) bool {
		left, _ := joinKeys(e, columnsOf(input), columnsOf(l.body))
		return left != nil
	}) {
		return nil // with nothing to hash on, a subquery that stops at its first row does better
	}
	return join
}

// fewOuterRows are better served by a subquery than by a join to its groups.
var fewOuterRows = threshold.Of[float64](20, 0)

// joinAggregate replaces n, within the condition e, if it is "(SELECT aggregate ... WHERE key = outer value)".
// It joins input to the aggregate for every key. Where a key has no rows the join gives NULL,
// so this is right only if the subquery would too.
func (o *optimizer) joinAggregate(input *plan.Node, e, n *expr.Expr) *expr.Expr {
	s, _ := n.Plan.(*plan.Subquery)
	if o.uses[s] != 1 || s.Kind != plan.Scalar || len(s.Params) == 0 || slices.ContainsFunc(n.Args, hasSubquery) || !e.Rejects(n.Equal) {
		return nil
	}
	project, _ := s.Input.(*plan.Project)
	if project == nil || len(project.Exprs) != 1 {
		return nil
	}
	aggregate, _ := project.Input.(*plan.Aggregate)
	if aggregate == nil || len(aggregate.Keys) > 0 || !nullOverNoRows(project.Exprs[0], aggregate) ||
		slices.ContainsFunc(plan.Exprs(aggregate), func(e *expr.Expr) bool { return e.Has(plan.ReadsOuter(s.Params)) }) {
		return nil
	}
	l, ok := lift(aggregate.Input, s.Params)
	// For a few outer rows, running the subquery for each is cheaper than aggregating every key.
	if !ok || o.rows(*input) < fewOuterRows {
		return nil
	}
	grouped := &plan.Aggregate{Input: l.body, Calls: aggregate.Calls}
	join := &plan.Join{Kind: plan.Left, Left: *input, Right: grouped}
	for _, condition := range o.substitute(l.conditions, s.Params, n.Args) {
		outer, inner := joinKeys(condition, columnsOf(*input), columnsOf(l.body))
		if outer == nil {
			return nil
		}
		key := o.names.For(inner)
		grouped.Keys = append(grouped.Keys, inner)
		grouped.KeyVars = append(grouped.KeyVars, key)
		join.On = append(join.On, condition.Replace(func(e *expr.Expr) *expr.Expr {
			if e == inner {
				return key.Expr()
			}
			return nil
		}))
	}
	if len(grouped.Keys) == 0 {
		return nil
	}
	o.noteOrigins(grouped)
	*input = join
	return project.Exprs[0].Substitute(s.Params, n.Args)
}

// nullOverNoRows reports whether a value computed from aggregates is NULL when they have no rows.
func nullOverNoRows(value *expr.Expr, aggregate *plan.Aggregate) bool {
	return value.NullIfAny(func(e *expr.Expr) bool {
		return e.Op == expr.Column && slices.ContainsFunc(aggregate.Calls, func(call plan.AggregateCall) bool {
			return call.Var.ID == e.ID && slices.Contains([]string{"sum", "avg", "min", "max"}, call.Call.Func.Name)
		})
	})
}

// joinKeys reads a condition as the equality of an expression of each side, or returns nils.
func joinKeys(e *expr.Expr, left, right expr.Set) (leftKey, rightKey *expr.Expr) {
	if e.Comparison() != builtin.Equal || !movable(e) || e.Args[0].Type.Order() == nil {
		return nil, nil
	}
	switch a, b := expr.Columns(e.Args[0]), expr.Columns(e.Args[1]); {
	case a.Empty() || b.Empty():
	case a.Within(left) && b.Within(right):
		return e.Args[0], e.Args[1]
	case b.Within(left) && a.Within(right):
		return e.Args[1], e.Args[0]
	}
	return nil, nil
}
