package unnest

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// join pairs only rows of the same outer value. A side gets keys if it reads the parameters, or if its rows are kept without a match.
func (d *dependent) join(n *plan.Join) perValue {
	if n.Kind == plan.Right || n.Kind == plan.Inner && len(n.Params) == 0 && !d.depends(n.Left) && d.depends(n.Right) {
		n.Swap()
	}
	left := d.rewrite(n.Left)
	n.Left = left.node
	keys := left.keys
	var same []*expr.Expr
	var right perValue
	switch {
	case len(n.Params) > 0 && len(d.ctes) == 0: // it runs for each left row, which has the values
		params := d.newKeys()
		outer := make([]*expr.Expr, len(params))
		for i, param := range params {
			outer[i] = param.OuterExpr()
		}
		plan.Substitute(n.Right, d.params, outer)
		n.Params, n.Args = slices.Concat(n.Params, params), slices.Concat(n.Args, expr.Exprs(keys))
	case d.depends(n.Right) || n.Kind == plan.Full:
		right = d.rewrite(n.Right)
		n.Right = right.node
		for i, key := range keys {
			same = append(same, d.Equal(key.Expr(), right.keys[i].Expr(), true))
		}
	}
	plan.MapExprs(n, func(e *expr.Expr) *expr.Expr { return d.bind(e, keys) })
	if n.On = slices.Concat(same, n.On); n.Kind != plan.Full {
		return perValue{node: n, keys: keys}
	}
	project, merged := plan.Extend(n), d.newKeys()
	for i, key := range merged {
		project.Add(key, expr.New(expr.Coalesce, key.Type, keys[i].Expr(), right.keys[i].Expr()))
	}
	return perValue{node: project, keys: merged}
}
