package joinorder

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// Costs for each row, in rows of a sequential scan.
const (
	probeCost  = 2
	outputCost = 4
	// pairCost is that of trying a pair, where there is no equality to hash on.
	pairCost = 3
	// transferCost is that of fetching a row from another server.
	transferCost = 100
)

// Tree is one way to join some inputs.
type Tree struct {
	inputs      inputSet
	left, right *Tree
	rows, cost  float64
	width       float64
	// neighbors, equated and colocated are those of all its inputs.
	neighbors, equated, colocated inputSet
	// remote is set while other servers can compute all of it.
	remote bool
}

// Leaves returns a tree for each input.
func (g *Graph) Leaves() (trees []*Tree) {
	for i, in := range g.inputs {
		trees = append(trees, &Tree{inputs: 1 << i, rows: max(1, g.Rows(in.node)), cost: access.TableRows(g.Context, in.node), width: estimate.Width(in.node),
			neighbors: in.neighbors, equated: in.equated, colocated: in.colocated, remote: props.ReadsServers(in.node)})
	}
	return trees
}

// dependent returns the input that a tree is, if that is the right side of a left, semi or anti join.
func (g *Graph) dependent(t *Tree) *input {
	if in := &g.inputs[bits.TrailingZeros64(uint64(t.inputs))]; t.left == nil && in.kind != plan.Inner {
		return in
	}
	return nil
}

// Rows is the estimate of what it yields.
func (t *Tree) Rows() float64 { return t.rows }

// Cost is that of its joins and scans, in rows of a sequential scan.
func (t *Tree) Cost() float64 { return t.cost }

// Join returns the join of two trees, or nil if they overlap or that would change the answer. Unless crossing is set, a condition must link them.
func (g *Graph) Join(left, right *Tree, crossing bool) *Tree {
	if left.inputs&right.inputs == 0 {
		if t, ok := g.join(left, right, 0, crossing); ok {
			return &t
		}
	}
	return nil
}

// join costs the join of two trees, if it is allowed. rows is 0, or else what another join of the same inputs was found to yield.
func (g *Graph) join(left, right *Tree, rows float64, crossing bool) (t Tree, ok bool) {
	if g.dependent(left) != nil {
		left, right = right, left
	}
	dependent := g.dependent(right)
	if dependent != nil && (g.dependent(left) != nil || !dependent.required.within(left.inputs)) ||
		dependent == nil && !crossing && left.neighbors&right.inputs == 0 {
		return t, false
	}
	g.terms = g.terms[:0]
	keyed := left.equated&right.inputs != 0
	if rows == 0 || !keyed { // most joins are of a set that has been met, and need no look at their conditions
		for e := range g.newlyMet(left.inputs, right.inputs) {
			g.terms, keyed = append(g.terms, e.Term), keyed || e.KeyValues > 0 || e.Op == expr.Or
		}
	}
	growth := right.rows
	if dependent != nil {
		growth, keyed = dependent.growth, dependent.keyed
	} else if len(g.terms) == 0 && !keyed && !crossing {
		return t, false
	}
	t = Tree{inputs: left.inputs | right.inputs, left: left, right: right, rows: cmp.Or(rows, max(1, left.rows*growth*estimate.Combine(g.terms))),
		neighbors: left.neighbors | right.neighbors, equated: left.equated | right.equated, colocated: left.colocated | right.colocated,
		width: left.width + right.width}
	if g.Correct != nil && rows == 0 {
		t.rows = max(1, g.Correct(g.Build(new(t)), t.rows))
	}
	t.remote = left.remote && right.remote && left.colocated&right.inputs != 0
	t.cost = left.cost + right.cost + pairCost*left.rows*right.rows
	if keyed {
		t.cost = left.cost + right.cost + min(hashCost(left, right), hashCost(right, left))
	}
	if t.cost = g.byLookups(left, right, t.cost); dependent == nil {
		t.cost = g.byLookups(right, left, t.cost)
	}
	t.cost += outputCost * t.rows
	for _, side := range []*Tree{left, right} {
		if side.remote && !t.remote {
			t.cost += transferCost * side.rows
		}
	}
	return t, true
}

func hashCost(probe, build *Tree) float64 {
	return probeCost*probe.rows + estimate.BuildCost(build.rows, build.width)
}

// newlyMet yields the conditions that the join of two sets of inputs can test, and neither set can. Of a class it yields one.
// A condition that reads one input or none is tested at the first join that can.
func (g *Graph) newlyMet(left, right inputSet) iter.Seq[*edge] {
	tested := func(e *edge, set inputSet) bool { return set&(set-1) != 0 && cmp.Or(e.inputs, 1).within(set) }
	return func(yield func(*edge) bool) {
		var classes [maxClass * 2]int
		seen := classes[:0]
		for i := range g.edges {
			e := &g.edges[i]
			if !tested(e, left|right) || tested(e, left) || tested(e, right) || e.class != 0 && slices.Contains(seen, e.class) {
				continue
			} else if e.class != 0 {
				seen = append(seen, e.class)
			}
			if !yield(e) {
				return
			}
		}
	}
}

// byLookups returns the cost of searching a table's indexes for each outer row, if that is less than another cost.
func (g *Graph) byLookups(outer, table *Tree, other float64) float64 {
	in := &g.inputs[bits.TrailingZeros64(uint64(table.inputs))]
	known := outer.inputs & in.indexed
	if table.left != nil || known == 0 || outer.cost+outer.rows*access.SeekCost >= other {
		return other
	}
	if in.lookups == nil {
		in.lookups = map[inputSet]float64{}
	}
	cost, ok := in.lookups[known]
	if !ok {
		columns := &plan.Values{}
		for i := range known.each {
			columns.Vars = append(columns.Vars, g.inputs[i].node.Columns()...)
		}
		join := &plan.Join{Left: columns, Right: in.node, On: in.on}
		for i := range g.edges {
			if e := &g.edges[i]; in.kind == plan.Inner && e.inputs&table.inputs != 0 && e.inputs.within(known|table.inputs) {
				join.On = append(join.On, e.Expr)
			}
		}
		var lookup *plan.Join
		if lookup, cost = access.Lookup(g.Context, join); lookup == nil {
			cost = math.Inf(1)
		}
		in.lookups[known] = cost
	}
	return min(other, outer.cost+outer.rows*cost)
}

// Build makes the nodes of a tree.
func (g *Graph) Build(t *Tree) plan.Node {
	if t.left == nil {
		return g.inputs[bits.TrailingZeros64(uint64(t.inputs))].node
	}
	join := &plan.Join{Left: g.Build(t.left), Right: g.Build(t.right)}
	var conditions []*expr.Expr
	for e := range g.newlyMet(t.left.inputs, t.right.inputs) {
		conditions = append(conditions, e.Expr)
	}
	if in := g.dependent(t.right); in != nil {
		join.Kind, join.On = in.kind, in.on
		return plan.NewFilter(join, conditions)
	}
	join.On = conditions
	return join
}
