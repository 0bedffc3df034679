package optimizer

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// mergeSorted turns the Sort of an Append into a MergeAppend, if some input can come in order from an index or from
// another server. The other inputs get Sorts of their own.
func (o *optimizer) mergeSorted(node plan.Node) plan.Node {
	sort, _ := node.(*plan.Sort)
	if sort == nil || !o.enabled(MergeSorted) || !repeatable(sort) {
		return node
	}
	below := sort.Input
	project, _ := below.(*plan.Project)
	if project != nil && repeatable(project) {
		below = project.Input
	}
	all, _ := below.(*plan.Append)
	if all == nil || !hasForeign(all) && len(sort.Bound) == 0 || plan.Any(all, writes) {
		return node
	}
	wanted := math.Inf(1)
	if len(sort.Bound) > 0 {
		wanted = rowsWanted(sort.Bound...)
	}
	merge := &plan.MergeAppend{Append: plan.Append{Vars: sort.Columns()}, Keys: sort.Keys}
	var unsorted []plan.Node
	for _, input := range all.Inputs {
		if project != nil {
			input = &plan.Project{Input: input, Vars: project.Vars, Exprs: slices.Clone(project.Exprs)}
		}
		if sorted := o.inOrder(input, sort, wanted); sorted != nil {
			merge.Inputs = append(merge.Inputs, sorted)
		} else {
			unsorted = append(unsorted, input)
		}
	}
	if len(merge.Inputs) == 0 {
		return node
	}
	if len(unsorted) > 0 {
		rest := flatten(&plan.Append{Vars: merge.Vars, Inputs: unsorted})
		merge.Inputs = append(merge.Inputs, &plan.Sort{Input: rest, Keys: slices.Clone(sort.Keys), Bound: sort.Bound})
	}
	return merge
}

// inOrder returns a node that yields the rows of input as sort would, with no sorting here, or nil.
func (o *optimizer) inOrder(input plan.Node, sort *plan.Sort, wanted float64) plan.Node {
	if remote, ok := input.(*plan.ForeignScan); ok && sortedBy(remote.Pushed, sort.Keys) {
		return input
	}
	o.sensitive = o.sensitive || !hasForeign(input) && hasParam(sort.Bound)
	if len(sort.Bound) > 0 && o.scanInOrder(input, sort.Keys, wanted) {
		return input
	}
	return o.offer(input, func(rows plan.Node) plan.Node { return &plan.Sort{Input: rows, Keys: sort.Keys} })
}

func sortedBy(node plan.Node, keys []plan.SortKey) bool {
	switch n := node.(type) {
	case *plan.Limit:
		return sortedBy(n.Input, keys)
	case *plan.Sort:
		return slices.EqualFunc(n.Keys, keys, func(a, b plan.SortKey) bool { return a.Direction == b.Direction && a.Expr.Equal(b.Expr) })
	}
	return false
}

// rowsWanted estimates the sum of a limit's count and offset, either of which may be nil.
func rowsWanted(terms ...*expr.Expr) (wanted float64) {
	for _, e := range terms {
		if e != nil && isConst(e) {
			wanted += float64(e.Value.Word)
		} else if e != nil {
			wanted += defaultRows
		}
	}
	return wanted
}
