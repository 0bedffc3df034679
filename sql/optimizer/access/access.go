// Package access finds the access paths of a table: which parts of which indexes hold a scan's rows, and at what cost.
// Passes ask it, and it changes no plan unless told to. A scan keeps its whole filter, so a path may read too much, but never too little.
// It is not offered as API.
package access

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
)

// Costs are in rows of a sequential scan, which are very cheap.
const (
	// SeekCost is that of finding one key in an index.
	SeekCost = 400
	// FetchCost is that of reading the row of an entry, and SortCost that of sorting a row.
	FetchCost = 60
	SortCost  = 10
	// callsPerRow is how many of the cheapest calls cost as much as a row.
	callsPerRow = 4
)

// Path is one way to get a scan's rows.
type Path struct {
	// Node is a copy of the scan with an index, or an Append of such copies. It is nil if no index helps.
	Node plan.Node
	Cost float64
	// Conditions are those of the scan's filter that narrow what is read.
	Conditions []*expr.Expr
	// Exact is set if it reads one key of a unique index.
	Exact bool
}

// Cheapest returns the best way to read a table through its indexes.
func Cheapest(c *pass.Context, scan *plan.Scan) Path {
	best := Path{Cost: math.Inf(1)}
	if access, cost := cheapestIndex(c, scan, scan.Filter); access != nil {
		best = Path{Node: withIndex(scan, access), Cost: cost, Conditions: access.Conditions, Exact: access.Exact()}
	}
	for i := 0; i < len(scan.Filter) && !best.Exact && len(scan.Relation.Indexes) > 1; i++ {
		if or := scan.Filter[i]; slices.ContainsFunc(best.Conditions, or.Equal) && len(expr.Columns(or).Filter(scan.Vars)) == 1 { // one index has every branch
			continue
		}
		if union := indexUnion(c, scan, scan.Filter[i]); union.Cost < best.Cost {
			best = union
		}
	}
	return best
}

func withIndex(scan *plan.Scan, access *plan.IndexAccess) *plan.Scan {
	copied := plan.Shallow(scan)
	copied.Index = access
	return copied
}

// cheapestIndex returns nil if no index narrows the rows by any of some conditions.
func cheapestIndex(c *pass.Context, scan *plan.Scan, conditions []*expr.Expr) (best *plan.IndexAccess, cost float64) {
	cost = math.Inf(1)
	for _, ix := range scan.Relation.Indexes {
		if !usable(c, scan, ix) {
			continue
		}
		if access, own := matchIndex(c, scan, ix, conditions); own < cost && (len(access.Conditions) > 0 || ix.Predicate != nil && !ix.Inverted()) {
			best, cost = access, own
		}
	}
	return best, cost
}

// usable reports whether an index has every row that a scan's filter passes.
func usable(c *pass.Context, scan *plan.Scan, ix *plan.Index) bool {
	if !c.Settings.EnableIndexscan || ix.Storage == 0 && scan.Relation.Scheme == nil { // such a scan is only costed: its partitions replace it
		return false
	}
	if ix.Predicate != nil || slices.ContainsFunc(ix.Keys, func(key plan.SortKey) bool { return key.Expr.Op != expr.Column }) {
		c.WantParamsIf(expr.HasParam(scan.Filter...))
	}
	if ix.Predicate == nil {
		return true
	}
	predicate := scan.Localize(ix.Predicate)
	return predicate != nil && expr.Implies(scan.Filter, simplify.Expr(c, predicate))
}

// Cost estimates that of reading part of an index.
func Cost(c *pass.Context, scan *plan.Scan, access *plan.IndexAccess) float64 {
	if access.Exact() {
		return SeekCost
	} else if access.Inverted() {
		return searchCost(c, scan, access)
	}
	seeks, conditions := 0.0, access.Conditions
	for _, span := range access.Spans {
		keys := 1.0
		for _, equal := range span.Equal {
			keys *= float64(max(1, len(equal.Values)))
		}
		seeks += keys
	}
	if access.Predicate != nil {
		conditions = append(slices.Clone(conditions), scan.Localize(access.Predicate))
	}
	// A scan of the table would call a user's function on every row. The index calls it on those that it finds, for the key and the filter.
	test := 0.0
	for _, e := range conditions {
		if e.CallsRoutine() {
			test += e.CallCost() / callsPerRow
		}
	}
	rows := max(1, c.Statistics.Rows(scan.Relation)*c.ScanSelectivity(scan, conditions...))
	return (seeks*SeekCost + rows*(FetchCost+2*test)) / (1 + test)
}

// LocalKey rewrites a key of a table's index or partitioning to read a scan's columns, or returns nil if the scan lacks one.
func LocalKey(c *pass.Context, scan *plan.Scan, key *expr.Expr) *expr.Expr {
	if key = scan.Localize(key); key == nil {
		return nil
	}
	return simplify.Expr(c, key).Bare()
}
