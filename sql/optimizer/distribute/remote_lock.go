package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// foreignSources rewrites the foreign scans below a node that yield a table's row ids.
func foreignSources(node plan.Node, source *plan.RowSource, rewrite func(*plan.ForeignScan) plan.Node) {
	plan.MapInputs(node, func(input plan.Node) plan.Node {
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
func lockChangedRows(c *pass.Context, n *plan.Modify) {
	lock, changes := plan.RowLock{RowSource: n.Target, Strength: plan.ForNoKeyUpdate}, false
	for _, action := range append(slices.Clone(n.Actions), plan.MergeAction{Write: n}) {
		if w := action.Write; w != nil && (w.Command == plan.Delete || changesReferencedKey(w)) {
			lock.Strength, changes = plan.ForUpdate, true
		} else if w != nil && w.Command == plan.Update {
			changes = true
		}
	}
	if !changes || n.Pushed != nil {
		return
	}
	if lock.Later = n.Command == plan.Merge || dropsForeignRows(n.Input, &n.Target); lock.Later {
		n.LockLater = &lock
	}
	foreignSources(n, &n.Target, func(scan *plan.ForeignScan) plan.Node {
		locked := ask(c, scan.Server, &plan.LockRows{Input: scan.Pushed, Locks: []plan.RowLock{lock}}, scan.Vars)
		if locked == nil {
			c.Fail(pgerr.Unsupported(`this %s of a foreign table`, n.Command))
			return scan
		}
		return locked
	})
}

// changesReferencedKey reports whether a write of a distributed table must wait for the locks that foreign keys take.
// A shard would know that only if it had the key's index.
func changesReferencedKey(n *plan.Modify) bool {
	return n.Target.Relation.IsDistributed() &&
		slices.ContainsFunc(n.Target.Relation.Incoming, func(key plan.ForeignKey) bool { return slices.ContainsFunc(key.Positions, n.Assigns) })
}

// askOnly is ask for a node that must yield vars, of which only some are read. The others are NULL.
func askOnly(c *pass.Context, server *catalog.Server, tree plan.Node, vars []expr.Var, read func(expr.Var) bool) plan.Node {
	columns, rest := expr.Partition(vars, read)
	remote := ask(c, server, tree, columns)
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
func remoteLocks(c *pass.Context, node plan.Node, limited bool) {
	limit, _ := node.(*plan.Limit)
	for _, input := range plan.Inputs(node) {
		if rows, ok := input.(*plan.LockRows); ok && limit != nil && limit.Count != nil && limit.Ties == nil && props.Repeatable(limit) && !limited {
			pushLock(c, rows, simplify.RowsReached(c, limit))
		}
		remoteLocks(c, input, limited || limit != nil)
	}
	if rows, ok := node.(*plan.LockRows); ok && !limited {
		pushLock(c, rows, nil)
	}
}

// pushLock pushes a lock into all the foreign scans below it, or into none. count may be nil.
func pushLock(c *pass.Context, n *plan.LockRows, count *expr.Expr) {
	if len(n.Locks) > 1 || n.OnFetch || !c.Enabled(pass.PushRemoteWork) || !c.Enabled(pass.PushRemoteLocks) {
		return
	}
	lock, complete := &n.Locks[0], true
	var push func(plan.Node) plan.Node
	push = func(node plan.Node) plan.Node {
		switch below := node.(type) {
		case *plan.Project:
			return &plan.Project{Input: push(below.Input), Vars: below.Vars, Exprs: below.Exprs}
		case *plan.Append:
			all := plan.Shallow(below)
			all.Inputs, complete = slices.Clone(all.Inputs), complete && count == nil
			plan.MapInputs(all, push)
			return all
		case *plan.ForeignScan:
			var tree plan.Node = &plan.LockRows{Input: below.Pushed, Locks: slices.Clone(n.Locks)}
			if count != nil {
				tree = &plan.Limit{Input: tree, Count: count}
			}
			if locked := askOnly(c, below.Server, tree, below.Vars, func(v expr.Var) bool { return v.ID != lock.RowID.ID }); locked != nil {
				return locked
			}
		}
		complete = complete && !props.ReadsServers(node)
		return node
	}
	if input := push(n.Input); complete {
		n.Input, lock.Pushed = input, true
	}
}
