package props

import (
	"slices"

	"github.com/tributarydb/tributary/sql/plan"
)

// Ordering returns the keys by which a node's rows are sorted, or nil.
// They may read columns that it does not yield, as in "SELECT a FROM t ORDER BY b".
// Workers may yet give up the part of an order that is only a Sort's Grouping, unless KeepOrder is called.
func Ordering(node plan.Node) []plan.SortKey {
	switch n := OrderSource(node).(type) {
	case *plan.Sort:
		if !n.Parallel {
			return n.Keys
		}
	case *plan.MergeAppend:
		return n.Keys
	case *plan.Gather:
		return n.Keys
	case *plan.ForeignScan:
		return Ordering(n.Pushed)
	}
	return nil
}

// OrderSource returns the node that decides the order of a node's rows: itself, or one below those that pass rows on as they come.
func OrderSource(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.With:
		return OrderSource(n.Input)
	case *plan.Project, *plan.Filter, *plan.Limit, *plan.Unique, *plan.Window, *plan.ProjectSet:
		return OrderSource(plan.Inputs(n)[0])
	}
	return node
}

// KeepOrder is for a rule that relies on a node's Ordering, of whose keys the first few need only bring equal rows together.
func KeepOrder(node plan.Node, grouping int) {
	if sort, ok := OrderSource(node).(*plan.Sort); ok {
		sort.Grouping = min(sort.Grouping, grouping)
	}
}

// SortedBy reports whether a node's rows are in the order of some keys.
func SortedBy(node plan.Node, keys []plan.SortKey) bool {
	own := Ordering(node)
	return len(own) >= len(keys) && slices.EqualFunc(own[:len(keys)], keys, func(a, b plan.SortKey) bool {
		return a.Direction == b.Direction && a.Expr.Equal(b.Expr) && !a.Expr.Volatile()
	})
}
