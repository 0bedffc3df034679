package exec

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// appender yields the rows of one input after another. It is a plain loop: no channel, no goroutine.
type appender struct {
	ctx    context.Context
	inputs []Operator
	// claims is nil unless workers share the inputs.
	claims  *inputClaims
	first   int // where this worker starts, so that workers spread over the inputs
	done    int
	current Operator
}

// inputClaims gives each input that cannot be divided to one worker.
type inputClaims struct {
	whole []bool
	taken []atomic.Bool
}

func (c *inputClaims) prepare(context.Context) error {
	c.taken = make([]atomic.Bool, len(c.whole))
	return nil
}

func (c *inputClaims) release() {}

func (b builder) append(n *plan.Append) Operator {
	local, async := &appender{}, &exchange{}
	for i, input := range n.Inputs {
		if op := b.buildAs(input, n.Vars); n.Async != nil && n.Async[i] {
			async.background = append(async.background, op)
		} else {
			local.inputs = append(local.inputs, op)
		}
	}
	if n.Parallel {
		local.first = b.worker
		local.claims = shared(b, n, true, func() *inputClaims { return &inputClaims{whole: n.Whole} })
	}
	if n.Async == nil {
		return local
	}
	async.local = local
	return async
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
		if a.done++; a.claims != nil && a.claims.whole[i] && a.claims.taken[i].Swap(true) {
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
