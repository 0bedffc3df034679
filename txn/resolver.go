package txn

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	// sweepInterval is the time between visits to a server. They go on because a PREPARE can land after its sender has given up.
	sweepInterval = 10 * time.Second
	retryInterval = time.Second
	visitTimeout  = 30 * time.Second
)

// Servers reaches participants outside any transaction.
type Servers interface {
	// Prepared lists the ids of all transactions that are prepared in a participant's database.
	Prepared(ctx context.Context, p Participant) ([]string, error)
	// Resolve commits or rolls back one of them. It returns nil only if id is sure to be prepared no more.
	Resolve(ctx context.Context, p Participant, id string, commit bool) error
}

// ErrNoParticipant is what Servers returns for one that is not in the catalog.
var ErrNoParticipant = errors.New("the foreign server or its user mapping does not exist")

// resolvers are goroutines, one for each participant, so that a stalled server delays no other.
type resolvers struct {
	ctx     context.Context // nil until Start
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Start begins to resolve what earlier runs left, and whatever fails from now on.
func (c *Coordinator) Start() {
	c.enlisting.Lock()
	defer c.enlisting.Unlock()
	c.ctx, c.cancel = context.WithCancel(context.Background())
	for p, wake := range c.enlisted {
		c.startResolver(p)
		signal(wake)
	}
}

// Stop undoes Start, and waits. No transaction may be running.
func (c *Coordinator) Stop() {
	if c.cancel != nil {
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

func (c *Coordinator) wake(p Participant) {
	c.enlisting.RLock()
	defer c.enlisting.RUnlock()
	signal(c.enlisted[p])
}

// startResolver is called with enlisting held.
func (c *Coordinator) startResolver(p Participant) {
	if wake := c.enlisted[p]; c.ctx != nil {
		c.running.Go(func() { c.runResolver(p, wake) })
	}
}

func (c *Coordinator) runResolver(p Participant, wake <-chan struct{}) {
	for pause := sweepInterval; ; {
		select {
		case <-c.ctx.Done():
			return
		case <-wake:
		case <-time.After(pause):
		}
		ctx, cancel := context.WithTimeout(c.ctx, visitTimeout)
		err := c.resolve(ctx, p)
		cancel()
		switch {
		case err == nil:
			pause = sweepInterval
		case c.ctx.Err() != nil || errors.Is(err, ErrNoParticipant) && c.discharge(p):
			return
		case pause != retryInterval:
			slog.Warn("cannot look for prepared transactions on a foreign server; will retry", "server", p.Server, "error", err)
			pause = retryInterval
		}
	}
}

// resolve visits a participant once.
func (c *Coordinator) resolve(ctx context.Context, p Participant) error {
	var errs []error
	// A decision was made after its PREPARE, so if the server now lacks the id, it has committed it.
	for _, id := range c.owedTo(p) {
		if err := c.servers.Resolve(ctx, p, id+p.suffix(), true); err != nil {
			errs = append(errs, err)
		} else {
			c.delivered(id, p)
		}
	}
	// The listing comes first. A commit that it shows was live before it, so if that commit is
	// afterwards neither live nor owed, then it has aborted, or else has left nothing prepared.
	listed, err := c.servers.Prepared(ctx, p)
	for _, prepared := range listed {
		if id, ours := c.globalID(prepared, p); ours && c.abandoned(id) {
			errs = append(errs, c.servers.Resolve(ctx, p, prepared, false))
		}
	}
	return cmp.Or(append(errs, err)...)
}

func (c *Coordinator) owedTo(p Participant) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return naming(c.owed, p)
}

func naming(commits map[string][]Participant, p Participant) (ids []string) {
	for id, participants := range commits {
		if slices.Contains(participants, p) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (c *Coordinator) abandoned(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.live[id] == nil && c.owed[id] == nil
}

func (c *Coordinator) delivered(id string, to Participant) {
	c.mu.Lock()
	left := slices.DeleteFunc(c.owed[id], func(p Participant) bool { return p == to })
	c.owed[id] = left
	c.mu.Unlock()
	if len(left) > 0 {
		return
	}
	// The record goes first, so that a DROP which this allows cannot be durable before its deletion is.
	c.log.Forget(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.owed, id)
	delete(c.logged, id)
}

// discharge stops visiting a participant that has been dropped, unless a commit needs it.
func (c *Coordinator) discharge(p Participant) bool {
	c.enlisting.Lock()
	defer c.enlisting.Unlock()
	c.mu.Lock()
	needed := len(naming(c.live, p))+len(naming(c.owed, p)) > 0
	c.mu.Unlock()
	if !needed {
		c.log.Discharge(p)
		delete(c.enlisted, p)
	}
	return !needed
}
