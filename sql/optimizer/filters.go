package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// movable reports whether a condition gives the same result wherever and however often it is computed.
func movable(e *expr.Expr) bool { return !e.Volatile() }

func never(e *expr.Expr) bool { return isConst(e) && !e.Value.True() }

func (o *optimizer) substitute(conditions []*expr.Expr, vars []expr.Var, values []*expr.Expr) (result []*expr.Expr) {
	for _, e := range conditions {
		result = append(result, expr.Split(expr.And, o.simplify(e.Substitute(vars, values)))...)
	}
	return result
}

// pushFilters returns node filtered by conditions, with every filter as far down as it can go.
func (o *optimizer) pushFilters(node plan.Node, conditions []*expr.Expr) plan.Node {
	if o.stopped() {
		return node
	} else if slices.ContainsFunc(conditions, never) && !plan.Any(node, writes) {
		return &plan.Values{Vars: node.Columns()}
	}
	var above []*expr.Expr
	if _, isScan := node.(*plan.Scan); !o.enabled(PushFilters) {
		above, conditions = conditions, nil
	} else if !isScan {
		conditions, above = partitionBy(conditions, movable)
	} else { // a scan tests a page of rows at once
		above, conditions = partitionBy(conditions, (*expr.Expr).StatefulForEachRow)
	}
	switch n := node.(type) {
	case *plan.Filter:
		own := expr.Split(expr.And, expr.Join(expr.And, n.Conditions...))
		if !slices.ContainsFunc(own, (*expr.Expr).Volatile) {
			own, conditions = append(own, conditions...), nil
		}
		node = o.pushFilters(o.decorrelate(n.Input, own))
	case *plan.Scan:
		n.Filter, conditions = slices.Concat(n.Filter, conditions), nil
	case *plan.Project:
		node, conditions = o.filterProject(n, conditions)
	case *plan.Join:
		node, conditions = o.filterJoin(n, conditions)
	case *plan.Append:
		// One subquery must not be planned in two places.
		var each []*expr.Expr
		conditions, each = partitionBy(conditions, hasSubquery)
		mapInputs(n, func(input plan.Node) plan.Node { return o.pushFilters(input, each) })
	case *plan.Aggregate:
		// With no keys there is a row even if the input has none.
		var below []*expr.Expr
		below, conditions = partitionBy(conditions, func(e *expr.Expr) bool {
			return len(n.Keys) > 0 && expr.Columns(e).
				Within(expr.SetOf(n.KeyVars)) && allExact(n.Keys) && cheapToRepeat(e, n.KeyVars, n.Keys)
		})
		n.Input = o.pushFilters(n.Input, o.substitute(below, n.KeyVars, n.Keys))
	case *plan.ProjectSet:
		var below []*expr.Expr
		below, conditions = partitionBy(conditions, within(n.Input))
		n.Input = o.pushFilters(n.Input, below)
	case *plan.Sort:
		n.Input, conditions = o.pushFilters(n.Input, conditions), nil
	case *plan.With:
		n.Query, n.Input, conditions = o.pushFilters(n.Query, nil), o.pushFilters(n.Input, conditions), nil
	default:
		mapInputs(node, func(input plan.Node) plan.Node { return o.pushFilters(input, nil) })
	}
	return plan.NewFilter(node, slices.Concat(conditions, above))
}

func writes(n plan.Node) bool {
	_, ok := n.(*plan.Modify)
	return ok
}

func hasSubquery(e *expr.Expr) bool { return e.HasOp(expr.Subquery) }

// within returns the test of whether an expression reads only a node's columns.
func within(node plan.Node) func(*expr.Expr) bool {
	columns := columnsOf(node)
	return func(e *expr.Expr) bool { return expr.Columns(e).Within(columns) }
}

// allExact reports whether equal values of these types are identical. 1.0 and 1.00 are one group, yet a filter can tell them apart.
func allExact(exprs []*expr.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *expr.Expr) bool {
		return e.Type.Kind != vector.Int && !e.Type.Bytewise() && e.Type.Mod == types.NoMod
	})
}

// cheapToRepeat reports whether the columns that e reads can be replaced by their expressions.
// The bound on size keeps a chain of subqueries from doubling a condition at each step.
func cheapToRepeat(e *expr.Expr, vars []expr.Var, values []*expr.Expr) bool {
	const maxAdded = 200
	added := 0
	return !e.Has(func(n *expr.Expr) bool {
		i := expr.Position(vars, n.ID)
		if n.Op != expr.Column || i < 0 {
			return false
		}
		values[i].Walk(func(n *expr.Expr) { added += len(n.Args) })
		return added > maxAdded || values[i].Volatile() || hasSubquery(values[i])
	})
}

func passesThrough(n *plan.Project) bool {
	return slices.EqualFunc(n.Vars, n.Exprs, func(v expr.Var, e *expr.Expr) bool { return e.Op == expr.Column && e.ID == v.ID })
}

func (o *optimizer) filterProject(n *plan.Project, conditions []*expr.Expr) (plan.Node, []*expr.Expr) {
	if passesThrough(n) { // it would only keep joins apart
		return o.pushFilters(n.Input, conditions), nil
	}
	below, rest := partitionBy(conditions, func(e *expr.Expr) bool { return cheapToRepeat(e, n.Vars, n.Exprs) })
	n.Input = o.pushFilters(n.Input, o.substitute(below, n.Vars, n.Exprs))
	return n, rest
}

// narrowOuterJoin stops a join from making up rows that the conditions above it would discard.
func narrowOuterJoin(n *plan.Join, conditions []*expr.Expr) {
	rejects := func(side plan.Node) bool {
		columns := columnsOf(side)
		return slices.ContainsFunc(conditions, func(e *expr.Expr) bool {
			return e.Rejects(func(n *expr.Expr) bool { return n.Op == expr.Column && columns.Has(n.ID) })
		})
	}
	if n.Kind == plan.Full && rejects(n.Left) {
		n.Kind = plan.Left
	} else if n.Kind == plan.Full && rejects(n.Right) {
		n.Kind = plan.Right
	}
	if n.Kind == plan.Left && rejects(n.Right) || n.Kind == plan.Right && rejects(n.Left) {
		n.Kind = plan.Inner
	}
}

func (o *optimizer) filterJoin(n *plan.Join, conditions []*expr.Expr) (plan.Node, []*expr.Expr) {
	if o.enabled(NarrowOuterJoins) {
		narrowOuterJoin(n, conditions)
	}
	if n.Kind == plan.Right {
		n.Kind, n.Left, n.Right = plan.Left, n.Right, n.Left
	}
	on := expr.Split(expr.And, expr.Join(expr.And, n.On...))
	var left, right []*expr.Expr
	take := func(from *[]*expr.Expr, side plan.Node) (taken []*expr.Expr) {
		fits := within(side)
		taken, *from = partitionBy(*from, func(e *expr.Expr) bool { return o.enabled(PushFilters) && movable(e) && fits(e) })
		return taken
	}
	switch n.Kind {
	case plan.Inner:
		conditions, on = partitionBy(append(on, conditions...), (*expr.Expr).StatefulForEachRow)
		left, right = take(&on, n.Left), take(&on, n.Right)
		left, right = append(left, o.impliedFor(n.Left, on)...), append(right, o.impliedFor(n.Right, on)...)
	case plan.Semi:
		left, right = append(take(&conditions, n.Left), take(&on, n.Left)...), take(&on, n.Right)
	case plan.Left, plan.Anti:
		left, right = take(&conditions, n.Left), take(&on, n.Right)
	}
	if n.Kind != plan.Full && o.enabled(PushFilters) {
		right = append(right, carriedOver(left, on, n.Right)...)
	}
	if n.Kind == plan.Inner && o.enabled(PushFilters) {
		left = append(left, carriedOver(right, on, n.Left)...)
	}
	n.On, n.Left, n.Right = on, o.pushFilters(n.Left, left), o.pushFilters(n.Right, right)
	return n, conditions
}

// impliedFor finds what conditions on both sides say of one: "(a1 AND b1) OR (a2 AND b2)" implies "a1 OR a2".
func (o *optimizer) impliedFor(side plan.Node, conditions []*expr.Expr) (implied []*expr.Expr) {
	fits := within(side)
next:
	for _, e := range conditions {
		if e.Op != expr.Or || !movable(e) || hasSubquery(e) || !o.enabled(FactorOr) {
			continue
		}
		alternatives := make([]*expr.Expr, len(e.Args))
		for i, alternative := range e.Args {
			parts, _ := partitionBy(expr.Split(expr.And, alternative), fits)
			if len(parts) == 0 {
				continue next
			}
			alternatives[i] = expr.Join(expr.And, parts...)
		}
		implied = append(implied, expr.Join(expr.Or, alternatives...))
	}
	return implied
}

// carriedOver turns "a = 1" and the join condition "a = b" into "b = 1", for the side that has b.
func carriedOver(filters, on []*expr.Expr, side plan.Node) (carried []*expr.Expr) {
	columns := columnsOf(side)
	for _, equality := range on {
		var mine *expr.Expr
		compare, other := equality.Versus(func(e *expr.Expr) bool { mine = e; return e.Op == expr.Column && columns.Has(e.ID) })
		if compare != builtin.Equal || other.Op != expr.Column || !other.Type.Is(mine.Type) {
			continue
		}
		for _, filter := range filters {
			if compare, value := filter.Versus(other.Equal); compare == builtin.Equal && value.Fixed() && !hasSubquery(value) {
				carried = append(carried, filter.Substitute([]expr.Var{other.Var()}, []*expr.Expr{mine}))
			}
		}
	}
	return carried
}
