package optimizer

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// Costs are in rows of a sequential scan, which are very cheap.
const (
	seekCost  = 400
	fetchCost = 60
)

// longScan is a number of rows.
var longScan = threshold.Of[float64](20000, 2)

// chooseAccess picks the index for a scan, and lets a LIMIT cut short the sort or the scan below it.
func (o *optimizer) chooseAccess(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		if n.Index != nil {
			break
		}
		// A key lookup always takes its index, so that the plan stays good as the table grows.
		access, cost := o.bestIndex(n)
		if access != nil && (access.Exact() || !o.Settings.EnableSeqscan || cost < o.Statistics.Rows(n.Relation)) {
			n.Index = access
		}
		// Beside a long scan, planning again with the values costs nothing. A shard may have an index, and does that for itself.
		o.sensitive = o.sensitive ||
			n.Index == nil && n.Relation.Kind != catalog.Foreign && hasParam(n.Filter) && o.Statistics.Rows(n.Relation) > longScan
	case *plan.Limit:
		o.limitSort(n)
	case *plan.Aggregate:
		o.extremeByIndex(n)
	}
	return node
}

// usable reports whether an index has every row that a scan's filter passes.
func (o *optimizer) usable(scan *plan.Scan, ix *plan.Index) bool {
	if !o.Settings.EnableIndexscan || ix.Storage == 0 {
		return false
	}
	if ix.Predicate != nil || slices.ContainsFunc(ix.Keys, func(key plan.SortKey) bool { return key.Expr.Op != expr.Column }) {
		o.sensitive = o.sensitive || hasParam(scan.Filter)
	}
	if ix.Predicate == nil {
		return true
	}
	predicate := scan.Localize(ix.Predicate)
	return predicate != nil && expr.Implies(scan.Filter, o.simplify(predicate))
}

func hasParam(exprs []*expr.Expr) bool {
	return slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.HasOp(expr.Param) })
}

func (o *optimizer) bestIndex(scan *plan.Scan) (best *plan.IndexAccess, cost float64) {
	cost = math.Inf(1)
	for _, ix := range scan.Relation.Indexes {
		if !o.usable(scan, ix) {
			continue
		}
		access := o.matchIndex(scan, ix)
		if len(access.Conditions) == 0 && ix.Predicate == nil {
			continue
		}
		if own := o.indexCost(scan, access); own < cost {
			best, cost = access, own
		}
	}
	return best, cost
}

func (o *optimizer) indexCost(scan *plan.Scan, access *plan.IndexAccess) float64 {
	if access.Exact() {
		return seekCost
	}
	seeks, conditions := 1.0, access.Conditions
	for _, equal := range access.Equal {
		seeks *= float64(max(1, len(equal.Values)))
	}
	if access.Predicate != nil {
		conditions = append(slices.Clone(conditions), scan.Localize(access.Predicate))
	}
	return seeks*seekCost + max(1, o.Statistics.Rows(scan.Relation)*o.share(conditions...))*fetchCost
}

// keyValues reads a condition as a list of the values that a key may have.
func keyValues(e, key *expr.Expr) (plan.KeyValues, bool) {
	if compare, value := e.Versus(key.Equal); compare == builtin.Equal && value.Fixed() {
		return plan.KeyValues{Values: []*expr.Expr{value}}, true
	}
	switch {
	case len(e.Args) == 0:
	case e.Op == expr.IsNull && e.Args[0].Bare().Equal(key):
		return plan.KeyValues{IsNull: true}, true
	case (e.Op == expr.In || e.Op == expr.AnyOf) && e.Func.Compare == builtin.Equal && e.Args[0].Bare().Equal(key):
		return plan.KeyValues{Values: slices.Clone(e.Args[1:]), Array: e.Op == expr.AnyOf}, e.WithArgs(e.Args[1:]...).Fixed()
	case e.Op == expr.Or:
		var all plan.KeyValues
		for _, arg := range e.Args {
			some, ok := keyValues(arg, key)
			if !ok || some.IsNull || some.Array {
				return all, false
			}
			all.Values = append(all.Values, some.Values...)
		}
		return all, true
	case e.Op == expr.Not && e.Args[0].Equal(key):
		return plan.KeyValues{Values: []*expr.Expr{expr.NewBool(false)}}, true
	}
	return plan.KeyValues{Values: []*expr.Expr{expr.NewBool(true)}}, e.Equal(key)
}

func (o *optimizer) localKey(scan *plan.Scan, key *expr.Expr) *expr.Expr {
	if key = scan.Localize(key); key == nil {
		return nil
	}
	return o.simplify(key).Bare()
}

func (o *optimizer) matchIndex(scan *plan.Scan, ix *plan.Index) *plan.IndexAccess {
	access, lists := &plan.IndexAccess{Index: ix}, 0
nextKey:
	for _, indexKey := range ix.Keys {
		key := o.localKey(scan, indexKey.Expr)
		if key == nil {
			break
		}
		for _, e := range scan.Filter {
			// One list at most, or the spans would multiply.
			if values, ok := keyValues(e, key); ok && (values.Single() || lists == 0) {
				if !values.Single() {
					lists++
				}
				access.Equal = append(access.Equal, values)
				access.Conditions = append(access.Conditions, e)
				continue nextKey
			}
		}
		for _, e := range scan.Filter {
			if compare, value := e.Versus(key.Equal); compare != 0 && compare != builtin.NotEqual && value.Fixed() {
				access.Range = append(access.Range, plan.KeyBound{Compare: compare, Value: value})
				access.Conditions = append(access.Conditions, e)
			}
		}
		break
	}
	return access
}

// orderedBy reports whether reading an index gives rows in the order of keys, and sets its direction if so.
func (o *optimizer) orderedBy(scan *plan.Scan, access *plan.IndexAccess, keys []plan.SortKey) bool {
	decided := false
	for i := 0; i < len(access.Keys) && len(keys) > 0; i++ {
		fixed, key, want := i < len(access.Equal) && access.Equal[i].Single(), access.Keys[i], keys[0]
		if !want.Expr.Bare().Equal(o.localKey(scan, key.Expr)) {
			if fixed {
				continue
			}
			return false
		}
		keys = keys[1:]
		if fixed {
			continue
		}
		backward := want.Descending != key.Descending
		if decided && backward != access.Backward || (want.NullsFirst != key.NullsFirst) != backward && !notNull(scan, want.Expr) {
			return false
		}
		access.Backward, decided = backward, true
	}
	return len(keys) == 0
}

func notNull(scan *plan.Scan, e *expr.Expr) bool {
	i := expr.Position(scan.Vars, e.ID)
	if e.Op == expr.Column && scan.Positions[i] >= 0 && scan.Relation.Columns[scan.Positions[i]].NotNull {
		return true
	}
	return expr.Implies(scan.Filter, expr.New(expr.IsNotNull, types.Bool, e))
}

// scanInOrder makes a node that is a scan yield its rows in order, if that is the cheapest way to its first rows.
func (o *optimizer) scanInOrder(node plan.Node, keys []plan.SortKey, wanted float64) bool {
	if project, ok := node.(*plan.Project); ok {
		keys = slices.Clone(keys)
		for i := range keys {
			keys[i].Expr = keys[i].Expr.Substitute(project.Vars, project.Exprs)
		}
		node = project.Input
	}
	scan, _ := node.(*plan.Scan)
	if scan == nil || !o.enabled(UseIndexOrder) {
		return false
	}
	for _, ix := range scan.Relation.Indexes {
		if access := o.matchIndex(scan, ix); o.usable(scan, ix) && o.orderedBy(scan, access, keys) {
			const sortCostPerRow = 10
			rows := o.rows(scan)
			other := o.Statistics.Rows(scan.Relation)
			if scan.Index != nil {
				other = o.indexCost(scan, scan.Index)
			}
			if o.indexCost(scan, access)*min(1, wanted/rows) <= other+rows*sortCostPerRow ||
				!o.Settings.EnableSeqscan || !o.Settings.EnableSort {
				scan.Index = access
				return true
			}
		}
	}
	return false
}

func (o *optimizer) limitSort(n *plan.Limit) {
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
	o.sensitive = o.sensitive || len(plan.Inputs(sort.Input)) == 0 && !scansForeignTable(sort) && hasParam(plan.Exprs(n))
	if o.scanInOrder(sort.Input, sort.Keys, rowsWanted(n.Count, n.Offset)) {
		*input = sort.Input
	} else if !locks && n.Ties == nil && o.enabled(BoundSorts) && n.Count.Fixed() && (n.Offset == nil || n.Offset.Fixed()) {
		sort.Bound = []*expr.Expr{n.Count}
		if n.Offset != nil {
			sort.Bound = append(sort.Bound, n.Offset)
		}
	}
}

// extremeByIndex feeds a lone min or max just the first row of an index.
func (o *optimizer) extremeByIndex(n *plan.Aggregate) {
	scan, _ := n.Input.(*plan.Scan)
	if scan == nil || len(n.Keys) > 0 || len(n.Calls) != 1 || n.Calls[0].Filter != nil || len(scan.Relation.Indexes) == 0 {
		return
	}
	call := n.Calls[0].Call
	if call.Func.Name != "min" && call.Func.Name != "max" {
		return
	}
	probe := *scan
	probe.Filter = append(slices.Clone(scan.Filter), expr.New(expr.IsNotNull, types.Bool, call.Args[0].Bare()))
	key := plan.SortKey{Expr: call.Args[0], Direction: types.Direction{Descending: call.Func.Name == "max"}}
	if o.scanInOrder(&probe, []plan.SortKey{key}, 1) {
		n.Input = &plan.Limit{Input: &probe, Count: expr.NewInt8(1)}
	}
}
