package postgres

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tributarydb/tributary/fdw/postgres/connect"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// A server may allow fewer connections than a pool would open. PostgreSQL refuses the others, and a pooler lets them log in
// and then keeps them waiting. Either way the pool acts as if it were full, and keeps trying in case the limit has eased.
const (
	// redialInterval is about the time between attempts, for crowdedFor after a refusal.
	redialInterval = 100 * time.Millisecond
	crowdedFor     = 5 * time.Second
	// poolerPatience is how long a connection that has logged in may be silent before it counts as kept waiting.
	poolerPatience = 250 * time.Millisecond
)

// crowding is what a pool knows of its server's limit. The pool's mutex guards it.
type crowding struct {
	refusal             error
	refusedAt, nextDial time.Time
	// takers wait for a connection to be put back, oldest first.
	takers []chan *conn
	// parked has the attempts that a pooler keeps waiting, and that nobody needs any more.
	parked []*attempt
}

func (c *crowding) crowded() bool { return time.Since(c.refusedAt) < crowdedFor }

// claimDial returns the last refusal if it is too soon to try again.
func (p *pool) claimDial() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.parked) > 0 || time.Now().Before(p.nextDial) {
		return p.refusal
	}
	if p.crowded() {
		p.nextDial = time.Now().Add(redialInterval)
	}
	return nil
}

// attempt is a connection that is being made. conn and err are set once done is closed.
type attempt struct {
	loggedIn, done chan struct{}
	cancel         context.CancelFunc
	conn           *conn
	err            error
}

func (p *pool) startAttempt(ctx context.Context) *attempt {
	a := &attempt{loggedIn: make(chan struct{}), done: make(chan struct{})}
	ctx, a.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(a.done)
		defer a.cancel()
		a.err = pgerr.Contain(func() (err error) {
			a.conn, err = p.dial(ctx, p.Target, func() { close(a.loggedIn) })
			return err
		})
		p.mu.Lock()
		defer p.mu.Unlock()
		if a.err == nil {
			p.open[a.conn], p.nextDial = struct{}{}, time.Time{}
		} else if _, full := errors.AsType[connect.FullError](a.err); full {
			// Connections that arrive together count each other, and can all be refused.
			p.refusal, p.refusedAt, p.nextDial = a.err, time.Now(), time.Now().Add(rand.N(redialInterval))
		}
	}()
	return a
}

// acquisition is one wait for a connection, by someone who has a slot and has found none idle.
type acquisition struct {
	pool *pool
	// attempt is nil between attempts. answerDue is set once it has logged in.
	attempt   *attempt
	answerDue time.Time
	// handed is nil until it has joined the takers.
	handed chan *conn
}

// acquire opens a connection. If the server has no room for one it returns connect.FullError or, if patient, waits for one of those that are open.
func (p *pool) acquire(ctx context.Context, patient bool) (*conn, error) {
	a := acquisition{pool: p}
	defer a.end()
	tick := time.NewTicker(spoolPatience)
	defer tick.Stop()
	var refusal error
	for progress := time.Now(); ; {
		var loggedIn, done chan struct{}
		if a.attempt == nil {
			if err := p.claimDial(); err != nil {
				refusal = err
			} else {
				a.attempt, a.answerDue = p.startAttempt(ctx), time.Time{}
			}
		}
		if a.attempt != nil {
			if done = a.attempt.done; a.answerDue.IsZero() {
				loggedIn = a.attempt.loggedIn
			}
		}
		if refusal != nil && (!patient || time.Since(progress) > p.WaitLimit()) {
			return nil, refusal
		} else if refusal != nil || !a.answerDue.IsZero() && time.Now().After(a.answerDue) {
			a.queue()
		}
		select {
		case <-loggedIn:
			a.answerDue = time.Now().Add(poolerPatience)
		case <-done:
			c, err := a.attempt.conn, a.attempt.err
			a.attempt, refusal = nil, err
			if _, full := errors.AsType[connect.FullError](err); !full {
				return c, err
			}
		case c := <-a.handed:
			return c, nil
		case <-tick.C:
			if a.handed != nil && p.makeRoom() {
				progress = time.Now()
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// queue joins the takers. It may be called again.
func (a *acquisition) queue() {
	if a.handed != nil {
		return
	}
	p := a.pool
	a.handed = make(chan *conn, 1)
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.popIdle(); c != nil {
		a.handed <- c
	} else {
		p.takers = append(p.takers, a.handed)
	}
}

// end gives the pool the connections that came too late.
func (a *acquisition) end() {
	p := a.pool
	p.mu.Lock()
	p.takers = slices.DeleteFunc(p.takers, func(taker chan *conn) bool { return taker == a.handed })
	p.mu.Unlock()
	if len(a.handed) > 0 {
		p.keep(<-a.handed)
	}
	if a.attempt == nil {
		return
	}
	if keptWaiting := !a.answerDue.IsZero() && time.Now().After(a.answerDue); !keptWaiting || !p.park(a.attempt) {
		a.attempt.cancel()
		p.collect(a.attempt)
	}
}

// park leaves an attempt in a pooler's queue, and no other is made until it ends. A pooler does not notice that a waiting client
// has gone, so attempts that were given up would soon take all of its room for clients. It reports false for a retired pool.
func (p *pool) park(a *attempt) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.retired {
		return false
	}
	p.parked = append(p.parked, a)
	p.refusal, p.refusedAt = p.ErrFull("Its pooler has no free server process."), time.Now()
	p.wrapper.background.Go(func() { p.collect(a) })
	return true
}

// collect waits for an attempt that nobody needs, and keeps its connection.
func (p *pool) collect(a *attempt) {
	<-a.done
	p.mu.Lock()
	p.parked = slices.DeleteFunc(p.parked, func(other *attempt) bool { return other == a })
	p.mu.Unlock()
	if a.conn != nil {
		p.keep(a.conn)
	}
}

// makeRoom has each pool on the same server give up a connection, since they share its limit.
// It reports whether any has a connection that is sure to come back.
func (p *pool) makeRoom() (lent bool) {
	for _, other := range p.wrapper.allPools() {
		if other.Endpoint() != p.Endpoint() {
			continue
		}
		other.mu.Lock()
		idle := other.popIdle()
		delete(other.open, idle)
		for c := range other.open {
			by := c.client.Load()
			lent = lent || by != nil && !by.pins
		}
		other.mu.Unlock()
		if idle != nil {
			idle.close()
		} else {
			other.spoolOldest()
		}
	}
	return lent
}
