package flow

import (
	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/internal/sorting"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// NewMergeAppend merges sorted inputs. The asynchronous ones all start when it opens, and stay prefetched,
// so the first row waits for the slowest server and not for each in turn.
func NewMergeAppend(b operator.Builder, n *plan.MergeAppend) operator.Operator {
	inputs, pruner := appendInputs(b, &n.Append)
	for i, op := range inputs {
		if n.Async != nil && n.Async[i] {
			inputs[i] = prefetch(b, withKeys(b.Aside(), op, n.Vars, n.Keys))
		} else {
			inputs[i] = withKeys(b, op, n.Vars, n.Keys)
		}
	}
	return pruner.over(sorting.NewMerger(inputs, expr.Kinds(n.Vars), b.Run.Settings.BatchSize))
}

func withKeys(b operator.Builder, input operator.Operator, layout []expr.Var, keys []plan.SortKey) operator.Operator {
	return sorting.WithKeys(input, keyed.NewEncoder(b.Over(layout), keys).Encode)
}
