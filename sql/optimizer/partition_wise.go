package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
)

// placements lists what is known of the partition that a node's rows are in, at some depth of a partition tree.
// A join of like partitions has a placement for each side that it never fills with NULLs.
func placements(node plan.Node, depth int) []plan.Placement {
	switch n := node.(type) {
	case *plan.Scan:
		return n.Path[min(depth, len(n.Path)):min(depth+1, len(n.Path))]
	case *plan.Filter, *plan.Project:
		return placements(plan.Inputs(n)[0], depth)
	case *plan.Join:
		switch n.Kind {
		case plan.Inner:
			return slices.Concat(placements(n.Left, depth), placements(n.Right, depth))
		case plan.Left, plan.Semi, plan.Anti:
			return placements(n.Left, depth)
		case plan.Right, plan.RightSemi, plan.RightAnti:
			return placements(n.Right, depth)
		}
	}
	return nil
}

// division is the inputs of an Append, sorted into the partitions of one table.
type division struct {
	table *plan.Relation
	keys  []*expr.Expr
	vars  []expr.Var
	parts [][]plan.Node
}

// divisions lists the ways in which all of a node's rows are partitioned.
func divisions(node plan.Node, depth int) (all []division) {
	inputs := []plan.Node{node}
	if n, ok := node.(*plan.Append); ok {
		inputs = n.Inputs
	}
next:
	for _, first := range placements(inputs[0], depth) {
		d := division{table: first.Table, keys: first.Keys, vars: node.Columns(), parts: make([][]plan.Node, len(first.Table.Partitions))}
		for _, input := range inputs {
			own := placements(input, depth)
			at := slices.IndexFunc(own, func(p plan.Placement) bool { return p.Table == d.table && slices.Equal(p.Keys, d.keys) })
			if at < 0 || slices.Contains(d.keys, nil) {
				continue next
			}
			d.parts[own[at].Partition] = append(d.parts[own[at].Partition], input)
		}
		all = append(all, d)
	}
	return all
}

func (d division) part(i int) plan.Node {
	return flatten(&plan.Append{Vars: d.vars, Inputs: d.parts[i]})
}

// repeatable reports whether a node's own expressions can be planned, and computed, once for each partition.
func repeatable(node plan.Node) bool {
	return !slices.ContainsFunc(plan.Exprs(node), func(e *expr.Expr) bool { return e.NeedsSession() || hasSubquery(e) })
}

// coPartitioned finds divisions of two inputs that have the same bounds, and keys which the conditions equate.
// Then a row can only match rows of its own partition. partner maps the left partitions to the right ones.
func (o *optimizer) coPartitioned(left, right plan.Node, on []*expr.Expr, depth int) (l, r division, partner []int) {
	if !o.Settings.EnablePartitionwiseJoin {
		return l, r, nil
	}
	for _, l = range divisions(left, depth) {
		for _, r = range divisions(right, depth) {
			if slices.EqualFunc(l.keys, r.keys, func(a, b *expr.Expr) bool { return equated(a, b, on) }) {
				if partner = l.table.Scheme.Counterparts(r.table.Scheme); partner != nil {
					return l, r, partner
				}
			}
		}
	}
	return l, r, nil
}

func equated(a, b *expr.Expr, conditions []*expr.Expr) bool {
	return slices.ContainsFunc(conditions, func(e *expr.Expr) bool {
		compare, other := e.Versus(a.Equal)
		return compare == builtin.Equal && other.Bare().Equal(b)
	})
}

// joinPartitions returns the Append of the joins of like partitions, or nil if the inputs are not partitioned alike.
// Each join's hash table is smaller, and two partitions on one server can be joined there.
func (o *optimizer) joinPartitions(n *plan.Join, depth int) plan.Node {
	l, r, partner := o.coPartitioned(n.Left, n.Right, n.On, depth)
	if partner == nil || len(n.Params) > 0 || !repeatable(n) {
		return nil
	}
	all := &plan.Append{Vars: n.Columns()}
	for _, i := range l.table.Scheme.Order() {
		noLeft, noRight := l.parts[i] == nil, r.parts[partner[i]] == nil
		if noLeft && (noRight || !n.Kind.KeepsUnmatchedRight()) || noRight && !n.Kind.KeepsUnmatchedLeft() {
			continue
		}
		join := &plan.Join{Kind: n.Kind, Left: l.part(i), Right: r.part(partner[i]), On: slices.Clone(n.On), Needed: n.Needed}
		all.Inputs = append(all.Inputs, o.implementJoin(join, depth+1))
	}
	return flatten(all)
}

// manyGroups make it worth grouping local partitions one by one.
var manyGroups = threshold.Of[float64](20000, 2)

// aggregatePartitions finishes the groups of each partition apart, if no group can span two.
// That lets a server do all of the work, and keeps each hash table small.
func (o *optimizer) aggregatePartitions(node plan.Node) plan.Node {
	n, _ := node.(*plan.Aggregate)
	if n == nil || !o.Settings.EnablePartitionwiseAggregate || !repeatable(n) {
		return node
	}
	for _, d := range divisions(n.Input, 0) {
		if _, several := n.Input.(*plan.Append); !several || slices.ContainsFunc(d.keys, func(key *expr.Expr) bool {
			return !slices.ContainsFunc(n.Keys, func(e *expr.Expr) bool { return e.Bare().Equal(key) })
		}) || !scansForeignTable(n) && o.rows(n) < manyGroups {
			continue
		}
		all := &plan.Append{Vars: n.Columns()}
		for _, i := range d.table.Scheme.Order() {
			if d.parts[i] != nil {
				all.Inputs = append(all.Inputs,
					&plan.Aggregate{Input: d.part(i), Keys: slices.Clone(n.Keys), KeyVars: n.KeyVars, Calls: slices.Clone(n.Calls)})
			}
		}
		return flatten(all)
	}
	return node
}

func scansForeignTable(node plan.Node) bool {
	return plan.Any(node, func(n plan.Node) bool {
		scan, ok := n.(*plan.Scan)
		return ok && scan.Relation.Kind == catalog.Foreign
	})
}
