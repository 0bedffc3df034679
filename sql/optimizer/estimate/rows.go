package estimate

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// relation is the estimate for one node.
type relation struct {
	node   plan.Node
	rows   float64
	inputs []*relation
}

// Rows estimates how many rows a node yields.
func (e *Estimator) Rows(node plan.Node) float64 { return e.of(node).rows }

func (e *Estimator) of(node plan.Node) *relation {
	if r := e.known[node]; r != nil {
		return r
	}
	r := &relation{node: node}
	for _, input := range sources(node) {
		r.inputs = append(r.inputs, e.of(input))
	}
	r.rows, e.known[node] = e.count(r), r
	if e.Correct != nil {
		r.rows = e.Correct(node, r.rows)
	}
	if _, exact := node.(*plan.Values); !exact {
		r.rows = max(1, r.rows)
	}
	return r
}

// sources lists the nodes whose rows make a node's own.
func sources(node plan.Node) []plan.Node {
	switch n := node.(type) {
	case *plan.ForeignScan:
		return []plan.Node{n.Pushed}
	case *plan.With:
		return []plan.Node{n.Input}
	case *plan.CTEScan:
		if n.CTE.Definition != nil {
			return []plan.Node{n.CTE.Definition.Query}
		}
	}
	return plan.Inputs(node)
}

func (e *Estimator) count(r *relation) (rows float64) {
	for _, input := range r.inputs {
		rows += input.rows
	}
	switch n := r.node.(type) {
	case *plan.Scan:
		return e.statistics.Rows(n.Relation) * e.ScanSelectivity(n, n.Filter...)
	case *plan.Values:
		return float64(len(n.Rows))
	case *plan.Filter:
		return rows * e.selectivity(r.inputs[0], n.Conditions)
	case *plan.Join:
		return e.joinRows(n, r)
	case *plan.Aggregate:
		return e.groups(r.inputs[0], n.Keys)
	case *plan.Unique:
		return e.groups(r.inputs[0], n.Keys)
	case *plan.Limit:
		if n.Count != nil && n.Count.HasOp(expr.Param) && !props.ReadsServers(n) {
			wanted, ok := e.PeekAtLimit(n.Count)
			if e.WantParamsIf(!ok); ok {
				return min(rows, wanted)
			}
		}
		if n.Count != nil && n.Count.IsConst() && !n.Count.Value.Null {
			return min(rows, float64(n.Count.Value.Word))
		}
	case *plan.ProjectSet:
		return rows * DefaultRows
	case *plan.Custom:
		return n.Rows
	case *plan.CTEScan, *plan.CopySource:
		return cmp.Or(rows, DefaultRows)
	}
	return rows
}

// Groups estimates how many distinct values some keys have among a node's rows.
func (e *Estimator) Groups(node plan.Node, keys []*expr.Expr) float64 {
	return e.groups(e.of(node), keys)
}

// Clustered reports whether each of some keys often repeats among neighbouring rows.
func (e *Estimator) Clustered(node plan.Node, keys []*expr.Expr) bool {
	const often = 3
	return !slices.ContainsFunc(keys, func(key *expr.Expr) bool {
		stats := e.valuesOf(e.of(node), key).stats
		return stats == nil || stats.RowsPerValue < often
	})
}

// groups multiplies the keys' counts, but those of one table have no more combinations than it has rows.
func (e *Estimator) groups(input *relation, keys []*expr.Expr) float64 {
	var origins []*relation
	var counts []float64
	for _, key := range keys {
		column := e.valuesOf(input, key)
		if i := slices.Index(origins, column.origin); i >= 0 && column.origin != nil {
			counts[i] = min(counts[i]*column.distinct, column.origin.rows)
		} else {
			origins, counts = append(origins, column.origin), append(counts, column.distinct)
		}
	}
	groups := 1.0
	for _, count := range counts {
		groups *= count
	}
	return min(groups, input.rows)
}
