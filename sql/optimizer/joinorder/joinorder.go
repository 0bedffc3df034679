// Package joinorder chooses the order of joins, by cost: exhaustively for a few inputs, and greedily until there are that few.
// Inner joins can go in any order. The right side of a left, semi or anti join can be joined at any
// time after the inputs that its condition reads, and only as a whole.
// It is not offered as API.
package joinorder

import (
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
)

// Search returns a join of all of some trees. It may return nil once the statement has stopped.
type Search func(g *Graph, trees []*Tree) *Tree

// Order puts each group of joins in the order that a search finds. It chooses no methods, but reckons with them.
func Order(c *pass.Context, node plan.Node, search Search) plan.Node {
	if c.Stopped() {
		return node
	} else if !reorderable(node) {
		plan.MapInputs(node, func(input plan.Node) plan.Node { return Order(c, input, search) })
		return node
	}
	g := newGraph(c, node, search)
	if c.Stopped() {
		return node
	}
	best := search(g, g.Leaves())
	if best == nil || bits.OnesCount64(uint64(best.inputs)) != len(g.inputs) {
		if !c.Stopped() {
			c.Fail(pgerr.Internal(`join order "%s" did not join all the inputs`, c.Settings.JoinOrder))
		}
		return node
	}
	return g.Build(best)
}

// Cheapest is the built-in Search. It returns nil if the trees cannot be joined without others.
func Cheapest(g *Graph, trees []*Tree) *Tree {
	for len(trees) > maxExhaustive && !g.Stopped() {
		trees = g.joinCheapestPair(trees)
	}
	if len(trees) == 0 || g.Stopped() {
		return nil
	}
	return g.search(trees)
}

// maxExhaustive is the most inputs for which every order is tried. That takes 3^n steps.
var maxExhaustive = threshold.Of(11, 2)

// joinCheapestPair is one greedy step. It makes a cross join only if no condition links any two trees.
func (g *Graph) joinCheapestPair(trees []*Tree) []*Tree {
	var best *Tree
	var first, second int
	added := func(t *Tree) float64 { return t.cost - t.left.cost - t.right.cost }
	for _, crossing := range []bool{false, true} {
		for i := 0; i < len(trees) && (best == nil || !crossing); i++ {
			for j := i + 1; j < len(trees); j++ {
				if t, ok := g.join(trees[i], trees[j], 0, crossing); ok && (best == nil || t.rows+added(&t)/100 < best.rows+added(best)/100) {
					best, first, second = &t, i, j
				}
			}
		}
	}
	if best == nil {
		return nil
	}
	trees[first] = best
	return slices.Delete(trees, second, second+1)
}

// search finds the best join of some trees by dynamic programming: the best for a set joins the best for two of its parts.
func (g *Graph) search(trees []*Tree) *Tree {
	best := make([]*Tree, 1<<len(trees))
	for _, crossing := range []bool{false, true} {
		for i, t := range trees {
			best[1<<i] = t
		}
		for set := 3; set < len(best); set++ {
			lowest, rows := set&-set, 0.0
			// The part with the first input goes left, so that ties keep the order as it was written.
			for rest := (set - lowest - 1) & (set - lowest); set != lowest; rest = (rest - 1) & (set - lowest) {
				if left, right := best[lowest|rest], best[set-lowest-rest]; left != nil && right != nil {
					if t, ok := g.join(left, right, rows, crossing); ok && (rows == 0 || t.cost < best[set].cost*0.999) {
						best[set], rows = new(t), t.rows
					}
				}
				if rest == 0 {
					break
				}
			}
		}
		if best[len(best)-1] != nil {
			break
		}
	}
	return best[len(best)-1]
}
