package scalar

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// spelledAs notes how a call was written. args are its arguments before they were cast.
func spelledAs(n *pg.FuncCall, call *expr.Expr, args []*expr.Expr) *expr.Expr {
	switch {
	case call.Op != expr.Call:
	case n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX:
		return withUnwrittenCasts(call, args...).Spelled(expr.SQLSyntax)
	case call.Func.Name == "transaction_timestamp":
		return call.Spelled(expr.AsCall)
	}
	return call
}

// withUnwrittenCasts marks the casts that binding a call put around its arguments.
func withUnwrittenCasts(call *expr.Expr, written ...*expr.Expr) *expr.Expr {
	for i, arg := range call.Args {
		if i < len(written) && len(arg.Args) == 1 && arg.Args[0] == written[i] && !arg.Type.Same(written[i].Type) {
			call = call.WithArgs(slices.Clone(call.Args)...)
			call.Args[i] = arg.Spelled(expr.Unwritten)
		}
	}
	return call
}

// spellingMark is what a stored expression wraps a node in to keep its spelling, which is the first argument.
var spellingMark = &builtin.Function{Name: "$spelled"}

func withSpellingMarks(e *expr.Expr) *expr.Expr {
	args := make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = withSpellingMarks(arg)
	}
	if e = e.WithArgs(args...); e.Spelling == expr.Usual {
		return e
	}
	return expr.New(expr.Call, e.Type, expr.NewConst(vector.IntValue(int64(e.Spelling)), types.Int4), e).WithFunc(spellingMark)
}
