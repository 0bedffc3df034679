package flow

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// child is one input of a scheduler. Unless it is local, it runs on a goroutine, a few batches ahead of the reader.
type child struct {
	op operator.Operator
	// described has the figures that never change.
	described operator.Child
	started   time.Time
	cancel    context.CancelFunc
	ctx       context.Context
	// queue is nil until the goroutine starts, and exited is closed when that ends.
	queue  chan *vector.Batch
	exited chan struct{}

	// The goroutine writes these. A batch is counted only once it is in the queue, and fetched is set after the last.
	rows, batches, firstRow atomic.Int64
	fetched                 atomic.Bool
	// shown is how many batches the policy has been told of, and taken how many have been read.
	shown, taken int64
}

func describeChild(n *plan.Append, i int) operator.Child {
	c := operator.Child{Local: !n.Async[i], Estimate: n.Estimates[i]}
	var visit func(plan.Node) bool
	visit = func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.ForeignScan:
			c.Server = n.Server.Name
			return plan.Any(n.Pushed, visit)
		case *plan.Scan:
			c.Table = cmp.Or(c.Table, n.Relation.Name)
		}
		return c.Table != ""
	}
	plan.Any(n.Inputs[i], visit)
	return c
}

// open does no I/O, and may join the transaction, so it happens on the reader's goroutine.
func (c *child) open(ctx context.Context) error {
	c.ctx, c.cancel = ctx, func() {}
	if !c.described.Local { // a local one may start a WITH query that the others go on reading
		c.ctx, c.cancel = context.WithCancel(ctx)
	}
	return c.op.Open(c.ctx)
}

func (c *child) noteAnswer() {
	if c.firstRow.Load() == 0 {
		c.firstRow.Store(max(1, int64(time.Since(c.started))))
	}
}

// produce is the goroutine.
func (c *child) produce(s *scheduler) {
	defer close(c.exited)
	err := pgerr.Contain(func() error {
		return operator.Drain(c.op, func(b *vector.Batch) error {
			c.noteAnswer()
			copied, err := s.spare.copyOf(b, s.memory)
			if err != nil {
				return err
			}
			rows := copied.Len()
			select {
			case c.queue <- copied:
			case <-c.ctx.Done():
				return context.Cause(c.ctx)
			}
			c.rows.Add(int64(rows))
			c.batches.Add(1)
			s.notify()
			return nil
		})
	})
	if err == nil {
		c.noteAnswer()
		c.fetched.Store(true)
		s.notify()
	} else if c.ctx.Err() == nil {
		s.fail(err)
	}
}

// close stops it, and drops what it has yielded.
func (c *child) close() {
	if c.cancel == nil {
		return
	}
	c.cancel()
	if c.queue != nil {
		<-c.exited
	}
	c.op.Close()
	c.cancel, c.queue, c.shown, c.taken = nil, nil, 0, 0
	c.batches.Store(0)
	c.rows.Store(0)
	c.firstRow.Store(0)
	c.fetched.Store(false)
}
