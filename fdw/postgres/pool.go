package postgres

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/fdw/postgres/connect"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// spoolPatience is how long a full pool is waited for before a scan is made to give its connection up.
const spoolPatience = 20 * time.Millisecond

// pool has the connections to one target. Transactions may pin all but one of them, and a scan
// that borrowed one can always be made to spool its result and return it. So no wait of a scan is endless.
type pool struct {
	connect.Target
	wrapper *wrapper
	borrowing
	// pins has an element for each connection that is pinned.
	pins chan struct{}
	// epoch changes when a prepared statement may be out of date.
	epoch atomic.Int64
	// cannotExport is set once the server has turned out to have no way to share a snapshot.
	cannotExport atomic.Bool
	// indirect is nil until a serializable transaction has asked.
	indirect atomic.Pointer[indirection]
	// traits is nil until there has been a connection.
	traits atomic.Pointer[traits]
	zones  sharedZones

	mu      sync.Mutex
	idle    []*conn
	retired bool
	crowding
	// open has all of its connections, and queued the transactions that wait to pin one.
	open   map[*conn]struct{}
	queued map[*client]time.Time
}

// borrowing limits the connections that are in use.
type borrowing struct {
	// slots has an element for each.
	slots chan struct{}

	borrowersMu sync.Mutex
	borrowers   []*result // oldest first, without those already told to spool
}

func newPool(t connect.Target, w *wrapper) *pool {
	p := &pool{
		Target:  t,
		wrapper: w,
		pins:    make(chan struct{}, t.PoolSize-1),
		open:    map[*conn]struct{}{},
		queued:  map[*client]time.Time{},
	}
	p.slots = make(chan struct{}, t.PoolSize)
	return p
}

func (p *pool) place() txn.Place { return txn.Place(p.Server) }

// take returns a connection for put. Unless patient, it returns connect.FullError rather than wait for a server that has no room.
func (p *pool) take(ctx context.Context, patient bool) (c *conn, err error) {
	if err := p.takeSlot(ctx); err != nil {
		return nil, err
	}
	p.mu.Lock()
	c = p.popIdle()
	p.mu.Unlock()
	if c != nil {
		return c, nil
	}
	if c, err = p.acquire(ctx, patient); err != nil {
		<-p.slots
		return nil, err
	}
	p.traits.Store(new(c.has))
	return c, nil
}

// popIdle is called with the mutex held. It returns nil if there is none.
func (p *pool) popIdle() *conn {
	last := len(p.idle) - 1
	if last < 0 {
		return nil
	}
	c := p.idle[last]
	p.idle = slices.Delete(p.idle, last, last+1)
	return c
}

func (p *borrowing) takeSlot(ctx context.Context) error {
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

func (p *borrowing) add(r *result) {
	p.borrowersMu.Lock()
	defer p.borrowersMu.Unlock()
	p.borrowers = append(p.borrowers, r)
}

func (p *borrowing) remove(r *result) {
	p.borrowersMu.Lock()
	defer p.borrowersMu.Unlock()
	p.borrowers = without(p.borrowers, r)
}

func (p *borrowing) spoolOldest() {
	p.borrowersMu.Lock()
	defer p.borrowersMu.Unlock()
	if len(p.borrowers) > 0 {
		p.borrowers[0].spoolRest()
		p.borrowers = slices.Delete(p.borrowers, 0, 1)
	}
}

// put takes a connection back, in any state.
func (p *pool) put(c *conn) {
	c.client.Store(nil)
	if c.busy || c.lost == nil && c.status != 'I' {
		p.wrapper.background.Go(func() {
			c.contain(func() { c.rollBack("ROLLBACK") })
			p.put(c)
		})
		return
	}
	p.keep(c)
	<-p.slots
}

// keep makes a connection that is not in use available, or else closes it.
func (p *pool) keep(c *conn) {
	p.mu.Lock()
	if c.diedIdle() { // the others have probably gone too
		p.closeIdle()
	}
	keep := c.lost == nil && c.status == 'I' && p.KeepConnections && !p.retired
	switch {
	case !keep:
		delete(p.open, c)
	case len(p.takers) > 0:
		c.reused = true
		p.takers[0] <- c
		p.takers = slices.Delete(p.takers, 0, 1)
	default:
		c.reused, p.idle = true, append(p.idle, c)
	}
	p.mu.Unlock()
	if !keep {
		c.close()
	}
}

// pin returns a connection for unpin.
func (p *pool) pin(ctx context.Context, by client) (*conn, error) {
	by.pins = true
	select {
	case p.pins <- struct{}{}:
	default:
		if err := p.awaitPin(ctx, &by); err != nil {
			return nil, err
		}
	}
	c, err := p.get(ctx, by, true)
	if err != nil {
		<-p.pins
		return nil, err
	}
	c.client.Store(&by)
	return c, nil
}

// awaitPin has a limit, since those who hold the connections may be idle.
func (p *pool) awaitPin(ctx context.Context, by *client) error {
	p.mu.Lock()
	p.queued[by] = time.Now()
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.queued, by)
	}()
	timeout := time.NewTimer(p.WaitLimit())
	defer timeout.Stop()
	select {
	case p.pins <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-timeout.C:
		return pgerr.New(pgerr.TooManyConnections, `all connections to server "%s" are held by other transactions`, p.Name).
			WithHint("Raise the server's pool_size option.")
	}
}

// pinSpare is pin for what can do without. It returns nil rather than take a pin that a transaction may soon need.
func (p *pool) pinSpare(ctx context.Context, by client) (*conn, error) {
	room := cap(p.pins)
	p.mu.Lock()
	if p.crowded() {
		room = min(room, len(p.open))
	}
	p.mu.Unlock()
	if 2*(len(p.pins)+1) > room {
		return nil, nil
	}
	return p.pin(ctx, by)
}

func (p *pool) unpin(c *conn) {
	p.put(c)
	<-p.pins
}

// lend implements lender.
func (p *pool) lend(ctx context.Context, r *result) (*conn, error) {
	c, err := p.borrow(ctx, r, true)
	if r.commits = err == nil && (c.pooled() || r.client.lockTimeout > 0 || !r.query.timing.isQuick()); r.commits {
		c.control(append(c.begin(txn.ReadCommitted), r.client.limitLocks()...))
	}
	return c, err
}

// borrow returns a connection for takeBack.
func (p *pool) borrow(ctx context.Context, r *result, patient bool) (*conn, error) {
	if err := r.catchUp(p); err != nil {
		return nil, err
	}
	c, err := p.get(ctx, r.client, patient)
	if err != nil {
		return nil, err
	}
	p.add(r)
	r.borrowed = time.Since(processStart)
	c.client.Store(&r.client)
	c.tidy()
	return c, nil
}

// takeBack implements lender.
func (p *pool) takeBack(c *conn, r *result) {
	r.query.timing.ended(time.Since(processStart)-r.borrowed, r.urgent && !c.busy)
	p.remove(r)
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
	for _, a := range p.parked {
		a.cancel()
	}
}

func (p *pool) closeIdle() {
	for _, c := range p.idle {
		c.close()
		delete(p.open, c)
	}
	p.idle = nil
}
