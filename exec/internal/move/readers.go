package move

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Readers knows who may be reading shards, and by which map. The zero value is ready.
type Readers struct {
	// switching counts the moves that are about to change the map.
	switching atomic.Int32

	mu  sync.Mutex
	all map[*Reader]struct{}
	// twins has the former maps of the groups whose old and new copies are still the same.
	twins []*catalog.ShardGroup
	// departures is replaced under mu.
	departures atomic.Pointer[[]*Departure]
}

// Reader is a statement that reads other servers, or a transaction whose snapshots outlast its statements.
type Reader struct {
	Owner   *txn.Owner
	Catalog *catalog.Catalog
	Plan    plan.Node
	// Locks names its tables, unless AnyTable says that it may come to read others.
	Locks    []txn.HeldLock
	AnyTable bool
	// Fixed is set while it has no snapshot left to take. If it is not when a shard's writers move on, Overtaken is set, and it must fail.
	Fixed, Overtaken atomic.Bool

	readers *Readers
}

// Enter comes before a reader checks that its map is current, and before its snapshots.
// It returns the maps that are no longer current, but will serve it even so.
func (rs *Readers) Enter(r *Reader) (twins []*catalog.ShardGroup) {
	r.readers = rs
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.all == nil {
		rs.all = map[*Reader]struct{}{}
	}
	rs.all[r] = struct{}{}
	return rs.twins
}

// Release implements fdw.Resource. It may be called again.
func (r *Reader) Release() {
	r.readers.mu.Lock()
	defer r.readers.mu.Unlock()
	delete(r.readers.all, r)
}

// Switching reports whether statements should take their snapshots as they start, to be out of a move's way.
func (rs *Readers) Switching() bool { return rs.switching.Load() > 0 }

// reads reports whether it may read a shard in a place.
func (r *Reader) reads(p catalog.Placement) bool {
	server := catalog.Get[*catalog.Server](r.Catalog, p.Server)
	if server == nil {
		return false
	}
	group, shard := find(r.Catalog, server.Cluster, p.Shard)
	return shard.Server == p.Server && (r.AnyTable || slices.ContainsFunc(r.Locks, func(lock txn.HeldLock) bool {
		return GroupOf(r.Catalog, lock) == group
	}))
}

// GroupOf returns the group of the table that a lock is on, or nil.
func GroupOf(c *catalog.Catalog, lock txn.HeldLock) *catalog.ShardGroup {
	if table := catalog.Get[*catalog.Table](c, types.OID(lock.Tag.Major)); table != nil && table.IsDistributed() {
		return catalog.Get[*catalog.ShardGroup](c, table.Distribution.Group)
	}
	return nil
}

// MayMove reports whether a lock is on a table whose rows a move could take elsewhere.
func MayMove(c *catalog.Catalog, lock txn.HeldLock) bool {
	table := catalog.Get[*catalog.Table](c, types.OID(lock.Tag.Major))
	return table != nil && (table.IsDistributed() || table.Parent != 0)
}

// of lists the readers of a place.
func (rs *Readers) of(p catalog.Placement, except *txn.Owner) []*Reader {
	return rs.matching(func(r *Reader) bool { return r.reads(p) }, except)
}

// matching leaves out the readers of the move's own connection, which cannot go on before it does.
func (rs *Readers) matching(match func(*Reader) bool, except *txn.Owner) (found []*Reader) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for r := range rs.all {
		if r.Owner != except && match(r) {
			found = append(found, r)
		}
	}
	return found
}

// unfixed keeps those of some readers that may yet take a snapshot.
func (rs *Readers) unfixed(some []*Reader) []*Reader {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return slices.DeleteFunc(some, func(r *Reader) bool {
		_, running := rs.all[r]
		return !running || r.Fixed.Load()
	})
}

// admit lets readers start with a group's present map even after that has changed, until stop is called. Its writers must be held.
func (rs *Readers) admit(old *catalog.ShardGroup) (stop func()) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.twins = append(slices.Clip(rs.twins), old)
	return func() {
		rs.mu.Lock()
		defer rs.mu.Unlock()
		rs.twins = slices.DeleteFunc(slices.Clone(rs.twins), func(g *catalog.ShardGroup) bool { return g == old })
	}
}
