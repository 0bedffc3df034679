package distribute

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
)

// remoteWrite gives an UPDATE or a DELETE whole to each server that can do it. The statement
// must write nothing else, and read no other foreign table, as a routine may, which might then show it its own changes.
func remoteWrite(c *pass.Context, root plan.Node) {
	node := root
	if project, ok := node.(*plan.Project); ok {
		node = project.Input
	}
	n, _ := node.(*plan.Modify)
	if n == nil || n.Command != plan.Update && n.Command != plan.Delete || !c.Enabled(pass.PushRemoteWork) || !c.Enabled(pass.PushRemoteWrite) ||
		plan.Any(root, func(node plan.Node) bool {
			return slices.ContainsFunc(plan.Exprs(node), mayReadTables) ||
				slices.ContainsFunc(plan.Subqueries(node), func(s *plan.Subquery) bool {
					return props.ReadsServers(s.Input) || s.Effects().Has(expr.Volatile)
				})
		}) || len(n.Passed)+len(n.Checks) > 0 {
		return
	}
	eachInput(&n.Input, func(input plan.Node) plan.Node {
		if project, ok := input.(*plan.Project); ok {
			if scan, ok := project.Input.(*plan.ForeignScan); ok {
				project.Input = cmp.Or[plan.Node](pushWrite(c, n, scan), scan)
			}
		}
		return input
	})
}

func mayReadTables(e *expr.Expr) bool { return e.CallsRoutine() && e.Volatility() != builtin.Immutable }

// pushWrite returns the node that does a write's work on one foreign table, or nil.
func pushWrite(c *pass.Context, n *plan.Modify, remote *plan.ForeignScan) plan.Node {
	locked, _ := remote.Pushed.(*plan.LockRows)
	if locked == nil || n.LockLater != nil {
		return nil
	}
	scan, _ := locked.Input.(*plan.Scan)
	if scan == nil || n.Target.Relation.Triggered && (scan.Relation.Triggered || n.Target.Relation.Captures()) {
		return nil
	}
	table := scan.Relation
	if !expr.SetOf(n.Target.Vars).Within(plan.ColumnSet(scan)) { // a child that lacks the columns of its siblings
		return nil
	}
	if mayMove(n, table) {
		return nil
	}
	// The server need not have our constraints, so rows that could break them come back to be checked.
	needsRows := n.Returns || mayBreakConstraint(n, table)
	write := &plan.Modify{Command: n.Command, Input: scan, Alias: n.Alias, Target: n.Target, Values: slices.Clone(n.Values)}
	// Partition keys always come back from an update, since a trigger there may have changed them.
	isKey := func(v expr.Var) bool {
		i := expr.Position(scan.Vars, v.ID)
		return n.Command == plan.Update && i >= 0 && slices.Contains(table.BoundPositions(), scan.Positions[i])
	}
	pushed := askOnly(c, remote.Server, write, remote.Vars, func(v expr.Var) bool { return needsRows && v.ID != n.Target.RowID.ID || isKey(v) })
	if pushed != nil {
		if n.Pushed == nil {
			n.Pushed = map[types.OID]bool{}
		}
		n.Pushed[table.OID] = needsRows
	}
	return pushed
}

// changes reports whether a write may change a column that an expression of a table reads.
func changes(n *plan.Modify, table *plan.Relation, e *expr.Expr) bool {
	return n.Command == plan.Update && e.Has(func(column *expr.Expr) bool {
		if column.Op != expr.Column {
			return false
		}
		own := &table.Columns[expr.Position(table.Vars, column.ID)]
		position := n.Target.Relation.Position(own.Name)
		return own.Generated || position >= 0 && n.Assigns(position)
	})
}

// mayMove reports whether a write may move a table's rows to another partition.
func mayMove(n *plan.Modify, table *plan.Relation) bool {
	for parent := table.ParentRelation; parent != nil; parent = parent.ParentRelation {
		if slices.ContainsFunc(parent.KeyExprs, func(key *expr.Expr) bool { return changes(n, parent, key) }) {
			return true
		}
	}
	return false
}

func mayBreakConstraint(n *plan.Modify, table *plan.Relation) bool {
	for i, v := range table.Vars {
		if table.Columns[i].NotNull && changes(n, table, v.Expr()) {
			return true
		}
	}
	return slices.ContainsFunc(table.Checks, func(check plan.Check) bool { return changes(n, table, check.Expr) })
}
