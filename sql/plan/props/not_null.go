package props

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// NotNull reports whether an expression over a node's columns is never NULL.
func NotNull(node plan.Node, e *expr.Expr) bool {
	if e = e.Bare(); e.IsConst() {
		return !e.Value.Null
	} else if e.Op == expr.Call && e.Func.OnlyOverflows && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !NotNull(node, arg) }) {
		return true
	}
	rejected := func(conditions []*expr.Expr) bool {
		return expr.Implies(conditions, expr.New(expr.IsNotNull, types.Bool, e))
	}
	switch n := node.(type) {
	case *plan.Scan:
		// Nothing holds a foreign table's rows to its declaration.
		i := expr.Position(n.Vars, e.ID)
		declared := e.Op == expr.Column && i >= 0 && (n.Positions[i] < 0 || n.Relation.Columns[n.Positions[i]].NotNull && n.Relation.Logical().Kind != catalog.Foreign)
		return declared || rejected(n.Filter)
	case *plan.Filter:
		return rejected(n.Conditions) || NotNull(n.Input, e)
	case *plan.Project:
		return NotNull(n.Input, e.Substitute(n.Vars, n.Exprs))
	case *plan.Aggregate:
		i := expr.Position(n.KeyVars, e.ID)
		return e.Op == expr.Column && i >= 0 && NotNull(n.Input, n.Keys[i])
	case *plan.Sort, *plan.Limit, *plan.Unique, *plan.Window, *plan.ProjectSet:
		return NotNull(plan.Inputs(n)[0], e)
	case *plan.Append:
		return !slices.ContainsFunc(n.Inputs, func(input plan.Node) bool { return !NotNull(input, e) })
	case *plan.Join:
		if plan.Within(n.Right)(e) {
			return !n.Kind.KeepsUnmatchedLeft() && NotNull(n.Right, e) || n.Kind == plan.Inner && rejected(n.Conditions())
		}
		return !n.Kind.KeepsUnmatchedRight() && NotNull(n.Left, e) || n.Kind == plan.Inner && rejected(n.Conditions())
	}
	return false
}
