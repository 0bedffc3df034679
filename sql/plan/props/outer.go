package props

import (
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// Outer returns the values that a tree takes from enclosing queries: o.id in "SELECT FROM i WHERE i.id = o.id".
// Those of its subqueries are among their arguments.
func Outer(node plan.Node) (outer expr.Set) {
	node.Visit(plan.Visitor{
		Input: func(input *plan.Node) {
			if below := Outer(*input); !below.Empty() {
				outer = outer.Union(below)
			}
		},
		Expr: func(e **expr.Expr) {
			(*e).Walk(func(n *expr.Expr) {
				if n.Op == expr.Outer {
					outer.Add(n.ID)
				}
			})
		},
	})
	if join, ok := node.(*plan.Join); ok && len(join.Params) > 0 {
		return outer.Without(expr.SetOf(join.Params))
	}
	return outer
}

// Correlated reports whether a tree's rows depend on any of some outer values.
func Correlated(node plan.Node, params []expr.Var) bool {
	return len(params) > 0 && Outer(node).Meets(expr.SetOf(params))
}
