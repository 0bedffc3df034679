package engine

import (
	"slices"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/internal/move"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// A statement locks every partition of its tables, so the move of one holds that one's writers by a lock of its own.
// A plan that finds rows there to change takes it at once. One that routes rows takes it when the first gets there.

func movingLock(partition types.OID) txn.HeldLock {
	return txn.HeldLock{Tag: txn.ShardGroupTag(uint32(partition)), Mode: txn.RowExclusive}
}

// holdMovingPartitions gives a new plan those locks, and takes them. If it had to wait, checkPartitions finds it out of date.
func (s *Session) holdMovingPartitions(c *plancache.Plan) error {
	for _, lock := range c.Locks {
		if lock.Mode == txn.AccessShare || lock.Tag.Space != txn.SpaceObject {
			continue
		}
		table := catalog.Get[*catalog.Table](c.Relations.Catalog, types.OID(lock.Tag.Major))
		if table == nil || !table.Moving || !move.Reaches(c.Root, table.OID) {
			continue
		}
		lock = movingLock(table.OID)
		if _, err := s.tx.Lock(s.ctx, lock.Tag, lock.Mode, true); err != nil {
			return err
		}
		c.Locks = append(slices.Clip(c.Locks), lock)
	}
	return nil
}

// AwaitMove implements write.WriteHost.
func (s *Session) AwaitMove(partition *plan.Relation) (*plan.Relation, error) {
	lock := movingLock(partition.OID)
	if _, err := s.tx.Lock(s.ctx, lock.Tag, lock.Mode, true); err != nil {
		return nil, err
	}
	latest := s.tx.edits.Over(s.engine.committed.Load())
	if catalog.Get[*catalog.Table](latest.Catalog, partition.OID).Moves == partition.Moves {
		return partition, nil
	} else if s.Isolation() != txn.ReadCommitted {
		return nil, fdw.ErrShardMoved
	}
	p := &s.tx.placement
	p.mixed = p.mixed || p.lent != nil // the routines that it calls would read the old copy, and miss its rows
	return latest.Relation(partition.OID)
}

// pinPartitions adds to the view the places that partitions had in the pinned catalog.
func (p *placement) pinPartitions(departures []*move.Departure) {
	for _, d := range departures {
		old, now := catalog.Get[*catalog.Table](p.pinned.Catalog, d.Partition), catalog.Get[*catalog.Table](p.base.Catalog, d.Partition)
		if now == nil || now.Moves == 0 || old != nil && old.Moves == now.Moves || slices.Contains(p.moved, now.OID) {
			continue
		}
		p.moved = append(p.moved, now.OID)
		if before := move.AsBefore(departures, old, p.view.Catalog); before != nil {
			p.view = binder.NewRelations(before)
		} else {
			p.mixed = true
		}
	}
}

// checkPartitions is checkPlacement for the partitions that have been moved.
func (s *Session) checkPartitions(c *plancache.Plan) (current bool, _ error) {
	departures := s.engine.readers.Departures()
	if departures == nil {
		return true, nil
	}
	now, p := s.relations(), &s.tx.placement
	for _, d := range departures {
		if c.Relations == now && p.moved == nil || !c.Uses(txn.ObjectTag(uint32(d.Partition))) {
			continue
		}
		planned, table := catalog.Get[*catalog.Table](c.Relations.Catalog, d.Partition), catalog.Get[*catalog.Table](now.Catalog, d.Partition)
		if slices.Contains(p.moved, d.Partition) && (p.mixed || c.HoldsGroup(d.Partition)) {
			return false, fdw.ErrShardMoved
		} else if planned != nil && table != nil && planned.Moves != table.Moves && !move.Admits(departures, planned) {
			return false, nil
		}
	}
	return true, nil
}

// refuseOutdatedPartitions comes before a commit. DDL that has seen a partition in its old place would put it back there.
// A serializable transaction's reads of the old place meet no write of the new one, which matters only if it writes too.
func (s *Session) refuseOutdatedPartitions() error {
	tx := s.tx
	if s.engine.readers.Departures() == nil || tx.Isolation == txn.ReadCommitted && tx.placement.pinned == nil ||
		len(tx.edits.List()) == 0 && (tx.Isolation != txn.Serializable || !slices.ContainsFunc(tx.Locks(), writesRows)) {
		return nil
	}
	pinned, latest := tx.placement.pinned, s.engine.committed.Load().Catalog
	if tx.Isolation != txn.ReadCommitted {
		pinned = tx.firstCatalog
	}
	for _, lock := range tx.Locks() {
		if oid := types.OID(lock.Tag.Major); pinned != nil && lock.Tag.Space == txn.SpaceObject {
			old, now := catalog.Get[*catalog.Table](pinned.Catalog, oid), catalog.Get[*catalog.Table](latest, oid)
			if now != nil && now.Moves > 0 && (old == nil || old.Moves != now.Moves) {
				return fdw.ErrShardMoved
			}
		}
	}
	return nil
}

func writesRows(lock txn.HeldLock) bool { return lock.Mode == txn.RowExclusive }
