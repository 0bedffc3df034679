package flow

import (
	"context"
	"errors"
	"io"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/vector"
)

// exchange yields whichever batch its producers have ready, and works on a local operator while there is none.
// It is the heart of a Gather, and of an Append below one whose producers wait on other servers.
type exchange struct {
	*producers
	local operator.Operator
	// shared is set if the workers of a Gather all read these producers, which its leader then starts and stops.
	shared bool

	reader    context.Context
	lent      *vector.Batch
	localDone bool
}

func newExchange(b operator.Builder, local operator.Operator, background ...operator.Operator) *exchange {
	return &exchange{producers: &producers{inputs: background, memory: b.Run.Host.Memory(), depth: b.Run.Settings.PrefetchDepth}, local: local}
}

// prefetch runs an operator in the background, a few batches ahead of its reader.
func prefetch(b operator.Builder, op operator.Operator) operator.Operator {
	return newExchange(b, &appender{}, op)
}

func (x *exchange) Open(ctx context.Context) error {
	x.localDone, x.lent = false, nil
	if !x.shared {
		if err := x.Prepare(ctx); err != nil {
			return err
		}
		ctx = x.ctx
	}
	x.reader = ctx
	return x.local.Open(ctx)
}

func (x *exchange) Next() (*vector.Batch, error) {
	if x.lent != nil {
		x.spare.recycle(x.lent)
	}
	x.lent = nil
	if !x.localDone && len(x.ready) == 0 {
		b, err := x.local.Next()
		if x.localDone = errors.Is(err, io.EOF); !x.localDone {
			return b, err
		}
	}
	select {
	case x.lent = <-x.ready:
	case <-x.ctx.Done():
		return nil, context.Cause(x.ctx)
	case <-x.reader.Done():
		return nil, context.Cause(x.reader)
	}
	switch {
	case x.lent != nil:
		return x.lent, nil
	case x.localDone:
		return nil, io.EOF
	}
	return x.Next() // another reader took the last batch
}

func (x *exchange) Close() {
	x.lent = nil
	if !x.shared {
		x.Release()
	}
	x.local.Close()
}
