package postgres

import (
	"context"
	"sync"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// probeTimeout is how long a server gets to answer a probe, so that one which has stalled does not hide the others.
const probeTimeout = 3 * time.Second

// Probe implements fdw.ShardHost.
func (w *wrapper) Probe(ctx context.Context, statement *fdw.Statement, queries map[types.OID]string) map[types.OID]*fdw.Answer {
	answers := map[types.OID]*fdw.Answer{}
	var all sync.WaitGroup
	for server, sql := range queries {
		p, err := w.poolOf(statement, server)
		answer := &fdw.Answer{Err: err}
		if answers[server] = answer; err == nil {
			all.Go(func() { *answer = p.probe(ctx, sql) })
		}
	}
	all.Wait()
	return answers
}

// probe runs a query on an idle connection, or else on a new one outside the pool, all of whose own may be waiting for locks.
func (p *pool) probe(ctx context.Context, sql string) (answer fdw.Answer) {
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout,
		pgerr.New(pgerr.ConnectionFailure, `server "%s" did not answer within %v`, p.Name, probeTimeout))
	defer cancel()
	ask := func(c *conn) (err error) {
		start := time.Now()
		if c.pooled() {
			c.control(c.begin(txn.ReadCommitted))
		}
		answer.Rows, err = c.column(ctx, sql)
		answer.Took = time.Since(start)
		return err
	}
	answer.Err = pgerr.Contain(func() error {
		if c := p.takeIdle(); c != nil {
			err := func() error { defer p.put(c); return ask(c) }()
			if !pgerr.Is(err, pgerr.ConnectionFailure) && !pgerr.Is(err, pgerr.AdminShutdown) || ctx.Err() != nil {
				return err
			}
		}
		to := p.Target
		to.Application += " monitor"
		c, err := p.dial(ctx, to, func() {})
		if err != nil {
			return err
		}
		defer c.close()
		return ask(c)
	})
	if answer.Err != nil && ctx.Err() != nil {
		answer.Err = context.Cause(ctx)
	}
	return answer
}

// takeIdle is take without a wait. It returns nil if no connection is idle.
func (p *pool) takeIdle() *conn {
	select {
	case p.slots <- struct{}{}:
	default:
		return nil
	}
	p.mu.Lock()
	c := p.popIdle()
	p.mu.Unlock()
	if c == nil {
		<-p.slots
	}
	return c
}
