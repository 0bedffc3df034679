package rewrite

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// narrowOuterJoin stops a join from making up rows that the conditions above it would discard.
func narrowOuterJoin(n *plan.Join, conditions []*expr.Expr) {
	rejects := func(side plan.Node) bool {
		columns := plan.ColumnSet(side)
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

func filterJoin(c *pass.Context, n *plan.Join, conditions []*expr.Expr) (plan.Node, []*expr.Expr) {
	if c.Enabled(pass.NarrowOuterJoins) && !n.Speculative {
		narrowOuterJoin(n, conditions)
	}
	if n.Kind == plan.Right {
		n.Kind, n.Left, n.Right = plan.Left, n.Right, n.Left
	}
	on := expr.Conjuncts(n.On...)
	var left, right []*expr.Expr
	take := func(from *[]*expr.Expr, side plan.Node) (taken []*expr.Expr) {
		fits := plan.Within(side)
		taken, *from = expr.Partition(*from, func(e *expr.Expr) bool { return c.Enabled(pass.PushFilters) && movable(e) && fits(e) })
		return taken
	}
	switch n.Kind {
	case plan.Inner:
		conditions, on = expr.Partition(append(on, conditions...), (*expr.Expr).StatefulForEachRow)
		left, right = take(&on, n.Left), take(&on, n.Right)
		left, right = append(left, impliedFor(c, plan.Within(n.Left), on)...), append(right, impliedFor(c, plan.Within(n.Right), on)...)
	case plan.Semi:
		left, right = append(take(&conditions, n.Left), take(&on, n.Left)...), take(&on, n.Right)
	case plan.Left, plan.Anti:
		left, right = take(&conditions, n.Left), take(&on, n.Right)
	}
	if n.Kind != plan.Full && c.Enabled(pass.PushFilters) {
		right = append(right, carriedOver(left, on, n.Right)...)
	}
	if n.Kind == plan.Inner && c.Enabled(pass.PushFilters) {
		left = append(left, carriedOver(right, on, n.Left)...)
	}
	n.On, n.Left, n.Right = on, pushFilters(c, n.Left, left), pushFilters(c, n.Right, right)
	return n, conditions
}

// impliedFor finds what conditions on both sides say of one: "(a1 AND b1) OR (a2 AND b2)" implies "a1 OR a2".
// It leaves out what can fail, which the other parts of its branch may guard.
func impliedFor(c *pass.Context, fits func(*expr.Expr) bool, conditions []*expr.Expr) (implied []*expr.Expr) {
next:
	for _, e := range conditions {
		if e.Op != expr.Or || !movable(e) || e.HasSubquery() || !c.Enabled(pass.FactorOr) {
			continue
		}
		alternatives := make([]*expr.Expr, len(e.Args))
		for i, alternative := range e.Args {
			parts, _ := expr.Partition(expr.Conjuncts(alternative), func(part *expr.Expr) bool { return fits(part) && !part.CanFail() })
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
	columns := plan.ColumnSet(side)
	for _, equality := range on {
		var mine *expr.Expr
		compare, other := equality.Versus(func(e *expr.Expr) bool { mine = e; return e.Op == expr.Column && columns.Has(e.ID) })
		if compare != builtin.Equal || other.Op != expr.Column || !other.Type.Is(mine.Type) {
			continue
		}
		for _, filter := range filters {
			if compare, value := filter.Versus(other.Equal); compare == builtin.Equal && value.Fixed() && !value.HasSubquery() {
				carried = append(carried, filter.Substitute([]expr.Var{other.Var()}, []*expr.Expr{mine}))
			}
		}
	}
	return carried
}
