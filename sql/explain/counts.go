package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/sql/plan"
)

// TrueCount is how many rows a node yielded in one run, which is what its estimate is a guess at.
// The shares of workers are added up, and the runs for outer rows are averaged.
type TrueCount struct {
	Rows float64
	// Exact is false if it might have yielded more: its reader stopped early, or a join above had its scans drop rows.
	Exact bool
}

// TrueCounts returns the count of each node that ran.
func TrueCounts(root plan.Node, actual func(plan.Node) Actual) map[plan.Node]TrueCount {
	c := counter{actual: actual, counts: map[plan.Node]TrueCount{}}
	c.visit(root, 0)
	return c.counts
}

type counter struct {
	actual func(plan.Node) Actual
	counts map[plan.Node]TrueCount
}

// sortCutoff stands among the runtime filters for that of a Sort.
var sortCutoff = &plan.RuntimeFilter{}

// visit takes the runs of the Gather whose workers share the node's rows, or 0. It returns the runtime filters that it has from above.
func (c counter) visit(node plan.Node, gathered int64) (filters []*plan.RuntimeFilter) {
	a, below := c.actual(node), gathered
	join, _ := node.(*plan.Join)
	switch n := node.(type) {
	case *plan.Gather:
		below = a.Loops
	case *plan.Scan:
		for _, use := range n.RuntimeFilters {
			filters = append(filters, use.Filter)
		}
		if len(n.CutoffKeys) > 0 {
			filters = append(filters, sortCutoff)
		}
	}
	for i, input := range plan.Inputs(node) {
		if join != nil && i == 1 {
			below = 0
		}
		filters = append(filters, c.visit(input, below)...)
	}
	for _, s := range plan.Subqueries(node) {
		c.visit(s.Input, 0)
	}
	if join != nil {
		filters = slices.DeleteFunc(filters, func(f *plan.RuntimeFilter) bool { return slices.Contains(join.Filters, f) })
	}
	if _, limits := node.(*plan.Limit); limits {
		filters = slices.DeleteFunc(filters, func(f *plan.RuntimeFilter) bool { return f == sortCutoff })
	}
	if a.Loops > 0 {
		c.counts[node] = TrueCount{Rows: float64(a.Rows) / float64(cmp.Or(gathered, a.Loops)), Exact: a.Ends == a.Loops && len(filters) == 0}
	}
	return filters
}

// accuracy sets a node's estimate beside its count. The q-error is the factor between them (Moerkotte and others, 2009).
func (w *writer) accuracy(node plan.Node) []property {
	count, ran := w.counts[node]
	if !ran {
		return nil
	}
	estimate := w.statement.Estimate(node)
	details := []property{literal("Estimated Rows", fmt.Sprintf("%.0f", estimate))}
	if !count.Exact {
		return append(details, literal("True Rows At Least", fmt.Sprintf("%.0f", count.Rows)))
	}
	factor := max(1, estimate) / max(1, count.Rows)
	return append(details, literal("True Rows", fmt.Sprintf("%.0f", count.Rows)), literal("Q-Error", fmt.Sprintf("%.2f", max(factor, 1/factor))))
}
