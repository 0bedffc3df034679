package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// KnownWhenBound reports whether a Fixed expression's value follows from the statement's parameters alone.
func KnownWhenBound(e *expr.Expr) bool {
	return e.Volatility() == builtin.Immutable && !e.HasOp(expr.Outer)
}

// reach reports for each partition whether it may hold a row that meets all the conditions.
// If that depends on parameters whose values are at hand, the plan is made for all values that reach the same partitions.
func reach(c *pass.Context, table *plan.Relation, keys, conditions []*expr.Expr) []bool {
	if !c.Settings.EnablePartitionPruning {
		conditions = nil
	}
	p, peeked := access.NewPruning(table, keys, conditions), false
	reached := p.Reach(eval.Env{Session: c.Session, Params: &c.Params}.Over(nil).Known(p.Values, func(e *expr.Expr) bool {
		if !KnownWhenBound(e) || e.HasOp(expr.Param) && c.Params == nil {
			return false
		}
		peeked = peeked || e.HasOp(expr.Param)
		return true
	}))
	if peeked {
		assume(c, plan.Assumption{Pruning: p, Reached: reached})
	}
	return reached
}

// assume records what the plan takes for granted, once, since every run checks it.
func assume(c *pass.Context, a plan.Assumption) {
	if !slices.ContainsFunc(c.Statement.Assumptions, a.Asks) {
		c.Statement.Assumptions = append(c.Statement.Assumptions, a)
	}
}

// PruneAtRunTime lets an Append skip the partitions that are ruled out by values which only a run knows:
// those of an outer row, of a subquery, or of a stable function such as now().
func PruneAtRunTime(c *pass.Context, node plan.Node) plan.Node {
	n := plan.AsAppend(node)
	// The remote inputs that workers share start before any of them could prune.
	if n == nil || !c.Settings.EnablePartitionPruning || n.Parallel && props.ReadsServers(n) {
		return node
	}
	type source struct {
		table  *plan.Relation
		filter []*expr.Expr
		found  []int // the Partitions of its RunPruning, or nil if it has none
	}
	var sources []source
	for i, input := range n.Inputs {
		scan := soleScan(input)
		for depth := 0; scan != nil && depth < len(scan.Path); depth++ {
			place := scan.Path[depth]
			at := slices.IndexFunc(sources, func(s source) bool { return s.table == place.Table && slices.Equal(s.filter, scan.Filter) })
			if at < 0 {
				at = len(sources)
				sources = append(sources, source{table: place.Table, filter: scan.Filter})
				if p := access.NewPruning(place.Table, place.Keys, scan.Filter); slices.ContainsFunc(p.Values, func(e *expr.Expr) bool { return knownOnlyToRun(c, e) }) {
					sources[at].found = slices.Repeat([]int{-1}, len(n.Inputs))
					n.Prunings = append(n.Prunings, plan.RunPruning{Pruning: p, Partitions: sources[at].found})
				}
			}
			if found := sources[at].found; found != nil {
				found[i] = place.Partition
			}
		}
	}
	return node
}

func knownOnlyToRun(c *pass.Context, e *expr.Expr) bool {
	return !KnownWhenBound(e) || c.Params == nil && e.HasOp(expr.Param)
}

// soleScan returns the scan without whose rows a node adds nothing to a result, or nil.
func soleScan(node plan.Node) *plan.Scan {
	switch n := node.(type) {
	case *plan.Scan:
		return n
	case *plan.ForeignScan:
		return soleScan(n.Pushed)
	case *plan.Aggregate:
		if n.Phase == plan.Partial || len(n.Keys) > 0 {
			return soleScan(n.Input)
		}
	case *plan.Join:
		if n.Kind.KeepsUnmatchedRight() || n.Kind == plan.RightSemi {
			return nil
		} else if scan := soleScan(n.Left); n.Kind != plan.Inner || scan != nil && scan.Path != nil {
			return scan
		}
		return soleScan(n.Right)
	case *plan.Project, *plan.Window, *plan.Filter, *plan.Sort, *plan.Limit, *plan.Unique, *plan.Gather:
		return soleScan(plan.Inputs(n)[0])
	}
	return nil
}
