package sqlgen

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

func (g *builder) join(n *plan.Join) *block {
	kind, left, lateral := n.Kind, g.build(n.Left), len(n.Params) > 0
	if lateral {
		left = g.operand(left, false, kind)
		defer g.lend(left, n.Params, n.Args)()
		g.require(!kind.KeepsUnmatchedRight() && kind != plan.RightSemi)
	}
	right := g.build(n.Right)
	if lateral {
		right = g.unordered(right)
		right.from.lateral = true
	}
	if kind == plan.Right || kind == plan.RightSemi || kind == plan.RightAnti {
		kind, left, right = kind.Swapped(), right, left
	}
	left, right = g.operand(left, kind == plan.Full, kind), g.operand(right, kind == plan.Full || kind == plan.Left, kind)
	b := &block{columns: maps.Clone(left.columns), where: left.where}
	maps.Copy(b.columns, right.columns)
	on := g.conditions(b, n.Conditions())
	b.from = &source{kind: kind, left: left.from, right: right.from, on: on}
	switch kind {
	case plan.Inner:
		b.where = slices.Concat(left.where, right.where)
	case plan.Left:
		b.from.on = append(on, right.where...)
	case plan.Full: // the server needs an equality that it can hash or sort by
		g.require(slices.ContainsFunc(n.Conditions(), func(e *expr.Expr) bool {
			return e.Comparison() == builtin.Equal && e.Args[0].Type.Is(e.Args[1].Type) && !e.HasOp(expr.Nested) && spans(n, e.Args[0], e.Args[1]) &&
				g.substitute(b, e).Args[0].Bare().Op == expr.Column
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

// spans reports whether two values are each of one side of a join.
func spans(n *plan.Join, a, b *expr.Expr) bool {
	left, right := plan.Within(n.Left), plan.Within(n.Right)
	return !a.Fixed() && !b.Fixed() && (left(a) && right(b) || right(a) && left(b))
}
