package unnest

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// Hoist takes out of a tree the conditions that read some outer values, as far as they can move up, and returns both.
// The tree is left as it is. The result may have more rows than any outer value asks for, so no condition moves past what can fail.
func Hoist(node plan.Node, params []expr.Var) (_ plan.Node, conditions []*expr.Expr) {
	if !props.Correlated(node, params) {
		return node, nil
	}
	switch n := node.(type) {
	case *plan.Scan:
		scan := plan.Shallow(n)
		conditions, scan.Filter = expr.Partition(n.Filter, readsOuter(params))
		return scan, conditions
	case *plan.Filter:
		input, below := Hoist(n.Input, params)
		own, rest := expr.Partition(expr.Conjuncts(n.Conditions...), readsOuter(params))
		return plan.NewFilter(input, rest), slices.Concat(below, own)
	case *plan.Project:
		if !plan.OwnEffects(n).Has(expr.CanFail|expr.Volatile) && !slices.ContainsFunc(n.Exprs, readsOuter(params)) {
			input, conditions := Hoist(n.Input, params)
			return withInputColumns(&plan.Project{Input: input, Vars: n.Vars, Exprs: n.Exprs}), conditions
		}
	case *plan.Join:
		return hoistJoin(n, params)
	}
	return node, nil
}

func hoistJoin(n *plan.Join, params []expr.Var) (_ plan.Node, conditions []*expr.Expr) {
	join := plan.Shallow(n)
	if !n.Kind.KeepsUnmatchedRight() {
		join.Left, conditions = Hoist(n.Left, params)
	}
	if n.Kind == plan.Inner && len(n.Params) == 0 {
		var right, own []*expr.Expr
		join.Right, right = Hoist(n.Right, params)
		own, join.On = expr.Partition(n.On, readsOuter(params))
		conditions = slices.Concat(conditions, right, own)
	}
	return join, conditions
}

// withInputColumns returns a Project that also passes on its input's columns, for the conditions and keys above it.
func withInputColumns(n *plan.Project) *plan.Project {
	all, own := &plan.Project{Input: n.Input, Vars: slices.Clone(n.Vars), Exprs: slices.Clone(n.Exprs)}, expr.SetOf(n.Vars)
	for _, v := range n.Input.Columns() {
		if !own.Has(v.ID) {
			all.Add(v, v.Expr())
		}
	}
	return all
}
