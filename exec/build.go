package exec

import (
	"fmt"

	"github.com/tributarydb/tributary/exec/internal/flow"
	"github.com/tributarydb/tributary/exec/internal/group"
	"github.com/tributarydb/tributary/exec/internal/join"
	"github.com/tributarydb/tributary/exec/internal/scan"
	"github.com/tributarydb/tributary/exec/internal/sorting"
	"github.com/tributarydb/tributary/exec/internal/subquery"
	"github.com/tributarydb/tributary/exec/internal/window"
	"github.com/tributarydb/tributary/exec/internal/write"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// Build makes the operators of a statement. mayStopEarly is for a cursor, which may not read all of its rows.
func Build(statement *plan.Statement, run operator.Run, host write.WriteHost, mayStopEarly bool) *Tree {
	t := &Tree{Run: run}
	t.scans = scan.NewForeignScans(&t.Run)
	t.Writes = write.NewWrites(&t.Run, host, t.scans)
	vars := make([]expr.Var, len(statement.Output))
	for i, output := range statement.Output {
		vars[i] = output.Var
	}
	t.Operator = operator.NewBuilder(statement, &t.Run, &kinds{Tree: t, counted: statement.Write}, mayStopEarly).BuildAs(statement.Root, vars)
	return t
}

// kinds makes each node's operator, and gives it what its family shares within the statement.
type kinds struct {
	*Tree
	counted  *plan.Modify
	subplans subquery.Subplans
}

// Subplan implements Kinds.
func (t *kinds) Subplan(b operator.Builder, e *expr.Expr) eval.Subplan { return t.subplans.New(b, e) }

// Operator implements Kinds. A new kind of node gets a case here.
func (t *kinds) Operator(b operator.Builder, node plan.Node) operator.Operator {
	switch n := node.(type) {
	case *plan.Scan:
		return scan.New(b, n)
	case *plan.ForeignScan:
		return t.scans.New(b, n)
	case *plan.Values:
		return scan.NewValues(b, n)
	case *plan.CopySource:
		return scan.NewCopySource(b, n)
	case *plan.Filter:
		return operator.NewFilter(b, n)
	case *plan.Project:
		return operator.NewProject(b, n)
	case *plan.ProjectSet:
		return flow.NewProjectSet(b, n)
	case *plan.Join:
		return join.New(b, n)
	case *plan.Aggregate:
		return group.NewAggregate(b, n)
	case *plan.Sort:
		return sorting.New(b, n)
	case *plan.Window:
		return window.New(b, n)
	case *plan.Unique:
		return group.NewUnique(b, n)
	case *plan.Limit:
		return flow.NewLimit(b, n)
	case *plan.Append:
		return flow.NewAppend(b, n)
	case *plan.MergeAppend:
		return flow.NewMergeAppend(b, n)
	case *plan.Gather:
		return flow.NewGather(b, n)
	case *plan.Custom:
		return newCustom(b, n)
	case *plan.With:
		return subquery.NewWith(b, n)
	case *plan.CTEScan:
		return subquery.NewCTEScan(b, n)
	case *plan.RecursiveUnion:
		return subquery.NewRecursiveUnion(b, n)
	case *plan.LockRows:
		return write.NewLockRows(b, n, t.Writes)
	case *plan.Modify:
		return write.NewModify(b, n, t.counted, t.Writes)
	}
	panic(fmt.Sprintf("no operator for %T", node))
}
