package txn

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

const (
	// sweepInterval is the time between visits to a server. They go on because a PREPARE can land after its sender has given up.
	sweepInterval = 10 * time.Second
	retryInterval = time.Second
	visitTimeout  = 30 * time.Second
)

// Servers reaches participants outside any transaction.
type Servers interface {
	// Database returns a participant's. It does no I/O.
	Database(p Participant) Database
	// Waits lists the owners that have waited long for a server, with those that they wait for.
	Waits(ctx context.Context) []Wait
}

// ErrNoParticipant is what a Database returns if its participant is not in the catalog.
var ErrNoParticipant = errors.New("the foreign server or its user mapping does not exist")

// resolvers are goroutines, one for each participant, so that a stalled server delays no other.
type resolvers struct {
	ctx     context.Context // nil until Start
	cancel  context.CancelFunc
	running sync.WaitGroup
	// working has an element for each that is at work.
	working chan struct{}
}

// resolver is the state of a participant's goroutine.
type resolver struct {
	// owed asks for the outcomes to be sent, and failed for a whole visit.
	owed, failed chan struct{}
	// turn has an element while someone is sending them: a server refuses to end one transaction twice at once.
	turn chan struct{}
	// unknown has what its last visit found prepared and could not judge. The coordinator's mutex guards it.
	unknown []Branch
}

func newResolver() *resolver {
	return &resolver{owed: make(chan struct{}, 1), failed: make(chan struct{}, 1), turn: make(chan struct{}, 1)}
}

// Start begins to resolve what earlier runs left, and whatever fails from now on, and to look for deadlocks.
func (c *Coordinator) Start() {
	c.enlisting.Lock()
	defer c.enlisting.Unlock()
	c.ctx, c.cancel = context.WithCancel(context.Background())
	for p, r := range c.enlisted {
		c.startResolver(p)
		signal(r.failed)
	}
	c.running.Go(c.watchForDeadlocks)
}

// Stop undoes Start, and waits. No transaction may be running.
func (c *Coordinator) Stop() {
	if c.cancel != nil {
		ctx, cancel := context.WithTimeout(c.ctx, retryInterval)
		defer cancel()
		c.flush(ctx)
		c.cancel()
		c.running.Wait()
	}
}

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (c *Coordinator) resolverOf(p Participant) *resolver {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.enlisted[p]
}

// startResolver is called with enlisting held.
func (c *Coordinator) startResolver(p Participant) {
	if r := c.enlisted[p]; c.ctx != nil {
		c.running.Go(func() { c.runResolver(p, r) })
	}
}

func (c *Coordinator) runResolver(p Participant, r *resolver) {
	next := time.NewTimer(sweepInterval)
	defer next.Stop()
	for failing := false; ; {
		work, whole := c.resolve, true
		select {
		case <-c.ctx.Done():
			return
		case <-r.owed:
			work, whole = c.deliver, false
		case <-r.failed:
		case <-next.C:
		}
		switch err := c.inTurn(p, work); {
		case err == nil && whole:
			failing = false
			next.Reset(sweepInterval)
		case err == nil:
		case c.ctx.Err() != nil || errors.Is(err, ErrNoParticipant) && c.discharge(p):
			return
		default:
			if !failing {
				slog.Warn("cannot resolve prepared transactions on a foreign server; will retry", "server", p.Server, "error", err)
			}
			failing = true
			next.Reset(retryInterval)
		}
	}
}

// inTurn works once fewer resolvers are at work than the limit. One whose server has stalled stops counting.
func (c *Coordinator) inTurn(p Participant, work func(context.Context, Participant) error) error {
	c.working <- struct{}{}
	leave := sync.OnceFunc(func() { <-c.working })
	defer leave()
	defer time.AfterFunc(retryInterval, leave).Stop()
	ctx, cancel := context.WithTimeout(c.ctx, visitTimeout)
	defer cancel()
	return pgerr.Contain(func() error { return work(ctx, p) })
}

// resolve visits a participant once.
func (c *Coordinator) resolve(ctx context.Context, p Participant) error {
	return cmp.Or(c.deliver(ctx, p), c.tell(ctx, p, false), c.sweep(ctx, p))
}

func (c *Coordinator) find(id string) *globalCommit {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.commits[id]
}

// deliver sends a participant the commits that it is owed.
// A decision was made after its PREPARE, so if the system that prepared it now lacks the id, it has committed it.
func (c *Coordinator) deliver(ctx context.Context, p Participant) error { return c.tell(ctx, p, true) }

// tell sends a participant the outcomes of one kind that it has not heard.
func (c *Coordinator) tell(ctx context.Context, p Participant, committed bool) (err error) {
	r := c.resolverOf(p)
	if r == nil {
		return nil
	}
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	ids := c.unheardBy(p, committed)
	if len(ids) == 0 {
		return nil
	}
	branches := make([]Branch, len(ids))
	for i, id := range ids {
		branches[i].ID = id + p.suffix()
		if g := c.find(id); g != nil && committed {
			branches[i].System = g.decision[p]
		}
	}
	for i, failure := range c.servers.Database(p).Resolve(ctx, branches, committed) {
		if !committed && errors.Is(failure, ErrNoParticipant) { // there is no way left to reach it
			failure = nil
		}
		if g := c.find(ids[i]); g != nil && c.heard(g, p, failure) {
			c.forget(ids[i], g)
		}
		err = cmp.Or(err, failure)
	}
	return err
}

func (c *Coordinator) unheardBy(p Participant, committed bool) (ids []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, g := range c.commits {
		if _, unheard := g.unheard[p]; unheard && !g.live && g.committed == committed {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// flush delivers the commits that no one has yet tried to, since their transactions did not wait.
func (c *Coordinator) flush(ctx context.Context) {
	for _, f := range c.ForeignTransactions() {
		if f.Committed && !f.Live && f.Failure == nil && ctx.Err() == nil {
			_ = c.deliver(ctx, f.Participant) // the failure is kept with the commit
		}
	}
}

// CatchUp delivers the commits that a server is owed, so that a snapshot of it sees all that were acknowledged.
func (m *Manager) CatchUp(ctx context.Context, server Place) error {
	c := m.coordinator
	if c == nil || c.owing.Load() == 0 {
		return nil
	}
	var owed []Participant
	c.mu.Lock()
	for _, g := range c.commits {
		for p := range g.unheard {
			if Place(p.Server) == server && g.committed && !g.live && !slices.Contains(owed, p) {
				owed = append(owed, p)
			}
		}
	}
	c.mu.Unlock()
	for _, p := range owed {
		if err := c.deliver(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// discharge stops visiting a participant that has been dropped, unless a commit needs it.
func (c *Coordinator) discharge(p Participant) bool {
	c.enlisting.Lock()
	defer c.enlisting.Unlock()
	c.mu.Lock()
	needed := false
	for _, g := range c.commits {
		_, unheard := g.unheard[p]
		needed = needed || unheard
	}
	if !needed {
		delete(c.enlisted, p)
	}
	c.mu.Unlock()
	if !needed {
		c.log.Discharge(p)
	}
	return !needed
}
