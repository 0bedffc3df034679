package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// A function in SQL that reads distributed tables would cost a round trip for each call.
// As a subquery of its caller, it can go to the shards with the rest of the statement.

// maxInlineDepth bounds the functions that are bound within each other, and so recursion.
const maxInlineDepth = 3

// Runnable is Statement for a plan that is to be run.
func (b *Binder) Runnable(node *pg.Node) (*plan.Statement, error) {
	statement, err := b.Statement(node)
	if err == nil && statement.Root != nil && slices.ContainsFunc(b.Uses, readsShards) {
		if b.inlineQueries(statement.Root); statement.Write != nil {
			statement.Write.Setters = b.setters(statement.Write.Target.Relation)
		}
	}
	return statement, err
}

func readsShards(use usage.Use) bool { return use.Table.IsDistributed() }

// inlineQueries follows all binding, which tells calls apart by their text.
func (b *Binder) inlineQueries(root plan.Node) {
	if len(b.Called) == 0 || b.depth == maxInlineDepth {
		return
	}
	var nodes []plan.Node
	plan.Any(root, func(node plan.Node) bool { nodes = append(nodes, node); return false })
	inline := func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.Call || e.Func.Routine == 0 {
			return nil
		}
		return b.asSubquery(e)
	}
	for _, node := range nodes {
		switch node.(type) {
		case *plan.Project, *plan.Filter, *plan.Aggregate, *plan.Sort:
			plan.MapExprs(node, func(e *expr.Expr) *expr.Expr { return e.Replace(inline) })
		}
	}
}

// asSubquery returns what computes the same as a call, or nil. Anything that might go wrong is left for the call to find, if it is made.
func (b *Binder) asSubquery(call *expr.Expr) *expr.Expr {
	r := catalog.Get[*catalog.Routine](b.Resolver.Catalog, call.Func.Routine)
	// A call that reads no row would be computed ahead of the rows, though none might need it.
	if call.Fixed() && !call.HasOp(expr.Outer) || r == nil || r.Language != catalog.LanguageSQL || call.Func.Volatility != builtin.Stable || r.ReturnsSet || r.SecurityDefiner || r.Settings != nil ||
		call.Type.IsRow() || b.Resolver.Role == 0 || b.Resolver.Check(r, catalog.Execute) != nil || expr.EffectsOf(call.Args...).Has(expr.Volatile|expr.CallsRoutine|expr.ReadsTables) {
		return nil
	}
	statements, err := Body(r)
	if err != nil || len(statements) != 1 || statements[0].Node.GetSelectStmt() == nil {
		return nil
	}
	inner := &Binder{Resolver: b.Resolver, Relations: b.Relations, Format: b.Format, Added: b.Added, depth: b.depth + 1}
	inner.Params.Variables = param.Arguments{Routine: r, Types: expr.Types(call.Args)}
	// Its columns are numbered after ours.
	ours, theirs := b.parts().scalar.Vars, inner.parts().scalar.Vars
	theirs.Names = ours.Names
	body, err := inner.Runnable(statements[0].Node)
	if err != nil || inner.Denied() != nil || inner.HoldsCurrentTime || !slices.ContainsFunc(inner.Uses, readsShards) ||
		len(body.Output) != 1 || body.Writes != "" || body.Modifies || plan.Effects(body.Root).Has(expr.Volatile|expr.CallsRoutine) {
		return nil
	}
	result := body.Output[0].Var
	if !typing.Castable(result.Type, call.Type, builtin.Assignment) || result.Type.Collation != call.Type.Collation || call.Type.Domain != nil {
		return nil
	}
	ours.Names, b.Uses = theirs.Names, append(b.Uses, inner.Uses...)
	var captured scope.Capture
	values := make([]*expr.Expr, len(call.Args))
	for i, arg := range call.Args {
		if values[i] = arg; !arg.Fixed() || arg.HasOp(expr.Outer) {
			values[i] = ours.Captured(&captured, arg)
		}
	}
	giveArguments(ours, body.Root, values)
	subquery := &plan.Subquery{Kind: plan.Scalar, Input: &plan.Limit{Input: body.Root, Count: expr.NewInt8(1)}, Params: captured.Params, Result: result}
	e := expr.New(expr.Subquery, result.Type, captured.Args...)
	e.Plan = subquery
	if e, err = b.parts().scalar.Coercer.Coerce(e, call.Type, builtin.Assignment); err != nil || !r.Strict || len(call.Args) == 0 {
		return e
	}
	var nulls []*expr.Expr
	for _, arg := range call.Args {
		nulls = append(nulls, expr.New(expr.IsNull, types.Bool, arg))
	}
	return expr.New(expr.Case, e.Type, expr.Join(expr.Or, nulls...), expr.NewNull(e.Type), e)
}

// giveArguments puts values in place of a body's parameters. An outer value reaches a subquery only as one of its arguments.
func giveArguments(vars *scope.Vars, node plan.Node, values []*expr.Expr) {
	plan.MapInputs(node, func(input plan.Node) plan.Node {
		giveArguments(vars, input, values)
		return input
	})
	var give func(e *expr.Expr) *expr.Expr
	give = func(e *expr.Expr) *expr.Expr {
		switch e.Op {
		case expr.Param:
			return values[e.Index]
		case expr.Subquery:
			s, own := *e.Plan.(*plan.Subquery), *e.MapArgs(func(arg *expr.Expr) *expr.Expr { return arg.Replace(give) })
			captured, inner := scope.Capture{Params: slices.Clone(s.Params), Args: slices.Clone(own.Args)}, slices.Clone(values)
			for i, value := range values {
				if value.Op == expr.Outer {
					inner[i] = vars.Captured(&captured, value)
				}
			}
			holder := &plan.Filter{Input: plan.CopyTree(s.Input)}
			if s.Test != nil {
				holder.Conditions = []*expr.Expr{s.Test}
			}
			giveArguments(vars, holder, inner)
			captured.DropUnused(holder)
			if s.Input, s.Params, own.Args, own.Plan = holder.Input, captured.Params, captured.Args, &s; s.Test != nil {
				s.Test = holder.Conditions[0]
			}
			return &own
		}
		return nil
	}
	plan.MapExprs(node, func(e *expr.Expr) *expr.Expr { return e.Replace(give) })
}
