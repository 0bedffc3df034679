package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// keepNeeded drops the columns that are not needed from a list, and from a list that runs beside it.
func keepNeeded[T any](vars []expr.Var, beside []T, needed expr.Set) (keptVars []expr.Var, kept []T) {
	for i, v := range vars {
		if needed.Has(v.ID) {
			keptVars = append(keptVars, v)
			kept = append(kept, beside[i])
		}
	}
	return keptVars, kept
}

// pruneColumns stops nodes from computing what no one reads. A node may still yield more than is needed.
func (o *optimizer) pruneColumns(node plan.Node, needed expr.Set) plan.Node {
	reads := func() expr.Set { return expr.Columns(plan.Exprs(node)...) }
	switch n := node.(type) {
	case *plan.Scan:
		n.Vars, n.Positions = keepNeeded(n.Vars, n.Positions, needed.Union(reads()))
		n.Needed = &needed
		return n
	case *plan.Values:
		for i, row := range n.Rows {
			_, n.Rows[i] = keepNeeded(n.Vars, row, needed)
		}
		n.Vars = needed.Filter(n.Vars)
		return n
	case *plan.Project:
		for i, e := range n.Exprs {
			if e.Volatile() { // it may be there for its effect
				needed = needed.Union(expr.SetOf(n.Vars[i : i+1]))
			}
		}
		n.Vars, n.Exprs = keepNeeded(n.Vars, n.Exprs, needed)
		needed = expr.Set{}
	case *plan.Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, func(call plan.AggregateCall) bool { return !needed.Has(call.Var.ID) })
		needed = expr.Set{}
	case *plan.Window:
		n.Calls = slices.DeleteFunc(n.Calls, func(call plan.WindowCall) bool { return !needed.Has(call.Var.ID) })
	case *plan.Append:
		n.Vars = needed.Filter(n.Vars)
	case *plan.Join:
		yielded := needed
		n.Needed = &yielded
	case *plan.With:
		n.Query, n.Input = o.pruneColumns(n.Query, expr.SetOf(n.CTE.Vars)), o.pruneColumns(n.Input, needed)
		return n
	case *plan.RecursiveUnion:
		needed = expr.SetOf(n.Working.Vars)
	case *plan.LockRows:
		for _, lock := range n.Locks {
			needed = needed.Union(expr.SetOf([]expr.Var{lock.RowID, lock.TableOID}))
		}
	case *plan.Modify:
		needed = expr.SetOf(n.Passed)
		if n.Command != plan.Insert {
			needed = needed.Union(expr.SetOf(append(slices.Clone(n.Target.Vars), n.Target.RowID, n.Target.TableOID)))
		}
	}
	needed = needed.Union(reads())
	mapInputs(node, func(input plan.Node) plan.Node { return o.pruneColumns(input, needed) })
	return node
}
