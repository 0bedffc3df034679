package extend

import (
	"math"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/server/internal/extend/relationkey"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/optimizer/joinorder"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/settings"
)

func estimator(given testbed.Estimator) (e engine.Estimator) {
	if given.Rows != nil {
		e.Rows = func(c *pass.Context, n plan.Node, guess float64) float64 {
			c.WantParamsIf(true) // a key has the values, and not $1
			r, ok := relationOf(c.Names, n, guess)
			if !ok {
				return guess
			}
			rows := given.Rows(values{c.Settings}, r)
			if math.IsNaN(rows) || math.IsInf(rows, 0) {
				c.Fail(pgerr.Internal(`estimator "%s" gave %v rows for %s`, c.Settings.Estimator, rows, r.Key))
				return guess
			}
			return rows
		}
	}
	if given.Observe != nil {
		e.Observe = func(statement *plan.Statement, v *settings.Values, counts map[plan.Node]explain.TrueCount) {
			plan.Any(statement.Root, func(n plan.Node) bool {
				if count := counts[n]; count.Exact {
					if r, ok := relationOf(statement.Names, n, statement.Estimate(n)); ok {
						given.Observe(values{v}, r, count.Rows)
					}
				}
				return false
			})
		}
	}
	return e
}

// relationOf describes a node that changes the number of rows, unless that differs from one outer row to the next.
func relationOf(names *plan.Names, n plan.Node, guess float64) (r testbed.Relation, ok bool) {
	switch n := n.(type) {
	case *plan.Scan, *plan.ForeignScan, *plan.Filter, *plan.Join, *plan.Unique:
	case *plan.Aggregate:
		if n.Phase.YieldsStates() { // that depends on the workers
			return r, false
		}
	default:
		return r, false
	}
	if !props.Outer(n).Empty() {
		return r, false
	}
	r.Key, r.Tables = relationkey.Of(names, n)
	r.Rows = guess
	return r, true
}

func joinOrder(given testbed.JoinOrder) joinorder.Search {
	return func(g *joinorder.Graph, leaves []*joinorder.Tree) *joinorder.Tree {
		best, _ := given(joinGraph{values{g.Settings}, g, leaves}).(joinTree)
		return best.Tree
	}
}

type joinGraph struct {
	values
	graph  *joinorder.Graph
	leaves []*joinorder.Tree
}

type joinTree struct {
	*joinorder.Tree
	graph *joinorder.Graph
}

func (t joinTree) Node() testbed.Node { return node{t.graph.Build(t.Tree), t.graph.Context} }

func (g joinGraph) wrap(t *joinorder.Tree) testbed.JoinTree {
	if t == nil {
		return nil
	}
	return joinTree{t, g.graph}
}

func (g joinGraph) Leaves() []testbed.JoinTree { return convert(g.leaves, g.wrap) }

func (g joinGraph) Join(a, b testbed.JoinTree) testbed.JoinTree {
	return g.wrap(g.graph.Join(a.(joinTree).Tree, b.(joinTree).Tree, true))
}

func (g joinGraph) Linked(a, b testbed.JoinTree) bool {
	return g.graph.Join(a.(joinTree).Tree, b.(joinTree).Tree, false) != nil
}

func (g joinGraph) Cheapest(trees ...testbed.JoinTree) testbed.JoinTree {
	return g.wrap(joinorder.Cheapest(g.graph, convert(trees, func(t testbed.JoinTree) *joinorder.Tree { return t.(joinTree).Tree })))
}
