package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

// level gathers the calls of one SELECT that need a plan node of their own. Each stands in
// its expression as a reference to the column that the node will yield.
type level struct {
	aggregates []plan.AggregateCall
	groupings  []groupingCall
	// direct has the direct arguments of ordered-set aggregates, which must be grouped.
	direct   []*expr.Expr
	declared []*pg.WindowDef
	windows  []*plan.Window
	sets     [][]plan.SetCall // by stage
}

// computed is the set of the columns that stand for aggregates.
func (l *level) computed() (set expr.Set) {
	for _, call := range l.aggregates {
		set.Add(call.Var.ID)
	}
	for _, call := range l.groupings {
		set.Add(call.v.ID)
	}
	return set
}

func errGrouping(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.GroupingError, format, args...)
}

func (b *Binder) aggregateCall(n *pg.FuncCall, s *scope) (*expr.Expr, error) {
	inner := s.in("aggregate function calls", s.allows&(aggregates|subqueries))
	call, err := b.aggregateParts(n, inner)
	if err != nil {
		return nil, err
	}
	return b.addAggregate(call, s)
}

// addAggregate registers a call with the query that it belongs to, and returns what stands for it.
func (b *Binder) addAggregate(call plan.AggregateCall, s *scope) (*expr.Expr, error) {
	parts := &plan.Aggregate{Calls: []plan.AggregateCall{call}}
	owner := ownerOf(parts, s)
	call = parts.Calls[0]
	if owner.allows&aggregates == 0 {
		return nil, errGrouping("aggregate functions are not allowed in %s", owner.clause)
	}
	if expr.Columns(plan.Exprs(parts)...).Meets(owner.level.computed()) {
		return nil, errGrouping("aggregate function calls cannot be nested")
	}
	known := owner.level.aggregates
	if i := slices.IndexFunc(known, func(other plan.AggregateCall) bool { return sameAggregate(call, other) }); i >= 0 {
		call = known[i]
	} else {
		call.Var = b.names.For(call.Call)
		owner.level.aggregates = append(known, call)
	}
	return b.bring(call.Var.Expr(), owner, s), nil
}

func (b *Binder) aggregateParts(n *pg.FuncCall, s *scope) (call plan.AggregateCall, err error) {
	if call.Call, err = b.resolveCall(n, s); err != nil {
		return call, err
	}
	if err := checkWithinGroup(n, call.Call); err != nil {
		return call, err
	}
	if n.AggWithinGroup && s.level != nil {
		s.level.direct = append(s.level.direct, call.Call.Args[:len(n.Args)]...)
	}
	if len(call.Call.Args) == 0 && !n.AggStar {
		return call, pgerr.New(pgerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", call.Call.Func.Name)
	}
	if call.Filter, err = b.condition(n.AggFilter, s.in("FILTER", s.allows&^aggregates)); err != nil {
		return call, err
	}
	call.Order, err = b.sortKeys(n.AggOrder, func(node *pg.Node) (*expr.Expr, error) { return b.settled(node, s) })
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
		call.Call.Args[i], err = b.settle(call.Call.Args[i])
	}
	if err != nil {
		return call, err
	}
	return call, checkEquality(call.Call.Args)
}

func checkWithinGroup(n *pg.FuncCall, call *expr.Expr) error {
	switch f := call.Func; {
	case f.Aggregate.WithinGroup && !n.AggWithinGroup:
		return pgerr.New(pgerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", f.Name)
	case !f.Aggregate.WithinGroup && n.AggWithinGroup:
		return pgerr.New(pgerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", f.Name)
	case n.AggWithinGroup && len(n.AggOrder) != 1:
		return errNoFunction(f.Name, call.Args)
	}
	return nil
}

// ownerOf finds the query that an aggregate belongs to: the nearest one whose columns it reads.
// It rewrites the node's expressions in that query's terms.
func ownerOf(node plan.Node, s *scope) *scope {
	has := func(op expr.Op) bool {
		return slices.ContainsFunc(plan.Exprs(node), func(e *expr.Expr) bool { return e.HasOp(op) })
	}
	for !has(expr.Column) && has(expr.Outer) {
		for s.capture == nil {
			s = s.parent
		}
		node.Visit(plan.Visitor{Expr: func(e **expr.Expr) { *e = (*e).Substitute(s.capture.params, s.capture.args) }})
		s = s.parent
	}
	return s
}

func sameKey(a, b plan.SortKey) bool { return a.Direction == b.Direction && a.Expr.Equal(b.Expr) }

func sameAggregate(a, b plan.AggregateCall) bool {
	return a.Call.Equal(b.Call) && !a.Call.Volatile() && a.Distinct == b.Distinct && a.Filter.Equal(b.Filter) &&
		slices.EqualFunc(a.Order, b.Order, sameKey)
}

func checkEquality(exprs []*expr.Expr) error {
	for _, e := range exprs {
		if e.Type.Order() == nil {
			return pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", e.Type.Plain()).At(e.Location)
		}
	}
	return nil
}
