// Package simplify rewrites scalar expressions: it folds constants, and takes out of an OR what its branches share.
// It is not offered as API.
package simplify

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Plan simplifies every expression of a statement, those of subqueries too.
// It is the first pass, and so also links WITH queries to their readers.
func Plan(c *pass.Context, root plan.Node) plan.Node {
	seen := map[*plan.Subquery]bool{} // one may stand in several places
	var simplify pass.Func
	simplify = pass.EachNode(func(c *pass.Context, node plan.Node) plan.Node {
		plan.MapExprs(node, func(e *expr.Expr) *expr.Expr { return Expr(c, e) })
		for _, s := range plan.Subqueries(node) {
			if !seen[s] {
				seen[s] = true
				s.Input = simplify(c, s.Input)
			}
		}
		if with, ok := node.(*plan.With); ok {
			with.CTE.Definition = with
		}
		return node
	})
	return simplify(c, root)
}

// Substitute replaces columns or outer values in some conditions, and simplifies the results.
func Substitute(c *pass.Context, conditions []*expr.Expr, vars []expr.Var, values []*expr.Expr) (result []*expr.Expr) {
	for _, e := range conditions {
		result = append(result, expr.Conjuncts(Expr(c, e.Substitute(vars, values)))...)
	}
	return result
}

// largestKeptConstant bounds those of a plan that suits any parameters, as that is kept for the session.
var largestKeptConstant = threshold.Of(1<<20, 16)

// Expr returns an expression that is equal to e, and no dearer to compute.
func Expr(c *pass.Context, e *expr.Expr) *expr.Expr {
	if len(e.Args) == 0 || !c.Enabled(pass.FoldConstants) {
		return e
	}
	switch e = e.MapArgs(func(arg *expr.Expr) *expr.Expr { return Expr(c, arg) }); {
	case e.Op == expr.And || e.Op == expr.Or:
		return simplifyLogic(c, e)
	case e.Op == expr.Not && e.Args[0].Op == expr.Not:
		return e.Args[0].Args[0]
	case e.Op == expr.CaseOf && e.Args[1].Op != expr.Case: // no branch is left that reads the subject
		return e.Args[1]
	case e.Op == expr.Case:
		return simplifyCase(e)
	case e.Func != nil && (e.Func.Aggregate != nil || e.Func.Table != nil || e.Func.Window != nil):
		return e
	case e.Op == expr.Call && !e.Func.CalledOnNull &&
		slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.IsConst() && arg.Value.Null }):
		return expr.NewNull(e.Type)
	case e.Op == expr.MapArray && e.Args[0].IsConst() && e.Volatility() == builtin.Immutable:
	case e.OwnVolatility() != builtin.Immutable || slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !arg.IsConst() }):
		return compareAsDates(e)
	}
	// An error is left for run time, when it is known whether any row gets here.
	v, err := eval.Env{Session: c.Session}.Over(nil).Compile(e).Value()
	if err != nil {
		return e
	}
	c.WantParamsIf(len(v.Bytes) > largestKeptConstant)
	return expr.NewConst(v.Clone(), e.Type)
}

// simplifyCase drops the branches whose conditions are constants that are not true, and those after one that is.
func simplifyCase(e *expr.Expr) *expr.Expr {
	var kept []*expr.Expr
	rest := e.Args
	for ; len(rest) > 1; rest = rest[2:] {
		if !rest[0].IsConst() {
			kept = append(kept, rest[0], rest[1])
		} else if rest[0].Value.True() {
			rest = rest[1:]
			break
		}
	}
	if len(kept) == 0 && rest[0].Type.Same(e.Type) {
		return rest[0]
	} else if len(kept) == 0 || len(kept)+1 == len(e.Args) {
		return e
	}
	return e.WithArgs(append(kept, rest[0])...)
}

func simplifyLogic(c *pass.Context, e *expr.Expr) *expr.Expr {
	parts := expr.Split(e.Op, e)
	decisive := expr.NewBool(e.Op == expr.Or)
	if slices.ContainsFunc(parts, decisive.Equal) {
		return decisive
	}
	if e.Op == expr.Or && len(parts) > 1 && c.Enabled(pass.FactorOr) {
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
	if compare == 0 || !limit.IsConst() || limit.Value.Null || limit.Value.Word%day != 0 {
		return e
	}
	for _, f := range builtin.Operators(compare.String()) {
		if f.Args[0].Is(types.Date) && f.Args[1].Is(types.Date) {
			return expr.NewCall(f, date, expr.NewConst(vector.IntValue(limit.Value.Word/day), types.Date))
		}
	}
	return e
}

// RowsReached returns the sum of a limit's count and offset, which cannot overflow.
func RowsReached(c *pass.Context, n *plan.Limit) *expr.Expr {
	if n.Offset == nil {
		return n.Count
	}
	// LEAST passes over a NULL. A negative term is for the Limit to refuse.
	within := func(e *expr.Expr) *expr.Expr {
		return expr.New(expr.Greatest, types.Int8, expr.New(expr.Least, types.Int8, e, expr.NewInt8(math.MaxInt64/2)), expr.NewInt8(0))
	}
	offset := expr.New(expr.Coalesce, types.Int8, n.Offset, expr.NewInt8(0))
	return Expr(c, c.Operator("+", within(n.Count), within(offset)))
}
