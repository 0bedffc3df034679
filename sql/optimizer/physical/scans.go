package physical

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// longScan is the number of rows beside which planning again, with the values of the parameters, costs nothing.
var longScan = threshold.Of[float64](20000, 2)

// longQuery is the same for a statement of many joins, which takes longer to plan.
var longQuery = threshold.Of[float64](500_000, 50)

// ChooseIndexes picks the access path of each scan, and uses an index's order for a LIMIT, a min or a max.
func ChooseIndexes(c *pass.Context, node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		if n.Index != nil {
			break
		}
		// A key lookup always takes its index, so that the plan stays good as the table grows.
		path, rows := access.Cheapest(c, n), c.Statistics.Rows(n.Relation)
		if path.Node != nil && (path.Exact || !c.Settings.EnableSeqscan || path.Cost < rows) {
			return path.Node
		}
	case *plan.Limit:
		limitSort(c, n)
	case *plan.Aggregate:
		extremeByIndex(c, n)
	}
	return node
}

// NoteLongScans has a finished plan made again for the exact parameters, if it reads a large table whole and might gain from them.
// It is likely to if they filter that table. Those elsewhere can still decide the order of joins, or what is pushed into a CTE.
func NoteLongScans(c *pass.Context, root plan.Node) {
	var rows float64
	var hasParams bool
	filtered := plan.Any(root, func(node plan.Node) bool {
		hasParams = hasParams || expr.HasParam(plan.Exprs(node)...)
		n, _ := node.(*plan.Scan)
		if n == nil || n.Index != nil || n.IsForeign() { // a shard plans for itself
			return false
		}
		rows += c.Statistics.Rows(n.Relation)
		return (c.HasPeeked() || expr.HasParam(n.Filter...)) && c.Statistics.Rows(n.Relation) > longScan
	})
	c.WantParamsIf(filtered || hasParams && rows > longQuery)
}

// limitSort lets a LIMIT cut short the sort or the scan below it.
func limitSort(c *pass.Context, n *plan.Limit) {
	// Rows that fail to lock are not counted, so a sort below LockRows cannot be bounded.
	input := &n.Input
	lock, locks := n.Input.(*plan.LockRows)
	if locks {
		input = &lock.Input
	}
	sort, _ := (*input).(*plan.Sort)
	if sort == nil || n.Count == nil {
		return
	}
	wanted := estimate.RowsWanted(n.Count, n.Offset)
	if len(plan.Inputs(sort.Input)) == 0 && !props.ReadsServers(sort) {
		var ok bool
		wanted, ok = c.PeekAtLimit(n.Count, n.Offset)
		c.WantParamsIf(!ok)
	}
	if access.InOrder(c, sort.Input, sort.Keys, wanted) {
		*input = sort.Input
	} else if !locks && (n.Ties == nil || groupsBy(sort, n.Ties)) &&
		c.Enabled(pass.BoundSorts) && n.Count.Fixed() && (n.Offset == nil || n.Offset.Fixed()) {
		sort.Bound, sort.KeepsTies = []*expr.Expr{n.Count}, n.Ties != nil
		if n.Offset != nil {
			sort.Bound = append(sort.Bound, n.Offset)
		}
	}
}

// extremeByIndex feeds calls of min and max just the first row of an index for each. Another call's row does them no harm.
func extremeByIndex(c *pass.Context, n *plan.Aggregate) {
	scan, _ := n.Input.(*plan.Scan)
	if scan == nil || len(n.Keys) > 0 || len(n.Calls) == 0 || len(scan.Relation.Indexes) == 0 || n.Phase != plan.Complete ||
		len(n.Calls) > 1 && !props.Repeatable(scan) {
		return
	}
	firstRows := &plan.Append{Vars: scan.Vars}
	for _, call := range n.Calls {
		extreme := call.Call.Func.Aggregate.Extreme
		if extreme == 0 || call.Filter != nil {
			return
		}
		probe, value := plan.Shallow(scan), call.Call.Args[0]
		probe.Filter = append(slices.Clone(scan.Filter), expr.New(expr.IsNotNull, types.Bool, value.Bare()))
		if !access.InOrder(c, probe, []plan.SortKey{{Expr: value, Direction: types.Direction{Descending: extreme == builtin.Greater}}}, 1) {
			return
		}
		firstRows.Inputs = append(firstRows.Inputs, &plan.Limit{Input: probe, Count: expr.NewInt8(1)})
	}
	n.Input = plan.Flatten(firstRows)
}

// TrimScans keeps the columns that only a scan's filter reads from being copied by the nodes above it.
func TrimScans(_ *pass.Context, node plan.Node) plan.Node {
	if n, ok := node.(*plan.Scan); ok && n.Needed != nil && n.Index == nil {
		if vars := n.Needed.Filter(n.Vars); len(vars) < len(n.Vars) {
			return &plan.Project{Input: n, Vars: vars, Exprs: expr.Exprs(vars)}
		}
	}
	return node
}
