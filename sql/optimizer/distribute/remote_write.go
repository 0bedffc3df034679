package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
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
	if n == nil || n.Pushed != nil || n.Command != plan.Update && n.Command != plan.Delete || !c.Enabled(pass.PushRemoteWork) || !c.Enabled(pass.PushRemoteWrite) ||
		plan.Any(root, func(node plan.Node) bool {
			return slices.ContainsFunc(plan.Exprs(node), mayReadTables) ||
				slices.ContainsFunc(plan.Subqueries(node), func(s *plan.Subquery) bool {
					return props.ReadsServers(s.Input) || s.Effects().Has(expr.Volatile)
				})
		}) || len(n.Passed)+len(n.Checks) > 0 {
		return
	}
	// The shards of a table are told apart by nothing but their rows' keys, so all of them take the write, or none.
	pushed, declined := map[*plan.Project]plan.Node{}, map[types.OID]bool{}
	eachInput(&n.Input, func(input plan.Node) plan.Node {
		project, _ := input.(*plan.Project)
		if project != nil {
			if scan, ok := project.Input.(*plan.ForeignScan); ok {
				pushed[project] = pushWrite(c, n, scan)
			}
		}
		if pushed[project] == nil {
			for _, table := range tablesOf(input) {
				declined[table.OID] = true
			}
		}
		return input
	})
	for project, write := range pushed {
		if table := tablesOf(project)[0].Logical(); write != nil && !declined[table.OID] {
			if n.Pushed == nil {
				n.Pushed = map[types.OID]bool{}
			}
			project.Input, n.Pushed[table.OID] = write, needsRows(n, table)
		}
	}
}

// tablesOf lists the tables that a tree scans, here or on servers.
func tablesOf(root plan.Node) (tables []*plan.Relation) {
	for _, node := range plan.SentNodes(root) {
		switch n := node.(type) {
		case *plan.Scan:
			tables = append(tables, n.Relation)
		case *plan.ForeignScan:
			tables = append(tables, tablesOf(n.Pushed)...)
		}
	}
	return tables
}

// needsRows reports whether the changed rows must come back.
func needsRows(n *plan.Modify, table *plan.Relation) bool { return n.Returns || checksRows(n, table) }

// checksRows reports whether the changed rows could break a constraint that their server need not have.
func checksRows(n *plan.Modify, table *plan.Relation) bool {
	if n.Command == plan.Insert {
		return len(table.Outgoing) > 0 || checksHere(table)
	}
	return mayBreakConstraint(n, table)
}

// checksHere reports whether a distributed table refuses some new rows that its shards would take.
func checksHere(table *plan.Relation) bool {
	return slices.ContainsFunc(table.Checks, func(check plan.Check) bool { return !check.OnShards }) ||
		!table.Columns[table.KeyPosition()].NotNull && !table.Distribution.NullKeys
}

// needsOldRows reports whether a write of a distributed table has work to do here for each row, on keys or generated columns.
func needsOldRows(n *plan.Modify, table *plan.Relation) bool {
	if table.Kind != catalog.Sharded {
		return false
	} else if n.Command == plan.Delete {
		return table.GlobalKeys != nil || len(table.Incoming) > 0
	}
	watched := slices.Clone(table.KeyExprs)
	for _, key := range slices.Concat(table.Incoming, table.Outgoing) {
		for _, position := range key.Positions {
			watched = append(watched, table.Vars[position].Expr())
		}
	}
	for position, column := range table.Columns {
		if column.Generated {
			watched = append(watched, table.Defaults[position])
		}
	}
	if table.GlobalKeys != nil {
		watched = append(watched, expr.Exprs(table.GlobalKeys.Vars)...)
	}
	return slices.ContainsFunc(watched, func(e *expr.Expr) bool { return changes(n, table, e) })
}

func mayReadTables(e *expr.Expr) bool { return e.CallsRoutine() && e.Volatility() != builtin.Immutable }

// pushWrite returns the node that does a write's work on one foreign table, or nil.
func pushWrite(c *pass.Context, n *plan.Modify, remote *plan.ForeignScan) plan.Node {
	locked, _ := remote.Pushed.(*plan.LockRows)
	if locked == nil || n.LockLater != nil {
		return nil
	}
	scan, _ := locked.Input.(*plan.Scan)
	if scan == nil {
		return nil
	}
	table := scan.Relation.Logical()
	if n.Target.Relation.Triggered && (table.Triggered || n.Target.Relation.Captures()) {
		return nil
	}
	if !expr.SetOf(n.Target.Vars).Within(plan.ColumnSet(scan)) { // a child that lacks the columns of its siblings
		return nil
	}
	if mayMove(n, table) || needsOldRows(n, table) {
		return nil
	}
	returns := needsRows(n, table)
	write := &plan.Modify{Command: n.Command, Input: scan, Alias: n.Alias, Target: n.Target, Values: slices.Clone(n.Values)}
	// Partition keys always come back from an update, since a trigger there may have changed them.
	isKey := func(v expr.Var) bool {
		i := expr.Position(scan.Vars, v.ID)
		return n.Command == plan.Update && i >= 0 && table.Kind == catalog.Foreign && slices.Contains(table.BoundPositions(), scan.Positions[i])
	}
	return askOnly(c, remote.Server, write, remote.Vars, func(v expr.Var) bool { return returns && v.ID != n.Target.RowID.ID || isKey(v) })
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
		if table.Columns[i].NotNull && table.Kind != catalog.Sharded && changes(n, table, v.Expr()) {
			return true
		}
	}
	return slices.ContainsFunc(table.Checks, func(check plan.Check) bool { return !check.OnShards && changes(n, table, check.Expr) })
}
