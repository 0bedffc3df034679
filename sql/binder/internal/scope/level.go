package scope

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// Level gathers the calls of one SELECT that need a plan node of their own. Each stands in
// its expression as a reference to the column that the node will yield.
type Level struct {
	Aggregates []plan.AggregateCall
	Groupings  []GroupingCall
	// Direct has the direct arguments of ordered-set aggregates, which must be grouped.
	Direct []*expr.Expr
	// Declared has the definitions of the WINDOW clause.
	Declared []*pg.WindowDef
	Windows  []*plan.Window
	Sets     [][]plan.SetCall // by stage
	// early has those that have been taken from Sets to run before grouping, by stage too.
	early []*plan.ProjectSet
}

// Computed is the set of the columns that stand for aggregates.
func (l *Level) Computed() (set expr.Set) {
	for _, call := range l.Aggregates {
		set.Add(call.Var.ID)
	}
	for _, call := range l.Groupings {
		set.Add(call.Var.ID)
	}
	return set
}

// GroupingCall is a call of GROUPING.
type GroupingCall struct {
	Var  expr.Var
	Args []*expr.Expr
}

// AddSet registers a set-returning call of the select list. One that reads another's rows runs a stage later.
func (l *Level) AddSet(vars *Vars, call *expr.Expr) plan.SetCall {
	stage, reads := 0, expr.Columns(call)
	for _, node := range l.early {
		if i := slices.IndexFunc(node.Calls, func(other plan.SetCall) bool { return other.Call.Equal(call) }); i >= 0 {
			return node.Calls[i]
		}
	}
	for i, calls := range l.Sets {
		for _, other := range calls {
			if other.Call.Equal(call) && !call.Volatile() {
				return other
			}
			if len(reads.Filter(other.Vars)) > 0 {
				stage = i + 1
			}
		}
	}
	if stage == len(l.Sets) {
		l.Sets = append(l.Sets, nil)
	}
	set := plan.SetCall{Call: call, Vars: vars.setVars(call)}
	l.Sets[stage] = append(l.Sets[stage], set)
	return set
}

// ExpandSets runs the registered set-returning calls over node.
func (l *Level) ExpandSets(node plan.Node) plan.Node {
	for _, calls := range l.Sets {
		node = &plan.ProjectSet{Input: node, Calls: calls}
	}
	return node
}

// ExpandEarly runs over node, before grouping, the set-returning calls that a key of GROUP BY reads, and those that they read.
// The calls of one stage run side by side, whichever keys they are for. One that reads an aggregate or a window is left.
func (l *Level) ExpandEarly(node plan.Node, reads expr.Set) plan.Node {
	taken := make([][]plan.SetCall, len(l.Sets))
	for stage := len(l.Sets) - 1; stage >= 0; stage-- {
		taken[stage], l.Sets[stage] = expr.Partition(l.Sets[stage], func(call plan.SetCall) bool {
			return len(reads.Filter(call.Vars)) > 0 && !expr.Columns(call.Call).Meets(l.Computed())
		})
		for _, call := range taken[stage] {
			reads = reads.Union(expr.Columns(call.Call))
		}
	}
	for _, call := range slices.Concat(taken...) {
		stage := slices.IndexFunc(l.early, func(n *plan.ProjectSet) bool { return plan.Within(n.Input)(call.Call) })
		if stage < 0 && plan.Within(node)(call.Call) {
			stage, l.early = len(l.early), append(l.early, &plan.ProjectSet{Input: node})
			node = l.early[stage]
		}
		if stage >= 0 {
			l.early[stage].Calls = append(l.early[stage].Calls, call)
		}
	}
	l.Sets = slices.DeleteFunc(l.Sets, func(calls []plan.SetCall) bool { return len(calls) == 0 })
	return node
}
