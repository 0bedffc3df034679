package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/typing"
)

func (o *optimizer) splittable(n *plan.Aggregate) bool {
	return n.Phase == plan.Complete && !slices.ContainsFunc(plan.Exprs(n), (*expr.Expr).Volatile) &&
		!slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
			return call.Distinct || len(call.Order) > 0 || len(call.Call.Func.Aggregate.State) == 0
		})
}

// split makes n the Final phase, and returns the maker of its Partial one. The caller sets n's input.
func (o *optimizer) split(n *plan.Aggregate) (partial func(plan.Node) plan.Node) {
	for i := range n.Calls {
		call := &n.Calls[i]
		for _, t := range call.Call.Func.Aggregate.State {
			t, err := typing.ActualIn(call.Call, t)
			o.fail(err)
			call.State = append(call.State, o.names.New(t, plan.Label{Expr: call.Call}))
		}
	}
	keys := n.Keys
	n.Phase, n.Keys = plan.Final, expr.Exprs(n.KeyVars)
	return func(input plan.Node) plan.Node {
		return &plan.Aggregate{
			Input:   input,
			Keys:    slices.Clone(keys),
			KeyVars: n.KeyVars,
			Calls:   slices.Clone(n.Calls),
			Phase:   plan.Partial,
		}
	}
}

// parallelize puts a Gather over each part of a plan that reads enough rows. Below a LIMIT,
// where limited is set, the first rows may be all that is read.
func (o *optimizer) parallelize(node plan.Node, limited bool) plan.Node {
	// What a serializable transaction reads is noted on its own goroutine.
	if o.Settings.MaxParallelWorkersPerGather == 0 || o.Settings.Isolation == settings.Serializable {
		return node
	}
	switch n := node.(type) {
	case *plan.Aggregate:
		limited = false
		if !o.workerSafe(n) || !o.worthWorkers(n.Input) {
			break
		}
		if n.Phase == plan.Partial {
			o.divide(n.Input)
			return o.gather(n)
		} else if o.shuffles(n) {
			o.divide(n)
			return o.gather(n)
		} else if o.splittable(n) {
			o.divide(n.Input)
			n.Input = o.gather(o.split(n)(n.Input))
			return n
		}
	case *plan.Sort:
		limited = false
		if o.workerSafe(n) && o.worthWorkers(n.Input) {
			o.divide(n.Input)
			gather := o.gather(n)
			gather.Keys = slices.Clone(n.Keys)
			return gather
		}
	case *plan.Append:
		if o.appendMode() == settings.AppendUnderGather && hasForeign(n) && o.divisibleRows(n) > 0 {
			o.divide(n)
			return o.gather(n)
		}
	case *plan.Limit:
		limited = true
	case *plan.LockRows:
		return node
	case *plan.RecursiveUnion:
		n.Start = o.parallelize(n.Start, limited)
		return n
	}
	if !limited && filters(node) && o.worthWorkers(node) {
		o.divide(node)
		return o.gather(node)
	}
	if join, ok := node.(*plan.Join); ok && len(join.Params) > 0 {
		join.Left = o.parallelize(join.Left, limited)
	} else {
		mapInputs(node, func(input plan.Node) plan.Node { return o.parallelize(input, limited) })
	}
	return node
}

// shuffles reports whether workers should each finish some of an aggregate's groups. They do if one
// could not keep up with them, or if the aggregate has no partial form but is indifferent to the order of its rows.
func (o *optimizer) shuffles(n *plan.Aggregate) bool {
	const costPerGroup = 3 // in rows
	return n.Phase == plan.Complete && len(n.Keys) > 0 && (!o.splittable(n) || o.large(costPerGroup*o.rows(n))) &&
		!slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
			return !call.Distinct && len(call.Order) == 0 && len(call.Call.Func.Aggregate.State) == 0
		})
}

func (o *optimizer) gather(node plan.Node) *plan.Gather {
	return &plan.Gather{Input: node, Workers: o.Settings.MaxParallelWorkersPerGather}
}

// filters reports whether a node does enough with each row to repay handing the result between goroutines.
func filters(node plan.Node) bool {
	return plan.Any(node, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Scan:
			return len(n.Filter) > 0
		case *plan.Join, *plan.Filter, *plan.Aggregate, *plan.Custom:
			return true
		}
		return false
	})
}

// localOnly reports whether a tree can run away from the connection's goroutine.
func (o *optimizer) localOnly(node plan.Node) bool {
	return plan.Volatility(node) != builtin.Volatile && !plan.Any(node, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.ForeignScan, *plan.CTEScan, *plan.CopySource:
			return true
		case *plan.Scan:
			if n.Relation.Kind != catalog.Heap {
				return true
			}
		}
		return o.needsSession(node)
	})
}

// needsSession reports whether only the session's goroutine may compute a node's own expressions. It does not enter subqueries.
// Other goroutines have a copy of the session, which would not show what the statement itself changes.
func (o *optimizer) needsSession(node plan.Node) bool {
	return slices.ContainsFunc(plan.Exprs(node), func(e *expr.Expr) bool {
		return e.NeedsSession() || o.statement.ChangesSession && e.ReadsSession()
	})
}

// workerSafe reports whether a node's own expressions can be computed in a worker.
func (o *optimizer) workerSafe(node plan.Node) bool {
	return !o.needsSession(node) &&
		!slices.ContainsFunc(plan.Subqueries(node), func(s *plan.Subquery) bool { return !o.localOnly(s.Input) })
}

// divisibleRows estimates the rows that workers would share if they ran copies of a node, or returns 0 if they cannot.
func (o *optimizer) divisibleRows(node plan.Node) (rows float64) {
	if !o.workerSafe(node) {
		return 0
	}
	switch n := node.(type) {
	case *plan.Scan:
		if n.Index == nil && n.Relation.Kind == catalog.Heap {
			return max(1, o.Statistics.Rows(n.Relation))
		}
	case *plan.Filter, *plan.Project, *plan.ProjectSet:
		return o.divisibleRows(plan.Inputs(n)[0])
	case *plan.Custom:
		if n.Streams {
			return o.divisibleRows(n.Inputs[0])
		}
	case *plan.Aggregate:
		if o.shuffles(n) {
			return o.divisibleRows(n.Input)
		}
	case *plan.Join:
		if !n.Merge && (len(n.Params) == 0 || o.localOnly(n.Right)) {
			return o.divisibleRows(n.Left)
		}
	case *plan.Append:
		for _, input := range n.Inputs {
			if o.sharesRemote(input) {
				rows += o.rows(input)
			} else if rows += o.divisibleRows(input); !o.localOnly(input) {
				return 0
			}
		}
		return rows
	}
	return 0
}

// sharesRemote reports whether an input of a parallel Append would run in the background, for all workers to read.
func (o *optimizer) sharesRemote(input plan.Node) bool {
	return o.appendMode() >= settings.AppendUnderGather && o.asyncCapable(input)
}

func (o *optimizer) worthWorkers(node plan.Node) bool {
	rows := o.divisibleRows(node)
	return rows > 0 && (o.large(rows) || o.appendMode() == settings.AppendUnderGather && hasForeign(node))
}

// large reports whether so many rows repay the setting up of workers, or of anything else that makes each row cheaper.
func (o *optimizer) large(rows float64) bool {
	const bytesPerRow = 16
	return rows*bytesPerRow >= float64(o.Settings.MinParallelTableScanSize)
}

// divide makes the copies of a divisible node share its rows.
func (o *optimizer) divide(node plan.Node) {
	switch n := node.(type) {
	case *plan.Scan:
		n.Parallel = true
	case *plan.Aggregate:
		// Partial aggregation is wasted unless it makes fewer rows.
		reduces := o.splittable(n) && o.rows(n) < o.rows(n.Input)/2
		o.divide(n.Input)
		if reduces {
			n.Input = o.split(n)(n.Input)
		}
		n.Parallel = true
	case *plan.Join:
		o.divide(n.Left)
		if len(n.Params) == 0 {
			n.Parallel, n.Right = true, o.parallelize(n.Right, false)
		}
	case *plan.Append:
		n.Parallel, n.Whole = true, make([]bool, len(n.Inputs))
		for i, input := range n.Inputs {
			if n.Whole[i] = o.divisibleRows(input) == 0; !n.Whole[i] {
				o.divide(input)
			}
		}
	default:
		o.divide(plan.Inputs(n)[0])
	}
}
