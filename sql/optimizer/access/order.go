package access

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// InOrder makes a node that is a scan yield its rows in order, if that is the cheapest way to its first rows.
func InOrder(c *pass.Context, node plan.Node, keys []plan.SortKey, wanted float64) bool {
	if project, ok := node.(*plan.Project); ok {
		keys = slices.Clone(keys)
		for i := range keys {
			keys[i].Expr = keys[i].Expr.Substitute(project.Vars, project.Exprs)
		}
		node = project.Input
	}
	scan, _ := node.(*plan.Scan)
	if scan == nil || !c.Enabled(pass.UseIndexOrder) {
		return false
	}
	access, cost := Ordered(c, scan, keys)
	if access == nil {
		return false
	}
	rows, unordered := c.Rows(scan), c.Statistics.Rows(scan.Relation)
	if scan.Index != nil {
		unordered = Cost(c, scan, scan.Index)
	}
	if cost*min(1, wanted/rows) > unordered+rows*SortCost && c.Settings.EnableSeqscan && c.Settings.EnableSort {
		return false
	}
	scan.Index = access
	return true
}

// Ordered returns the cheapest part of an index that has a scan's rows in the order of some keys, or nil. cost is that of reading it all.
func Ordered(c *pass.Context, scan *plan.Scan, keys []plan.SortKey) (best *plan.IndexAccess, cost float64) {
	for _, ix := range scan.Relation.Indexes {
		if ix.Inverted() || !usable(c, scan, ix) {
			continue
		}
		if access, own := matchIndex(c, scan, ix, scan.Filter); orderedBy(c, scan, access, keys) && (best == nil || own < cost) {
			best, cost = access, own
		}
	}
	return best, cost
}

// orderedBy reports whether reading an index gives rows in the order of keys, and sets its direction if so.
func orderedBy(c *pass.Context, scan *plan.Scan, access *plan.IndexAccess, keys []plan.SortKey) bool {
	decided := false
	for i := 0; i < len(access.Keys) && len(keys) > 0; i++ {
		fixed, key, want := hasOneValue(access.Spans, i), access.Keys[i], keys[0]
		if !want.Expr.Bare().Equal(LocalKey(c, scan, key.Expr)) {
			if fixed {
				continue
			}
			return false
		}
		keys = keys[1:]
		if fixed {
			continue
		}
		backward := want.Descending != key.Descending
		if decided && backward != access.Backward || (want.NullsFirst != key.NullsFirst) != backward && !props.NotNull(scan, want.Expr) {
			return false
		}
		access.Backward, decided = backward, true
	}
	return len(keys) == 0
}

// hasOneValue reports whether a key column is the same throughout some spans.
func hasOneValue(spans []plan.IndexSpan, column int) bool {
	return !slices.ContainsFunc(spans, func(span plan.IndexSpan) bool {
		return column >= len(span.Equal) || !span.Equal[column].Single() ||
			!slices.EqualFunc(span.Equal[column].Values, spans[0].Equal[column].Values, (*expr.Expr).Equal)
	})
}
