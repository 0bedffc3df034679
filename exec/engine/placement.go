package engine

import (
	"slices"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/internal/move"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// A snapshot that is older than a move must read the shard where it was, and a later one where it is.
// So a statement enters among the readers that a move looks out for, and only then checks its plan's map and takes its snapshots.
// Those that use earlier snapshots, a transaction's or a stable routine's caller's, are planned by the map of that time.

// placement is what a transaction knows of where shards are.
type placement struct {
	// reader is the transaction itself, above READ COMMITTED. Otherwise it is a running statement that calls stable routines, or nil.
	reader *move.Reader
	// lent is the committed catalog at the start of such a statement.
	lent *binder.Relations
	// view is base with the maps of pinned. moved has the groups, and the partitions, where those differ.
	base, pinned, view *binder.Relations
	moved              []types.OID
	// outdated is set once any have differed, and mixed once a server has been reached after that.
	outdated, mixed bool
}

// asPlaced returns the latest catalog, with the maps that go with the snapshots which the next statement may use.
func (tx *transaction) asPlaced(latest *binder.Relations, database types.OID, readers *move.Readers) *binder.Relations {
	p, pinned := &tx.placement, tx.placement.lent
	if tx.Isolation != txn.ReadCommitted {
		pinned = tx.firstCatalog
	}
	if pinned == nil || pinned == latest {
		if p.base != nil {
			p.base, p.moved = nil, nil
		}
		return latest
	} else if p.base == latest && p.pinned == pinned {
		return p.view
	}
	p.base, p.pinned, p.view, p.moved = latest, pinned, latest, nil
	if cluster := pinned.Catalog.ClusterOf(database); cluster != nil {
		for _, old := range catalog.Referrers[*catalog.ShardGroup](pinned.Catalog, cluster.OID) {
			if now := catalog.Get[*catalog.ShardGroup](latest.Catalog, old.OID); now != nil && !slices.Equal(now.Shards, old.Shards) {
				p.moved, p.outdated = append(p.moved, old.OID), true
				// It cannot be read where a server has been removed, and fails before it is.
				if !slices.ContainsFunc(old.Shards, func(s catalog.Shard) bool { return latest.Catalog.Object(s.Server) == nil }) {
					p.view = binder.NewRelations(p.view.Catalog.Put(old))
				} else {
					p.mixed = true
				}
			}
		}
	}
	p.pinPartitions(readers.Departures())
	return p.view
}

// beginPlaced gives a run its snapshots, unless a shard has moved since it was planned.
func (s *Session) beginPlaced(x *plancache.Execution, borrows bool) (current bool, err error) {
	c, p := x.Plan, &s.tx.placement
	lasting := s.Isolation() != txn.ReadCommitted
	lends := !lasting && p.reader == nil && c.Footprint.StableCalls != nil
	if c.Footprint.Scans == 0 && !c.ChangesForeign && !lends && (!lasting || p.reader != nil) {
		if err := s.snapshots.Begin(x, borrows); err != nil {
			return false, err
		}
		if current, err = s.checkPartitions(c); !current { // it has all its snapshots, so it need not enter
			x.End()
		}
		return current, err
	}
	r := &move.Reader{Owner: s.owner, Catalog: c.Relations.Catalog, Plan: c.Root, Locks: c.Locks, AnyTable: lasting || lends}
	if lasting && p.reader != nil {
		r = p.reader
		r.Fixed.Store(false)
	}
	twins := s.engine.readers.Enter(r)
	if lends {
		p.lent = s.engine.committed.Load()
	}
	if current, err = s.checkPlacement(c, twins); current && err == nil {
		err = s.snapshots.Begin(x, borrows)
	}
	switch {
	case lasting && (p.reader != nil || s.tx.queried):
		p.reader = r
		if r.Fixed.Store(true); err == nil && r.Overtaken.Swap(false) { // it may have a snapshot from after the move
			if p.mixed = true; current {
				x.End()
			}
			return false, fdw.ErrShardMoved
		}
	case !current || err != nil:
		if r.Release(); lends {
			p.lent = nil
		}
	default:
		s.keepReader(x, r, lends)
	}
	return current, err
}

// keepReader ties a reader to a run at READ COMMITTED that has begun.
func (s *Session) keepReader(x *plancache.Execution, r *move.Reader, lends bool) {
	p, remote := &s.tx.placement, x.Run.Remote
	remote.Resources, remote.Overtaken = append(remote.Resources, r), &r.Overtaken
	switch {
	case lends:
		p.reader, remote.Resources = r, append(remote.Resources, p)
	case p.reader != nil: // it goes by the map of that statement, which a move waits for in its place
		remote.Overtaken = &p.reader.Overtaken
		r.Fixed.Store(remote.Lender != nil)
	case remote.Cut != nil || s.engine.readers.Switching() && !remote.Locks && !remote.Writes:
		s.takeSnapshotsNow(x)
	}
}

// Release implements fdw.Resource, for the statement that lends.
func (p *placement) Release() { p.reader, p.lent = nil, nil }

// takeSnapshotsNow keeps a run from taking any later, if it can.
func (s *Session) takeSnapshotsNow(x *plancache.Execution) {
	remote := x.Run.Remote
	if !remote.Taken {
		s.snapshots.TakeNow(x)
	}
	for _, resource := range remote.Resources {
		if r, ok := resource.(*move.Reader); ok && !r.AnyTable && !remote.Deferred && !remote.Locks && !remote.Writes {
			r.Fixed.Store(true)
		}
	}
}

// checkPlacement reports whether a plan has the right maps. It fails if earlier snapshots rule out those of either time.
func (s *Session) checkPlacement(c *plancache.Plan, twins []*catalog.ShardGroup) (current bool, _ error) {
	now, p := s.relations(), &s.tx.placement
	if c.Relations == now && p.moved == nil {
		return true, nil
	}
	if p.moved != nil && s.tx.Isolation != txn.ReadCommitted {
		p.mixed = p.mixed || slices.ContainsFunc(c.Footprint.Servers, func(server types.OID) bool { return !s.tx.Cut().Has(txn.Place(server)) })
	}
	for _, lock := range c.Locks {
		planned := move.GroupOf(c.Relations.Catalog, lock)
		if planned == nil {
			continue
		}
		same := func(other *catalog.ShardGroup) bool {
			return other != nil && slices.Equal(other.Shards, planned.Shards)
		}
		if table := types.OID(lock.Tag.Major); slices.Contains(p.moved, planned.OID) &&
			(p.mixed || c.HoldsGroup(planned.OID) || p.pinned.Catalog.Object(table) != now.Catalog.Object(table)) {
			return false, fdw.ErrShardMoved
		} else if !same(catalog.Get[*catalog.ShardGroup](now.Catalog, planned.OID)) && !slices.ContainsFunc(twins, same) {
			return false, nil
		}
	}
	return s.checkPartitions(c)
}

// refuseOutdatedDDL comes before a commit. A command that went by an old map has changed copies that no longer count.
func (tx *transaction) refuseOutdatedDDL() error {
	if tx.placement.outdated && len(tx.edits.List()) > 0 && slices.ContainsFunc(tx.Remotes(), txn.Remote.Wrote) {
		return fdw.ErrShardMoved
	}
	return nil
}

// end follows the transaction.
func (p *placement) end() {
	if p.reader != nil {
		p.reader.Release()
	}
}
