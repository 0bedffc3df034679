package txn

import (
	"context"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// quiesceLimit is how long BetweenCommits waits for the commits under way.
const quiesceLimit = 5 * time.Second

var errBusy = pgerr.New(pgerr.ObjectInUse, "a commit on another server has not finished").
	WithHint("The view pg_foreign_xacts lists the commits that are in doubt.")

// BetweenCommits runs work, which must be brief, while no server has a transaction of ours prepared, and nothing commits on any.
// Local commits go on: one can depend only on commits of other servers that came before the pause.
// held reports whether commits were held back until work had returned.
func (c *Coordinator) BetweenCommits(ctx context.Context, work func() error) (held bool, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, quiesceLimit, errBusy)
	defer cancel()
	if c.room.Acquire(ctx, int64(c.limits.Prepared)) != nil {
		return false, context.Cause(ctx)
	}
	defer c.room.Release(int64(c.limits.Prepared))
	// The pause of the gate comes second, or a transaction that is prepared would wait there.
	if err := c.awaitOutcomes(ctx); err != nil {
		return false, err
	}
	g, all := &c.manager.gate, func(_, _ Place) bool { return true }
	p, earlier := g.pause(all, 2*quiesceLimit)
	defer g.resume(p)
	for _, commit := range earlier {
		if err := g.await(ctx, commit, all, func() {}); err != nil {
			return false, err
		}
	}
	err := work()
	return g.resume(p), err
}

// awaitOutcomes waits for the two-phase commits that have given up their room.
func (c *Coordinator) awaitOutcomes(ctx context.Context) error {
	tick := time.NewTicker(time.Millisecond)
	defer tick.Stop()
	for {
		c.mu.Lock()
		left := len(c.commits)
		c.mu.Unlock()
		if left == 0 {
			return nil
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
