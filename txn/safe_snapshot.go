package txn

import (
	"context"
	"time"
)

// A snapshot is safe if a transaction that only reads it is serializable whatever others do, and so needs no tracking.
// One that is taken while no serializable writer is running is: every later writer sees all that it sees.
// PostgreSQL instead asks, once the writers have ended, whether any had missed a commit. Conflicts on other servers are known
// only by table, so on a busy cluster the answer would always be yes.

// WriterPause holds back the first snapshots of the serializable transactions that may write.
type WriterPause struct {
	order *serialOrder
	timer *time.Timer
	ended chan struct{}
}

// AwaitSafeSnapshot returns once the transaction's snapshots would be safe. They are if Resume then reports true.
// It waits for the running writers without a pause, so a long one holds up no one else.
func (t *Txn) AwaitSafeSnapshot(ctx context.Context) (*WriterPause, error) {
	o := &t.manager.order
	for limit := firstPause; ; limit = min(2*limit, lastPause) {
		if err := t.awaitSerialWriters(ctx); err != nil {
			return nil, err
		}
		p := o.pauseWriters(limit + lastPause)
		limited, cancel := context.WithTimeout(ctx, limit)
		err := t.awaitSerialWriters(limited)
		expired := limited.Err() != nil && ctx.Err() == nil
		if cancel(); err == nil {
			return p, nil
		} else if p.Resume(); !expired {
			return nil, err
		}
	}
}

// awaitSerialWriters waits for those that have begun, as for their row locks, so that a deadlock is found.
func (t *Txn) awaitSerialWriters(ctx context.Context) error {
	o := &t.manager.order
	var writers []*Txn
	o.mu.Lock()
	for writer := range o.writers {
		writers = append(writers, writer)
	}
	o.mu.Unlock()
	for _, writer := range writers {
		if err := t.WaitFor(ctx, Stamp{txn: writer}); err != nil {
			return err
		}
	}
	return nil
}

func (o *serialOrder) pauseWriters(limit time.Duration) *WriterPause {
	p := &WriterPause{order: o, ended: make(chan struct{})}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.pauses[p], p.timer = struct{}{}, time.AfterFunc(limit, func() { p.Resume() })
	return p
}

// Resume ends the pause, and reports whether it had lasted until now.
func (p *WriterPause) Resume() (lasted bool) {
	p.order.mu.Lock()
	defer p.order.mu.Unlock()
	if _, lasted = p.order.pauses[p]; lasted {
		delete(p.order.pauses, p)
		p.timer.Stop()
		close(p.ended)
	}
	return lasted
}

// enterWriter is called with the mutex held, which it lets go of while there is a pause.
func (o *serialOrder) enterWriter(t *Txn) {
	for len(o.pauses) > 0 {
		for p := range o.pauses {
			o.mu.Unlock()
			<-p.ended
			o.mu.Lock()
			break
		}
	}
	o.writers[t] = struct{}{}
}
