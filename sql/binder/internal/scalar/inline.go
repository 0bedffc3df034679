package scalar

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/routine"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// Inline returns the body of the function that a call is of in place of the call, if it is one SQL expression
// that computes the same. Otherwise it returns the call.
func (b *Binder) Inline(call *expr.Expr) *expr.Expr {
	const maxInlined = 200
	r := catalog.Get[*catalog.Routine](b.Names.Resolver.Catalog, call.Func.Routine)
	if r == nil || r.Language != catalog.LanguageSQL || r.ReturnsSet || r.SecurityDefiner || r.Settings != nil || len(r.Outputs()) > 0 ||
		call.Type.IsRow() || call.Type.Is(types.Void) || slices.Contains(b.inlining, r.OID) || b.inlined >= maxInlined {
		return call
	}
	statements, err := routine.Body(r)
	if err != nil || len(statements) != 1 || b.Names.Resolver.Check(r, catalog.Execute) != nil {
		return call
	}
	inner := New(resolve.New(b.Names.Resolver, b.Names.Added), b.Coercer.Format, nil)
	inner.inlining, inner.inlined = append(slices.Clip(b.inlining), r.OID), b.inlined+1
	inner.Names.Params.Variables = param.Arguments{Routine: r, Types: expr.Types(call.Args)}
	body := inner.Simple(statements[0].Node)
	b.inlined = inner.inlined
	if body == nil || inner.Names.Usage.HoldsCurrentTime || !typing.Castable(body.Type, call.Type, builtin.Assignment) {
		return call
	}
	body, err = inner.Coercer.Coerce(body, call.Type, builtin.Assignment)
	if err != nil || body.Volatility() > routine.VolatilityOf(r) {
		return call
	}
	if r.Strict && b.GuardsStrict && !substitutable(body, call.Args, true) && !slices.ContainsFunc(call.Args, func(e *expr.Expr) bool { return e.Type.IsRow() }) {
		if body = nullIfAnyIs(body, call.Args); !substitutable(body, call.Args, false) {
			return call
		}
	} else if !substitutable(body, call.Args, r.Strict) {
		return call
	}
	b.Names.Usage.Called = append(b.Names.Usage.Called, inner.Names.Usage.Called...)
	body = body.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.Param {
			return call.Args[e.Index]
		}
		return nil
	})
	if !body.Type.Same(call.Type) || body.Type.Collation != call.Type.Collation {
		return expr.New(expr.Relabel, call.Type, body)
	}
	return body
}

// nullIfAnyIs makes a body as strict as its function was declared to be.
func nullIfAnyIs(body *expr.Expr, args []*expr.Expr) *expr.Expr {
	var tests []*expr.Expr
	for i, arg := range args {
		tests = append(tests, expr.New(expr.IsNull, types.Bool, &expr.Expr{Op: expr.Param, Type: arg.Type, Index: i}))
	}
	return expr.New(expr.Case, body.Type, expr.Join(expr.Or, tests...), expr.NewNull(body.Type), body)
}

// substitutable reports whether a body may read a call's arguments in place of its parameters.
func substitutable(body *expr.Expr, args []*expr.Expr, strict bool) bool {
	uses, passesNull := make([]int, len(args)), true
	body.Walk(func(e *expr.Expr) {
		switch e.Op {
		case expr.Param:
			uses[e.Index]++
		case expr.Const, expr.Relabel, expr.ViaText, expr.Fit, expr.Not, expr.Field:
		default:
			passesNull = passesNull && e.Op == expr.Call && !e.Func.CalledOnNull
		}
	})
	for i, arg := range args {
		const cheap = 10
		size := 0
		arg.Walk(func(*expr.Expr) { size++ })
		if uses[i] == 0 && strict || arg.Volatile() || arg.HasOp(expr.Subject) ||
			uses[i] > 1 && (size > cheap || arg.CallsRoutine() || arg.HasOp(expr.Subquery)) {
			return false
		}
	}
	return passesNull || !strict
}

// loneExpression returns what a query selects if it is one expression, with no clause.
func loneExpression(node *pg.Node) *pg.Node {
	query := node.GetSelectStmt()
	if len(query.GetTargetList()) != 1 ||
		!proto.Equal(query, &pg.SelectStmt{TargetList: query.TargetList, Op: query.Op, LimitOption: query.LimitOption}) {
		return nil
	}
	value := query.TargetList[0].GetResTarget().Val
	if syntax.IsStar(value.GetColumnRef()) || syntax.EndsInStar(value) {
		return nil
	}
	return value
}

// Simple binds a query as one expression, which needs no plan. It returns nil if it is more than that, or is wrong.
func (b *Binder) Simple(node *pg.Node) *expr.Expr {
	value := loneExpression(node)
	if value == nil {
		return nil
	}
	b.Inlines = true
	b.Names.EnterBody()
	e, err := b.Expr(value, new(scope.Scope).In("a simple expression", 0))
	if err != nil {
		return nil
	}
	return e
}
