package rewrite

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// ShareGroupingSets groups the rows of ROLLUP, CUBE and GROUPING SETS once. The binder stores those rows, and has each set group them all.
// Here the partial results for all the keys are stored instead. A set reads those of the smallest set that has all its keys.
func ShareGroupingSets(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.With)
	if n == nil || n.Writes || n.Materialized || !c.WorthReducing(n.Query) {
		return node
	}
	sets := groupingSets(n)
	if len(sets) < 2 {
		return node
	}
	finest := &plan.Aggregate{Input: n.Query, Phase: plan.Partial}
	for _, set := range sets {
		for i, v := range set.KeyVars {
			if expr.Position(finest.KeyVars, v.ID) < 0 {
				finest.Keys, finest.KeyVars = append(finest.Keys, set.Keys[i]), append(finest.KeyVars, v)
			}
		}
		for _, call := range set.Calls {
			if indexOfCall(finest.Calls, call) < 0 {
				finest.Calls = append(finest.Calls, call)
			}
		}
	}
	if !expr.AllExact(finest.Keys...) { // a coarser set would show another of the equal values
		return node
	}
	c.AddStates(finest.Calls)
	stored := []*plan.With{plan.NewWith(n.CTE.Name, finest)}
	slices.SortStableFunc(sets, func(a, b *plan.Aggregate) int { return len(b.Keys) - len(a.Keys) })
	for i, set := range sets {
		source := smallestWith(stored, set.KeyVars)
		set.Phase, set.Keys = plan.Final, expr.Exprs(set.KeyVars)
		for k := range set.Calls {
			set.Calls[k].State = finest.Calls[indexOfCall(finest.Calls, set.Calls[k])].State
		}
		if worthStoring(c, set, source, sets[i+1:]) {
			combine := &plan.Aggregate{Input: scanOf(source), Keys: slices.Clone(set.Keys), KeyVars: set.KeyVars, Calls: slices.Clone(finest.Calls), Phase: plan.Combine}
			source = plan.NewWith(n.CTE.Name, combine)
			stored = append(stored, source)
		}
		set.Input = scanOf(source)
	}
	node = n.Input
	for _, with := range slices.Backward(stored) {
		with.Input, node = node, with
	}
	return node
}

// groupingSets returns the groupings that read a WITH query, if nothing else does, and all can work in phases.
// They must share its columns, and a column that two of them yield must mean the same, as with the binder's.
func groupingSets(n *plan.With) (sets []*plan.Aggregate) {
	for _, node := range plan.Nodes(n.Input) {
		if set, ok := node.(*plan.Aggregate); ok && set.Splittable() && props.Repeatable(set) {
			if scan, ok := set.Input.(*plan.CTEScan); ok && scan.CTE == n.CTE && slices.EqualFunc(scan.Vars, n.CTE.Vars, sameColumn) {
				sets = append(sets, set)
			}
		}
	}
	if len(sets) != len(n.Readers()) {
		return nil
	}
	return sets
}

func sameColumn(a, b expr.Var) bool { return a.ID == b.ID }

func indexOfCall(calls []plan.AggregateCall, call plan.AggregateCall) int {
	return slices.IndexFunc(calls, func(other plan.AggregateCall) bool { return other.Var.ID == call.Var.ID })
}

// scanOf reads a WITH query under its own columns.
func scanOf(with *plan.With) *plan.CTEScan { return &plan.CTEScan{CTE: with.CTE, Vars: with.CTE.Vars} }

// smallestWith takes groupings that were stored from the finest on.
func smallestWith(stored []*plan.With, keys []expr.Var) *plan.With {
	for _, with := range slices.Backward(stored) {
		if expr.SetOf(keys).Within(expr.SetOf(with.CTE.Vars)) {
			return with
		}
	}
	return stored[0]
}

// worthStoring reports whether coarser sets would gain by reading a set's groups, in place of its source's.
func worthStoring(c *pass.Context, set *plan.Aggregate, source *plan.With, coarser []*plan.Aggregate) bool {
	keys := expr.SetOf(set.KeyVars)
	return len(set.Keys) < len(source.Query.(*plan.Aggregate).Keys) && c.Large(c.Rows(source.Query)) &&
		slices.ContainsFunc(coarser, func(other *plan.Aggregate) bool { return expr.SetOf(other.KeyVars).Within(keys) })
}
