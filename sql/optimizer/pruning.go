package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/plan"
)

// newPruning collects what conditions say of a table's partition keys.
func newPruning(table *plan.Relation, keys, conditions []*expr.Expr) *plan.Pruning {
	p := &plan.Pruning{Scheme: table.Scheme}
	p.Test = keyTest(p, keys, conditions)
	return p
}

func keyTest(p *plan.Pruning, keys, conditions []*expr.Expr) (test plan.KeyTest) {
	for _, e := range conditions {
		if constraint, value, ok := constraintOn(keys, e); ok {
			if value != nil {
				constraint.Index = len(p.Values)
				p.Values = append(p.Values, value)
			}
			test.Constraints = append(test.Constraints, constraint)
		} else if alternatives := alternativesOf(e, keys); alternatives != nil {
			choice := make([]plan.KeyTest, len(alternatives))
			for i, alternative := range alternatives {
				choice[i] = keyTest(p, keys, expr.Split(expr.And, alternative))
			}
			test.Choices = append(test.Choices, choice)
		}
	}
	return test
}

// alternativesOf lists the branches of an OR, or of an IN list, if it reads a key.
func alternativesOf(e *expr.Expr, keys []*expr.Expr) (alternatives []*expr.Expr) {
	if !e.Has(func(n *expr.Expr) bool { return slices.ContainsFunc(keys, n.Equal) }) {
		return nil
	} else if e.Op == expr.Or {
		return e.Args
	}
	for i := 1; e.Op == expr.In && i < len(e.Args); i++ {
		alternatives = append(alternatives, expr.NewCall(e.Func, e.Args[0], e.Args[i]))
	}
	return alternatives
}

func constraintOn(keys []*expr.Expr, e *expr.Expr) (c plan.KeyConstraint, value *expr.Expr, ok bool) {
	for column, key := range keys {
		c.Column = column
		if key == nil {
			continue
		}
		c.Compare, value = e.Versus(key.Equal)
		switch values, lists := keyValues(e, key); {
		case lists && values.IsNull:
			c.Test = partition.IsNull
			return c, nil, true
		case e.Op == expr.IsNotNull && e.Args[0].Bare().Equal(key):
			c.Test = partition.IsNotNull
			return c, nil, true
		case lists && values.Single():
			c.Compare, value = builtin.Equal, values.Values[0]
		case e.Op == expr.AnyOf && e.Args[0].Bare().Equal(key):
			c.Compare, value, c.Array = e.Func.Compare, e.Args[1], true
		}
		if c.Compare != 0 && value.Fixed() {
			return c, value, true
		}
		c.Array = false
	}
	return c, nil, false
}

// KnownWhenBound reports whether a Fixed expression's value follows from the statement's parameters alone.
func KnownWhenBound(e *expr.Expr) bool {
	return e.Volatility() == builtin.Immutable && !e.HasOp(expr.Outer)
}

// reach reports for each partition whether it may hold a row that meets all the conditions.
// If that depends on parameters whose values are at hand, the plan is made for all values that reach the same partitions.
func (o *optimizer) reach(table *plan.Relation, keys, conditions []*expr.Expr) []bool {
	if !o.Settings.EnablePartitionPruning {
		conditions = nil
	}
	p, peeked := newPruning(table, keys, conditions), false
	reached := p.Reach(eval.Env{Session: o.Session, Params: &o.Params}.Over(nil).Known(p.Values, func(e *expr.Expr) bool {
		if !KnownWhenBound(e) || e.HasOp(expr.Param) && o.Params == nil {
			return false
		}
		peeked = peeked || e.HasOp(expr.Param)
		return true
	}))
	if peeked {
		o.assumptions = append(o.assumptions, plan.Assumption{Pruning: p, Reached: reached})
	}
	return reached
}

// pruneAtRunTime lets an Append skip the partitions that are ruled out by values which only a run knows:
// those of an outer row, of a subquery, or of a stable function such as now().
func (o *optimizer) pruneAtRunTime(node plan.Node) plan.Node {
	n := plan.AsAppend(node)
	// The remote inputs that workers share start before any of them could prune.
	if n == nil || !o.Settings.EnablePartitionPruning || n.Parallel && hasForeign(n) {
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
				if p := newPruning(place.Table, place.Keys, scan.Filter); slices.ContainsFunc(p.Values, o.knownOnlyToRun) {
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

func (o *optimizer) knownOnlyToRun(e *expr.Expr) bool {
	return !KnownWhenBound(e) || o.Params == nil && e.HasOp(expr.Param)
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
	case *plan.Project, *plan.Filter, *plan.Sort, *plan.Limit, *plan.Unique, *plan.Gather:
		return soleScan(plan.Inputs(n)[0])
	}
	return nil
}
