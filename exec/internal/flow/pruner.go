package flow

import (
	"context"
	"io"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// pruner opens an Append after switching off the inputs that the values of this run rule out.
type pruner struct {
	operator.Operator
	prunings []plan.RunPruning
	values   []func(int) (vector.Value, bool)
	inputs   []*prunable
}

// prunable is an input that yields nothing, and is not even opened, while it is pruned.
type prunable struct {
	operator.Unary
	pruned bool
}

// appendInputs builds the inputs of an Append. The pruner is nil if it has no Prunings.
func appendInputs(b operator.Builder, n *plan.Append) (inputs []operator.Operator, p *pruner) {
	for i, input := range n.Inputs {
		own := b
		if n.Async != nil && n.Async[i] {
			own = b.InBackground(input)
		}
		inputs = append(inputs, own.BuildAs(input, n.Vars))
	}
	if len(n.Prunings) == 0 {
		return inputs, nil
	}
	p = &pruner{prunings: n.Prunings}
	for _, pruning := range n.Prunings {
		p.values = append(p.values, b.Over(nil).Known(pruning.Values, func(e *expr.Expr) bool { return !e.Volatile() }))
	}
	for i, op := range inputs {
		p.inputs = append(p.inputs, &prunable{Unary: operator.Unary{Input: op}})
		inputs[i] = p.inputs[i]
	}
	return inputs, p
}

func (p *pruner) over(op operator.Operator) operator.Operator {
	if p == nil {
		return op
	}
	p.Operator = op
	return p
}

func (p *pruner) Open(ctx context.Context) error {
	for _, input := range p.inputs {
		input.pruned = false
	}
	for k, pruning := range p.prunings {
		reached := pruning.Reach(p.values[k])
		for i, partition := range pruning.Partitions {
			p.inputs[i].pruned = p.inputs[i].pruned || partition >= 0 && !reached[partition]
		}
	}
	return p.Operator.Open(ctx)
}

func (p *prunable) Open(ctx context.Context) error {
	if p.pruned {
		return nil
	}
	return p.Input.Open(ctx)
}

func (p *prunable) Next() (*vector.Batch, error) {
	if p.pruned {
		return nil, io.EOF
	}
	return p.Input.Next()
}
