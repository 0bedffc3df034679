package unnest

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
)

// subquery joins the outer rows to a subquery's answers, and returns what stands for it then, or nil if it is better left alone.
func (o *outer) subquery(e *expr.Expr, guard []*expr.Expr, truthOnly bool) *expr.Expr {
	s, args := o.take(e, guard)
	switch {
	case s == nil:
		return nil
	case s.Kind == plan.Scalar:
		return o.scalar(s, args, guard)
	case s.Kind == plan.ArrayOfRows:
		rows := o.rows(s.Input, s.Params, args, guard)
		list := o.joinGroups(rows, plan.AggregateCall{Call: o.Call("array_agg", s.Result.Expr()), Order: rows.order})[0]
		return expr.New(expr.Coalesce, e.Type, list.WithType(e.Type), expr.NewConst(types.List(nil).Value(), e.Type))
	case s.Kind == plan.Exists || truthOnly:
		count := o.joinGroups(o.rows(matches(s, s.Test), s.Params, args, guard), plan.AggregateCall{Call: o.Call("count")})[0]
		return expr.New(expr.IsNotNull, types.Bool, count)
	}
	// IN is true if some row's test is, false if all are false, and otherwise NULL.
	tested, test := plan.Extend(matches(s, notTrue(expr.NewNot(s.Test)))), o.Names.For(s.Test)
	tested.Add(test, expr.New(expr.IsTrue, types.Bool, s.Test))
	some := o.joinGroups(o.rows(tested, s.Params, args, guard), plan.AggregateCall{Call: o.Call("bool_or", test.Expr())})[0]
	return expr.New(expr.Case, types.Bool,
		expr.New(expr.IsNull, types.Bool, some), expr.NewBool(false), some, expr.NewBool(true), expr.NewNull(types.Bool))
}

// joinCondition makes a semi or an anti join of a filter's condition, if that is all of [NOT] EXISTS or [NOT] IN.
func (o *outer) joinCondition(e *expr.Expr) bool {
	kind := plan.Semi
	if e.Op == expr.Not {
		kind, e = plan.Anti, e.Args[0]
	}
	if s, _ := e.Plan.(*plan.Subquery); s == nil || s.Kind != plan.Exists && s.Kind != plan.AnyRow || slices.ContainsFunc(e.Args, hasCorrelated) {
		return false
	}
	s, args := o.take(e, nil)
	if s == nil {
		return false
	}
	test := s.Test
	if kind == plan.Anti && test != nil {
		test = notTrue(expr.NewNot(test))
	}
	rows := o.rows(matches(s, test), s.Params, args, nil)
	o.join(kind, rows.node, rows.matching(o.Context, rows.keys))
	return true
}

// take returns a copy of a subquery, with the values of its parameters, if it is to be unnested.
func (o *outer) take(e *expr.Expr, guard []*expr.Expr) (*plan.Subquery, []*expr.Expr) {
	s := e.Plan.(*plan.Subquery)
	if !correlated(s) || expr.Columns(e).Empty() || e.Volatile() || expr.EffectsOf(guard...).Has(expr.Volatile) ||
		!o.mayUnnest(matches(s, s.Test), s.Params, e.Args, s.Kind == plan.Exists || s.Kind == plan.AnyRow) ||
		s.Kind == plan.ArrayOfRows && !(&dependent{params: s.Params}).knowsOrder(s.Input) {
		return nil, nil
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		if len(guard) > 0 && arg.CanFail() { // the join computes it for every outer row
			args[i] = expr.New(expr.Case, arg.Type, expr.Join(expr.And, guard...), arg, expr.NewNull(arg.Type))
		}
	}
	return plan.NewCloner(o.Names).Subquery(s), args
}

// matches returns the rows of a subquery that pass a test, which may be nil.
func matches(s *plan.Subquery, test *expr.Expr) plan.Node {
	if s.Kind == plan.Exists {
		return Existence(s.Input)
	}
	return plan.NewFilter(s.Input, expr.Conjuncts(test))
}

// Existence returns a part of a tree that has rows just if the whole does: one without its select list, order, DISTINCT or LIMIT 1.
func Existence(node plan.Node) plan.Node {
	skips := false
	switch n := node.(type) {
	case *plan.Project, *plan.Sort, *plan.Unique, *plan.Window:
		skips = true
	case *plan.Aggregate:
		skips = len(n.Keys) > 0
	case *plan.Limit:
		skips = n.Offset == nil && n.Count != nil && n.Count.IsConst() && (n.Count.Value.Null || n.Count.Value.Word > 0)
	}
	if skips && !plan.OwnEffects(node).Has(expr.Volatile) {
		return Existence(plan.Inputs(node)[0])
	}
	return node
}

func (o *outer) scalar(s *plan.Subquery, args, guard []*expr.Expr) *expr.Expr {
	value, body := s.Result.Expr(), s.Input
	if project, ok := body.(*plan.Project); ok {
		value, body = value.Substitute(project.Vars, project.Exprs), project.Input
	}
	// An aggregate with no keys has a row even for an outer value that has none, and the join does not.
	if whole, ok := body.(*plan.Aggregate); ok && len(whole.Keys) == 0 && knownOnNoRows(whole) {
		rows := o.rowsFor(whole, whole.Input, s.Params, args, guard)
		plan.MapExprs(whole, func(e *expr.Expr) *expr.Expr { return e.Substitute(rows.params, rows.keys) })
		results := o.joinGroups(rows, ordered(whole.Calls, rows.order)...)
		for i, call := range whole.Calls {
			results[i] = orOnNoRows(results[i], call)
		}
		return value.Substitute(slices.Concat(whole.Columns(), s.Params), slices.Concat(results, args))
	}
	single := props.AtMostOneRow(s.Input)
	rows := o.rows(s.Input, s.Params, args, guard)
	if single {
		o.join(plan.Left, rows.node, rows.matching(o.Context, rows.keys)).Speculative = rows.params == nil
		return s.Result.Expr()
	}
	results := o.joinGroups(rows, plan.AggregateCall{Call: o.Call("any_value", s.Result.Expr())}, plan.AggregateCall{Call: o.Call("count")})
	several := expr.New(expr.Call, s.Result.Type).WithFunc(secondRow)
	return expr.New(expr.Case, s.Result.Type, o.Operator(">", results[1], expr.NewInt8(1)), several.WithArgs(results[1]), results[0])
}

// secondRow raises the error of a scalar subquery with two rows. It stands in the expression, so only a row that needs the value fails.
var secondRow = failing("more_than_one_row",
	pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression"))

// joinGroups left-joins the outer rows to some aggregates of a subquery's rows, and returns their columns.
func (o *outer) joinGroups(rows keyedRows, calls ...plan.AggregateCall) (results []*expr.Expr) {
	groups := o.GroupBy(rows.node, rows.keys)
	for _, call := range calls {
		call.Var = o.Names.For(call.Call)
		groups.Calls, results = append(groups.Calls, call), append(results, call.Var.Expr())
	}
	o.join(plan.Left, groups, rows.matching(o.Context, expr.Exprs(groups.KeyVars))).Speculative = rows.params == nil
	return results
}
