package scope

import (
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
