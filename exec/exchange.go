package exec

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// exchange runs some operators in the background, each on a goroutine, and one more on its caller's.
// It yields whichever batch is ready, and works on the local operator while none is.
// It is an asynchronous Append, whose background inputs wait on other servers, and the heart of a Gather.
type exchange struct {
	background []Operator
	local      Operator

	ctx     context.Context
	cancel  context.CancelCauseFunc
	workers sync.WaitGroup
	// ready is bounded, so a slow reader holds back the producers. A nil batch says that one of them is done.
	ready     chan *vector.Batch
	spare     chan *vector.Batch
	lent      *vector.Batch
	running   int
	localDone bool
}

const batchesAhead = 2 // for each producer

func (x *exchange) Open(ctx context.Context) error {
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	x.running, x.localDone, x.lent = len(x.background), false, nil
	x.ready = make(chan *vector.Batch, batchesAhead*x.running)
	x.spare = make(chan *vector.Batch, cap(x.ready)+x.running+1)
	// Opening may join the transaction, so it happens here. Anything slow is left to Next.
	for _, op := range x.background {
		if err := op.Open(x.ctx); err != nil {
			return err
		}
	}
	for _, op := range x.background {
		x.workers.Go(func() { x.produce(op) })
	}
	return x.local.Open(x.ctx)
}

// Recovered logs a panic, and returns it as an error.
func Recovered(value any) error {
	slog.Error("internal error", "panic", value, "stack", string(debug.Stack()))
	return pgerr.Internal("internal error: %v", value)
}

// produce runs one background operator. The first error cancels everything else, and is what the reader gets.
func (x *exchange) produce(op Operator) {
	defer func() {
		if value := recover(); value != nil {
			x.cancel(Recovered(value))
		}
	}()
	err := Drain(op, func(b *vector.Batch) error {
		select {
		case copied := <-x.spare:
			copied.Reset(0)
			copied.AppendRows(b.Cols, b.Rows)
			return x.send(copied)
		default:
			return x.send(b.Clone())
		}
	})
	if err == nil {
		err = x.send(nil)
	}
	if err != nil {
		x.cancel(err)
	}
}

func (x *exchange) send(b *vector.Batch) error {
	select {
	case x.ready <- b:
		return nil
	case <-x.ctx.Done():
		return context.Cause(x.ctx)
	}
}

func (x *exchange) Next() (*vector.Batch, error) {
	if x.lent != nil {
		x.spare <- x.lent
	}
	for x.lent = nil; x.lent == nil; {
		switch {
		case !x.localDone && len(x.ready) == 0:
			b, err := x.local.Next()
			if x.localDone = errors.Is(err, io.EOF); !x.localDone {
				return b, err
			}
		case x.running == 0:
			return nil, io.EOF
		default:
			select {
			case x.lent = <-x.ready:
			case <-x.ctx.Done():
				return nil, context.Cause(x.ctx)
			}
			if x.lent == nil {
				x.running--
			}
		}
	}
	return x.lent, nil
}

func (x *exchange) Close() {
	if x.cancel == nil {
		return
	}
	x.cancel(nil)
	x.workers.Wait()
	for _, op := range x.background {
		op.Close()
	}
	x.local.Close()
	x.cancel, x.ready, x.spare, x.lent = nil, nil, nil, nil
}
