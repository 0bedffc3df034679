package move

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

const (
	// firstPatience is how long new writers may queue for those that are under way. It doubles after every second try.
	firstPatience = 250 * time.Millisecond
	// longestHold bounds the last catch-up, in case a server has stalled.
	longestHold = 10 * time.Second
	// planningTime is left to a statement that has been bound by the old map, and readerPatience to one that is taking its snapshots.
	planningTime, readerPatience = 10 * time.Millisecond, 500 * time.Millisecond
)

var errBusy = errors.New("the shard is busy")

func (r *relocation) catchUpAndSwitch(ctx context.Context) error {
	r.Readers.switching.Add(1)
	defer r.Readers.switching.Add(-1)
	for try := 0; ; try++ {
		if err := r.outlast(ctx); err != nil {
			return err
		}
		r.phase("catching up")
		if err := r.replay.closeIn(ctx); err != nil {
			return err
		} else if err := r.trySwitch(ctx, firstPatience<<min(try/2, 8)); !errors.Is(err, errBusy) {
			return err
		} else if err := sleep(ctx, firstPatience); err != nil {
			return err
		}
	}
}

// outlast waits, without holding anyone up, for the transactions and statements that would now be in the way of the switch.
func (r *relocation) outlast(ctx context.Context) error {
	r.phase("waiting for transactions")
	if err := command.Each(r.tables, func(t *table) error { return r.WaitForLockers(t.from.OID, txn.Exclusive) }); err != nil {
		return err
	} else if _, err := r.awaitSource(ctx, 0, "pid IS NULL"); err != nil { // those in doubt
		return err
	}
	_, err := r.awaitReaders(ctx, 0)
	return err
}

// awaitReaders waits for those that are reading the shard now to take their snapshots.
func (r *relocation) awaitReaders(ctx context.Context, patience time.Duration) (bool, error) {
	return r.Readers.awaitFixed(ctx, patience, r.Readers.of(placeOf(r.from), r.Txn().Owner()))
}

func (rs *Readers) awaitFixed(ctx context.Context, patience time.Duration, readers []*Reader) (bool, error) {
	return poll(ctx, patience, func() (bool, error) {
		readers = rs.unfixed(readers)
		return len(readers) == 0, nil
	})
}

// awaitSource waits until the source has no writer of the shard that meets a condition. One may outlast its transaction here:
// a prepared one that is yet to hear its outcome, or one whose connection was lost as it committed.
func (r *relocation) awaitSource(ctx context.Context, patience time.Duration, condition string) (bool, error) {
	return poll(ctx, patience, func() (bool, error) {
		if err := r.Txn().Manager().CatchUp(ctx, txn.Place(r.from.Server)); err != nil {
			return false, err
		}
		rows, err := r.source.Query(ctx, `SELECT 1 FROM pg_locks WHERE mode = 'RowExclusiveLock' AND relation = ANY (`+r.tableList()+`)
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND `+condition+" LIMIT 1")
		return len(rows) == 0, err
	})
}

// holdWriters waits for the transactions that write the group, and keeps others from starting to until release is called.
func (r *relocation) holdWriters(ctx context.Context) (release func(), err error) {
	manager, owner, tag := r.Txn().Manager(), r.Txn().Owner(), txn.ShardGroupTag(uint32(r.before.OID))
	_, err = manager.Acquire(ctx, owner, tag, txn.Exclusive, true)
	return func() { manager.Release(owner, tag, txn.Exclusive) }, err
}

func (r *relocation) trySwitch(ctx context.Context, patience time.Duration) error {
	r.phase("switching")
	waiting, cancel := context.WithTimeoutCause(ctx, patience, errBusy)
	defer cancel()
	release, err := r.holdWriters(waiting)
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel = context.WithTimeoutCause(ctx, longestHold, pgerr.New(pgerr.ObjectNotInPrerequisiteState,
		"could not catch up with the changes to shard %d", r.from.ID).WithDetail("Its writers had waited for %v.", longestHold))
	defer cancel()
	// On an overloaded server some reader is always slow to take its snapshots, so these waits grow too.
	patience = min(patience, longestHold/4)
	if quiet, err := r.awaitSource(ctx, patience, "true"); err != nil || !quiet {
		return cmp.Or(err, errBusy)
	} else if err := r.replay.catchUp(ctx); err != nil {
		return err
	} else if fixed, err := r.awaitReaders(ctx, patience); err != nil || !fixed {
		return cmp.Or(err, errBusy)
	}
	return r.switchMap()
}

// copyBlocking is all of a move that has no stream of changes.
func (r *relocation) copyBlocking(ctx context.Context) error {
	r.Readers.switching.Add(1)
	defer r.Readers.switching.Add(-1)
	if err := r.outlast(ctx); err != nil {
		return err
	}
	release, err := r.holdWriters(ctx)
	if err != nil {
		return err
	}
	defer release()
	if _, err := r.awaitSource(ctx, 0, "true"); err != nil {
		return err
	} else if err := r.fill(ctx, r.source); err != nil {
		return err
	} else if err := r.buildIndexes(ctx); err != nil {
		return err
	}
	r.phase("switching")
	if _, err := r.awaitReaders(ctx, longestHold); err != nil {
		return err
	}
	return r.switchMap()
}

// switchMap is called with the writers held, and both copies the same.
func (r *relocation) switchMap() error {
	stopAdmitting := r.Readers.admit(r.before)
	r.Put(r.after)
	for _, shard := range r.to {
		if server := r.Server(shard.Server); server.Drained {
			command.Edit(r.Command, server, func(s *catalog.Server) { s.Drained = false })
		}
	}
	if err := r.CommitStep(); err != nil {
		stopAdmitting()
		return err
	}
	r.seeReadersOff(stopAdmitting, func(reader *Reader) bool { return reader.reads(placeOf(r.from)) })
	return nil
}

// seeReadersOff comes between a switch and the release of the writers. Those who read the old copy have until then to take their snapshots.
func (a *Admin) seeReadersOff(stopAdmitting func(), readsOld func(*Reader) bool) {
	a.phase("switched")
	time.Sleep(planningTime)
	stopAdmitting()
	_, _ = a.Readers.awaitFixed(context.Background(), readerPatience, a.Readers.matching(readsOld, a.Txn().Owner())) // those that are left are overtaken
	for _, reader := range a.Readers.unfixed(a.Readers.matching(readsOld, nil)) {
		reader.Overtaken.Store(true)
	}
}
