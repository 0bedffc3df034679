package aggregate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

// ErrGrouping refuses an aggregate, or an ungrouped column, where it cannot be.
func ErrGrouping(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.GroupingError, format, args...)
}

func (b *Binder) aggregateCall(n *pg.FuncCall, s *scope.Scope) (*expr.Expr, error) {
	inner := s.In("aggregate function calls", s.Allows&(scope.AllowAggregates|scope.AllowSubqueries))
	call, err := b.aggregateParts(n, inner)
	if err != nil {
		return nil, err
	}
	return b.addAggregate(call, s)
}

// addAggregate registers a call with the query that it belongs to, and returns what stands for it.
func (b *Binder) addAggregate(call plan.AggregateCall, s *scope.Scope) (*expr.Expr, error) {
	parts := &plan.Aggregate{Calls: []plan.AggregateCall{call}}
	owner := ownerOf(parts, s)
	call = parts.Calls[0]
	if owner.Allows&scope.AllowAggregates == 0 {
		return nil, ErrGrouping("aggregate functions are not allowed in %s", owner.Clause)
	}
	if expr.Columns(plan.Exprs(parts)...).Meets(owner.Level.Computed()) {
		return nil, ErrGrouping("aggregate function calls cannot be nested")
	}
	known := owner.Level.Aggregates
	if i := slices.IndexFunc(known, func(other plan.AggregateCall) bool { return sameAggregate(call, other) }); i >= 0 {
		call = known[i]
	} else {
		call.Var = b.Vars.For(call.Call)
		owner.Level.Aggregates = append(known, call)
	}
	return b.Vars.Bring(call.Var.Expr(), owner, s), nil
}

func (b *Binder) aggregateParts(n *pg.FuncCall, s *scope.Scope) (call plan.AggregateCall, err error) {
	if call.Call, err = b.Scalar.ResolveCall(n, s); err != nil {
		return call, err
	}
	if err := checkWithinGroup(n, call.Call); err != nil {
		return call, err
	}
	if n.AggWithinGroup && s.Level != nil {
		s.Level.Direct = append(s.Level.Direct, call.Call.Args[:len(n.Args)]...)
	}
	if len(call.Call.Args) == 0 && !n.AggStar {
		return call, pgerr.New(pgerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", call.Call.Func.Name)
	}
	if call.Filter, err = b.Scalar.Condition(n.AggFilter, s.In("FILTER", s.Allows&^scope.AllowAggregates)); err != nil {
		return call, err
	}
	call.Order, err = b.Scalar.SortKeys(n.AggOrder, func(node *pg.Node) (*expr.Expr, error) { return b.Scalar.Settled(node, s) })
	if call.Distinct = n.AggDistinct; err != nil || !call.Distinct {
		return call, err
	}
	for _, key := range call.Order {
		if !slices.ContainsFunc(call.Call.Args, func(arg *expr.Expr) bool { return arg.Bare().Equal(key.Expr.Bare()) }) {
			return call, pgerr.New(pgerr.InvalidColumnReference,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
	}
	for i := 0; i < len(call.Call.Args) && err == nil; i++ {
		call.Call.Args[i], err = b.Coercer.Settle(call.Call.Args[i])
	}
	if err != nil {
		return call, err
	}
	return call, CheckEquality(call.Call.Args)
}

func checkWithinGroup(n *pg.FuncCall, call *expr.Expr) error {
	switch f := call.Func; {
	case f.Aggregate.WithinGroup && !n.AggWithinGroup:
		return pgerr.New(pgerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", f.Name)
	case !f.Aggregate.WithinGroup && n.AggWithinGroup:
		return pgerr.New(pgerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", f.Name)
	case n.AggWithinGroup && len(n.AggOrder) != 1:
		return coerce.ErrNoFunction(f.Name, call.Args)
	}
	return nil
}

// ownerOf finds the query that an aggregate belongs to: the nearest one whose columns it reads.
// It rewrites the node's expressions in that query's terms.
func ownerOf(node plan.Node, s *scope.Scope) *scope.Scope {
	has := func(op expr.Op) bool {
		return slices.ContainsFunc(plan.Exprs(node), func(e *expr.Expr) bool { return e.HasOp(op) })
	}
	for !has(expr.Column) && has(expr.Outer) {
		for s.Capture == nil {
			s = s.Parent
		}
		node.Visit(plan.Visitor{Expr: func(e **expr.Expr) { *e = (*e).Substitute(s.Capture.Params, s.Capture.Args) }})
		s = s.Parent
	}
	return s
}

func sameKey(a, b plan.SortKey) bool { return a.Direction == b.Direction && a.Expr.Equal(b.Expr) }

func sameAggregate(a, b plan.AggregateCall) bool {
	return a.Call.Equal(b.Call) && !a.Call.Volatile() && a.Distinct == b.Distinct && a.Filter.Equal(b.Filter) &&
		slices.EqualFunc(a.Order, b.Order, sameKey)
}

// CheckEquality refuses keys whose values cannot be compared, and so cannot be grouped.
func CheckEquality(exprs []*expr.Expr) error {
	for _, e := range exprs {
		if e.Type.Collation == coerce.Indeterminate {
			return pgerr.New(pgerr.CollationMismatch, "collation mismatch between implicit collations")
		} else if e.Type.Order() == nil {
			return pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", e.Type.Plain()).At(e.Location)
		}
	}
	return nil
}
