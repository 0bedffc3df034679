package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

var hypotheticalSets = []string{"rank", "dense_rank", "percent_rank", "cume_dist"}

// formula builds an expression step by step, and keeps the first error.
type formula struct {
	*Binder
	err error
}

func (f *formula) keep(e *expr.Expr, err error) *expr.Expr {
	if f.err == nil {
		f.err = err
	}
	if f.err != nil {
		return expr.NewNull(types.Bool)
	}
	return e
}

func (f *formula) op(name string, args ...*expr.Expr) *expr.Expr {
	return f.keep(f.operator(name, args...))
}

// precedes tests whether a row sorts before the one that has the given values. With orTies it may also sort with it.
func (f *formula) precedes(keys []plan.SortKey, values []*expr.Expr, orTies bool) *expr.Expr {
	result := expr.NewBool(orTies)
	for i, key := range slices.Backward(keys) {
		pair := []*expr.Expr{key.Expr, values[i]}
		if _, err := f.unify("WITHIN GROUP", pair); err != nil {
			return f.keep(nil, err)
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
		equal := f.op("=", pair...)
		tied.Func, tied.Args = equal.Func, equal.Args
		result = expr.Join(expr.Or, f.op("<", low, high), byNull, expr.Join(expr.And, tied, result))
	}
	return result
}

// hypotheticalCall binds rank(...) WITHIN GROUP and its kin, as counts of the rows that would come before the given one.
func (b *Binder) hypotheticalCall(name string, n *pg.FuncCall, s *scope) (*expr.Expr, error) {
	inner := s.in("aggregate function calls", s.allows&(aggregates|subqueries))
	f := &formula{Binder: b}
	values, err := b.exprs(n.Args, inner)
	if err != nil {
		return nil, err
	}
	keys, err := b.sortKeys(n.AggOrder, func(node *pg.Node) (*expr.Expr, error) { return b.settled(node, inner) })
	switch all := slices.Concat(values, plan.KeyExprs(keys)); {
	case err != nil:
		return nil, err
	case s.level == nil:
		return nil, errGrouping("aggregate functions are not allowed in %s", s.clause)
	case len(values) != len(keys):
		return nil, errNoFunction(name, all)
	case slices.ContainsFunc(all, (*expr.Expr).Volatile):
		return nil, pgerr.Unsupported("a volatile argument of a hypothetical-set aggregate")
	}
	filter := f.keep(b.condition(n.AggFilter, s.in("FILTER", inner.allows&^aggregates)))
	count := func(conditions []*expr.Expr, distinct ...*expr.Expr) *expr.Expr {
		call := plan.AggregateCall{Call: f.keep(b.call("count", distinct...)), Distinct: len(distinct) > 0}
		call.Filter = expr.Join(expr.And, append(conditions, expr.Split(expr.And, filter)...)...)
		if f.err != nil {
			return f.keep(nil, nil)
		}
		return f.keep(b.addAggregate(call, s))
	}
	before, one := []*expr.Expr{f.precedes(keys, values, name == "cume_dist")}, expr.NewInt8(1)
	share := func(part, whole *expr.Expr) *expr.Expr { return f.op("/", f.keep(b.cast(part, types.Float8)), whole) }
	var result *expr.Expr
	switch name {
	case "rank":
		result = f.op("+", count(before), one)
	case "dense_rank":
		targets := make([]target, len(keys))
		for i, key := range keys {
			targets[i].value = key.Expr
		}
		result = f.op("+", count(before, rowOf(targets)), one)
	case "percent_rank":
		result = share(count(before), expr.New(expr.Greatest, types.Int8, count(nil), one))
	default:
		result = share(f.op("+", count(before), one), f.op("+", count(nil), one))
	}
	s.level.direct = append(s.level.direct, values...)
	return result, f.err
}
