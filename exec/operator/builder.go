package operator

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/internal/ordering"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// Kinds knows the operator of each kind of node. Through it, one family of operators builds inputs of another.
type Kinds interface {
	Operator(b Builder, node plan.Node) Operator
	Subplan(b Builder, subquery *expr.Expr) eval.Subplan
}

// Builder makes operators. It is passed by value, so that what a node sets holds only below it.
type Builder struct {
	Run   *Run
	Env   eval.Env
	kinds Kinds
	// Ctes has the WITH queries in scope.
	Ctes map[*plan.CTE]*Spool
	// Team is what the copies of a plan below a Gather share, and worker is this copy's number.
	Team   *Team
	Worker int
	// Lane names the goroutine in a timeline, unless that is the leader.
	Lane string
	// Filters has those of the hash joins above.
	Filters map[*plan.RuntimeFilter]*keyed.Filter
	// Cutoff is that of the nearest Sort above.
	Cutoff *ordering.Cutoff
	// MayStopEarly is set where the reader may stop early, so that no row ahead of it should be locked or have a side effect.
	MayStopEarly bool
	// IfStepwise is set where that reader is the statement's own, which stops early only in a run that is Stepwise.
	IfStepwise bool
	// Wanted, if not nil, gives how many more rows the Limit above can take.
	Wanted         func() int64
	callOrderShows bool
	// openedAhead is set in an asynchronous input, which is opened whether or not it will be started.
	openedAhead bool
}

// NewBuilder starts on a statement. mayStopEarly is for a cursor, which may not read all of its rows.
func NewBuilder(statement *plan.Statement, run *Run, kinds Kinds, mayStopEarly bool) Builder {
	run.usage, run.ChangesSession = &usage{}, statement.ChangesSession
	return Builder{
		Run: run, Env: eval.Env{Session: run.Host, Params: &run.Params}, kinds: kinds, Ctes: map[*plan.CTE]*Spool{},
		MayStopEarly: mayStopEarly || !statement.Modifies, IfStepwise: !mayStopEarly, callOrderShows: callOrderShows(statement),
	}
}

// Over returns a compiler of expressions over some columns.
func (b Builder) Over(layout []expr.Var) eval.Compiler {
	env := b.Env
	env.Subplan = func(e *expr.Expr) eval.Subplan { return b.kinds.Subplan(b, e) }
	return env.Over(layout)
}

// Eager returns the builder for an input that is read to its end.
func (b Builder) Eager() Builder {
	b.MayStopEarly, b.Wanted = false, nil
	return b
}

// Aside returns the builder for operators that may run away from the session's goroutine.
func (b Builder) Aside() Builder {
	if b.Run.standIn == nil {
		b.Run.standIn = b.Run.Host.StandIn()
	}
	b.Env.Session = b.Run.standIn
	return b
}

// IsAside reports whether its operators may run away from the session's goroutine.
func (b Builder) IsAside() bool { return b.Env.Session != b.Run.Host }

// BuildAs makes an operator that yields exactly the given columns of a node.
func (b Builder) BuildAs(node plan.Node, vars []expr.Var) Operator {
	op, have := b.Build(node), node.Columns()
	if slices.EqualFunc(vars, have, func(a, b expr.Var) bool { return a.ID == b.ID }) {
		return op
	}
	return &project{Unary: Unary{op}, exprs: b.Over(have).CompileList(expr.Exprs(vars))}
}

// Input builds the input of a node whose expressions are computed as rows pass.
func (b Builder) Input(node, input plan.Node) Unary {
	_, locks := node.(*plan.LockRows)
	op := b.Build(input)
	switch held := b.MayStopEarly && (locks || slices.ContainsFunc(plan.Exprs(node), (*expr.Expr).Volatile)); {
	case held && !b.IfStepwise || b.RowByRow(node):
		op = &RowAtATime{Unary: Unary{op}}
	case held:
		op = &RowAtATime{Unary: Unary{op}, only: &b.Run.Stepwise}
	}
	return Unary{op}
}

// Build makes the operator of any node.
func (b Builder) Build(node plan.Node) Operator {
	op := b.kinds.Operator(b, node)
	if b.Run.Measures != nil {
		op = &measured{Operator: op, Measures: b.Run.Measures, node: node, lane: cmp.Or(b.Lane, "leader"), openedAhead: b.openedAhead}
	}
	return op
}
