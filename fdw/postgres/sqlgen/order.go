package sqlgen

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

func (g *builder) resolveKeys(b *block, keys []plan.SortKey) (resolved []plan.SortKey) {
	for _, key := range keys {
		resolved = append(resolved, plan.SortKey{Expr: g.resolve(b, key.Expr), Direction: key.Direction})
	}
	return resolved
}

// effective drops the keys that cannot change an order: those that repeat, and Fixed ones, where a number would be taken for a position.
func effective(keys []plan.SortKey) (kept []plan.SortKey) {
	for _, key := range keys {
		if !key.Expr.Fixed() && !slices.ContainsFunc(plan.KeyExprs(kept), key.Expr.Equal) {
			kept = append(kept, key)
		}
	}
	return kept
}

// sort keeps the earlier order for rows that tie, as a Sort does.
func (g *builder) sort(n *plan.Sort) *block {
	b := g.upTo(lastBefore(windowing, n), g.build(n.Input))
	if keys := g.resolveKeys(b, n.Keys); !g.failed {
		b.orderBy = effective(append(keys, b.orderBy...))
	}
	return b
}

// distinctOn needs its keys to come first in the order. Only then is a run of equal keys all the rows that have them.
func (g *builder) distinctOn(n *plan.Unique) *block {
	b := g.upTo(lastBefore(windowing, n), g.build(n.Input))
	keys := g.resolveKeys(b, plan.Ascending(n.Keys))
	if g.failed {
		return b
	}
	b.distinctOn = plan.KeyExprs(effective(keys))
	leading := plan.KeyExprs(b.orderBy[:min(len(b.orderBy), len(b.distinctOn))])
	g.require(len(b.distinctOn) > 0)
	for _, key := range b.distinctOn {
		g.require(slices.ContainsFunc(leading, key.Equal))
	}
	return b
}

func (g *builder) limit(n *plan.Limit) *block {
	b := g.upTo(locking, g.build(n.Input))
	b.limited, b.count, b.offset = true, n.Count, n.Offset
	g.require((n.Count == nil || n.Count.Fixed()) && (n.Offset == nil || n.Offset.Fixed()))
	if ties := g.resolveKeys(b, plan.Ascending(n.Ties)); n.Ties != nil && !g.failed { // rows tie on all of ORDER BY
		b.withTies = true
		g.require(n.Count != nil && b.locks == nil && len(b.orderBy) > 0 && slices.EqualFunc(plan.KeyExprs(effective(ties)), plan.KeyExprs(b.orderBy), (*expr.Expr).Equal))
	}
	return b
}
