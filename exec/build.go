package exec

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// builder makes operators. It is passed by value, so that what a node sets holds only below it.
type builder struct {
	run   *Run
	env   eval.Env
	write *plan.Modify
	ctes  map[*plan.CTE]*spool
	// once has the subqueries that run once for the statement, wherever they stand.
	once map[*plan.Subquery]*subplan
	// team is what the copies of a plan below a Gather share, and worker is this copy's number.
	team   *team
	worker int
	// lane names the goroutine in a timeline, unless that is the leader.
	lane string
	// filters has those of the hash joins above.
	filters map[*plan.RuntimeFilter]*keyed.Filter
	// mayStopEarly is set where the reader may stop early, so that no row ahead of it should be locked or have a side effect.
	mayStopEarly   bool
	callOrderShows bool
}

// Build makes the operators of a statement. mayStopEarly is for a cursor, which may not read all of its rows.
func Build(statement *plan.Statement, run Run, mayStopEarly bool) *Tree {
	t := &Tree{Run: run}
	t.Run.usage, t.Run.changesSession = &usage{}, statement.ChangesSession
	b := builder{run: &t.Run, write: statement.Write, ctes: map[*plan.CTE]*spool{}, once: map[*plan.Subquery]*subplan{}, mayStopEarly: mayStopEarly}
	b.callOrderShows = callOrderShows(statement)
	b.env = eval.Env{Session: run.Host, Params: &t.Run.Params}
	vars := make([]expr.Var, len(statement.Output))
	for i, output := range statement.Output {
		vars[i] = output.Var
	}
	t.Operator = b.buildAs(statement.Root, vars)
	return t
}

// over returns a compiler of expressions over some columns.
func (b builder) over(layout []expr.Var) eval.Compiler {
	env := b.env
	env.Subplan = b.subplan
	return env.Over(layout)
}

// eager returns the builder for an input that is read to its end.
func (b builder) eager() builder {
	b.mayStopEarly = false
	return b
}

// aside returns the builder for operators that may run away from the session's goroutine.
func (b builder) aside() builder {
	if b.run.standIn == nil {
		b.run.standIn = b.run.Host.StandIn()
	}
	b.env.Session = b.run.standIn
	return b
}

func (b builder) isAside() bool { return b.env.Session != b.run.Host }

// buildAs makes an operator that yields exactly the given columns of a node.
func (b builder) buildAs(node plan.Node, vars []expr.Var) Operator {
	op, have := b.build(node), node.Columns()
	if slices.EqualFunc(vars, have, func(a, b expr.Var) bool { return a.ID == b.ID }) {
		return op
	}
	return &project{unary: unary{op}, exprs: b.over(have).CompileList(expr.Exprs(vars))}
}

// input builds the input of a node whose expressions are computed as rows pass.
func (b builder) input(node, input plan.Node) unary {
	_, locks := node.(*plan.LockRows)
	op := b.build(input)
	if b.mayStopEarly && (locks || slices.ContainsFunc(plan.Exprs(node), (*expr.Expr).Volatile)) || b.rowByRow(node) {
		op = &rowAtATime{unary: unary{op}}
	}
	return unary{op}
}

func (b builder) build(node plan.Node) Operator {
	op := b.operator(node)
	if b.run.Measures != nil {
		op = &measured{Operator: op, Measures: b.run.Measures, node: node, lane: cmp.Or(b.lane, "leader")}
	}
	return op
}

func (b builder) operator(node plan.Node) Operator {
	switch n := node.(type) {
	case *plan.Scan:
		switch {
		case n.Relation.Kind == catalog.System:
			return b.systemScan(n)
		case n.Index != nil:
			return b.indexScan(n)
		}
		return b.seqScan(n)
	case *plan.ForeignScan:
		return b.foreignScan(n)
	case *plan.Values:
		return b.values(n)
	case *plan.CopySource:
		return b.copySource(n)
	case *plan.Filter:
		return &filter{unary: b.input(n, n.Input), holds: b.over(n.Input.Columns()).Predicate(n.Conditions...)}
	case *plan.Project:
		return &project{unary: b.input(n, n.Input), exprs: b.over(n.Input.Columns()).CompileList(n.Exprs)}
	case *plan.ProjectSet:
		return b.projectSet(n)
	case *plan.Join:
		return b.join(n)
	case *plan.Aggregate:
		return b.aggregate(n)
	case *plan.Sort:
		return b.sort(n)
	case *plan.Window:
		return b.window(n)
	case *plan.Unique:
		return b.unique(n)
	case *plan.Limit:
		return b.limit(n)
	case *plan.Append:
		return b.append(n)
	case *plan.MergeAppend:
		return b.mergeAppend(n)
	case *plan.Gather:
		return b.gather(n)
	case *plan.Custom:
		return b.custom(n)
	case *plan.With:
		return b.with(n)
	case *plan.CTEScan:
		return b.spoolScan(n)
	case *plan.RecursiveUnion:
		return b.recursiveUnion(n)
	case *plan.LockRows:
		return b.lockRows(n)
	case *plan.Modify:
		return b.modify(n)
	}
	panic(fmt.Sprintf("no operator for %T", node))
}
