package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
)

// Route sends each largest tree that one shard can compute, and each write that needs nothing here, whole.
// It comes before subqueries are unnested, since the shard plans those better with its own indexes.
func Route(c *pass.Context, root plan.Node) plan.Node {
	if !c.Enabled(pass.RouteStatements) || !c.Enabled(pass.PushRemoteWork) || !readsDistributed(root) {
		return root
	}
	wantZones(c, root)
	root = confineByValues(c, root)
	s := &sender{placer: newPlacer(c)}
	s.routeWrites(root)
	return s.visit(root, true, !c.Query.Once)
}

// PushColocated sends each largest tree that the shards can compute apart: joins of co-located and reference tables,
// and groups and windows on the key.
func PushColocated(c *pass.Context, root plan.Node) plan.Node {
	if !c.Enabled(pass.PushRemoteWork) || !readsDistributed(root) {
		return root
	}
	return (&sender{placer: newPlacer(c), toAll: true}).visit(root, true, !c.Query.Once)
}

func readsDistributed(root plan.Node) bool {
	return plan.Any(root, func(node plan.Node) bool {
		write, _ := node.(*plan.Modify)
		return isDistributedScan(node) || write != nil && write.Target.Relation.IsDistributed()
	})
}

func isDistributedScan(node plan.Node) bool {
	scan, ok := node.(*plan.Scan)
	return ok && scan.Relation.IsDistributed() && !scan.IsForeign()
}

// sender cuts trees out of a query for the shards.
type sender struct {
	*placer
	// toAll lets a tree go to more than one shard.
	toAll bool
	// onlyLookups leaves the trees that PushLookups is not for.
	onlyLookups bool
}

// visit takes a node whose reader may need its order, and may stop early.
func (s *sender) visit(node plan.Node, ordered, limited bool) plan.Node {
	if s.Stopped() || !readsDistributed(node) {
		return node
	}
	hasLookups, cheap := true, true
	if s.onlyLookups {
		hasLookups, cheap = s.lookups(node)
	}
	if !hasLookups {
		return node
	} else if cheap {
		if remote := s.trySend(node, ordered, limited); remote != nil {
			return remote
		}
	}
	switch n := node.(type) {
	case *plan.Join:
		if s.toAll && !s.onlyLookups && isPlainJoin(n) {
			return s.regroup(n, limited)
		}
		ordered = false
	case *plan.Aggregate:
		if split := s.splitAggregate(n); split != nil {
			return split
		}
		ordered = false
	case *plan.Sort:
		ordered = false
	case *plan.Window, *plan.Unique:
		ordered = true
	case *plan.Limit:
		limited = true
	}
	plan.MapInputs(node, func(input plan.Node) plan.Node { return s.visit(input, ordered, limited) })
	return node
}

// trySend returns what computes a node on the shards, or nil.
func (s *sender) trySend(node plan.Node, ordered, limited bool) plan.Node {
	if !isWorthSending(node) || yieldsRowIDs(node) || !s.toAll && !props.Outer(node).Empty() { // that may yet be unnested
		return nil
	}
	p := s.of(node)
	switch locks := plan.Any(node, func(n plan.Node) bool { _, ok := n.(*plan.LockRows); return ok }); {
	case p.reach == nowhere && s.toAll:
		s.note(p.obstacle)
		return nil
	case !p.readsShards() || p.shards == nil || locks && (limited || p.reach != oneShard):
		return nil
	case p.reach == eachShard && (!s.toAll || ordered && props.Ordering(node) != nil && !endsInWindow(node) || props.Volatile(node)):
		return nil
	case p.reach == eachShard && s.multipliesRows(node):
		s.note("a join yields more rows than it reads")
		return nil
	}
	return s.sendWhole(node, p)
}

// sendWhole is send for a tree as it stands.
func (s *sender) sendWhole(node plan.Node, p placement) plan.Node {
	return s.send(node, p, func(l *localizer) plan.Node { return l.node(node) }, node.Columns(), true)
}

// isWorthSending leaves the plain scan of one table to later passes, which can also send it keys, and keep part of its filter here.
// A select list is sent only for its subqueries.
func isWorthSending(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Scan, *plan.Project, *plan.Filter:
		if filter, ok := n.(*plan.Filter); ok && isWorthSending(filter.Input) {
			return true
		}
		return slices.ContainsFunc(plan.Subqueries(n), func(s *plan.Subquery) bool { return len(s.Params) > 0 || readsDistributed(s.Input) })
	case *plan.ProjectSet, *plan.Modify:
		return false
	}
	return true
}

// yieldsRowIDs reports whether rows are to be changed or locked by what is above a node.
func yieldsRowIDs(node plan.Node) bool {
	columns, locked := plan.ColumnSet(node), expr.Set{}
	for _, below := range plan.Nodes(node) {
		switch n := below.(type) {
		case *plan.LockRows:
			for _, lock := range n.Locks {
				locked.Add(lock.RowID.ID)
			}
		case *plan.Scan:
			if i := slices.Index(n.Positions, plan.RowIDPosition); i >= 0 && columns.Has(n.Vars[i].ID) && !locked.Has(n.Vars[i].ID) {
				return true
			}
		}
	}
	return false
}

// endsInWindow reports whether a node is in order only because a window needed that.
func endsInWindow(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Window:
		return true
	case *plan.Project, *plan.Filter:
		return endsInWindow(plan.Inputs(n)[0])
	}
	return false
}

// multipliesRows reports whether a tree yields many more rows than it reads from the shards, so that it costs less to fetch those.
func (s *sender) multipliesRows(node plan.Node) bool {
	const worth = 4
	read := 0.0
	plan.Any(node, func(n plan.Node) bool {
		if isDistributedScan(n) {
			read += s.Rows(n)
		}
		return false
	})
	return s.Rows(node) > worth*read+fewKeys
}

func (s *sender) note(reason string) { noteNotSent(s.Context, reason) }

// noteNotSent keeps a reason for EXPLAIN.
func noteNotSent(c *pass.Context, reason string) {
	if reason != "" && !slices.Contains(c.Statement.NotSent, reason) {
		c.Statement.NotSent = append(c.Statement.NotSent, reason)
	}
}

// send returns the foreign scans that compute a tree at its placement, or nil if a server declines. build makes the tree for some shards.
// If merges is set, each server gets one statement, unless a run may rule some of its shards out.
func (s *sender) send(node plan.Node, p placement, build func(*localizer) plan.Node, columns []expr.Var, merges bool) plan.Node {
	if mayLeakWithin(node) {
		s.note("row-level security must come before a condition that can fail")
		return nil
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(v expr.Var) bool { return isLockedRowID(node, v) })
	scans := 0
	plan.Any(node, func(n plan.Node) bool {
		if isDistributedScan(n) {
			scans++
			merges = merges && !prunesAtRunTime(s.Context, n.(*plan.Scan))
		}
		return false
	})
	all, readsCopies := &plan.Append{Vars: columns}, false
	for _, shards := range byServer(p.table, p.shards, merges && s.Enabled(pass.MergeShards)) {
		server, union := p.table.Shards[shards[0]].Server, &plan.Append{Vars: columns}
		// With one distributed table, the server can join all its shards to the reference tables at once.
		for some := range slices.Chunk(shards, map[bool]int{true: len(shards), false: 1}[scans == 1]) {
			l := &localizer{placer: s.placer, shards: some, server: server, whole: p, ctes: map[*plan.CTE]bool{}}
			if union.Inputs = append(union.Inputs, build(l)); l.failed {
				return nil
			}
			readsCopies = readsCopies || l.readsCopies
		}
		tree := plan.Node(union)
		if len(union.Inputs) == 1 {
			tree = union.Inputs[0]
		}
		remote := ask(s.Context, catalog.Get[*catalog.Server](s.Catalog, server), tree, columns)
		if remote == nil {
			s.note(obstacleIn(s.Context, catalog.Get[*catalog.Server](s.Catalog, server), tree))
			return nil
		}
		all.Inputs = append(all.Inputs, remote)
	}
	s.Statement.ReadsCopies = s.Statement.ReadsCopies || readsCopies
	return plan.Flatten(all)
}

func isLockedRowID(node plan.Node, v expr.Var) bool {
	return plan.Any(node, func(node plan.Node) bool {
		n, ok := node.(*plan.LockRows)
		return ok && slices.ContainsFunc(n.Locks, func(lock plan.RowLock) bool { return lock.RowID.ID == v.ID })
	})
}

// mayLeakWithin is mayLeak for a tree whose subqueries are sent too. A server may turn those into joins.
func mayLeakWithin(tree plan.Node) bool {
	secured := func(n plan.Node) bool { scan, _ := n.(*plan.Scan); return scan != nil && scan.Secured }
	return plan.Any(tree, secured) && plan.Any(tree, func(n plan.Node) bool {
		return len(plan.Subqueries(n)) > 0 && !secured(n) && plan.Any(tree, func(n plan.Node) bool {
			return !secured(n) && slices.ContainsFunc(plan.Exprs(n), func(e *expr.Expr) bool { return !e.Leakproof() })
		})
	})
}

// byServer lists the marked shards of a table: one by one, or together if they are on one server.
func byServer(table *plan.Relation, marked []bool, together bool) (groups [][]int) {
	place := map[types.OID]int{}
	for i, shard := range table.Shards {
		if at, met := place[shard.Server]; marked[i] && met && together {
			groups[at] = append(groups[at], i)
		} else if marked[i] {
			place[shard.Server], groups = len(groups), append(groups, []int{i})
		}
	}
	return groups
}

// prunesAtRunTime reports whether a scan of a distributed table has a condition on its key whose value only a run knows.
func prunesAtRunTime(c *pass.Context, scan *plan.Scan) bool {
	table := scan.Relation
	return slices.ContainsFunc(access.NewPruning(table, []*expr.Expr{distributionColumn(scan)}, scan.Filter).Values, func(e *expr.Expr) bool { return knownOnlyToRun(c, e) })
}

// obstacleIn names the first part of a tree that a server cannot compute.
func obstacleIn(c *pass.Context, server *catalog.Server, tree plan.Node) string {
	for _, node := range plan.SentNodes(tree) {
		for _, e := range plan.Exprs(node) {
			if _, projects := node.(*plan.Project); !projects || e.Op != expr.Column {
				if reason := obstacle(c, server, e); reason != "" {
					return reason
				}
			}
		}
	}
	return "no statement of a shard can say it"
}

// obstacle names the innermost part of an expression that a server cannot compute, or is empty.
func obstacle(c *pass.Context, server *catalog.Server, e *expr.Expr) string {
	if e.Op == expr.Nested || c.Pushdown(server).CanEvaluate(server, e) {
		return ""
	}
	for _, arg := range e.Args {
		if reason := obstacle(c, server, arg); reason != "" {
			return reason
		}
	}
	what := "a value of type " + e.Type.String()
	if e.HasOp(expr.Nested) {
		return ""
	} else if e.Func != nil && e.Func.Op != "" {
		what = "operator " + e.Func.Op
	} else if e.Func != nil && e.Func.Name != "" {
		what = "function " + e.Func.Name
	} else if len(e.Args) == 1 {
		what = "a cast to " + e.Type.String()
	}
	return "server " + server.Name + " may not compute " + what + " as we do"
}
