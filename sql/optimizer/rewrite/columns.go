package rewrite

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// PruneColumns stops nodes from computing what no one reads, and drops the left joins that then add nothing.
// A node may still yield more than is needed.
func PruneColumns(c *pass.Context, root plan.Node) plan.Node {
	p := pruner{Context: c, read: map[*plan.CTEScan]expr.Set{}}
	return p.prune(root, c.Query.Needed)
}

// NarrowOutputs is PruneColumns for a plan whose joins are final. It also has joins, windows and scans yield no more than is needed.
func NarrowOutputs(c *pass.Context, root plan.Node) plan.Node {
	p := pruner{Context: c, read: map[*plan.CTEScan]expr.Set{}, final: true}
	return p.prune(root, c.Query.Needed)
}

type pruner struct {
	*pass.Context
	final bool
	// read has what is needed of each scan of a WITH query.
	read map[*plan.CTEScan]expr.Set
}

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

func (p *pruner) prune(node plan.Node, needed expr.Set) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		n.Vars, n.Positions = keepNeeded(n.Vars, n.Positions, needed.Union(expr.Columns(plan.Exprs(n)...)))
		if p.final {
			n.Needed = new(needed)
		}
	case *plan.ForeignScan:
		if p.final {
			n.Needed = new(needed)
		}
	case *plan.CTEScan:
		p.read[n] = needed.Union(p.read[n])
	case *plan.Values:
		for i, row := range n.Rows {
			_, n.Rows[i] = keepNeeded(n.Vars, row, needed)
		}
		n.Vars = needed.Filter(n.Vars)
	case *plan.Project:
		for i, e := range n.Exprs {
			if e.Volatile() { // it may be there for its effect
				needed = needed.Union(expr.SetOf(n.Vars[i : i+1]))
			}
		}
		n.Vars, n.Exprs = keepNeeded(n.Vars, n.Exprs, needed)
		needed = expr.Set{}
	case *plan.Aggregate:
		needed = pruneCalls(n, needed)
	case *plan.Window:
		if n.Calls = slices.DeleteFunc(n.Calls, func(call plan.WindowCall) bool { return !needed.Has(call.Var.ID) }); len(n.Calls) == 0 {
			return p.prune(n.Input, needed)
		} else if p.final {
			n.Needed = new(needed)
		}
	case *plan.Append:
		n.Vars = needed.Filter(n.Vars)
	case *plan.Join:
		if p.addsNothing(n, needed) {
			return p.prune(n.Left, needed)
		} else if p.final {
			n.Needed = new(needed)
		}
	case *plan.With:
		return p.pruneWith(n, needed)
	case *plan.RecursiveUnion:
		needed = expr.SetOf(n.Working.Vars)
	case *plan.LockRows:
		for _, lock := range n.Locks {
			needed = needed.Union(expr.SetOf([]expr.Var{lock.RowID, lock.TableOID}))
			if key := lock.Relation.KeyPosition(); key >= 0 { // it says which shard has the row
				needed = needed.Union(expr.SetOf(lock.Vars[key : key+1]))
			}
			guarded, _ := lock.Guarded()
			for _, position := range guarded {
				needed.Add(lock.Vars[position].ID)
			}
		}
	case *plan.Modify:
		needed = expr.SetOf(n.Passed)
		if n.Command != plan.Insert || n.Pushed != nil {
			needed = needed.Union(expr.SetOf(append(slices.Clone(n.Target.Vars), n.Target.RowID, n.Target.TableOID)))
		}
		if n.Command == plan.Delete && n.ReturnsVersions {
			needed.Add(n.Target.Version.ID)
		}
	}
	for _, s := range plan.Subqueries(node) {
		if !s.Optimized && !p.final {
			s.Input = p.prune(s.Input, s.Needed())
		}
	}
	needed = needed.Union(expr.Columns(plan.Exprs(node)...))
	plan.MapInputs(node, func(input plan.Node) plan.Node { return p.prune(input, needed) })
	return node
}

// pruneCalls returns the states that the remaining calls read.
func pruneCalls(n *plan.Aggregate, needed expr.Set) (states expr.Set) {
	n.Calls = slices.DeleteFunc(n.Calls, func(call plan.AggregateCall) bool { return !needed.Has(call.Var.ID) && !n.Phase.YieldsStates() })
	for i := 0; i < len(n.Calls) && n.Phase.ReadsStates(); i++ {
		states = states.Union(expr.SetOf(n.Calls[i].State))
	}
	return states
}

// addsNothing reports whether a left join yields each left row just once, with no column from the right that is read.
// Views and ORMs write such joins for columns that a query may want.
func (p *pruner) addsNothing(n *plan.Join, needed expr.Set) bool {
	return n.Kind == plan.Left && !p.final && p.Enabled(pass.RemoveJoins) && !needed.Meets(plan.ColumnSet(n.Right)) &&
		props.MatchesOnce(n.Left, n.Right, n.On) && !props.Volatile(n.Right) && !plan.OwnEffects(n).Has(expr.Volatile)
}

// pruneWith keeps the columns that any reader needs.
func (p *pruner) pruneWith(n *plan.With, needed expr.Set) plan.Node {
	n.Input = p.prune(n.Input, needed)
	readers := n.Readers()
	if len(readers) == 0 && !n.Writes {
		return n.Input
	}
	var stored expr.Set
	for i, v := range n.CTE.Vars {
		if n.Writes || n.Materialized || slices.ContainsFunc(readers, func(reader *plan.CTEScan) bool {
			read, pruned := p.read[reader]
			return !pruned || read.Has(reader.Vars[i].ID)
		}) {
			stored.Add(v.ID)
		}
	}
	for _, reader := range readers {
		_, reader.Vars = keepNeeded(n.CTE.Vars, reader.Vars, stored)
	}
	n.CTE.Vars, n.Query = stored.Filter(n.CTE.Vars), p.prune(n.Query, stored)
	return n
}
