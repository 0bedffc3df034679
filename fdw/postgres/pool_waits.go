package postgres

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// blockersQuery gives "waiter blocker" for each wait. A blocker is a process, or else the id of a prepared transaction.
const blockersQuery = `SELECT a.pid::text || ' ' || CASE WHEN b = 0 THEN coalesce(x.gid, '') ELSE b::text END
	FROM pg_stat_activity a LEFT JOIN pg_locks l ON l.pid = a.pid AND NOT l.granted
	LEFT JOIN pg_prepared_xacts x ON x.transaction::text = l.transactionid::text, unnest(pg_blocking_pids(a.pid)) b
	WHERE coalesce(a.state, '') NOT LIKE 'idle%'`

// blockersTimeout is how long a server gets to answer that, so that one which has stalled hides no deadlock among the others.
const blockersTimeout = time.Second

var processStart = time.Now()

// client is the transaction that a connection works for. It is immutable once shared.
type client struct {
	owner   *txn.Owner
	manager *txn.Manager
	// patience is its deadlock_timeout.
	patience    time.Duration
	lockTimeout time.Duration
	pins        bool
	// prepared is the id under which the connection is preparing it, or has.
	prepared string
}

func clientOf(t *txn.Txn) client {
	return client{owner: t.Owner(), manager: t.Manager(), patience: t.Owner().DeadlockTimeout, lockTimeout: t.Owner().LockTimeout}
}

// limitLocks returns the commands that give a new transaction the client's lock_timeout.
func (c client) limitLocks() []string {
	if c.lockTimeout == 0 {
		return nil
	}
	return []string{setLockTimeout(c.lockTimeout)}
}

func setLockTimeout(limit time.Duration) string {
	return "SET LOCAL lock_timeout = " + choose(limit == 0, "DEFAULT", strconv.FormatInt(limit.Milliseconds(), 10))
}

func (c client) preparing(id string) *client {
	c.prepared = id
	return &c
}

// onBehalf is a pool that lends to a client.
type onBehalf struct {
	*pool
	client client
}

// lend implements lender.
func (o onBehalf) lend(ctx context.Context, r *result) (*conn, error) {
	r.client = o.client
	return o.pool.lend(ctx, r)
}

// instance is what is known here of one PostgreSQL, which several foreign servers may point at.
type instance struct {
	pool *pool
	// owners has those of its processes and prepared transactions, and waiting the processes that have been silent for long.
	owners  map[string]*txn.Owner
	waiting map[string]time.Time
}

// watchers has a connection to each instance for as long as something waits there. They are outside the pools, which may be full.
type watchers struct {
	mu    sync.Mutex
	conns map[string]*conn
}

// Waits implements txn.Servers.
func (s servers) Waits(ctx context.Context) (waits []txn.Wait) {
	instances := map[string]*instance{}
	for _, p := range s.wrapper.allPools() {
		address := p.Endpoint()
		if instances[address] == nil {
			instances[address] = &instance{owners: map[string]*txn.Owner{}, waiting: map[string]time.Time{}}
		}
		waits = append(waits, p.survey(instances[address])...)
	}
	was := s.conns
	s.conns = map[string]*conn{}
	var asking sync.WaitGroup
	for address, in := range instances {
		if len(in.waiting) == 0 || ctx.Err() != nil {
			continue
		}
		c := was[address]
		delete(was, address)
		asking.Go(func() {
			c, blockers := in.askBlockers(ctx, c)
			s.mu.Lock()
			defer s.mu.Unlock()
			waits = append(waits, in.waits(blockers)...)
			if c != nil {
				s.conns[address] = c
			}
		})
	}
	for _, c := range was {
		c.close()
	}
	asking.Wait()
	return waits
}

// survey adds the pool's connections to what is known of an instance, and returns the long waits for a connection.
func (p *pool) survey(in *instance) (waits []txn.Wait) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var pinners []*txn.Owner
	for c := range p.open {
		by := c.client.Load()
		if by == nil || by.owner == nil {
			continue
		}
		pid := strconv.FormatInt(c.pid.Load(), 10)
		in.owners[pid] = by.owner
		if by.prepared != "" {
			in.owners[by.prepared] = by.owner
		}
		if by.pins {
			pinners = append(pinners, by.owner)
		}
		if since := time.Duration(c.waitingSince.Load()); since != 0 && time.Since(processStart)-since >= by.patience {
			in.pool, in.waiting[pid] = p, processStart.Add(since)
		}
	}
	for by, since := range p.queued {
		if time.Since(since) >= by.patience && len(pinners) == cap(p.pins) {
			waits = append(waits, txn.Wait{Owner: by.owner, Since: since, Server: p.Name, For: pinners, Any: true})
		}
	}
	return waits
}

// askBlockers returns who blocks each process, and the connection, which may be nil, for the next time.
func (in *instance) askBlockers(ctx context.Context, c *conn) (*conn, map[string][]string) {
	ctx, cancel := context.WithTimeout(ctx, blockersTimeout)
	defer cancel()
	if c == nil {
		to := in.pool.Target
		to.Application += " deadlock check"
		var err error
		if c, err = in.pool.dial(ctx, to, func() {}); err != nil {
			in.pool.makeRoom() // in case it was for too many connections
			return nil, nil
		}
	}
	var lines []string
	if pgerr.Contain(func() (err error) { lines, err = c.column(ctx, blockersQuery); return err }) != nil {
		c.close()
		return nil, nil
	}
	blockers := map[string][]string{}
	for _, line := range lines {
		waiter, blocker, _ := strings.Cut(line, " ")
		blockers[waiter] = append(blockers[waiter], blocker)
	}
	return c, blockers
}

// waits follows the blockers of each waiting process, through those of other clients too.
// It leaves out a process that is in a cycle on the instance, which breaks that itself.
func (in *instance) waits(blockers map[string][]string) (waits []txn.Wait) {
	for pid, since := range in.waiting {
		wait := txn.Wait{Owner: in.owners[pid], Since: since, Server: in.pool.Name}
		seen := map[string]bool{}
		for next := slices.Clone(blockers[pid]); len(next) > 0; next = next[1:] {
			if blocker := next[0]; !seen[blocker] {
				seen[blocker] = true
				next = append(next, blockers[blocker]...)
				if owner := in.owners[blocker]; owner != nil {
					wait.For = append(wait.For, owner)
				}
			}
		}
		if !seen[pid] && wait.For != nil {
			waits = append(waits, wait)
		}
	}
	return waits
}
