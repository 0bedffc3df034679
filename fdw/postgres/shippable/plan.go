package shippable

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// Plan reports whether a server can compute a tree over its tables.
func Plan(tree plan.Node) (needs Needs, ok bool) {
	ok = needs.tree(tree)
	return needs, ok
}

func (n *Needs) tree(node plan.Node) bool {
	return n.node(node) && !slices.ContainsFunc(plan.Inputs(node), func(input plan.Node) bool { return !n.tree(input) })
}

// node allows what is volatile only where SQL computes it once for each row: in a filter, a select list or SET.
func (n *Needs) node(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Scan:
		return n.exprs(node.Filter)
	case *plan.Filter:
		return n.exprs(node.Conditions)
	case *plan.Project: // a column of any type can be passed on
		return !slices.ContainsFunc(node.Exprs, func(e *expr.Expr) bool { return e.Op != expr.Column && !n.expr(e) })
	case *plan.Modify:
		for position, value := range node.Values {
			if node.Assigns(position) && !n.expr(value) {
				return false
			}
		}
		return true
	case *plan.Join:
		return n.repeatable(node.Conditions()...)
	case *plan.Append:
		return n.exprs(expr.Exprs(node.Vars))
	case *plan.Aggregate:
		return n.repeatable(node.Keys...) && !slices.ContainsFunc(node.Calls, func(c plan.AggregateCall) bool { return !n.call(c.Call, c.Filter) })
	case *plan.Window:
		return n.sortable(node.Partition) && n.sortable(plan.KeyExprs(node.Order)) &&
			!slices.ContainsFunc(node.Calls, func(c plan.WindowCall) bool { return !n.call(c.Call, c.Filter) })
	case *plan.Sort:
		return n.sortable(plan.KeyExprs(node.Keys))
	case *plan.Unique:
		return n.sortable(node.Keys)
	case *plan.Limit, *plan.LockRows:
		return true
	}
	return false
}

func (n *Needs) repeatable(list ...*expr.Expr) bool {
	return n.exprs(list) && !slices.ContainsFunc(list, func(e *expr.Expr) bool { return e != nil && !e.Fixed() && e.Volatile() })
}

func (n *Needs) sortable(keys []*expr.Expr) bool {
	return n.repeatable(keys...) && !slices.ContainsFunc(keys, func(e *expr.Expr) bool { return OrdersByLocale(e.Type) })
}

// call judges that of an aggregate or of a window function.
func (n *Needs) call(e, filter *expr.Expr) bool {
	if a := e.Func.Aggregate; a != nil && a.Extreme != 0 && !n.sortable(e.Args) {
		return false
	}
	return n.function(e.Func) && n.repeatable(e.Args...) && n.repeatable(filter)
}
