package optimizer

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
)

// joinItem is one of the relations that are being put in order.
type joinItem struct {
	node    plan.Node
	columns expr.Set
	rows    float64
}

type joinCondition struct {
	*expr.Expr
	columns expr.Set
	// class is 0, or numbers the columns that are all equal. One condition of a class is enough for a join.
	class int
}

// planJoins orders each group of inner joins, and picks the method of every join.
func (o *optimizer) planJoins(node plan.Node) plan.Node {
	if o.stopped() {
		return node
	}
	join, _ := node.(*plan.Join)
	if join == nil || !reorderable(join) || !o.enabled(ReorderJoins) {
		mapInputs(node, o.planJoins)
		if join != nil && !o.stopped() {
			return o.implementJoin(join, 0)
		}
		return node
	}
	var items []joinItem
	var conditions []joinCondition
	var collect func(plan.Node)
	collect = func(node plan.Node) {
		if join, _ := node.(*plan.Join); join != nil && reorderable(join) {
			collect(join.Left)
			collect(join.Right)
			for _, e := range join.On {
				conditions = append(conditions, joinCondition{Expr: e, columns: expr.Columns(e)})
			}
			return
		}
		node = o.planJoins(node)
		items = append(items, joinItem{node, columnsOf(node), o.rows(node)})
	}
	collect(join)
	if len(items) > 2 {
		conditions = addImplied(items, conditions)
	}
	for len(items) > 1 && !o.stopped() {
		items, conditions = o.joinCheapest(items, conditions)
	}
	return items[0].node
}

func reorderable(n *plan.Join) bool {
	return n.Kind == plan.Inner && len(n.Params) == 0 && !slices.ContainsFunc(n.On, (*expr.Expr).Volatile)
}

// maxExhaustive is the most items among which every pair is tried.
var maxExhaustive = threshold.Of(80, 2)

// joinCheapest joins the two items whose join is smallest. It makes a cross join only if no condition links any two.
func (o *optimizer) joinCheapest(items []joinItem, conditions []joinCondition) ([]joinItem, []joinCondition) {
	var a, b int
	rows, linked := math.Inf(1), false
	// Trying every pair takes cubic time. Among very many items, the first is joined to its best partner.
	for i := 0; i < len(items) && (i == 0 || len(items) <= maxExhaustive); i++ {
		touching, _ := partitionBy(conditions, func(c joinCondition) bool { return c.columns.Meets(items[i].columns) })
		for j := i + 1; j < len(items); j++ {
			on, _ := partitionBy(touching, func(c joinCondition) bool {
				return c.columns.Meets(items[j].columns) && c.columns.Within(items[i].columns.Union(items[j].columns))
			})
			if linked && len(on) == 0 {
				continue
			}
			if size := items[i].rows * items[j].rows * o.joinShare(oneOfEachClass(on)); size < rows || b == 0 || !linked && len(on) > 0 {
				a, b, rows, linked = i, j, size, len(on) > 0
			}
		}
	}
	columns := items[a].columns.Union(items[b].columns)
	on, rest := partitionBy(conditions, func(c joinCondition) bool { return c.columns.Within(columns) })
	join := &plan.Join{Left: items[a].node, Right: items[b].node, On: oneOfEachClass(on)}
	items[a] = joinItem{o.implementJoin(join, 0), columns, max(1, rows)}
	return slices.Delete(items, b, b+1), rest
}

// implementJoin picks the way to run a join, whose inputs are partitions at some depth of their trees.
func (o *optimizer) implementJoin(n *plan.Join, depth int) plan.Node {
	if parts := o.joinPartitions(n, depth); parts != nil {
		return parts
	}
	o.chooseMethod(n, o.rows(n.Left), o.rows(n.Right))
	return n
}

func swap(n *plan.Join) { n.Kind, n.Left, n.Right = n.Kind.Swapped(), n.Right, n.Left }

// worthSwapping is a number of rows.
var worthSwapping = threshold.Of[float64](64, 1)

// chooseMethod looks up each left row in an index if there are few, and otherwise holds the smaller side in memory.
func (o *optimizer) chooseMethod(n *plan.Join, leftRows, rightRows float64) {
	if len(n.Params) > 0 || o.useIndex(n, leftRows) {
		return
	}
	swap(n)
	if o.useIndex(n, rightRows) {
		return
	}
	// Small inputs keep their order, which people expect of small results.
	if leftRows >= rightRows || rightRows < worthSwapping {
		swap(n)
	}
	left, right := columnsOf(n.Left), columnsOf(n.Right)
	n.Keyed, n.On = partitionBy(n.On, func(e *expr.Expr) bool {
		leftKey, rightKey := joinKeys(e, left, right)
		if leftKey == nil || !o.Settings.EnableHashjoin && !o.Settings.EnableMergejoin && o.Settings.EnableNestloop {
			return false
		}
		n.LeftKeys = append(n.LeftKeys, leftKey)
		n.RightKeys = append(n.RightKeys, rightKey)
		return true
	})
	// A hash join is the faster, even where indexes give the order.
	if n.Merge = len(n.Keyed) > 0 && !o.Settings.EnableHashjoin && o.Settings.EnableMergejoin; n.Merge {
		n.Left, n.Right = o.sorted(n.Left, plan.Ascending(n.LeftKeys)), o.sorted(n.Right, plan.Ascending(n.RightKeys))
	}
}

func (o *optimizer) sorted(node plan.Node, keys []plan.SortKey) plan.Node {
	if o.scanInOrder(node, keys, math.Inf(1)) {
		return node
	}
	return &plan.Sort{Input: node, Keys: keys}
}

const hashSetupCost = 2 * seekCost

// useIndex makes the right side, if it is a table, run for each left row with the join's keys as its filter.
// Of a partitioned table, each partition needs an index.
func (o *optimizer) useIndex(n *plan.Join, leftRows float64) bool {
	tables := []plan.Node{n.Right}
	if all, ok := n.Right.(*plan.Append); ok {
		tables = all.Inputs
	}
	if !o.Settings.EnableNestloop || !slices.Contains([]plan.JoinKind{plan.Inner, plan.Left, plan.Semi, plan.Anti}, n.Kind) ||
		slices.ContainsFunc(tables, func(table plan.Node) bool {
			scan, _ := table.(*plan.Scan)
			return scan == nil || len(scan.Relation.Indexes) == 0
		}) {
		return false
	}
	lookup := *n
	conditions := o.parameterize(&lookup)
	var probes []plan.Node
	var cost, rows float64
	for _, table := range tables {
		probe := *table.(*plan.Scan)
		probe.Filter = slices.Concat(probe.Filter, conditions)
		access, own := o.bestIndex(&probe)
		if access == nil || !slices.ContainsFunc(access.Conditions, func(e *expr.Expr) bool { return e.Has(plan.ReadsOuter(lookup.Params)) }) {
			return false
		}
		if len(probe.Path) > 0 && len(newPruning(probe.Path[0].Table, probe.Path[0].Keys, conditions).Values) > 0 {
			own /= float64(len(tables))
		}
		probe.Index = access
		probes, cost, rows = append(probes, &probe), cost+own, rows+o.Statistics.Rows(probe.Relation)
	}
	// A scan below a hash join drops most rows by their key alone, and so costs no more than a bare one.
	if (o.Settings.EnableHashjoin || o.Settings.EnableMergejoin) && leftRows*cost > hashSetupCost+rows {
		return false
	}
	lookup.Right = flatten(&plan.Append{Vars: n.Right.Columns(), Inputs: probes})
	*n = lookup
	return true
}

// parameterize gives a join a parameter for each left key, and returns the conditions that the right input must then meet.
func (o *optimizer) parameterize(n *plan.Join) (conditions []*expr.Expr) {
	left, right := columnsOf(n.Left), columnsOf(n.Right)
	_, n.On = partitionBy(n.On, func(e *expr.Expr) bool {
		leftKey, _ := joinKeys(e, left, right)
		if leftKey == nil || hasSubquery(e) {
			return false
		}
		param := o.names.For(leftKey)
		n.Params = append(n.Params, param)
		n.Args = append(n.Args, leftKey)
		conditions = append(conditions, e.MapArgs(func(arg *expr.Expr) *expr.Expr {
			if arg == leftKey {
				return param.OuterExpr()
			}
			return arg
		}))
		return true
	})
	return conditions
}
