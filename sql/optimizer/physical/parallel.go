package physical

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/threshold"
)

// AddWorkers gives workers to a query that runs once.
func AddWorkers(c *pass.Context, root plan.Node) plan.Node {
	if !c.Query.Once {
		return root
	}
	return parallelize(c, root, false)
}

// parallelize puts a Gather over each part of a plan that reads enough rows. Below a LIMIT,
// where limited is set, the first rows may be all that is read.
func parallelize(c *pass.Context, node plan.Node, limited bool) plan.Node {
	// What a serializable transaction reads is noted on its own goroutine.
	if c.Settings.MaxParallelWorkersPerGather == 0 || c.Settings.Isolation == settings.Serializable {
		return node
	}
	switch n := node.(type) {
	case *plan.Aggregate:
		limited = false
		if !workerSafe(c, n) || !worthWorkers(c, n.Input) {
			break
		}
		if n.Phase.YieldsStates() {
			divide(c, n.Input)
			return gather(c, n)
		} else if shuffles(c, n) {
			divide(c, n)
			return gather(c, n)
		} else if n.Splittable() {
			divide(c, n.Input)
			n.Input = gather(c, c.Split(n)(n.Input))
			return n
		} else if splitsByArguments(n) {
			divide(c, n.Input)
			partial := c.Split(n)(n.Input).(*plan.Aggregate)
			partial.Parallel, n.Input = true, gather(c, partial)
			return n
		}
	case *plan.Sort:
		limited = false
		if workerSafe(c, n) && worthWorkers(c, n.Input) {
			divide(c, n.Input)
			gather := gather(c, n)
			gather.Keys = slices.Clone(n.Keys)
			return gather
		}
	case *plan.Unique:
		if sort := sortsFewer(c, n); sort != nil {
			return sort
		}
	case *plan.Append:
		if appendMode(c) == settings.AppendUnderGather && props.ReadsServers(n) && divisibleRows(c, n) > 0 {
			divide(c, n)
			return gather(c, n)
		}
	case *plan.Limit:
		limited = true
	case *plan.LockRows:
		return node
	case *plan.RecursiveUnion:
		n.Start = parallelize(c, n.Start, limited)
		return n
	}
	if !limited && doesWork(node) && worthWorkers(c, node) {
		divide(c, node)
		return gather(c, node)
	}
	if window, ok := node.(*plan.Window); ok && len(window.Partition) > 0 {
		props.KeepOrder(window, 0) // a Gather below it would interleave its partitions
	}
	if join, ok := node.(*plan.Join); ok && len(join.Params) > 0 {
		join.Left = parallelize(c, join.Left, limited)
	} else {
		plan.MapInputs(node, func(input plan.Node) plan.Node { return parallelize(c, input, limited) })
	}
	return node
}

// shuffles reports whether workers should each finish some of an aggregate's groups. They do if one
// could not keep up with them, or if the aggregate has no partial form but is indifferent to the order of its rows.
func shuffles(c *pass.Context, n *plan.Aggregate) bool {
	const costPerGroup = 3        // in rows
	if n.Phase != plan.Complete { // its input has few rows for each group
		return n.Phase == plan.Final && len(n.Keys) > 0 && c.Large(costPerGroup*c.Rows(n)) && !props.ReadsServers(n)
	}
	return len(n.Keys) > 0 && (!n.Splittable() || c.Large(costPerGroup*c.Rows(n))) &&
		!slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
			return !call.Distinct && len(call.Order) == 0 && len(call.Call.Func.Aggregate.State) == 0
		})
}

// sortsFewer has workers take the first row of each group before the rows are put in order, if that leaves few. Otherwise it returns nil.
func sortsFewer(c *pass.Context, n *plan.Unique) plan.Node {
	sort, _ := n.Input.(*plan.Sort)
	if sort == nil || !groupsBy(sort, n.Keys) || !props.Repeatable(sort) || !workerSafe(c, sort) || !worthWorkers(c, sort.Input) || c.Rows(n) > c.Rows(sort)/2 {
		return nil
	}
	divide(c, sort.Input)
	sort.Grouping, sort.Parallel = len(n.Keys), true
	keys := sort.Keys[:len(n.Keys)]
	gather := gather(c, &plan.Sort{Input: n, Keys: slices.Clone(keys)})
	gather.Keys = slices.Clone(keys)
	return gather
}

// partitioningSort returns the Sort below a window, if workers that traded rows by its Grouping would each have whole partitions.
func partitioningSort(c *pass.Context, n *plan.Window) *plan.Sort {
	sort, _ := props.OrderSource(n).(*plan.Sort)
	if sort == nil || sort.Grouping == 0 {
		return nil
	}
	for node := plan.Node(n); workerSafe(c, node) && !plan.OwnEffects(node).Has(expr.Volatile); node = plan.Inputs(node)[0] {
		switch n := node.(type) {
		case *plan.Sort:
			return n
		case *plan.Window:
			if !containsAll(n.Partition, plan.KeyExprs(sort.Keys[:sort.Grouping])) {
				return nil
			}
		case *plan.Project, *plan.Filter:
		default:
			return nil
		}
	}
	return nil
}

// splitsByArguments reports whether an aggregate with no keys has partial results, provided that equal arguments of a DISTINCT call meet.
func splitsByArguments(n *plan.Aggregate) bool {
	return len(n.Keys) == 0 && n.Phase == plan.Complete && !plan.OwnEffects(n).Has(expr.Volatile) &&
		!slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
			return len(call.Order) > 0 || call.Distinct && call.ShowsOrder() || len(call.Call.Func.Aggregate.State) == 0
		})
}

func gather(c *pass.Context, node plan.Node) *plan.Gather {
	return &plan.Gather{Input: node, Workers: c.Settings.MaxParallelWorkersPerGather}
}

// doesWork reports whether a node does enough with each row to repay handing the result between goroutines.
func doesWork(node plan.Node) bool {
	return plan.Any(node, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Scan:
			return len(n.Filter) > 0
		case *plan.Join, *plan.Filter, *plan.Aggregate, *plan.Window, *plan.Custom:
			return true
		}
		return false
	})
}

// localOnly reports whether a tree can run away from the connection's goroutine.
func localOnly(c *pass.Context, node plan.Node) bool {
	return !props.Volatile(node) && !plan.Any(node, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.ForeignScan, *plan.CTEScan, *plan.CopySource:
			return true
		case *plan.Scan:
			if n.Relation.Kind != catalog.Heap {
				return true
			}
		}
		return needsSession(c, node)
	})
}

// needsSession reports whether only the session's goroutine may compute a node's own expressions.
// Other goroutines have a copy of the session, which would not show what the statement itself changes.
func needsSession(c *pass.Context, node plan.Node) bool {
	effects := expr.EffectsOf(plan.Exprs(node)...)
	return effects.Has(expr.NeedsSession) || c.Statement.ChangesSession && effects.Has(expr.ReadsSession)
}

// workerSafe reports whether a node's own expressions can be computed in a worker.
func workerSafe(c *pass.Context, node plan.Node) bool {
	return !needsSession(c, node) &&
		!slices.ContainsFunc(plan.Subqueries(node), func(s *plan.Subquery) bool { return !localOnly(c, s.Input) })
}

// divisibleRows estimates the rows that workers would share if they ran copies of a node, or returns 0 if they cannot.
func divisibleRows(c *pass.Context, node plan.Node) (rows float64) {
	if !workerSafe(c, node) {
		return 0
	}
	switch n := node.(type) {
	case *plan.Scan:
		if n.Index == nil && n.Relation.Kind == catalog.Heap {
			return max(1, c.Statistics.Rows(n.Relation))
		}
	case *plan.CTEScan:
		if with := n.CTE.Definition; with != nil && !props.Volatile(with.Query) {
			return c.Rows(n)
		}
	case *plan.Filter, *plan.Project, *plan.ProjectSet:
		return divisibleRows(c, plan.Inputs(n)[0])
	case *plan.Window:
		if sort := partitioningSort(c, n); sort != nil {
			return divisibleRows(c, sort.Input)
		}
	case *plan.Custom:
		if n.Streams {
			return divisibleRows(c, n.Inputs[0])
		}
	case *plan.Aggregate:
		if n.Phase.YieldsStates() || shuffles(c, n) {
			return divisibleRows(c, n.Input)
		}
	case *plan.Join:
		if n.Method != plan.MergeJoin && n.Method != plan.HashAlternatives && (len(n.Params) == 0 || localOnly(c, n.Right)) {
			return divisibleRows(c, n.Left)
		}
	case *plan.Append:
		for _, input := range n.Inputs {
			if sharesRemote(c, input) {
				rows += c.Rows(input)
			} else if rows += divisibleRows(c, input); !localOnly(c, input) {
				return 0
			}
		}
		return rows
	}
	return 0
}

// sharesRemote reports whether an input of a parallel Append would run in the background, for all workers to read.
func sharesRemote(c *pass.Context, input plan.Node) bool {
	return appendMode(c) >= settings.AppendUnderGather && asyncCapable(c, input)
}

func worthWorkers(c *pass.Context, node plan.Node) bool {
	rows := divisibleRows(c, node)
	return rows > 0 && (c.Large(rows) || appendMode(c) == settings.AppendUnderGather && props.ReadsServers(node))
}

// cachedGroups is about how many groups stay in a processor's cache.
var cachedGroups = threshold.Of[float64](1<<15, 4)

// worthPartial reports whether each worker should group its own rows before they share the groups.
// That must make fewer rows, and with few groups at hand at a time.
func worthPartial(c *pass.Context, n *plan.Aggregate) bool {
	return n.Splittable() && c.Rows(n) < c.Rows(n.Input)/2 && (c.Rows(n) <= cachedGroups || c.Clustered(n.Input, n.Keys))
}

// divide makes the copies of a divisible node share its rows.
func divide(c *pass.Context, node plan.Node) {
	switch n := node.(type) {
	case *plan.Scan:
		n.Parallel = true
	case *plan.CTEScan:
		n.Parallel = true
	case *plan.Sort: // below a window
		n.Parallel = true
		divide(c, n.Input)
	case *plan.Aggregate:
		reduces := worthPartial(c, n)
		divide(c, n.Input)
		if reduces {
			n.Input = c.Split(n)(n.Input)
		}
		n.Parallel = !n.Phase.YieldsStates()
	case *plan.Join:
		divide(c, n.Left)
		if len(n.Params) == 0 {
			n.Parallel, n.Right = true, parallelize(c, n.Right, false)
		}
	case *plan.Append:
		n.Parallel, n.Whole = true, make([]bool, len(n.Inputs))
		for i, input := range n.Inputs {
			if n.Whole[i] = divisibleRows(c, input) == 0; !n.Whole[i] {
				divide(c, input)
			}
		}
	default:
		divide(c, plan.Inputs(n)[0])
	}
}
