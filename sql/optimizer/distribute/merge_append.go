package distribute

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// MergeSorted turns the Sort of an Append into a MergeAppend, if some input can come in order from an index or from
// another server. The other inputs get Sorts of their own.
func MergeSorted(c *pass.Context, node plan.Node) plan.Node {
	sort, _ := node.(*plan.Sort)
	if sort == nil || !props.Repeatable(sort) {
		return node
	}
	below := sort.Input
	project, _ := below.(*plan.Project)
	if project != nil && props.Repeatable(project) {
		below = project.Input
	}
	all, _ := below.(*plan.Append)
	if all == nil || !props.ReadsServers(all) && len(sort.Bound) == 0 || props.Writes(all) {
		return node
	}
	wanted := math.Inf(1)
	if len(sort.Bound) > 0 {
		wanted = estimate.RowsWanted(sort.Bound...)
	}
	merge := &plan.MergeAppend{Append: plan.Append{Vars: sort.Columns()}, Keys: sort.Keys}
	var unsorted []plan.Node
	for _, input := range all.Inputs {
		if project != nil {
			input = &plan.Project{Input: input, Vars: project.Vars, Exprs: slices.Clone(project.Exprs)}
		}
		if sorted := inOrder(c, input, sort, wanted); sorted != nil {
			merge.Inputs = append(merge.Inputs, sorted)
		} else {
			unsorted = append(unsorted, input)
		}
	}
	if len(merge.Inputs) == 0 {
		return node
	}
	if len(unsorted) > 0 {
		rest := plan.Flatten(&plan.Append{Vars: merge.Vars, Inputs: unsorted})
		merge.Inputs = append(merge.Inputs, &plan.Sort{Input: rest, Keys: slices.Clone(sort.Keys), Bound: sort.Bound, KeepsTies: sort.KeepsTies})
	}
	return merge
}

// inOrder returns a node that yields the rows of input as sort would, with no sorting here, or nil.
func inOrder(c *pass.Context, input plan.Node, sort *plan.Sort, wanted float64) plan.Node {
	if _, ok := input.(*plan.ForeignScan); ok && props.SortedBy(input, sort.Keys) {
		return input
	}
	c.WantParamsIf(!props.ReadsServers(input) && expr.HasParam(sort.Bound...))
	if len(sort.Bound) > 0 && access.InOrder(c, input, sort.Keys, wanted) {
		return input
	}
	return offer(c, input, func(rows plan.Node) plan.Node { return &plan.Sort{Input: rows, Keys: sort.Keys} })
}
