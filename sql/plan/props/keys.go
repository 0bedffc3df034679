package props

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// Unique reports whether no two rows of a node agree on some columns, unless one of those is NULL.
// "SELECT k, sum(x) FROM t GROUP BY k" is unique on k, and a table on the columns of each unique index.
func Unique(node plan.Node, columns expr.Set) bool {
	switch n := node.(type) {
	case *plan.Scan:
		return uniqueByIndex(n, withDetermined(columns, n.Filter, expr.Set{}))
	case *plan.Values:
		return len(n.Rows) <= 1
	case *plan.Filter:
		return Unique(n.Input, withDetermined(columns, n.Conditions, expr.Set{}))
	case *plan.Project:
		var below expr.Set
		for i, v := range n.Vars {
			if e := n.Exprs[i].Bare(); columns.Has(v.ID) && e.Op == expr.Column {
				below.Add(e.ID)
			}
		}
		return Unique(n.Input, below)
	case *plan.Aggregate:
		return !n.Phase.YieldsStates() && expr.SetOf(n.KeyVars).Within(columns)
	case *plan.Limit:
		one := n.Count != nil && n.Count.IsConst() && !n.Count.Value.Null && n.Count.Value.Word <= 1 && n.Ties == nil
		return one || Unique(n.Input, columns)
	case *plan.Sort, *plan.Unique, *plan.Window, *plan.LockRows:
		return Unique(plan.Inputs(n)[0], columns)
	case *plan.With:
		return Unique(n.Input, columns)
	case *plan.ForeignScan:
		return Unique(n.Pushed, columns)
	case *plan.Join:
		return uniqueJoin(n, columns)
	}
	return false
}

// AtMostOneRow reports whether a node never yields two.
func AtMostOneRow(node plan.Node) bool { return Unique(node, expr.Set{}) }

// MatchesOnce reports whether a row of one side of a join can match no more than one row of the other side.
func MatchesOnce(side, other plan.Node, on []*expr.Expr) bool {
	return Unique(other, withDetermined(expr.Set{}, on, plan.ColumnSet(side)))
}

func uniqueJoin(n *plan.Join, columns expr.Set) bool {
	switch {
	case n.Kind == plan.Semi || n.Kind == plan.Anti:
		return Unique(n.Left, columns)
	case n.Kind != plan.Inner && n.Kind != plan.Left:
		return false
	case Unique(n.Right, withDetermined(columns, n.Conditions(), plan.ColumnSet(n.Left))):
		return Unique(n.Left, columns)
	}
	return false
}

// withDetermined adds the columns that some conditions equate with fixed values, or with expressions of given columns.
func withDetermined(columns expr.Set, conditions []*expr.Expr, given expr.Set) expr.Set {
	all := columns.Union(expr.Set{})
	for _, e := range conditions {
		if e.Comparison() != builtin.Equal || e.Volatile() {
			continue
		}
		for i, side := range e.Args {
			if column := side.Bare(); column.Op == expr.Column && !given.Has(column.ID) && expr.Columns(e.Args[1-i]).Within(given) {
				all.Add(column.ID)
			}
		}
	}
	return all
}

func uniqueByIndex(scan *plan.Scan, columns expr.Set) bool {
	return slices.ContainsFunc(scan.Relation.Logical().Indexes, func(ix *plan.Index) bool {
		return ix.Unique && ix.Predicate == nil && !ix.Deferrable() && !slices.ContainsFunc(ix.Keys, func(key plan.SortKey) bool {
			column := scan.Localize(key.Expr)
			return column == nil || column.Op != expr.Column || !columns.Has(column.ID)
		})
	})
}
