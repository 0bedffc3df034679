package flow

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// producers runs some operators, each on a goroutine, and queues copies of their batches for any number of readers.
// The first error cancels them all, and is what every reader gets.
type producers struct {
	inputs []operator.Operator
	memory *operator.Account
	// depth is how many batches each may be ahead.
	depth int
	// budget, if set, limits how many run at once to the workers that it can spare, and one more.
	budget *operator.WorkerBudget
	hired  int

	ctx     context.Context
	cancel  context.CancelCauseFunc
	workers sync.WaitGroup
	running atomic.Int32
	// ready is bounded, so slow readers hold back the producers. It is closed once they have all succeeded.
	ready chan *vector.Batch
	spare chan *vector.Batch
}

func (p *producers) Prepare(ctx context.Context) error {
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	p.ready = make(chan *vector.Batch, p.depth*len(p.inputs))
	p.spare = make(chan *vector.Batch, cap(p.ready)+len(p.inputs)+1)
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
	goroutines := len(p.inputs)
	if p.budget != nil {
		p.hired = p.budget.Take(goroutines - 1)
		goroutines = p.hired + 1
	}
	var started atomic.Int32
	for range goroutines {
		p.workers.Go(func() {
			for i := int(started.Add(1)); i <= len(p.inputs) && p.ctx.Err() == nil; i = int(started.Add(1)) {
				p.produce(p.inputs[i-1])
			}
		})
	}
	return nil
}

func (p *producers) produce(op operator.Operator) {
	if err := pgerr.Contain(func() error { return operator.Drain(op, p.send) }); err != nil {
		p.cancel(err)
	} else if p.running.Add(-1) == 0 {
		close(p.ready)
	}
}

func (p *producers) send(b *vector.Batch) error {
	if err := p.memory.Reserve(vector.SharedSizeOf(b.Cols, b.Rows)); err != nil {
		return err
	}
	var copied *vector.Batch
	select {
	case copied = <-p.spare:
		copied.Reset(0)
		copied.AppendShared(b.Cols, b.Rows)
	default:
		copied = b.Clone()
	}
	select {
	case p.ready <- copied:
		return nil
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	}
}

// recycle takes back a batch that a reader has done with.
func (p *producers) recycle(b *vector.Batch) {
	select {
	case p.spare <- b:
	default:
	}
}

func (p *producers) Release() {
	if p.cancel == nil {
		return
	}
	p.cancel(nil)
	p.workers.Wait()
	if p.hired > 0 {
		p.budget.Return(p.hired)
		p.hired = 0
	}
	for _, op := range p.inputs {
		op.Close()
	}
	p.cancel, p.ready, p.spare = nil, nil, nil
}
