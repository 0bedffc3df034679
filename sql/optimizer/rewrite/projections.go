package rewrite

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// DeferProjections moves the computed columns of subqueries and views up to where they are used, as PostgreSQL does.
// With "10 / d AS ratio" in a view, "CASE WHEN d <> 0 THEN ratio END" must not divide by zero, nor must a join that drops that row.
// It also takes Projects from between joins, which can then be ordered together.
func DeferProjections(c *pass.Context, node plan.Node) plan.Node {
	if c.Statement.ChangesSession { // when a stable function is called would show
		return node
	}
	switch n := node.(type) {
	case *plan.Project:
		deferInto(n, &n.Input, false)
	case *plan.Aggregate:
		deferInto(n, &n.Input, false)
	case *plan.Filter, *plan.Sort, *plan.Limit, *plan.Unique, *plan.Window, *plan.ProjectSet:
		var deferred plan.Project
		n.Visit(plan.Visitor{Input: func(input *plan.Node) { deferred = deferInto(n, input, false) }})
		return computeAbove(n, deferred)
	case *plan.Join:
		left := deferInto(n, &n.Left, n.Kind.KeepsUnmatchedRight())
		right := deferInto(n, &n.Right, n.Kind.KeepsUnmatchedLeft())
		if n.Kind == plan.Semi || n.Kind == plan.Anti {
			return computeAbove(n, left)
		}
		return computeAbove(n, left, right)
	}
	return node
}

func computeAbove(node plan.Node, deferred ...plan.Project) plan.Node {
	var project *plan.Project
	for _, columns := range deferred {
		for i, v := range columns.Vars {
			if project == nil {
				project = plan.Extend(node)
			}
			project.Add(v, columns.Exprs[i])
		}
	}
	if project == nil {
		return node
	}
	return project
}

// maxInlined bounds the size of a deferred expression, or a chain of subqueries could double it at each step.
const maxInlined = 200

// deferInto takes columns out of an input that is a Project, and returns them. The reader computes those that it needs itself.
// nullable says that the reader makes up rows of NULLs for this input.
func deferInto(reader plan.Node, input *plan.Node, nullable bool) (deferred plan.Project) {
	project, _ := (*input).(*plan.Project)
	if project == nil || plan.OwnEffects(project).Has(expr.Volatile) {
		return deferred
	}
	join, _ := reader.(*plan.Join)
	_, betweenJoins := project.Input.(*plan.Join)
	always, below := alwaysRead(reader), plan.ColumnSet(project.Input)
	kept := plan.Extend(project.Input)
	for i, v := range project.Vars {
		e := project.Exprs[i]
		defers := e.Op == expr.Column
		switch {
		case e.Op == expr.Column && e.ID == v.ID:
			continue
		case below.Has(v.ID): // it gives a column's name to another value, as a branch of a UNION may
			return plan.Project{}
		case defers, e.Size() > maxInlined:
		case nullable && !e.NullIfAny(func(n *expr.Expr) bool { return n.Op == expr.Column }):
		case join != nil && e.Has(plan.ReadsOuter(join.Params)):
		case e.HasSubquery():
			defers = !always.Has(v.ID)
		case join != nil:
			defers = betweenJoins || e.CanFail()
		default:
			defers = e.CanFail() && !always.Has(v.ID)
		}
		if defers {
			deferred.Add(v, e)
		} else {
			kept.Add(v, e)
		}
	}
	if *input = kept; kept.PassesThrough() {
		*input = project.Input
	}
	if len(deferred.Vars) > 0 {
		plan.MapExprs(reader, func(e *expr.Expr) *expr.Expr { return e.Substitute(deferred.Vars, deferred.Exprs) })
	}
	return deferred
}

// alwaysRead returns the columns that a node computes with for every row that it gets.
func alwaysRead(node plan.Node) (columns expr.Set) {
	var exprs []*expr.Expr
	switch n := node.(type) {
	case *plan.Filter:
		exprs = n.Conditions[:min(1, len(n.Conditions))]
	case *plan.Aggregate:
		exprs = slices.Clone(n.Keys)
		for _, call := range n.Calls {
			exprs = append(exprs, cmp.Or(call.Filter, call.Call))
		}
	case *plan.Window:
		exprs = slices.Concat(n.Partition, plan.KeyExprs(n.Order))
		for _, call := range n.Calls {
			exprs = append(exprs, cmp.Or(call.Filter, call.Call))
		}
	default:
		exprs = plan.Exprs(node)
	}
	var note func(e *expr.Expr)
	note = func(e *expr.Expr) {
		if e.Op == expr.Column {
			columns.Add(e.ID)
		}
		for i := 0; i < len(e.Args) && !e.Guarded(i); i++ {
			note(e.Args[i])
		}
	}
	for _, e := range exprs {
		note(e)
	}
	return columns
}
