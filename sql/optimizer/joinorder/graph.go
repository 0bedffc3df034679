package joinorder

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// inputSet has a bit for each input of a graph.
type inputSet uint64

const maxInputs = 64

func (s inputSet) within(other inputSet) bool { return s&^other == 0 }

// Graph is a group of joins taken apart: its inputs, and the conditions that link them.
type Graph struct {
	*pass.Context
	order  Search
	inputs []input
	edges  []edge
	// terms is scratch space.
	terms []estimate.Term
}

// input is a table, or any other node that is joined as a whole.
type input struct {
	node    plan.Node
	columns expr.Set
	// kind is Inner, unless it is the right side of another kind of join, which has the conditions on and must follow the required inputs.
	kind     plan.JoinKind
	on       []*expr.Expr
	required inputSet
	// growth is what that join multiplies the rows by, and keyed says that it has an equality.
	growth float64
	keyed  bool
	// neighbors share a condition with it. Of those, equated share an equality with it alone, indexed may lead to its indexes, and colocated are on its servers.
	neighbors, equated, indexed, colocated inputSet
	// lookups remembers the cost of finding a row's matches in it, by the indexed neighbors that the row has.
	lookups map[inputSet]float64
}

// edge is a condition of an inner join, or a filter above the joins.
type edge struct {
	*expr.Expr
	estimate.Term
	inputs inputSet
	// class is 0, or numbers the columns that are all equal. One condition of a class is enough for a join.
	class int
}

// reorderable reports whether a node is a join that can be taken apart, or a filter of one.
func reorderable(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Filter:
		return reorderable(n.Input) && !plan.OwnEffects(n).Has(expr.Volatile)
	case *plan.Join:
		return !n.Kind.KeepsUnmatchedRight() && len(n.Params) == 0 && !plan.OwnEffects(n).Has(expr.Volatile)
	}
	return false
}

func newGraph(c *pass.Context, root plan.Node, search Search) *Graph {
	g := &Graph{Context: c, order: search}
	g.collect(root, maxInputs)
	for i := range g.inputs {
		if in := &g.inputs[i]; in.kind != plan.Inner {
			// With no condition on the left, it stays above all that it was above.
			in.required = cmp.Or(g.inputsOf(in.on...)&^(1<<i), in.required)
			g.driveLookups(i)
		}
	}
	if len(g.inputs) > 2 {
		g.addImplied()
	}
	nodes, conditions := make([]plan.Node, len(g.inputs)), make([]*expr.Expr, len(g.edges))
	for i, in := range g.inputs {
		nodes[i] = in.node
	}
	for i, e := range g.edges {
		conditions[i] = e.Expr
	}
	for i, term := range c.Terms(nodes, conditions) {
		g.edges[i].Term, g.edges[i].inputs = term, g.inputsOf(conditions[i])
		g.link(&g.edges[i])
	}
	for i := range g.inputs {
		if g.inputs[i].kind != plan.Inner {
			g.describeDependent(i, nodes)
		}
	}
	return g
}

// collect adds no more than so many inputs. What does not fit is ordered apart.
func (g *Graph) collect(node plan.Node, room int) {
	if room < 2 || !reorderable(node) {
		g.add(node, input{})
		return
	}
	conditions := plan.Exprs(node)
	if filter, ok := node.(*plan.Filter); ok {
		g.collect(filter.Input, room)
	} else {
		join, first := node.(*plan.Join), len(g.inputs)
		g.collect(join.Left, room-1)
		if join.Kind != plan.Inner {
			g.add(join.Right, input{kind: join.Kind, on: join.On, required: 1<<len(g.inputs) - 1<<first})
			return
		}
		g.collect(join.Right, room-(len(g.inputs)-first))
	}
	for _, e := range conditions {
		g.edges = append(g.edges, edge{Expr: e})
	}
}

func (g *Graph) add(node plan.Node, in input) {
	in.node = Order(g.Context, node, g.order)
	in.columns = plan.ColumnSet(in.node)
	g.inputs = append(g.inputs, in)
}

// inputsOf returns the inputs whose columns some expressions read.
func (g *Graph) inputsOf(exprs ...*expr.Expr) (set inputSet) {
	columns := expr.Columns(exprs...)
	for i, in := range g.inputs {
		if in.columns.Meets(columns) {
			set |= 1 << i
		}
	}
	return set
}

// each yields the numbers of some inputs.
func (s inputSet) each(yield func(int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
	}
}

// link notes what a condition says of the inputs that it reads.
func (g *Graph) link(e *edge) {
	for i := range e.inputs.each {
		in, others := &g.inputs[i], e.inputs&^(1<<i)
		if in.neighbors |= others; others != 0 && access.MayLookUp(in.node) {
			in.indexed |= others
		}
		if bits.OnesCount64(uint64(others)) != 1 {
			continue
		} else if e.KeyValues > 0 {
			in.equated |= others
		}
		if colocated(in.node, g.inputs[bits.TrailingZeros64(uint64(others))].node, e.Expr) {
			in.colocated |= others
		}
	}
}

// colocated reports whether other servers could join two inputs on a condition, and send only the result.
func colocated(a, b plan.Node, condition *expr.Expr) bool {
	if !props.ReadsServers(a) {
		return false
	} else if server := props.Server(a); server != 0 && server == props.Server(b) {
		return true
	}
	_, _, partners := props.CoPartitioned(a, b, []*expr.Expr{condition}, 0)
	return partners != nil
}

func (g *Graph) describeDependent(i int, nodes []plan.Node) {
	in := &g.inputs[i]
	for _, e := range in.on {
		g.link(&edge{Expr: e, inputs: g.inputsOf(e)})
	}
	terms := g.Terms(nodes, in.on)
	in.keyed = slices.ContainsFunc(terms, func(t estimate.Term) bool { return t.KeyValues > 0 })
	if in.kind == plan.Left {
		in.growth = max(1, g.Rows(in.node)*estimate.Combine(terms))
	} else {
		in.growth = g.KeptFraction(in.kind, slices.Delete(slices.Clone(nodes), i, i+1), in.node, in.on)
	}
}

// driveLookups makes "id IN (SELECT …)" an inner join to the subquery's distinct values, if they are so few that an index should be searched for each.
func (g *Graph) driveLookups(i int) {
	in := &g.inputs[i]
	j := bits.TrailingZeros64(uint64(in.required))
	if in.kind != plan.Semi || in.required != 1<<j || g.inputs[j].kind != plan.Inner || !access.MayLookUp(g.inputs[j].node) {
		return
	}
	table, keys := &g.inputs[j], make([]*expr.Expr, len(in.on))
	for k, e := range in.on {
		if _, keys[k] = e.Equated(table.columns, in.columns); keys[k] == nil {
			return
		}
	}
	distinct := g.GroupBy(in.node, keys)
	join := &plan.Join{Left: distinct, Right: table.node}
	for k, e := range in.on {
		join.On = append(join.On, e.MapArgs(func(arg *expr.Expr) *expr.Expr {
			if arg == keys[k] {
				return distinct.KeyVars[k].Expr()
			}
			return arg
		}))
	}
	if lookup, cost := access.Lookup(g.Context, join); lookup != nil && g.Rows(distinct)*cost < access.TableRows(g.Context, table.node) {
		*in = input{node: distinct, columns: plan.ColumnSet(distinct)}
		for _, e := range join.On {
			g.edges = append(g.edges, edge{Expr: e})
		}
	}
}
