package sqlgen

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

func (g *builder) join(n *plan.Join) *block {
	kind, left, right := n.Kind, g.build(n.Left), g.build(n.Right)
	if kind == plan.Right || kind == plan.RightSemi || kind == plan.RightAnti {
		kind, left, right = kind.Swapped(), right, left
	}
	left, right = g.operand(left, kind == plan.Full, kind), g.operand(right, kind == plan.Full || kind == plan.Left, kind)
	b := &block{columns: maps.Clone(left.columns), where: left.where}
	maps.Copy(b.columns, right.columns)
	on := g.conditions(b, n.Conditions())
	g.require(len(n.Params) == 0)
	b.from = &source{kind: kind, left: left.from, right: right.from, on: on}
	switch kind {
	case plan.Inner:
		b.where = slices.Concat(left.where, right.where)
	case plan.Left:
		b.from.on = append(on, right.where...)
	case plan.Full: // the server needs an equality that it can hash or sort by
		g.require(slices.ContainsFunc(n.Keyed, func(e *expr.Expr) bool {
			return e.Op == expr.Call && e.Args[0].Type.Is(e.Args[1].Type) && g.substitute(b, e).Args[0].Bare().Op == expr.Column
		}))
	default:
		left.where = append(left.where, condition{from: right.from, where: append(on, right.where...), negated: kind == plan.Anti})
		return left
	}
	return b
}

// operand nests one side of a join, unless its columns and its WHERE clause can be left until after the join.
// They cannot be if the join fills it with NULLs: a constant column would not become NULL.
func (g *builder) operand(b *block, nullable bool, kind plan.JoinKind) *block {
	if !b.plain() || anyVolatile(b.where) || nullable && b.computes() || kind == plan.Full && len(b.where) > 0 {
		return g.unordered(b)
	}
	return b
}
