package aggregate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// precedes tests whether a row sorts before the one that has the given values. With orTies it may also sort with it.
func precedes(f *coerce.Builder, keys []plan.SortKey, values []*expr.Expr, orTies bool) *expr.Expr {
	result := expr.NewBool(orTies)
	for i, key := range slices.Backward(keys) {
		pair := []*expr.Expr{key.Expr, values[i]}
		if _, err := f.Unify("WITHIN GROUP", pair); err != nil {
			return f.Keep(nil, err)
		}
		low, high, null := pair[0], pair[1], 1
		if key.Descending {
			low, high = high, low
		}
		if key.NullsFirst {
			null = 0
		}
		byNull := expr.Join(expr.And, expr.New(expr.IsNull, types.Bool, pair[null]), expr.New(expr.IsNotNull, types.Bool, pair[1-null]))
		tied := expr.New(expr.NotDistinct, types.Bool, pair...)
		equal := f.Op("=", pair...)
		tied.Func, tied.Args = equal.Func, equal.Args
		result = expr.Join(expr.Or, f.Op("<", low, high), byNull, expr.Join(expr.And, tied, result))
	}
	return result
}

// hypotheticalCall binds rank(...) WITHIN GROUP and its kin, as counts of the rows that would come before the given one.
func (b *Binder) hypotheticalCall(name string, n *pg.FuncCall, s *scope.Scope) (*expr.Expr, error) {
	inner := s.In("aggregate function calls", s.Allows&(scope.AllowAggregates|scope.AllowSubqueries))
	f := b.Coercer.NewBuilder()
	values, err := b.Scalar.Exprs(n.Args, inner)
	if err != nil {
		return nil, err
	}
	keys, err := b.Scalar.SortKeys(n.AggOrder, func(node *pg.Node) (*expr.Expr, error) { return b.Scalar.Settled(node, inner) })
	switch all := slices.Concat(values, plan.KeyExprs(keys)); {
	case err != nil:
		return nil, err
	case s.Level == nil:
		return nil, ErrGrouping("aggregate functions are not allowed in %s", s.Clause)
	case len(values) != len(keys):
		return nil, coerce.ErrNoFunction(name, all)
	case slices.ContainsFunc(all, (*expr.Expr).Volatile):
		return nil, pgerr.Unsupported("a volatile argument of a hypothetical-set aggregate")
	}
	filter := f.Keep(b.Scalar.Condition(n.AggFilter, s.In("FILTER", inner.Allows&^scope.AllowAggregates)))
	count := func(conditions []*expr.Expr, distinct ...*expr.Expr) *expr.Expr {
		call := plan.AggregateCall{Call: f.Keep(b.Coercer.Call("count", distinct...)), Distinct: len(distinct) > 0}
		call.Filter = expr.Join(expr.And, append(conditions, expr.Split(expr.And, filter)...)...)
		if f.Err != nil {
			return f.Keep(nil, nil)
		}
		return f.Keep(b.addAggregate(call, s))
	}
	before, one := []*expr.Expr{precedes(f, keys, values, name == "cume_dist")}, expr.NewInt8(1)
	fraction := func(part, whole *expr.Expr) *expr.Expr {
		return f.Op("/", f.Keep(b.Coercer.Cast(part, types.Float8)), whole)
	}
	var result *expr.Expr
	switch name {
	case "rank":
		result = f.Op("+", count(before), one)
	case "dense_rank":
		targets := make([]scope.Target, len(keys))
		for i, key := range keys {
			targets[i].Value = key.Expr
		}
		result = f.Op("+", count(before, scope.RowOf(targets)), one)
	case "percent_rank":
		result = fraction(count(before), expr.New(expr.Greatest, types.Int8, count(nil), one))
	default:
		result = fraction(f.Op("+", count(before), one), f.Op("+", count(nil), one))
	}
	s.Level.Direct = append(s.Level.Direct, values...)
	return result, f.Err
}
