package sqlgen

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

func (g *builder) group(n *plan.Aggregate) *block {
	b := g.build(n.Input)
	if !b.plain() {
		b = g.unordered(b)
	}
	keys := g.resolveAll(b, n.Keys)
	if !g.failed && (slices.ContainsFunc(keys, needsName) || slices.ContainsFunc(keys, g.isComputedApart)) {
		for i, key := range keys {
			b.columns[keyColumn(i)] = key
		}
		b = g.nest(b)
		for i := range keys {
			keys[i] = b.columns[keyColumn(i)]
		}
	}
	columns := map[expr.ColumnID]*expr.Expr{}
	for i, v := range n.KeyVars {
		columns[v.ID] = keys[i]
	}
	for _, c := range n.Calls {
		whole := g.call(b, c.Call, c.Filter)
		whole.distinct, whole.order = c.Distinct, g.resolveKeys(b, c.Order)
		if whole.withinGroup = c.Call.Func.Aggregate.WithinGroup; whole.withinGroup && !g.failed {
			whole.args = whole.args[:len(whole.args)-1]
		}
		// One that reads only outer values would be taken for the outer query's.
		g.require(len(g.outer) == 0 || expr.Columns(append(plan.KeyExprs(c.Order), c.Call, c.Filter)...).Empty() || g.failed || g.readsOwn(whole))
		if n.Phase == plan.Complete {
			columns[c.Var.ID] = g.define(term{call: &whole}, c.Var.Expr())
			continue
		}
		parts := c.Call.Func.Aggregate.Partial
		if c.Order != nil || len(parts) != len(c.State) {
			g.failed = true
			break
		}
		for i, v := range c.State {
			part := whole
			if part.StatePart = parts[i]; part.StatePart == (builtin.StatePart{Aggregate: "count"}) && !c.Distinct && len(c.Call.Args) == 1 && props.NotNull(n.Input, c.Call.Args[0]) {
				part.args = nil // the server then keeps one count for all the sums
			}
			columns[v.ID] = g.define(term{call: &part}, v.Expr())
		}
	}
	g.require(!n.Phase.ReadsStates())
	b.columns, b.grouped, b.groupBy = columns, true, keys
	return b
}

// needsName reports whether a key must be a subquery's column. In GROUP BY, a number would be taken for a position.
// And the server flattens nested ANDs and ORs, after which it would not find such a key in a larger expression.
func needsName(key *expr.Expr) bool { return key.Fixed() || key.Op == expr.And || key.Op == expr.Or }

// isComputedApart reports whether a key has a subquery or an outer value, which the server would not know again in the select list.
func (g *builder) isComputedApart(key *expr.Expr) bool {
	return key.Has(func(e *expr.Expr) bool { return e.Op == expr.Column && (g.terms[e.ID].nested != nil || g.isOuter(e)) })
}

// isOuter reports whether a term is of an enclosing block.
func (g *builder) isOuter(term *expr.Expr) bool {
	for _, value := range g.outer {
		if value.Has(func(e *expr.Expr) bool { return e.Op == expr.Column && e.ID == term.ID }) {
			return true
		}
	}
	return false
}

// readsOwn reports whether a call reads a column of the block at hand.
func (g *builder) readsOwn(c call) bool {
	return slices.ContainsFunc(append(plan.KeyExprs(c.order), c.args...), func(arg *expr.Expr) bool {
		return arg.Has(func(e *expr.Expr) bool { return e.Op == expr.Column && g.terms[e.ID].nested == nil && !g.isOuter(e) })
	})
}

// keyColumn is an ID that no column of a plan has.
func keyColumn(key int) expr.ColumnID { return expr.ColumnID(-1 - key) }

func (g *builder) call(b *block, e, filter *expr.Expr) call {
	return call{StatePart: builtin.StatePart{Aggregate: e.Func.Name}, args: g.resolveAll(b, e.Args), filter: g.resolve(b, filter)}
}

func (g *builder) window(n *plan.Window) *block {
	b := g.upTo(lastBefore(grouping, n), g.build(n.Input))
	// A block's own ORDER BY comes after its windows. An order that OVER does not spell out must come from a subquery.
	if keys := g.resolveKeys(b, append(plan.Ascending(n.Partition), n.Order...)); !g.failed && len(b.orderBy) > len(effective(keys)) {
		b = g.nest(b)
	}
	partition, order := g.resolveAll(b, n.Partition), g.resolveKeys(b, n.Order)
	for _, c := range n.Calls {
		over := g.call(b, c.Call, c.Filter)
		over.over = &window{partition, order, c.Frame}
		// The offset of a RANGE has been converted for our own arithmetic.
		for _, bound := range []plan.FrameBound{c.Frame.Start, c.Frame.End} {
			g.require(bound.Limit == nil && (bound.Offset == nil || bound.Offset.Fixed()))
		}
		b.columns[c.Var.ID] = g.define(term{call: &over}, c.Var.Expr())
	}
	b.windowed = true
	return b
}
