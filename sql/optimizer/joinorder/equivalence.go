package joinorder

import (
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
)

// maxClass bounds the columns among which every equality is spelled out.
const maxClass = 8

// addImplied numbers the equivalence classes of columns, and adds the equalities that follow:
// from a = b and b = c, a = c. They open orders that would otherwise be cross joins.
func (g *Graph) addImplied() {
	classOf := map[expr.ColumnID]int{}
	for i, e := range g.edges {
		if g.equatesColumns(e.Expr) {
			a, b := classOf[e.Args[0].ID], classOf[e.Args[1].ID]
			for id, class := range classOf {
				if class == a || class == b {
					classOf[id] = i + 1
				}
			}
			classOf[e.Args[0].ID], classOf[e.Args[1].ID] = i+1, i+1
		}
	}
	// A class is numbered after the last of its conditions.
	for i, last := range g.edges {
		if g.equatesColumns(last.Expr) && classOf[last.Args[0].ID] == i+1 {
			g.spellOut(i+1, last.Expr, classOf)
		}
	}
}

// spellOut needs each column of the class to be in a different input, so that any one equality between two joined sets makes all their columns equal.
func (g *Graph) spellOut(class int, sample *expr.Expr, classOf map[expr.ColumnID]int) {
	var members []int
	var columns []*expr.Expr
	for i, e := range g.edges {
		if !g.equatesColumns(e.Expr) || classOf[e.Args[0].ID] != class {
			continue
		}
		members = append(members, i)
		for _, column := range e.Args {
			if !slices.ContainsFunc(columns, column.Equal) {
				columns = append(columns, column)
			}
		}
	}
	if len(columns) == 2 || len(columns) > maxClass || bits.OnesCount64(uint64(g.inputsOf(columns...))) != len(columns) {
		return
	}
	for _, i := range members {
		g.edges[i].class = class
	}
	for i, column := range columns {
		for _, other := range columns[:i] {
			g.edges = append(g.edges, edge{Expr: sample.WithArgs(other, column), class: class})
		}
	}
}

func (g *Graph) equatesColumns(e *expr.Expr) bool {
	return e.Comparison() == builtin.Equal && e.Args[0].Op == expr.Column && e.Args[1].Op == expr.Column && e.Args[0].Type.Is(e.Args[1].Type)
}
