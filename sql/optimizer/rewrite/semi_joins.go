package rewrite

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/optimizer/unnest"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
)

// joinSubqueries turns those of a filter's conditions that are [NOT] EXISTS or [NOT] IN into semi and anti joins,
// if only a WHERE clause ties the subquery to the outer row. It returns the new input, and the other conditions.
// Package unnest takes the subqueries that remain.
func joinSubqueries(c *pass.Context, input plan.Node, conditions []*expr.Expr) (plan.Node, []*expr.Expr) {
	if !c.Enabled(pass.Decorrelate) {
		return input, conditions
	}
	_, rest := expr.Partition(conditions, func(e *expr.Expr) bool {
		if !e.HasSubquery() || e.Volatile() || c.Stopped() {
			return false
		}
		join := semiJoin(c, input, e)
		if join != nil {
			input = join
		}
		return join != nil
	})
	return input, rest
}

func semiJoin(c *pass.Context, input plan.Node, e *expr.Expr) *plan.Join {
	join := &plan.Join{Kind: plan.Semi, Left: input}
	if e.Op == expr.Not {
		join.Kind, e = plan.Anti, e.Args[0]
	}
	s, _ := e.Plan.(*plan.Subquery)
	if s == nil || s.Optimized || s.Kind != plan.Exists && s.Kind != plan.AnyRow || expr.Columns(e).Empty() ||
		slices.ContainsFunc(e.Args, (*expr.Expr).HasSubquery) {
		return nil
	}
	s = plan.NewCloner(c.Names).Subquery(s) // it may stand elsewhere too
	body, test := s.Input, s.Test
	if s.Kind == plan.Exists {
		body = unnest.Existence(body)
	} else if project, ok := body.(*plan.Project); ok && cheapToRepeat(test, project.Vars, project.Exprs) {
		body, test = project.Input, test.Substitute(project.Vars, project.Exprs)
	}
	body, correlated := unnest.Hoist(body, s.Params)
	// PostgreSQL joins an EXISTS too, but runs a correlated IN for each row, and so spares it the other rows' errors.
	if props.Correlated(body, s.Params) || test != nil && len(correlated) > 0 && s.Effects().Has(expr.CanFail) {
		return nil
	}
	join.Right, join.On = body, simplify.Substitute(c, correlated, s.Params, e.Args)
	for _, part := range simplify.Substitute(c, expr.Conjuncts(test), s.Params, e.Args) {
		// NOT IN drops a row if the test may be true, and so also if it is NULL.
		if join.Kind == plan.Anti && !neverNull(part, input, body) {
			part = expr.NewNot(expr.New(expr.IsTrue, types.Bool, expr.NewNot(part)))
		}
		join.On = append(join.On, part)
	}
	// With nothing to hash on, a subquery that stops at its first row does better, unless each run is a round trip.
	left, right := plan.ColumnSet(input), plan.ColumnSet(body)
	if len(correlated) > 0 && c.ReadsServers(body) ||
		slices.ContainsFunc(join.On, func(e *expr.Expr) bool { key, _ := e.Equated(left, right); return key != nil }) {
		return join
	}
	return nil
}

// neverNull reports whether a condition compares values of two nodes that are never NULL.
func neverNull(e *expr.Expr, left, right plan.Node) bool {
	return e.Comparison() != 0 && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool {
		if plan.Within(left)(arg) {
			return !props.NotNull(left, arg)
		}
		return !props.NotNull(right, arg)
	})
}
