package plancache

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func groupLock(group types.OID) txn.HeldLock {
	return txn.HeldLock{Tag: txn.ShardGroupTag(uint32(group)), Mode: txn.RowExclusive}
}

// groupLocks lists the locks that keep the shards which a statement writes where they are. A serializable reader
// takes them too, since its conflicts with writers are found by the place of what it reads.
// They come after the tables', so that a statement which is queued behind DDL is not in a move's way.
func (pl *Planner) groupLocks(b *binder.Binder) (locks []txn.HeldLock) {
	for _, use := range b.Uses {
		if !use.Table.IsDistributed() {
			continue
		}
		values, _, _ := pl.session.SettingValues()
		lock := groupLock(use.Table.Distribution.Group)
		if (use.Access != binder.Reads || values.Isolation == settings.Serializable) && !slices.Contains(locks, lock) {
			locks = append(locks, lock)
		}
	}
	return locks
}

// HoldsGroup reports whether it keeps a group's shards from being moved.
func (b *Bound) HoldsGroup(group types.OID) bool { return slices.Contains(b.Locks, groupLock(group)) }

// hasMoved reports whether a table's shards are in other places in a later catalog, which has the table.
func hasMoved(table *catalog.Table, before, now *catalog.Catalog) bool {
	return table.IsDistributed() && !slices.Equal(before.ShardsOf(table), now.ShardsOf(table))
}
