package unnest

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// rewrite returns an expression with its subqueries replaced by columns of joins, where that is worth it.
// guard has the conditions that hold wherever e is computed. truthOnly says that NULL will be taken for false.
func (o *outer) rewrite(e *expr.Expr, guard []*expr.Expr, truthOnly bool) *expr.Expr {
	if !hasCorrelated(e) || o.Stopped() {
		return e
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		own, isCondition := guard, e.Op == expr.Case && i%2 == 0 && i+1 < len(args)
		if e.Op == expr.Case && i%2 == 1 {
			own = append(slices.Clip(guard[:len(guard)-1]), args[i-1])
		}
		switch {
		case e.Op == expr.MapArray && i > 0:
		case e.Op == expr.CaseOf && i > 0:
			args[i] = o.rewriteBranches(e, args[0], guard)
		default:
			args[i] = o.rewrite(arg, own, isCondition || truthOnly && (e.Op == expr.And || e.Op == expr.Or))
		}
		switch {
		case isCondition || e.Op == expr.Or:
			guard = append(slices.Clip(guard), notTrue(args[i]))
		case e.Op == expr.And:
			guard = append(slices.Clip(guard), notTrue(expr.NewNot(args[i])))
		case e.Op == expr.Coalesce:
			guard = append(slices.Clip(guard), expr.New(expr.IsNull, types.Bool, args[i]))
		}
	}
	if !slices.Equal(args, e.Args) {
		e = e.WithArgs(args...)
	}
	if e.Op == expr.Subquery && !slices.ContainsFunc(args, func(arg *expr.Expr) bool { return arg.HasOp(expr.Subject) }) {
		return cmp.Or(o.subquery(e, guard, truthOnly), e)
	}
	return e
}

// rewriteBranches takes "CASE x WHEN 1 THEN …". Its conditions read x only as their Subject, which a guard cannot, so x is put in.
func (o *outer) rewriteBranches(e, subject *expr.Expr, guard []*expr.Expr) *expr.Expr {
	branches := e.Args[1]
	if subject.Volatile() || !hasCorrelated(branches) {
		return branches
	}
	var spell func(*expr.Expr) *expr.Expr
	spell = func(n *expr.Expr) *expr.Expr {
		switch n.Op {
		case expr.Subject:
			return subject
		case expr.CaseOf, expr.MapArray: // the rest has a Subject of its own
			return n.WithArgs(n.Args[0].Replace(spell), n.Args[1])
		}
		return nil
	}
	spelled := branches.Replace(spell)
	if rewritten := o.rewrite(spelled, guard, false); rewritten != spelled {
		return rewritten
	}
	return branches
}

func notTrue(e *expr.Expr) *expr.Expr { return expr.NewNot(expr.New(expr.IsTrue, types.Bool, e)) }
