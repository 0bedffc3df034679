package postgres

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// spoolPatience is how long a full pool is waited for before a scan is made to give its connection up.
const spoolPatience = 20 * time.Millisecond

// pool has the connections to one target. Transactions may pin all but one of them, and a scan
// that borrowed one can always be made to spool its result and return it. So no wait of a scan is endless.
type pool struct {
	target
	background *sync.WaitGroup
	// slots and pins have an element for each connection that is in use, and that is pinned.
	slots, pins chan struct{}
	// epoch changes when a prepared statement may be out of date.
	epoch atomic.Int64
	// cannotExport is set once the server has turned out to have no way to share a snapshot.
	cannotExport atomic.Bool

	mu        sync.Mutex
	idle      []*conn
	borrowers []*result // oldest first, without those already told to spool
	retired   bool
}

func newPool(t target, background *sync.WaitGroup) *pool {
	return &pool{target: t, background: background, slots: make(chan struct{}, t.poolSize), pins: make(chan struct{}, t.poolSize-1)}
}

// get returns a connection for put.
func (p *pool) get(ctx context.Context) (*conn, error) {
	if err := p.takeSlot(ctx); err != nil {
		return nil, err
	}
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		c := p.idle[last]
		p.idle = slices.Delete(p.idle, last, last+1)
		p.mu.Unlock()
		return c, nil
	}
	p.mu.Unlock()
	pg, err := p.connect(ctx)
	if err != nil {
		<-p.slots
		return nil, err
	}
	return newConn(p, pg), nil
}

func (p *pool) takeSlot(ctx context.Context) error {
	select {
	case p.slots <- struct{}{}:
		return nil
	default:
	}
	patience := time.NewTicker(spoolPatience)
	defer patience.Stop()
	for {
		select {
		case p.slots <- struct{}{}:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-patience.C:
			p.spoolOldest()
		}
	}
}

func (p *pool) spoolOldest() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.borrowers) > 0 {
		p.borrowers[0].spoolRest()
		p.borrowers = slices.Delete(p.borrowers, 0, 1)
	}
}

// put takes a connection back, in any state.
func (p *pool) put(c *conn) {
	if c.busy || c.lost == nil && c.status != 'I' {
		p.background.Go(func() {
			c.rollBack("ROLLBACK")
			p.put(c)
		})
		return
	}
	p.mu.Lock()
	if c.diedIdle() { // the others have probably gone too
		p.closeIdle()
	}
	keep := c.lost == nil && c.status == 'I' && p.keepConnections && !p.retired
	if keep {
		c.reused, p.idle = true, append(p.idle, c)
	}
	p.mu.Unlock()
	if !keep {
		c.close()
	}
	<-p.slots
}

// pin returns a connection for unpin. Its wait has a limit, because transactions may be waiting for each other's.
func (p *pool) pin(ctx context.Context) (*conn, error) {
	limit := p.timeout
	if limit == 0 {
		limit = defaultConnectTimeout * time.Second
	}
	timeout := time.NewTimer(limit)
	defer timeout.Stop()
	select {
	case p.pins <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-timeout.C:
		return nil, pgerr.New(pgerr.TooManyConnections, `all connections to server "%s" are held by other transactions`, p.name).
			WithHint("Raise the server's pool_size option.")
	}
	c, err := p.get(ctx)
	if err != nil {
		<-p.pins
	}
	return c, err
}

// pinSpare is pin for what can do without. It returns nil rather than take a pin that a transaction may soon need.
func (p *pool) pinSpare(ctx context.Context) (*conn, error) {
	if 2*(len(p.pins)+1) > cap(p.pins) {
		return nil, nil
	}
	return p.pin(ctx)
}

func (p *pool) unpin(c *conn) {
	p.put(c)
	<-p.pins
}

// lend implements lender.
func (p *pool) lend(ctx context.Context, r *result) (*conn, error) {
	c, err := p.get(ctx)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	p.borrowers = append(p.borrowers, r)
	p.mu.Unlock()
	c.tidy()
	return c, nil
}

// takeBack implements lender.
func (p *pool) takeBack(c *conn, r *result) {
	p.mu.Lock()
	p.borrowers = without(p.borrowers, r)
	p.mu.Unlock()
	p.put(c)
}

func without(results []*result, r *result) []*result {
	return slices.DeleteFunc(results, func(other *result) bool { return other == r })
}

// retire closes the idle connections now, and the others when they come back.
func (p *pool) retire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retired = true
	p.closeIdle()
}

func (p *pool) closeIdle() {
	for _, c := range p.idle {
		c.close()
	}
	p.idle = nil
}
