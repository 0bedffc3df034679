package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// simplifyAll simplifies every expression, those of subqueries too, and notes where columns come from.
func (o *optimizer) simplifyAll(node plan.Node) plan.Node {
	return upward(node, func(node plan.Node) plan.Node {
		node.Visit(plan.Visitor{Expr: func(e **expr.Expr) { *e = o.simplify(*e) }})
		for _, s := range plan.Subqueries(node) {
			if o.uses[s]++; o.uses[s] == 1 {
				s.Input = o.simplifyAll(s.Input)
			}
		}
		o.noteOrigins(node)
		return node
	})
}

func isConst(e *expr.Expr) bool { return e.Op == expr.Const }

// largestKeptConstant bounds those of a plan that suits any parameters, as that is kept for the session.
var largestKeptConstant = threshold.Of(1<<20, 16)

func (o *optimizer) simplify(e *expr.Expr) *expr.Expr {
	if len(e.Args) == 0 || !o.enabled(FoldConstants) {
		return e
	}
	switch e = e.MapArgs(o.simplify); {
	case e.Op == expr.And || e.Op == expr.Or:
		return o.simplifyLogic(e)
	case e.Op == expr.Not && e.Args[0].Op == expr.Not:
		return e.Args[0].Args[0]
	case e.Func != nil && (e.Func.Aggregate != nil || e.Func.Table != nil || e.Func.Window != nil):
		return e
	case e.Op == expr.Call && !e.Func.CalledOnNull &&
		slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return isConst(arg) && arg.Value.Null }):
		return expr.NewNull(e.Type)
	case e.Op == expr.MapArray && isConst(e.Args[0]) && e.Volatility() == builtin.Immutable:
	case e.OwnVolatility() != builtin.Immutable || slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !isConst(arg) }):
		return compareAsDates(e)
	}
	// An error is left for run time, when it is known whether any row gets here.
	v, err := eval.Env{Session: o.Session}.Over(nil).Compile(e).Value()
	if err != nil {
		return e
	}
	o.sensitive = o.sensitive || len(v.Bytes) > largestKeptConstant
	return expr.NewConst(v.Clone(), e.Type)
}

func (o *optimizer) simplifyLogic(e *expr.Expr) *expr.Expr {
	parts := expr.Split(e.Op, e)
	decisive := expr.NewBool(e.Op == expr.Or)
	if slices.ContainsFunc(parts, decisive.Equal) {
		return decisive
	}
	if e.Op == expr.Or && len(parts) > 1 && o.enabled(FactorOr) {
		return factorOr(parts)
	}
	return expr.Join(e.Op, parts...)
}

// factorOr turns "(a AND b) OR (a AND c)" into "a AND (b OR c)", so that a can serve as a join key.
func factorOr(alternatives []*expr.Expr) *expr.Expr {
	common := slices.DeleteFunc(expr.Split(expr.And, alternatives[0]), (*expr.Expr).Volatile)
	for i := 1; i < len(alternatives) && len(common) > 0; i++ {
		parts := expr.Split(expr.And, alternatives[i])
		common = slices.DeleteFunc(common, func(c *expr.Expr) bool { return !slices.ContainsFunc(parts, c.Equal) })
	}
	if len(common) == 0 {
		return expr.Join(expr.Or, alternatives...)
	}
	rest := make([]*expr.Expr, len(alternatives))
	for i, alternative := range alternatives {
		parts := slices.DeleteFunc(expr.Split(expr.And, alternative), func(p *expr.Expr) bool {
			return slices.ContainsFunc(common, p.Equal)
		})
		if len(parts) == 0 {
			return expr.Join(expr.And, common...)
		}
		rest[i] = expr.Join(expr.And, parts...)
	}
	return expr.Join(expr.And, append(common, expr.Join(expr.Or, rest...))...)
}

// compareAsDates turns the comparison of a date with a timestamp at midnight into one of dates, which indexes and pruning can use.
func compareAsDates(e *expr.Expr) *expr.Expr {
	widen := builtin.FindCast(types.Date, types.Timestamp)
	var date *expr.Expr
	compare, limit := e.Versus(func(side *expr.Expr) bool {
		if side.Op == expr.Call && side.Func == widen {
			date = side.Args[0]
		}
		return date != nil
	})
	const day = 24 * 60 * 60 * 1e6 // neither infinity is a multiple
	if compare == 0 || !isConst(limit) || limit.Value.Null || limit.Value.Word%day != 0 {
		return e
	}
	for _, f := range builtin.Operators(compare.String()) {
		if f.Args[0].Is(types.Date) && f.Args[1].Is(types.Date) {
			return expr.NewCall(f, date, expr.NewConst(vector.IntValue(limit.Value.Word/day), types.Date))
		}
	}
	return e
}
