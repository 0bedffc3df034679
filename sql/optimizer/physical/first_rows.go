package physical

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
)

// walkRisk scales the cost of walking an index until enough rows have matched, since they may all be at its far end.
// Tests lower it, so that small tables are walked too.
var walkRisk = threshold.Of[float64](4, 0)

// WalkIndexes finds the first rows of a sorted join by reading one table in an index's order, and looking up each row's matches.
// If the index has only the first keys, the rows up to the last that ties on those are sorted, as in an incremental sort.
// A lone table whose index has all the keys is left to ChooseIndexes.
func WalkIndexes(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Limit)
	if n == nil || n.Count == nil || !props.Repeatable(n) {
		return node
	}
	// Rows that fail to lock are not counted, so below LockRows the walk cannot stop by itself.
	sorted := &n.Input
	lock, locks := n.Input.(*plan.LockRows)
	if locks {
		sorted = &lock.Input
	}
	sort, _ := (*sorted).(*plan.Sort)
	if sort == nil || !props.Repeatable(sort) {
		return node
	}
	tree, keys := &sort.Input, sort.Keys
	for project, ok := (*tree).(*plan.Project); ok && !plan.OwnEffects(project).Has(expr.Volatile); project, ok = (*tree).(*plan.Project) {
		tree, keys = &project.Input, project.KeysBelow(keys)
	}
	var joins joinList
	if len(keys) == 0 || props.ReadsServers(*tree) || !joins.add(*tree) {
		return node
	}
	scan, index, cost, width := joins.orderedInput(c, keys)
	whole := width == len(sort.Keys)
	if scan == nil || locks && !whole || whole && *tree == plan.Node(scan) {
		return node
	}
	first := plan.Shallow(scan)
	first.Index = index
	walk, each := joins.lookUp(c, scan, first)
	if walk == nil {
		return node
	}
	wanted, known := c.PeekAtLimit(n.Count, n.Offset)
	c.WantParamsIf(!known)
	rows, ties := c.Rows(*tree), plan.KeyExprs(keys[:width])
	if !whole {
		wanted += rows / c.Groups(*tree, ties)
	}
	// The other plan reads each table whole, or else finds all the rows by indexes.
	if cost += c.Rows(scan) * each; !joins.guessed {
		cost *= min(1, wanted/rows)
	}
	other := min(access.TableRows(c, *tree), rows*(access.FetchCost+each)) + rows*access.SortCost
	if cost*walkRisk > other && c.Settings.EnableSort {
		return node
	}
	if *tree = walk; whole {
		*sorted = sort.Input
	} else {
		*tree = &plan.Limit{Input: walk, Count: simplify.RowsReached(c, n), Ties: ties}
	}
	return node
}

// joinList is a tree of joins, taken apart so that it can start from any input of its inner joins.
type joinList struct {
	inputs     []plan.Node
	conditions []*expr.Expr
	// dependent are its left, semi and anti joins. Each may come anywhere after the inputs that its own conditions read.
	dependent []*plan.Join
	// guessed says that statistics cannot tell how many rows pass. A search for orphans may well find none, and so walk to the end.
	guessed bool
}

// add reports false if the order of the joins might show, as with a condition that can fail.
func (l *joinList) add(node plan.Node) bool {
	movable := props.Repeatable(node) && !slices.ContainsFunc(plan.Exprs(node), (*expr.Expr).FailsOnRows)
	switch n := node.(type) {
	case *plan.Filter:
		l.conditions, l.guessed = append(l.conditions, n.Conditions...), true
		return movable && l.add(n.Input)
	case *plan.Join:
		l.guessed = l.guessed || n.Kind == plan.Anti || n.Kind == plan.RightAnti || n.Kind != plan.Left && n.Kind != plan.Right &&
			slices.ContainsFunc(n.On, func(e *expr.Expr) bool { return e.Comparison() != builtin.Equal })
		if !movable || len(n.Params) > 0 {
			return false
		} else if n.Kind == plan.Inner {
			l.conditions = append(l.conditions, n.On...)
			return l.add(n.Left) && l.add(n.Right)
		}
		join := plan.Shallow(n)
		if n.Kind == plan.Right || n.Kind == plan.RightSemi || n.Kind == plan.RightAnti {
			join.Swap()
		}
		l.dependent = append(l.dependent, join)
		return n.Kind != plan.Full && !props.Volatile(join.Right) && l.add(join.Left)
	}
	l.inputs = append(l.inputs, node)
	return !props.Volatile(node)
}

// orderedInput finds the scan with an index on the most of the leading keys. cost is that of reading all its rows that way.
func (l *joinList) orderedInput(c *pass.Context, keys []plan.SortKey) (_ *plan.Scan, _ *plan.IndexAccess, cost float64, width int) {
	for width = len(keys); width > 0; width-- {
		for _, input := range l.inputs {
			if scan, ok := input.(*plan.Scan); ok && scan.Index == nil {
				if index, cost := access.Ordered(c, scan, keys[:width]); index != nil {
					return scan, index, cost, width
				}
			}
		}
	}
	return nil, nil, 0, 0
}

// lookUp joins all but one input to what stands for that one, by lookups, which keep its order. each is their cost for one of its rows.
// It returns nil if some input has no index to be found by. It uses up the list.
func (l *joinList) lookUp(c *pass.Context, start, tree plan.Node) (_ plan.Node, each float64) {
	l.inputs = slices.DeleteFunc(l.inputs, func(input plan.Node) bool { return input == start })
	for {
		var ready []*expr.Expr
		ready, l.conditions = expr.Partition(l.conditions, plan.Within(tree))
		if tree = plan.NewFilter(tree, ready); len(l.inputs)+len(l.dependent) == 0 {
			return tree, each
		}
		join, cost := l.takeNext(c, tree)
		if join == nil {
			return nil, 0
		}
		tree, each = join, each+cost
	}
}

// takeNext returns a lookup that can follow a tree, or nil. Inner joins come first, as they may drop rows.
func (l *joinList) takeNext(c *pass.Context, tree plan.Node) (*plan.Join, float64) {
	for i, input := range l.inputs {
		join := &plan.Join{Left: tree, Right: input}
		var later []*expr.Expr
		join.On, later = expr.Partition(l.conditions, plan.Within(join))
		if lookup, cost := access.Lookup(c, join); lookup != nil {
			l.inputs, l.conditions = slices.Delete(l.inputs, i, i+1), later
			return lookup, cost
		}
	}
	for i, join := range l.dependent {
		join.Left = tree
		if expr.Columns(join.On...).Within(plan.ColumnSet(tree).Union(plan.ColumnSet(join.Right))) {
			if lookup, cost := access.Lookup(c, join); lookup != nil {
				l.dependent = slices.Delete(l.dependent, i, i+1)
				return lookup, cost
			}
		}
	}
	return nil, 0
}
