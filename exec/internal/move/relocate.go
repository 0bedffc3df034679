package move

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// successors returns the shards that are to have the rows of one, or none if it is to stay. New ones have the IDs from next on.
type successors func(old catalog.Shard, next catalog.ShardID) ([]catalog.Shard, error)

// relocation is one move or split.
type relocation struct {
	*Admin
	// before and after are the maps of the group.
	before, after *catalog.ShardGroup
	from          catalog.Shard
	to            []catalog.Shard
	tables        []*table

	// source runs commands, and targets has a link for each of to.
	source  fdw.Link
	targets []fdw.Link
	// feed has the slot, unless writes are blocked.
	feed   fdw.Link
	replay *replay
}

func (a *Admin) relocate(id int64, next successors) error {
	if a.cluster() == nil || id != int64(catalog.ShardID(id)) {
		return errNoShard(id)
	}
	for {
		if err := a.tryToRelocate(id, next); !errors.Is(err, errYield) {
			return err
		}
	}
}

func (a *Admin) tryToRelocate(id int64, next successors) error {
	r := &relocation{Admin: a}
	release, err := r.lock(catalog.ShardID(id), next)
	if err != nil {
		return err
	}
	defer release()
	if r.to != nil {
		if err = r.connect(); err == nil {
			err = r.yielding(r.carryOut)
		}
		r.disconnect()
		a.phase("cleaning up")
		if a.settle(r.places()); err != nil {
			return err
		}
	}
	a.Progress.Update(func(p *progress.Move) {
		*p = progress.Move{Moves: progress.Count{Total: p.Moves.Total, Done: p.Moves.Done + 1}}
	})
	return nil
}

func (r *relocation) places() []catalog.Placement {
	places := []catalog.Placement{placeOf(r.from)}
	for _, shard := range r.to {
		places = append(places, placeOf(shard))
	}
	return places
}

// lock keeps DDL and other moves away, and says where the shard goes. It first waits for the readers of an earlier copy in such a place.
func (r *relocation) lock(id catalog.ShardID, next successors) (release func(), err error) {
	r.Progress.Update(func(p *progress.Move) { p.Shard, p.Phase = int64(id), "waiting for other commands" })
	for {
		if release, err = r.holdGroup(id); err != nil {
			return nil, err
		}
		r.before, r.from = find(r.Catalog(), r.cluster().OID, id)
		if r.to, err = next(r.from, r.cluster().LastShard+1); err == nil && r.before.Home {
			err = pgerr.New(pgerr.WrongObjectType, "shard %d has the tables that are not distributed, and stays on the home", id)
		}
		if err != nil {
			release()
			return nil, err
		}
		inUse := func() bool {
			return slices.ContainsFunc(r.places()[1:], func(p catalog.Placement) bool { return r.Readers.of(p, r.Txn().Owner()) != nil })
		}
		if !inUse() {
			return release, nil
		}
		release()
		r.phase("waiting for old readers")
		if _, err := poll(r.Context(), 0, func() (bool, error) { return !inUse(), nil }); err != nil {
			return nil, err
		}
	}
}

// holdGroup locks the cluster and the tables of a shard's group. It holds none of them while it waits for one, so it is in no deadlock.
func (a *Admin) holdGroup(id catalog.ShardID) (release func(), err error) {
	const mode = txn.ShareUpdateExclusive
	manager, owner := a.Txn().Manager(), a.Txn().Owner()
	var held []types.OID
	release = func() {
		for _, oid := range held {
			manager.Release(owner, txn.ObjectTag(uint32(oid)), mode)
		}
		held = nil
	}
	for next := a.cluster().OID; next != 0; {
		granted, err := manager.Acquire(a.Context(), owner, txn.ObjectTag(uint32(next)), mode, held == nil)
		if err != nil {
			return nil, err
		} else if !granted {
			release()
			continue
		}
		held = append(held, next)
		group, _ := find(a.Catalog(), a.cluster().OID, id)
		if group == nil {
			release()
			return nil, errNoShard(int64(id))
		}
		needed := []types.OID{a.cluster().OID}
		for _, table := range catalog.Referrers[*catalog.Table](a.Catalog(), group.OID) {
			needed = append(needed, table.OID)
		}
		next = command.First(needed, func(oid types.OID) bool { return !slices.Contains(held, oid) })
	}
	return release, nil
}

// connect refuses a move that cannot be made, before anything is changed.
func (r *relocation) connect() (err error) {
	if len(r.before.Shards)+len(r.to)-1 > maxShards {
		return pgerr.New(pgerr.ProgramLimitExceeded, "a group can have at most %d shards", maxShards)
	}
	if r.source, err = r.dial(r.Context(), r.from.Server, false); err != nil {
		return err
	}
	for _, shard := range r.to {
		link, err := r.dial(r.Context(), shard.Server, false)
		if err != nil {
			return err
		}
		r.targets = append(r.targets, link)
	}
	r.Progress.Update(func(p *progress.Move) {
		p.Source, p.Target, p.Rows, p.Changes = r.Server(r.from.Server).Name, r.Server(r.to[len(r.to)-1].Server).Name, 0, 0
	})
	if r.BlockWrites {
		return nil
	}
	return r.checkReplication()
}

func (r *relocation) checkReplication() error {
	rows, err := r.source.Query(r.Context(),
		"SELECT current_setting('wal_level'), rolreplication OR rolsuper, quote_ident(rolname) FROM pg_roles WHERE rolname = current_user")
	if err != nil {
		return err
	}
	const otherwise = "Or pass shard_transfer_mode => 'block_writes', which has writers wait for the whole move."
	refusal := pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot move a shard off server "%s" while it is being written`, r.Server(r.from.Server).Name)
	if level := rows[0][0]; level != "logical" {
		return refusal.WithDetail("Its wal_level is %s.", level).WithHint("Set wal_level = logical there, and restart it. %s", otherwise)
	} else if rows[0][1] != "t" {
		return refusal.WithDetail("Role %s lacks the REPLICATION attribute.", rows[0][2]).WithHint("Run this there: ALTER ROLE %s REPLICATION; %s", rows[0][2], otherwise)
	}
	return nil
}

// application names the connections that a cluster's moves make.
func application(cluster *catalog.Cluster) string { return cluster.Prefix + "_move" }

func (a *Admin) dial(ctx context.Context, oid types.OID, replication bool) (fdw.Link, error) {
	c := a.Catalog()
	server, login := catalog.Get[*catalog.Server](c, oid), catalog.Find[*catalog.UserMapping](c, oid, catalog.PublicUser)
	if server == nil || login == nil {
		return nil, pgerr.New(pgerr.UndefinedObject, "the shard server has been removed")
	}
	return a.Wrapper(fdw.ShardWrapper).(fdw.Replicator).Dial(ctx, fdw.Endpoint{
		Name: server.Name, Application: application(a.cluster()), Options: server.Options, Login: login.Options, Replication: replication,
	})
}

func (r *relocation) disconnect() {
	for _, link := range append(r.targets, r.source, r.feed) {
		if link != nil {
			link.Close()
		}
	}
}

func (r *relocation) carryOut() error {
	ctx := r.Context()
	r.phase("preparing")
	if err := cmp.Or(r.record(), r.bind()); err != nil {
		return err
	} else if err := r.createTables(ctx); err != nil {
		return err
	} else if r.BlockWrites {
		return r.copyBlocking(ctx)
	} else if err := r.copyOnline(ctx); err != nil {
		return err
	}
	return r.catchUpAndSwitch(ctx)
}

// record comes before anything is made on a server.
func (r *relocation) record() error {
	command.Edit(r.Command, r.cluster(), func(k *catalog.Cluster) {
		for _, p := range r.places() {
			if k.LastShard = max(k.LastShard, p.Shard); !slices.Contains(k.Unsettled, p) {
				k.Unsettled = append(slices.Clip(k.Unsettled), p)
			}
		}
	})
	return r.CommitStep()
}

// bind finds the tables in both maps.
func (r *relocation) bind() error {
	r.after = new(*r.before)
	i := slices.Index(r.before.Shards, r.from)
	r.after.Shards = slices.Concat(r.before.Shards[:i], r.to, r.before.Shards[i+1:])
	now := r.Binder().Relations
	then := binder.NewRelations(now.Catalog.Put(r.after))
	return command.Each(catalog.Referrers[*catalog.Table](now.Catalog, r.before.OID), func(t *catalog.Table) error {
		if t.Kind != catalog.Heap {
			return nil
		}
		from, err := now.Relation(t.OID)
		if err != nil {
			return err
		}
		to, err := then.Relation(t.OID)
		if err == nil {
			r.tables = append(r.tables, newTable(now.Catalog, from.Shards[i], to.Shards[i:i+len(r.to)], r.Format()))
		}
		return err
	})
}

// poll asks until the answer is yes, or for as long as its patience, unless that is 0.
func poll(ctx context.Context, patience time.Duration, done func() (bool, error)) (bool, error) {
	const longestPause = 50 * time.Millisecond
	for start := time.Now(); ; {
		waited := time.Since(start)
		if yes, err := done(); yes || err != nil || patience > 0 && waited >= patience {
			return yes, err
		} else if err := sleep(ctx, min(time.Millisecond+waited/8, longestPause)); err != nil {
			return false, err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
