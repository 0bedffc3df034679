package move

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// settleTimeout bounds the work on one place, which goes on after a cancel.
const settleTimeout = 15 * time.Second

// settle clears some places of what moves have left, and leaves to the janitor those that it cannot. The caller holds the cluster.
func (a *Admin) settle(places []catalog.Placement) {
	for _, p := range a.currentFirst(places) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(a.Context()), settleTimeout)
		if slices.Contains(a.cluster().Unsettled, p) && a.settlePlace(ctx, p) {
			a.forget(p)
		}
		cancel()
	}
	a.Janitor.Wake()
}

func (a *Admin) settlePlace(ctx context.Context, p catalog.Placement) bool {
	link, err := a.dial(ctx, p.Server, false)
	if err != nil {
		return false
	}
	defer link.Close()
	done, err := a.clear(ctx, link, p)
	return done && err == nil
}

func (a *Admin) currentFirst(places []catalog.Placement) []catalog.Placement {
	isFormer := func(p catalog.Placement) bool { return !a.isCurrent(p) }
	return append(slices.DeleteFunc(slices.Clone(places), isFormer), slices.DeleteFunc(slices.Clone(places), a.isCurrent)...)
}

func (a *Admin) forget(settled catalog.Placement) {
	err := a.AbandonStep(func() {
		command.Edit(a.Command, a.cluster(), func(k *catalog.Cluster) {
			k.Unsettled = slices.DeleteFunc(slices.Clone(k.Unsettled), func(p catalog.Placement) bool { return p == settled })
		})
	})
	if err != nil { // it is settled again
		slog.Warn("could not record the end of a move", "error", err)
	}
}

// isNeeded reports whether a place has a copy that the map no longer points to, but that someone is still reading.
func (a *Admin) isNeeded(p catalog.Placement) bool {
	return !a.isCurrent(p) && a.Readers.of(p, a.Txn().Owner()) != nil
}

func (a *Admin) isCurrent(p catalog.Placement) bool {
	_, shard := find(a.Catalog(), a.cluster().OID, p.Shard)
	return shard.Server == p.Server
}

// clear reports whether a place is settled. No move is running, so any connection of one that the server still has was cut off.
// It is ended first, with its slot and any command that it has yet to finish.
func (a *Admin) clear(ctx context.Context, link fdw.Link, p catalog.Placement) (bool, error) {
	cluster := a.cluster()
	_, err := poll(ctx, 0, func() (bool, error) {
		rows, err := link.Query(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()
			AND usename = current_user AND datname = current_database() AND application_name = `+quote.QuoteLiteral(application(cluster)))
		return len(rows) == 0, err
	})
	if err == nil {
		err = run(ctx, link, "DROP PUBLICATION IF EXISTS "+publication(cluster, p.Shard))
	}
	if err != nil || a.isNeeded(p) {
		return false, err
	} else if a.isCurrent(p) {
		return a.isThere(ctx, link, p)
	} else if slices.ContainsFunc(cluster.Unsettled, a.isCurrent) {
		return false, nil
	}
	return true, dropShard(ctx, link, cluster, p.Shard)
}

// isThere reports whether a server has a shard that the map says it has. No copy is dropped before those that count have been seen:
// in a backup that was taken during a move, the map points to the one that has been dropped since.
func (a *Admin) isThere(ctx context.Context, link fdw.Link, p catalog.Placement) (bool, error) {
	group, _ := find(a.Catalog(), a.cluster().OID, p.Shard)
	table := command.First(catalog.Referrers[*catalog.Table](a.Catalog(), group.OID), func(t *catalog.Table) bool { return t.Kind == catalog.Heap })
	if table == nil {
		return true, nil
	}
	rows, err := link.Query(ctx, "SELECT 1 FROM pg_namespace WHERE nspname = "+quote.QuoteLiteral(a.cluster().SchemaFor(p.Shard, table.Scope)))
	return len(rows) > 0, err
}

const dropSchemas = `DO $$ DECLARE s name; BEGIN
	FOR s IN SELECT nspname FROM pg_namespace WHERE nspname ~ '^%s_%d_[0-9]+$' LOOP EXECUTE format('DROP SCHEMA %%I CASCADE', s); END LOOP; END $$`

func dropShard(ctx context.Context, link fdw.Link, cluster *catalog.Cluster, shard catalog.ShardID) error {
	return run(ctx, link, fmt.Sprintf(dropSchemas, cluster.Prefix, shard))
}

// settleSoon follows a call's last move, so that it mostly leaves nothing behind. It does not wait for long readers.
func (a *Admin) settleSoon() error {
	const patience = time.Second
	if a.cluster() == nil {
		return nil
	}
	_, err := poll(a.Context(), patience, func() (bool, error) { return !slices.ContainsFunc(a.cluster().Unsettled, a.isNeeded), nil })
	if err == nil {
		a.Sweep(true)
	}
	return nil // the moves stand, even after a cancel
}

// Sweep settles what it can of a database's places. Unless it is to wait, it passes over a cluster that is in other hands.
func (a *Admin) Sweep(wait bool) {
	if a.cluster() == nil {
		return
	}
	down := map[types.OID]bool{}
	for _, p := range a.currentFirst(a.cluster().Unsettled) {
		if !down[p.Server] && !a.isNeeded(p) {
			down[p.Server] = a.sweepPlace(p, wait) != nil
		}
	}
}

func (a *Admin) sweepPlace(p catalog.Placement, wait bool) error {
	ctx, cancel := context.WithTimeout(a.Context(), settleTimeout)
	defer cancel()
	manager, owner, tag := a.Txn().Manager(), a.Txn().Owner(), txn.ObjectTag(uint32(a.cluster().OID))
	hold := func(work func() error) error {
		granted, err := manager.Acquire(ctx, owner, tag, txn.ShareUpdateExclusive, wait)
		if !granted {
			return cmp.Or(err, errBusy)
		}
		defer manager.Release(owner, tag, txn.ShareUpdateExclusive)
		return work()
	}
	if err := hold(func() error { return nil }); err != nil {
		return err
	} else if a.Server(p.Server) == nil {
		return hold(func() error { a.forget(p); return nil })
	}
	link, err := a.dial(ctx, p.Server, false) // without the lock, as a server that is down may take long to say so
	if err != nil {
		return err
	}
	defer link.Close()
	return hold(func() error {
		if !slices.Contains(a.cluster().Unsettled, p) {
			return nil
		}
		done, err := a.clear(ctx, link, p)
		if done && err == nil {
			a.forget(p)
		}
		return err
	})
}

// Janitor settles the places that moves have had to leave: those with readers, those on servers that were down, and all after a crash.
type Janitor struct {
	wake chan struct{}
	stop func()
}

// NewJanitor returns one that has yet to be started.
func NewJanitor() *Janitor { return &Janitor{wake: make(chan struct{}, 1)} }

// Start calls sweep at once, when woken, and each second for as long as that reports places to be left.
func (j *Janitor) Start(sweep func(ctx context.Context) (left bool)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	j.stop = func() { cancel(); running.Wait() }
	running.Go(func() {
		for ctx.Err() == nil {
			var again <-chan time.Time
			err := pgerr.Contain(func() error {
				if sweep(ctx) {
					again = time.After(time.Second)
				}
				return nil
			})
			if err != nil {
				slog.Error("could not clear up after a move", "error", err)
			}
			select {
			case <-ctx.Done():
			case <-j.wake:
			case <-again:
			}
		}
	})
}

// Wake has it look for work.
func (j *Janitor) Wake() {
	select {
	case j.wake <- struct{}{}:
	default:
	}
}

// Hasten has it work until the answer is yes, or for a moment.
func (j *Janitor) Hasten(ctx context.Context, done func() bool) {
	const patience = time.Second
	_, _ = poll(ctx, patience, func() (bool, error) { // it goes on by itself
		j.Wake()
		return done(), nil
	})
}

// Stop returns once it has ended.
func (j *Janitor) Stop() { j.stop() }
