package props

import (
	"slices"

	"github.com/tributarydb/tributary/sql/plan"
)

// Ordering returns the keys by which a node's rows are sorted, or nil.
// They may read columns that it does not yield, as in "SELECT a FROM t ORDER BY b".
func Ordering(node plan.Node) []plan.SortKey {
	switch n := node.(type) {
	case *plan.Sort:
		return n.Keys
	case *plan.MergeAppend:
		return n.Keys
	case *plan.Gather:
		return n.Keys
	case *plan.ForeignScan:
		return Ordering(n.Pushed)
	case *plan.With:
		return Ordering(n.Input)
	case *plan.Project, *plan.Filter, *plan.Limit, *plan.Unique, *plan.Window, *plan.ProjectSet:
		return Ordering(plan.Inputs(n)[0])
	}
	return nil
}

// SortedBy reports whether a node's rows are in the order of some keys.
func SortedBy(node plan.Node, keys []plan.SortKey) bool {
	own := Ordering(node)
	return len(own) >= len(keys) && slices.EqualFunc(own[:len(keys)], keys, func(a, b plan.SortKey) bool {
		return a.Direction == b.Direction && a.Expr.Equal(b.Expr) && !a.Expr.Volatile()
	})
}
