package postgres

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

var (
	// maxExpansion bounds the nodes that stacked projections may add to an expression.
	maxExpansion = threshold.Of(10000, 50)
	// longList is the number of values from which those of an IN travel as one array.
	longList = threshold.Of(100, 3)
)

// selection is a plan tree folded into the clauses of one SELECT, UPDATE or DELETE.
// Its expressions read only the scans' columns and the aggregates.
type selection struct {
	from  *source
	where []condition
	// extended is set if it computes columns, which an outer join would have to make NULL.
	extended bool
	// computed defines the columns of projections and the keys of groups.
	computed map[expr.ColumnID]*expr.Expr

	grouped    bool
	groupBy    []*expr.Expr
	aggregates map[expr.ColumnID]aggregate
	having     []condition

	lock   *plan.RowLock
	modify *plan.Modify

	sorted        bool
	orderBy       []plan.SortKey
	limited       bool
	count, offset *expr.Expr

	// accepted lists its expressions. The two sides of a join share it.
	accepted *[]*expr.Expr
	// isUTF8 asks for the server's encoding, which may take a connection.
	isUTF8 func() bool
}

// aggregate is a call that the server computes.
type aggregate struct {
	name     string
	arg      *expr.Expr // nil for count(*)
	distinct bool
	filter   *expr.Expr
	// form, if set, spells the arguments from the one argument.
	form string
	// orZero makes the sum of no rows 0, as it is in a partial result.
	orZero bool
}

// fold takes in a tree, and reports whether it fits.
func (s *selection) fold(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Scan:
		s.from = &source{scan: n}
		return s.restrict(&s.where, n.Filter)
	case *plan.Filter:
		if !s.fold(n.Input) || s.limited || s.lock != nil {
			return false
		} else if s.grouped {
			return len(s.groupBy) > 0 && s.restrict(&s.having, n.Conditions)
		}
		return s.restrict(&s.where, n.Conditions)
	case *plan.Join:
		return s.join(n)
	case *plan.LockRows:
		ok := s.fold(n.Input) && s.from.scan != nil && !s.grouped && !s.limited && s.lock == nil
		s.lock = &n.Locks[0]
		return ok
	case *plan.Modify:
		return s.fold(n.Input) && s.plain() && s.from.scan != nil && s.change(n)
	case *plan.Project:
		return s.fold(n.Input) && s.project(n)
	case *plan.Aggregate:
		return s.fold(n.Input) && s.plain() && s.group(n)
	case *plan.Sort:
		return s.fold(n.Input) && !s.sorted && !s.limited && s.lock == nil && s.sort(n)
	case *plan.Limit:
		if !s.fold(n.Input) || s.limited || n.Ties != nil {
			return false
		}
		s.limited, s.count, s.offset = true, n.Count, n.Offset
		return (n.Count == nil || n.Count.Fixed()) && (n.Offset == nil || n.Offset.Fixed())
	}
	return false
}

// expand replaces computed columns by their definitions.
func (s *selection) expand(e *expr.Expr) *expr.Expr {
	return e.Replace(func(n *expr.Expr) *expr.Expr {
		if n.Op == expr.Column {
			return s.computed[n.ID]
		}
		return nil
	})
}

// accept expands an expression, which may be nil, and reports whether the server can compute it.
func (s *selection) accept(e *expr.Expr) (*expr.Expr, bool) {
	if e == nil {
		return nil, true
	}
	room := maxExpansion
	e.Walk(func(*expr.Expr) { room++ })
	if e = s.expand(e); e.Has(func(*expr.Expr) bool { room--; return room < 0 }) {
		return e, false
	}
	if e = listsAsArrays(e); !shippable(e) || dependsOnEncoding(e) && !s.isUTF8() {
		return e, false
	}
	*s.accepted = append(*s.accepted, e)
	return e, true
}

// listsAsArrays turns a long IN list into = ANY of an array, which is computed here and takes one parameter.
func listsAsArrays(e *expr.Expr) *expr.Expr {
	if e = e.MapArgs(listsAsArrays); e.Op != expr.In || len(e.Args) <= longList {
		return e
	}
	values := e.Args[1:]
	element := values[0].Type.Base().Plain()
	array, ok := types.ArrayOf(element)
	if !ok || element.Elem != nil || slices.ContainsFunc(values, func(v *expr.Expr) bool { return !v.Fixed() || !v.Type.Base().Is(element) }) {
		return e
	}
	return expr.New(expr.AnyOf, types.Bool, e.Args[0], expr.New(expr.Array, array, values...)).WithFunc(e.Func)
}

func (s *selection) project(n *plan.Project) bool {
	for i, v := range n.Vars {
		e, ok := s.accept(n.Exprs[i])
		if !ok && e.Op != expr.Column {
			return false
		}
		if e.Op != expr.Column || e.ID != v.ID {
			s.computed[v.ID], s.extended = e, s.extended || e.Op != expr.Column
		}
	}
	return true
}

// plain reports whether it has only a FROM and a WHERE clause.
func (s *selection) plain() bool { return !s.grouped && !s.sorted && !s.limited && s.lock == nil }

// restrict adds conditions to a clause.
func (s *selection) restrict(clause *[]condition, conditions []*expr.Expr) bool {
	for _, e := range conditions {
		e, ok := s.accept(e)
		if !ok {
			return false
		}
		*clause = append(*clause, condition{test: e})
	}
	return true
}

func (s *selection) change(n *plan.Modify) bool {
	s.modify = n
	assigns := n.Command == plan.Delete
	for position, value := range n.Values {
		if n.Assigns(position) {
			if _, assigns = s.accept(value); !assigns {
				return false
			}
		}
	}
	return assigns
}

func (s *selection) sort(n *plan.Sort) bool {
	s.sorted = true
	for _, key := range n.Keys {
		e, ok := s.accept(key.Expr)
		if !ok || ordersByLocale(e.Type) {
			return false
		}
		if !e.Fixed() { // a number would be taken for a position
			s.orderBy = append(s.orderBy, plan.SortKey{Expr: e, Direction: key.Direction})
		}
	}
	return true
}

func (s *selection) group(n *plan.Aggregate) bool {
	s.grouped = true
	for i, key := range n.Keys {
		e, ok := s.accept(key)
		// The server flattens nested ANDs and ORs, and would then not find such a key in a larger expression.
		if !ok || e.Fixed() || e.Op == expr.And || e.Op == expr.Or {
			return false
		}
		s.groupBy = append(s.groupBy, e)
		if e.Op != expr.Column || e.ID != n.KeyVars[i].ID {
			s.computed[n.KeyVars[i].ID] = e
		}
	}
	for _, call := range n.Calls {
		a, ok := s.aggregateOf(call)
		switch {
		case ok && n.Phase == plan.Complete:
			s.aggregates[call.Var.ID] = a
		case !ok || n.Phase != plan.Partial || a.distinct || !s.partial(a, call.State):
			return false
		}
	}
	return !n.Phase.ReadsStates()
}

// selfMerging are the aggregates whose partial result is their result.
var selfMerging = []string{"count", "min", "max", "bool_and", "bool_or", "every", "bit_and", "bit_or"}

// spreads are the variances and standard deviations.
var spreads = []string{"variance", "var_samp", "var_pop", "stddev", "stddev_samp", "stddev_pop"}

func (s *selection) aggregateOf(call plan.AggregateCall) (a aggregate, ok bool) {
	a = aggregate{name: call.Call.Func.Name, distinct: call.Distinct}
	known := a.name == "sum" || a.name == "avg" || slices.Contains(selfMerging, a.name) || slices.Contains(spreads, a.name)
	if !known || len(call.Order) > 0 || len(call.Call.Args) > 1 {
		return a, false
	}
	if len(call.Call.Args) == 1 {
		if a.arg, ok = s.accept(call.Call.Args[0]); !ok || a.name != "count" && ordersByLocale(a.arg.Type) {
			return a, false
		}
	}
	a.filter, ok = s.accept(call.Filter)
	return a, ok
}

// partial defines the columns of an aggregate's state.
func (s *selection) partial(a aggregate, state []expr.Var) bool {
	if slices.Contains(selfMerging, a.name) && len(state) == 1 {
		s.aggregates[state[0].ID] = a
		return true
	}
	if slices.Contains(spreads, a.name) {
		return s.moments(a, state)
	}
	if len(state) != 2 || a.arg.Type.Category != types.CategoryNumeric {
		return false
	}
	sum, count := a, a
	sum.name, sum.orZero, count.name = "sum", true, "count"
	if a.arg.Type.Is(types.Float4) && state[0].Type.Is(types.Float8) {
		sum.arg = expr.New(expr.Relabel, types.Float8, a.arg)
	}
	s.aggregates[state[0].ID], s.aggregates[state[1].ID] = sum, count
	return true
}

// moments defines the state of a variance: for exact numbers their sum, sum of squares and count, and
// for floats the count, the sum and the sum of squared deviations, among columns for a second argument.
func (s *selection) moments(a aggregate, state []expr.Var) bool {
	define := func(v expr.Var, name, form string) {
		part := a
		part.name, part.form, part.orZero = name, form, name != "count"
		s.aggregates[v.ID] = part
	}
	const exactColumns, floatColumns = 3, 6
	switch len(state) {
	case exactColumns:
		define(state[0], "sum", "(%s)::numeric")
		define(state[1], "sum", "(%s)::numeric * (%[1]s)::numeric")
		define(state[2], "count", "")
	case floatColumns:
		count := expr.Var{ID: -state[0].ID, Type: types.Int8}
		define(count, "count", "")
		s.computed[state[0].ID] = expr.New(expr.Relabel, types.Float8, count.Expr())
		for _, axis := range []int{0, 1} {
			define(state[1+axis], "sum", "(%s)::double precision")
			define(state[3+axis], "regr_sxx", "%s, %[1]s")
		}
		define(state[5], "regr_sxx", "%s, %[1]s")
	default:
		return false
	}
	return true
}
