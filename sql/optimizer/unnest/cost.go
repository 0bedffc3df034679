package unnest

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
)

// joinBias scales the cost of running a subquery for each row. Tests raise it, so that small tables get joins too.
var joinBias = threshold.Of[float64](1, 1e9)

// Costs, in rows of a sequential scan.
const (
	// runCost is that of starting a subquery once.
	runCost = 300
	// joinSetUpCost, joinedRowCost and groupedRowCost are those of the join, for nothing, for each outer row and for each inner one.
	joinSetUpCost  = 20000
	joinedRowCost  = 30
	groupedRowCost = 2
)

// cheaperAsJoin weighs a join against a run of the subquery for each outer row. A run wins if the rows are few, or an index finds what it needs.
func (o *outer) cheaperAsJoin(body plan.Node, params []expr.Var) bool {
	if ReadsServers(o.Context, body) { // each run would be a round trip
		return true
	}
	var conditions []*expr.Expr
	var scans []*plan.Scan
	for _, node := range plan.Nodes(body) {
		switch n := node.(type) {
		case *plan.Scan:
			scans = append(scans, n)
		case *plan.Filter:
			conditions = append(conditions, expr.Conjuncts(n.Conditions...)...)
		case *plan.Join:
			conditions = append(conditions, n.On...)
		}
	}
	whole, each, keyed := access.TableRows(o.Context, body), float64(runCost), false
	for _, scan := range scans {
		own, _ := expr.Partition(conditions, plan.Within(scan))
		probe := plan.Shallow(scan)
		probe.Filter = slices.Concat(scan.Filter, own)
		keyed = keyed || slices.ContainsFunc(probe.Filter, equatesOuter(params))
		each += min(0, o.costOfRun(probe, len(scans) > 1)-o.Statistics.Rows(scan.Relation))
	}
	// With no equality, the join too would try every pair of rows.
	if !keyed && !slices.ContainsFunc(conditions, equatesOuter(params)) && joinBias == 1 {
		return false
	}
	rows := min(o.Rows(o.node), o.wanted)
	return whole > 0 && rows*(each+whole)*joinBias > joinSetUpCost+o.Rows(o.node)*joinedRowCost+whole*groupedRowCost
}

// costOfRun is that of one scan in one run of a subquery. A table that is joined there may be reached through its index.
func (o *outer) costOfRun(scan *plan.Scan, joined bool) float64 {
	const lookups = 20
	cost := access.Cheapest(o.Context, scan).Cost
	if joined && len(scan.Relation.Indexes) > 0 && props.Outer(scan).Empty() {
		cost = min(cost, lookups*access.SeekCost)
	}
	return cost
}

func equatesOuter(params []expr.Var) func(*expr.Expr) bool {
	return func(e *expr.Expr) bool {
		return e.Comparison() == builtin.Equal && e.Has(plan.ReadsOuter(params)) && e.HasOp(expr.Column)
	}
}

// ReadsServers is props.ReadsServers for a tree whose partitioned tables have yet to be replaced by their partitions.
func ReadsServers(c *pass.Context, node plan.Node) bool {
	return plan.Any(node, func(node plan.Node) bool {
		scan, ok := node.(*plan.Scan)
		return ok && slices.ContainsFunc(c.Catalog.Family(scan.Relation.Table), func(t *catalog.Table) bool { return t.Kind == catalog.Foreign })
	})
}
