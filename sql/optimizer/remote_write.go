package optimizer

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// foreignSources rewrites the foreign scans below a node that yield a table's row ids.
func foreignSources(node plan.Node, source *plan.RowSource, rewrite func(*plan.ForeignScan) plan.Node) {
	mapInputs(node, func(input plan.Node) plan.Node {
		if scan, ok := input.(*plan.ForeignScan); ok && expr.Position(scan.Vars, source.RowID.ID) >= 0 {
			return rewrite(scan)
		}
		foreignSources(input, source, rewrite)
		return input
	})
}

// dropsForeignRows reports whether rows that a server sends of a table may not get as far as the node's reader.
func dropsForeignRows(node plan.Node, source *plan.RowSource) bool {
	switch node.(type) {
	case *plan.Project, *plan.Append:
		return slices.ContainsFunc(plan.Inputs(node), func(input plan.Node) bool { return dropsForeignRows(input, source) })
	}
	found := false
	foreignSources(node, source, func(scan *plan.ForeignScan) plan.Node { found = true; return scan })
	return found
}

// lockChangedRows has servers lock rows as they send them, if the write will change them all.
// So it gets each row's newest version, and its id stays good. Otherwise it locks only those that reach it.
func (o *optimizer) lockChangedRows(n *plan.Modify) {
	lock, changes := plan.RowLock{RowSource: n.Target, Strength: plan.ForNoKeyUpdate}, false
	for _, action := range append(slices.Clone(n.Actions), plan.MergeAction{Write: n}) {
		if w := action.Write; w != nil && w.Command == plan.Delete {
			lock.Strength, changes = plan.ForUpdate, true
		} else if w != nil && w.Command == plan.Update {
			changes = true
		}
	}
	if !changes {
		return
	}
	if lock.Later = n.Command == plan.Merge || dropsForeignRows(n.Input, &n.Target); lock.Later {
		n.LockLater = &lock
	}
	foreignSources(n, &n.Target, func(scan *plan.ForeignScan) plan.Node {
		locked := o.ask(scan.Server, &plan.LockRows{Input: scan.Pushed, Locks: []plan.RowLock{lock}}, scan.Vars)
		if locked == nil {
			o.fail(pgerr.Unsupported(`this %s of a foreign table`, n.Command))
			return scan
		}
		return locked
	})
}

// askOnly is ask for a node that must yield vars, of which only some are read. The others are NULL.
func (o *optimizer) askOnly(server *catalog.Server, tree plan.Node, vars []expr.Var, read func(expr.Var) bool) plan.Node {
	columns, rest := partitionBy(vars, read)
	remote := o.ask(server, tree, columns)
	if remote == nil {
		return nil
	}
	project := plan.Extend(remote)
	for _, v := range rest {
		project.Add(v, expr.NewNull(v.Type))
	}
	return project
}

// remoteLocks has servers lock rows as they read them, where exactly those rows would be locked anyway, and in that
// order. Elsewhere LockRows locks them one by one. limited says that the node's reader may stop early.
func (o *optimizer) remoteLocks(node plan.Node, limited bool) {
	limit, _ := node.(*plan.Limit)
	for _, input := range plan.Inputs(node) {
		if rows, ok := input.(*plan.LockRows); ok && limit != nil && limit.Count != nil && limit.Ties == nil && repeatable(limit) && !limited {
			o.pushLock(rows, o.rowsReached(limit))
		}
		o.remoteLocks(input, limited || limit != nil)
	}
	if rows, ok := node.(*plan.LockRows); ok && !limited {
		o.pushLock(rows, nil)
	}
}

// pushLock pushes a lock into all the foreign scans below it, or into none. count may be nil.
func (o *optimizer) pushLock(n *plan.LockRows, count *expr.Expr) {
	if len(n.Locks) > 1 || !o.enabled(PushRemoteWork) || !o.enabled(PushRemoteLocks) {
		return
	}
	lock, complete := &n.Locks[0], true
	var push func(plan.Node) plan.Node
	push = func(node plan.Node) plan.Node {
		switch below := node.(type) {
		case *plan.Project:
			return &plan.Project{Input: push(below.Input), Vars: below.Vars, Exprs: below.Exprs}
		case *plan.Append:
			all := shallow(below)
			all.Inputs, complete = slices.Clone(all.Inputs), complete && count == nil
			mapInputs(all, push)
			return all
		case *plan.ForeignScan:
			var tree plan.Node = &plan.LockRows{Input: below.Pushed, Locks: slices.Clone(n.Locks)}
			if count != nil {
				tree = &plan.Limit{Input: tree, Count: count}
			}
			if locked := o.askOnly(below.Server, tree, below.Vars, func(v expr.Var) bool { return v.ID != lock.RowID.ID }); locked != nil {
				return locked
			}
		}
		complete = complete && !hasForeign(node)
		return node
	}
	if input := push(n.Input); complete {
		n.Input, lock.Pushed = input, true
	}
}

// remoteWrite gives an UPDATE or a DELETE whole to each server that can do it. The statement
// must write nothing else, and read no other foreign table, as a routine may, which might then show it its own changes.
func (o *optimizer) remoteWrite(root plan.Node) {
	node := root
	if project, ok := node.(*plan.Project); ok {
		node = project.Input
	}
	n, _ := node.(*plan.Modify)
	if n == nil || n.Command != plan.Update && n.Command != plan.Delete || !o.enabled(PushRemoteWork) || !o.enabled(PushRemoteWrite) ||
		plan.Any(root, func(node plan.Node) bool {
			return slices.ContainsFunc(plan.Exprs(node), mayReadTables) ||
				slices.ContainsFunc(plan.Subqueries(node), func(s *plan.Subquery) bool {
					return hasForeign(s.Input) || s.Volatility() == builtin.Volatile
				})
		}) || len(n.Passed) > 0 {
		return
	}
	eachInput(&n.Input, func(input plan.Node) plan.Node {
		if project, ok := input.(*plan.Project); ok {
			if scan, ok := project.Input.(*plan.ForeignScan); ok {
				project.Input = cmp.Or[plan.Node](o.pushWrite(n, scan), scan)
			}
		}
		return input
	})
}

func mayReadTables(e *expr.Expr) bool { return e.CallsRoutine() && e.Volatility() != builtin.Immutable }

// pushWrite returns the node that does a write's work on one foreign table, or nil.
func (o *optimizer) pushWrite(n *plan.Modify, remote *plan.ForeignScan) plan.Node {
	locked, _ := remote.Pushed.(*plan.LockRows)
	if locked == nil || n.LockLater != nil {
		return nil
	}
	scan, _ := locked.Input.(*plan.Scan)
	if scan == nil || n.Target.Relation.Triggered && (scan.Relation.Triggered || n.Target.Relation.Captures()) {
		return nil
	}
	assigns := func(table *plan.Relation, e *expr.Expr) bool {
		return e.Has(func(column *expr.Expr) bool {
			if column.Op != expr.Column {
				return false
			}
			c := &table.Columns[expr.Position(table.Vars, column.ID)]
			position := n.Target.Relation.Position(c.Name)
			return n.Command == plan.Update && (c.Generated || position >= 0 && n.Assigns(position))
		})
	}
	table := scan.Relation
	if !expr.SetOf(n.Target.Vars).Within(columnsOf(scan)) { // a child that lacks the columns of its siblings
		return nil
	}
	for parent := table.ParentRelation; parent != nil; parent = parent.ParentRelation {
		if slices.ContainsFunc(parent.KeyExprs, func(key *expr.Expr) bool { return assigns(parent, key) }) { // rows may move
			return nil
		}
	}
	// The server need not have our constraints, so rows that could break them come back to be checked.
	needsRows := n.Returns || slices.ContainsFunc(table.Checks, func(c plan.Check) bool { return assigns(table, c.Expr) })
	for i, v := range table.Vars {
		needsRows = needsRows || table.Columns[i].NotNull && assigns(table, v.Expr())
	}
	write := &plan.Modify{Command: n.Command, Input: scan, Alias: n.Alias, Target: n.Target}
	for _, value := range n.Values {
		write.Values = append(write.Values, o.forServer(value))
	}
	// Partition keys always come back from an update, since a trigger there may have changed them.
	isKey := func(v expr.Var) bool {
		i := expr.Position(scan.Vars, v.ID)
		return n.Command == plan.Update && i >= 0 && slices.Contains(table.BoundPositions(), scan.Positions[i])
	}
	pushed := o.askOnly(remote.Server, write, remote.Vars, func(v expr.Var) bool { return needsRows && v.ID != n.Target.RowID.ID || isKey(v) })
	if pushed != nil {
		if n.Pushed == nil {
			n.Pushed = map[types.OID]bool{}
		}
		n.Pushed[table.OID] = needsRows
	}
	return pushed
}
