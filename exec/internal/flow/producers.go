package flow

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// producers runs some operators, each on a goroutine, and queues copies of their batches for any number of readers.
// The first error cancels them all, and is what every reader gets.
type producers struct {
	inputs []operator.Operator
	memory *operator.Account
	// depth is how many batches each may be ahead.
	depth int
	// batchSize, unless 0, has each put small batches together, up to that many rows.
	batchSize int

	ctx     context.Context
	cancel  context.CancelCauseFunc
	workers sync.WaitGroup
	running atomic.Int32
	// ready is bounded, so slow readers hold back the producers. It is closed once they have all succeeded.
	ready chan *vector.Batch
	spare spareBatches
}

func (p *producers) Prepare(ctx context.Context) error {
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	p.ready = make(chan *vector.Batch, p.depth*len(p.inputs))
	p.spare = make(spareBatches, cap(p.ready)+len(p.inputs)+1)
	// Opening may join the transaction, so it happens here. Anything slow is left to Next.
	for _, op := range p.inputs {
		if err := op.Open(p.ctx); err != nil {
			return err
		}
	}
	p.running.Store(int32(len(p.inputs)))
	if len(p.inputs) == 0 {
		close(p.ready)
	}
	for _, op := range p.inputs {
		p.workers.Go(func() { p.produce(op) })
	}
	return nil
}

func (p *producers) produce(op operator.Operator) {
	if err := pgerr.Contain(func() error { return p.drain(op) }); err != nil {
		p.cancel(err)
	} else if p.running.Add(-1) == 0 {
		close(p.ready)
	}
}

// fullBytes is the size at which a batch of wide rows is sent, however few they are.
var fullBytes = threshold.Of(256<<10, 256)

// drain queues all of an operator's rows. A selective scan yields a few for each page. Sent as they came, they would
// fill the queue at once, and the worker would spend its time being put to sleep and woken.
func (p *producers) drain(op operator.Operator) error {
	var held *vector.Batch
	err := operator.Drain(op, func(b *vector.Batch) (err error) {
		if held != nil && held.Len()+b.Len() > p.batchSize {
			if err, held = p.send(held), nil; err != nil {
				return err
			}
		}
		if held == nil {
			held, err = p.spare.copyOf(b, p.memory)
		} else if err = p.memory.Reserve(vector.SharedSizeOf(b.Cols, b.Rows)); err == nil {
			held.AppendShared(b.Cols, b.Rows)
		}
		if err == nil && (2*held.Len() >= p.batchSize || held.Size() >= fullBytes) {
			err, held = p.send(held), nil
		}
		return err
	})
	if err != nil || held == nil {
		return err
	}
	return p.send(held)
}

func (p *producers) send(b *vector.Batch) error {
	select {
	case p.ready <- b:
		return nil
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	}
}

func (p *producers) Release() {
	if p.cancel == nil {
		return
	}
	p.cancel(nil)
	p.workers.Wait()
	for _, op := range p.inputs {
		op.Close()
	}
	p.cancel, p.ready, p.spare = nil, nil, nil
}

// spareBatches holds those that readers have done with, for producers to fill again.
type spareBatches chan *vector.Batch

func (s spareBatches) copyOf(b *vector.Batch, memory *operator.Account) (*vector.Batch, error) {
	if err := memory.Reserve(vector.SharedSizeOf(b.Cols, b.Rows)); err != nil {
		return nil, err
	}
	select {
	case copied := <-s:
		copied.Reset(0)
		copied.AppendShared(b.Cols, b.Rows)
		return copied, nil
	default:
		return b.Clone(), nil
	}
}

func (s spareBatches) recycle(b *vector.Batch) {
	select {
	case s <- b:
	default:
	}
}
