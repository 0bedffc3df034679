package unnest

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
)

// joinBias scales the cost of running a subquery for each row. Tests raise it, so that small tables get joins too.
var joinBias = threshold.Of[float64](1, 1e9)

// Costs, in rows of a sequential scan.
const (
	// runCost is that of starting a subquery once, and roundTripCost that of doing so on a shard.
	runCost       = 300
	roundTripCost = 200_000
	// joinSetUpCost, joinedRowCost and groupedRowCost are those of the join: for nothing, for each outer row and for each inner one.
	joinSetUpCost  = 20000
	joinedRowCost  = 30
	groupedRowCost = 2
	// pairCost is that of a pair of an outer value and an inner row, which the join makes and then groups or sorts.
	pairCost = 20
)

// cheaperAsJoin weighs a join against a run of the subquery for each outer row. Runs win if the rows are few, if an index
// finds what each needs, or if each stops at its first match where the join would make all. stops says that one row is enough.
func (o *outer) cheaperAsJoin(body plan.Node, params []expr.Var, stops bool) bool {
	var conditions []*expr.Expr
	var scans []*plan.Scan
	var order []plan.SortKey
	for _, node := range plan.Nodes(body) {
		switch n := node.(type) {
		case *plan.Scan:
			scans = append(scans, n)
		case *plan.Filter:
			conditions = append(conditions, expr.Conjuncts(n.Conditions...)...)
		case *plan.Join:
			conditions = append(conditions, n.On...)
		case *plan.Limit:
			stops, order = n.Count != nil, props.Ordering(n)
		case *plan.Aggregate, *plan.Window: // it reads all its rows, whatever is above it
			stops = false
		}
	}
	whole, outerRows := access.TableRows(o.Context, body), o.Rows(o.node)
	run, pairs := runCost+whole, 0.0
	for _, scan := range scans {
		own, _ := expr.Partition(conditions, plan.Within(scan))
		probe, rows := plan.Shallow(scan), o.Statistics.Rows(scan.Relation)
		probe.Filter = slices.Concat(scan.Filter, own)
		run += min(0, o.costOfRun(probe, len(scans) > 1, stops, order)-rows)
		// With only equalities, an inner row meets one outer value. Otherwise it meets all that have its keys.
		ties, _ := expr.Partition(probe.Filter, readsOuter(params))
		if keys, others := expr.Partition(ties, hashable); len(others) > 0 {
			pairs += outerRows * rows * o.ScanSelectivity(probe, keys...)
		}
	}
	runs := min(outerRows, o.wanted)
	if o.ReadsServers(body) { // a guess that the outer rows are few is not worth the risk
		return outerRows*roundTripCost*joinBias > pairs*pairCost
	}
	return whole > 0 && runs*run*joinBias > joinSetUpCost+outerRows*joinedRowCost+whole*groupedRowCost+pairs*pairCost
}

// costOfRun is that of one scan in one run of a subquery, or infinity if it reads its whole table.
func (o *outer) costOfRun(scan *plan.Scan, joined, stops bool, order []plan.SortKey) float64 {
	const lookups, pageRows = 20, 2048
	cost := access.Cheapest(o.Context, scan).Cost
	switch {
	case joined && len(scan.Relation.Indexes) > 0 && props.Outer(scan).Empty(): // it may be reached through its index
		return min(cost, lookups*access.SeekCost)
	case joined || !stops:
		return cost
	case len(order) == 0:
		return min(cost, pageRows+lookups*o.Statistics.Rows(scan.Relation)/o.Rows(scan))
	case access.InOrder(o.Context, scan, order, 1):
		return min(cost, lookups*access.SeekCost)
	}
	return cost
}

// hashable reports whether a condition that ties a subquery to the outer row can be a join's key.
func hashable(e *expr.Expr) bool {
	if e.Op == expr.Or {
		return !slices.ContainsFunc(e.Args, func(branch *expr.Expr) bool { return !hashable(branch) })
	}
	return (e.Comparison() == builtin.Equal || e.Op == expr.NotDistinct) && e.Args[0].HasOp(expr.Column) != e.Args[1].HasOp(expr.Column)
}
