package exec

import (
	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// mergeAppend merges sorted inputs. The asynchronous ones all start when it opens, and stay prefetched,
// so the first row waits for the slowest server and not for each in turn.
func (b builder) mergeAppend(n *plan.MergeAppend) Operator {
	inputs, pruner := b.appendInputs(&n.Append)
	for i, op := range inputs {
		if n.Async != nil && n.Async[i] {
			inputs[i] = b.prefetch(b.aside().withKeys(op, n.Vars, n.Keys))
		} else {
			inputs[i] = b.withKeys(op, n.Vars, n.Keys)
		}
	}
	return pruner.over(newMerger(inputs, expr.Kinds(n.Vars), b.run.Settings.BatchSize))
}

// keyAppender adds a last column to its input's: each row's encoded sort key.
type keyAppender struct {
	unary
	keys *keyed.Encoder
	out  vector.Batch
}

func (b builder) withKeys(input Operator, layout []expr.Var, keys []plan.SortKey) Operator {
	return &keyAppender{unary: unary{input}, keys: keyed.NewEncoder(b.over(layout), keys)}
}

func (k *keyAppender) Next() (*vector.Batch, error) {
	b, err := k.input.Next()
	if err != nil {
		return nil, err
	}
	keys, err := k.keys.Encode(b.Cols, b.Rows)
	k.out.Cols = append(append(k.out.Cols[:0], b.Cols...), keys)
	k.out.Rows = b.Rows
	return &k.out, err
}
