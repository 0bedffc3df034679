// Package rebuild brings back, after a start, what local storage has lost or has only an old copy of.
//   - A coordinator that has taken over from a home has no pages. Reference tables, global keys and materialized views are filled again.
//   - One whose data directory is an old copy first compares its map with the shards. It refuses the tables that they have
//     otherwise, fills the first two kinds again, and moves sequences past the values that the shards hold.
//   - The server serves meanwhile. Whoever needs an object waits for the first attempt at it, and after that gets the last attempt's error.
package rebuild

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// retryInterval is the time between rounds of attempts.
const retryInterval = time.Second

// Session is one with no client, and a superuser's rights.
type Session interface {
	command.Session
	// Repopulate is REFRESH MATERIALIZED VIEW.
	Repopulate(view *catalog.Table) error
}

// Host is the engine.
type Host struct {
	Store   *storage.Store
	Manager *txn.Manager
	// Within runs work in a database, as a transaction of a new session.
	Within func(ctx context.Context, database *catalog.Database, work func(Session) error) error
}

// Work is all that one start has to rebuild. The zero value has nothing.
type Work struct {
	host    Host
	stop    context.CancelFunc
	running sync.WaitGroup
	// unchecked counts the databases whose maps are not known to be current.
	unchecked atomic.Int32
	// latest is the highest of filled.
	latest atomic.Uint64

	mu      sync.Mutex
	pending map[types.OID]*job
	// workers has the object that each session is at work on, or 0 if it may use any.
	workers map[*txn.Owner]types.OID
	// filled has, for each table whose rows a transaction has put back, a time from which snapshots see them.
	filled map[types.OID]txn.Timestamp
}

// job is an object that is not yet fit for use.
type job struct {
	object catalog.Object
	// run is nil if there is only the map to check.
	run func(Session) error
	// readable is set while only writers need to wait. tried is closed after the first attempt, and failure is that of the last.
	readable bool
	tried    chan struct{}
	failure  error
}

// Start comes before any client is served. It does nothing for a store that is current.
func (w *Work) Start(host Host, c *catalog.Catalog, standing storage.Standing) {
	if standing == (storage.Standing{}) {
		return
	}
	var ctx context.Context
	ctx, w.stop = context.WithCancel(context.Background())
	w.host, w.pending, w.workers, w.filled = host, map[types.OID]*job{}, map[*txn.Owner]types.OID{}, map[types.OID]txn.Timestamp{}
	jobs := map[*catalog.Database][]*job{}
	for _, database := range catalog.Referrers[*catalog.Database](c, 0) {
		jobs[database] = jobsOf(c, database, standing)
		for _, j := range jobs[database] {
			j.tried, w.pending[j.object.Head().OID] = make(chan struct{}), j
		}
		if standing.Restored {
			w.unchecked.Add(1)
		}
	}
	host.Manager.SetBar(new(txn.Bar(w.bar)))
	w.running.Go(func() {
		var databases sync.WaitGroup
		for database, own := range jobs {
			databases.Go(func() { w.rebuild(ctx, database, own, standing.Restored) })
		}
		if databases.Wait(); len(w.pending) == 0 && ctx.Err() == nil {
			host.Manager.SetBar(nil)
			host.Store.MarkCurrent()
		}
	})
}

// Stop waits for the work to end. The next start takes it up again.
func (w *Work) Stop() {
	if w.stop != nil {
		w.stop()
		w.running.Wait()
	}
}

// TrustsMap reports whether the catalog is known to say where every shard is.
func (w *Work) TrustsMap() bool { return w.unchecked.Load() == 0 }

// Sees reports whether a snapshot sees the rows that local storage should have for a table.
func (w *Work) Sees(snapshot *txn.Snapshot, table types.OID) bool {
	if w.stop == nil {
		return true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pending[table] == nil && snapshot.Timestamp() >= w.filled[table]
}

// Check fails if a statement's snapshot is older than the rows of a materialized view that it has locked.
func (w *Work) Check(snapshot *txn.Snapshot, c *catalog.Catalog, locks []txn.HeldLock) error {
	if uint64(snapshot.Timestamp()) >= w.latest.Load() {
		return nil
	}
	for _, lock := range locks {
		if table := catalog.Get[*catalog.Table](c, types.OID(lock.Tag.Major)); table != nil && table.View != nil && !w.Sees(snapshot, table.OID) {
			return pgerr.New(pgerr.SerializationFailure, `could not serialize access because "%s" has been rebuilt since the snapshot was taken`, table.Name).
				WithHint("The transaction might succeed if retried.")
		}
	}
	return nil
}

// bar implements txn.Bar.
func (w *Work) bar(ctx context.Context, owner *txn.Owner, tag txn.Tag, mode txn.Mode) error {
	oid := types.OID(tag.Major)
	for tag == txn.ObjectTag(uint32(oid)) {
		w.mu.Lock()
		j := w.pending[oid]
		own, working := w.workers[owner]
		if j == nil || j.readable && mode <= txn.RowShare || working && (own == 0 || own == oid) {
			w.mu.Unlock()
			break
		}
		failure, tried := j.failure, j.tried
		w.mu.Unlock()
		if failure != nil {
			return failure
		} else if working { // its turn comes later
			return pgerr.New(pgerr.ObjectInUse, `"%s" has yet to be rebuilt`, j.object.Head().Name)
		}
		select {
		case <-tried:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// rebuild does the jobs of one database, in rounds, until none is left that could succeed.
func (w *Work) rebuild(ctx context.Context, database *catalog.Database, jobs []*job, restored bool) {
	for checked := !restored; ; {
		if !checked {
			jobs, checked = w.check(ctx, database, jobs)
		}
		if checked {
			jobs = slices.DeleteFunc(jobs, func(j *job) bool { return w.attempt(ctx, database, j) })
		}
		if checked && len(jobs) == 0 {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryInterval):
		}
	}
}

// check compares a database's map with its servers. If they all answer, it returns the jobs of the objects that are not refused for good.
func (w *Work) check(ctx context.Context, database *catalog.Database, jobs []*job) (left []*job, checked bool) {
	var outdated map[types.OID]error
	err := w.as(ctx, database, 0, func(s Session) (err error) {
		outdated, err = compareMap(s)
		return err
	})
	if err == nil && len(outdated) == 0 {
		w.unchecked.Add(-1)
	}
	for _, j := range jobs {
		switch refusal := outdated[j.object.Head().OID]; {
		case err != nil:
			w.fail(j, pgerr.From(err).WithWhere("comparing an old copy of the data directory with the shards"))
		case refusal != nil:
			w.fail(j, refusal)
			continue
		}
		left = append(left, j)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := 0; i < len(left) && err == nil; i++ {
		table, _ := left[i].object.(*catalog.Table)
		left[i].readable = table != nil && table.IsDistributed()
	}
	return left, err == nil
}

// attempt reports whether the job is done.
func (w *Work) attempt(ctx context.Context, database *catalog.Database, j *job) bool {
	oid := j.object.Head().OID
	if j.run != nil {
		if err := w.as(ctx, database, oid, j.run); err != nil {
			w.fail(j, pgerr.From(err).WithWhere(`rebuilding "%s" after the coordinator's start`, j.object.Head().Name))
			return false
		}
	}
	now := w.host.Manager.Horizon().Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.pending, oid); j.failure == nil {
		close(j.tried)
	}
	w.filled[oid] = now
	w.latest.Store(max(w.latest.Load(), uint64(now)))
	return true
}

func (w *Work) fail(j *job, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if j.failure == nil {
		slog.Warn("an object cannot be used yet", "name", j.object.Head().Name, "error", err)
		close(j.tried)
	}
	j.failure = err
}

// as runs work in a session that is let through to an object.
func (w *Work) as(ctx context.Context, database *catalog.Database, object types.OID, work func(Session) error) error {
	var owner *txn.Owner
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.workers, owner)
	}()
	return w.host.Within(ctx, database, func(s Session) error {
		w.mu.Lock()
		owner = s.Txn().Owner()
		w.workers[owner] = object
		w.mu.Unlock()
		return work(s)
	})
}
