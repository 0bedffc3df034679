package flow

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// appender yields the rows of one input after another. It is a plain loop: no channel, no goroutine.
type appender struct {
	ctx    context.Context
	inputs []operator.Operator
	// claims is nil unless workers share the inputs.
	claims  *inputClaims
	first   int // where this worker starts, so that workers spread over the inputs
	done    int
	current operator.Operator
}

// inputClaims gives each input that cannot be divided to one worker. All workers share the rows of the remote ones.
type inputClaims struct {
	whole  []bool
	taken  []atomic.Bool
	remote producers
}

func (c *inputClaims) Prepare(ctx context.Context) error {
	c.taken = make([]atomic.Bool, len(c.whole))
	return c.remote.Prepare(ctx)
}

func (c *inputClaims) Release() { c.remote.Release() }

// NewAppend returns the operator of an Append.
func NewAppend(b operator.Builder, n *plan.Append) operator.Operator {
	inputs, pruner := appendInputs(b, n)
	switch {
	case n.Parallel && n.Async != nil:
		local := sharing(b, n, inputs)
		return &exchange{producers: &local.claims.remote, local: local, shared: true}
	case n.Parallel:
		return pruner.over(sharing(b, n, inputs))
	case n.Async != nil:
		return pruner.over(newScheduler(b, n, inputs))
	}
	return pruner.over(&appender{inputs: inputs})
}

// sharing returns one worker's reader of the local inputs of a parallel Append.
func sharing(b operator.Builder, n *plan.Append, inputs []operator.Operator) *appender {
	local := &appender{first: b.Worker}
	var background []operator.Operator
	var whole []bool
	for i, op := range inputs {
		if n.Async != nil && n.Async[i] {
			background = append(background, op)
		} else {
			local.inputs, whole = append(local.inputs, op), append(whole, n.Whole[i])
		}
	}
	local.claims = operator.Shared(b, n, true, func() *inputClaims {
		return &inputClaims{whole: whole, remote: producers{inputs: background, memory: b.Run.Host.Memory(), depth: b.Run.Settings.PrefetchDepth}}
	})
	return local
}

func (a *appender) Open(ctx context.Context) error {
	a.ctx, a.done = ctx, 0
	return nil
}

func (a *appender) Next() (*vector.Batch, error) {
	for {
		if a.current != nil {
			b, err := a.current.Next()
			if !errors.Is(err, io.EOF) {
				return b, err
			}
			a.Close()
		}
		if a.done == len(a.inputs) {
			return nil, io.EOF
		}
		i := (a.first + a.done) % len(a.inputs)
		a.done++
		if a.claims != nil && a.claims.whole[i] && a.claims.taken[i].Swap(true) {
			continue
		}
		a.current = a.inputs[i]
		if err := a.current.Open(a.ctx); err != nil {
			return nil, err
		}
	}
}

func (a *appender) Close() {
	if a.current != nil {
		a.current.Close()
		a.current = nil
	}
}
