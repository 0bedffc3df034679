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
	case *plan.Project:
		return n.passed(node.Exprs...)
	case *plan.Modify:
		return n.write(node)
	case *plan.Join:
		return n.repeatable(node.Conditions()...) && n.passed(node.Args...)
	case *plan.Values:
		return !slices.ContainsFunc(node.Rows, func(row []*expr.Expr) bool { return !n.exprs(row) })
	case *plan.ProjectSet:
		return !slices.ContainsFunc(node.Calls, func(c plan.SetCall) bool {
			return c.Call.Op != expr.Call || c.Call.Func.Table == nil || !n.call(c.Call, nil) || !n.exprs(expr.Exprs(c.Vars))
		})
	case *plan.RecursiveUnion:
		return n.exprs(expr.Exprs(node.Working.Vars))
	case *plan.Append:
		return n.exprs(expr.Exprs(node.Vars))
	case *plan.Aggregate:
		return n.repeatable(node.Keys...) && !slices.ContainsFunc(node.Calls, func(c plan.AggregateCall) bool {
			return !n.call(c.Call, c.Filter) || !n.sortable(plan.KeyExprs(c.Order)) || c.Distinct && c.ShowsOrder() && !n.sortable(c.Call.Args)
		})
	case *plan.Window:
		return n.sortable(node.Partition) && n.sortable(plan.KeyExprs(node.Order)) &&
			!slices.ContainsFunc(node.Calls, func(c plan.WindowCall) bool { return !n.call(c.Call, c.Filter) })
	case *plan.Sort:
		return n.sortable(plan.KeyExprs(node.Keys))
	case *plan.Unique:
		return n.sortable(node.Keys)
	case *plan.Limit, *plan.LockRows, *plan.With, *plan.CTEScan:
		return true
	}
	return false
}

// passed is exprs for values that are only passed on, as a column of any type can be.
func (n *Needs) passed(list ...*expr.Expr) bool {
	return !slices.ContainsFunc(list, func(e *expr.Expr) bool { return e != nil && e.Op != expr.Column && !n.expr(e) })
}

const mergeSince = 15

func (n *Needs) write(node *plan.Modify) bool {
	for _, action := range node.Actions {
		if n.Version = max(n.Version, mergeSince); !n.repeatable(action.Condition) || action.Write != nil && !n.write(action.Write) {
			return false
		}
	}
	if c := node.Conflict; c != nil {
		if !n.passed(c.Values...) || !n.expr(c.Where) {
			return false
		}
	}
	for position, value := range node.Values {
		if node.Command == plan.Insert && !n.passed(value) || node.Assigns(position) && !n.expr(value) {
			return false
		}
	}
	return true
}

// subquery judges one that is sent within an expression.
func (n *Needs) subquery(e *expr.Expr) bool {
	s := e.Plan.(*plan.Subquery)
	return n.tree(s.Input) && n.expr(s.Test) && n.passed(e.Args...)
}

func (n *Needs) repeatable(list ...*expr.Expr) bool {
	return n.exprs(list) && !slices.ContainsFunc(list, func(e *expr.Expr) bool { return e != nil && isVolatile(e) })
}

func (n *Needs) sortable(keys []*expr.Expr) bool {
	return n.repeatable(keys...) && !slices.ContainsFunc(keys, func(e *expr.Expr) bool { return OrdersByLocale(e.Type) })
}

// call judges that of an aggregate or of a window function.
func (n *Needs) call(e, filter *expr.Expr) bool {
	if a := e.Func.Aggregate; a != nil && a.Extreme != 0 && !n.sortable(e.Args) {
		return false
	}
	return n.function(e) && n.repeatable(e.Args...) && n.repeatable(filter)
}

// isVolatile passes over a subquery that locks rows, which is run once.
func isVolatile(e *expr.Expr) bool {
	if e.Fixed() || e.Op == expr.Nested && len(e.Args) == 0 {
		return false
	}
	return e.OwnEffects().Has(expr.Volatile) || slices.ContainsFunc(e.Args, isVolatile)
}
