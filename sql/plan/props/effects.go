package props

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// Repeatable reports whether a node's own expressions can be planned, and computed, once for each partition.
func Repeatable(node plan.Node) bool {
	return !expr.EffectsOf(plan.Exprs(node)...).Has(expr.NeedsSession | expr.ReadsTables)
}

// Volatile reports whether two runs of a tree may differ, or leave a trace. Such a tree must run just as often as it is written.
func Volatile(node plan.Node) bool { return plan.Effects(node).Has(expr.Volatile) }

// CanFail reports whether a tree may raise an error for some row.
func CanFail(node plan.Node) bool { return plan.Effects(node).Has(expr.CanFail) }

// Writes reports whether a tree changes a table.
func Writes(node plan.Node) bool {
	return plan.Any(node, func(n plan.Node) bool { _, ok := n.(*plan.Modify); return ok })
}

// ScansAndJoins reports whether a tree has the same rows whenever its statement reads it, and neither groups, sorts nor limits them.
func ScansAndJoins(tree plan.Node) bool {
	return Outer(tree).Empty() && !plan.Any(tree, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Scan:
			return n.Relation.Kind == catalog.System || !Repeatable(n)
		case *plan.Filter, *plan.Project, *plan.Join, *plan.Append:
			return !Repeatable(n)
		}
		return true
	})
}
