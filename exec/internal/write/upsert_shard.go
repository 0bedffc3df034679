package write

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// shardedRows has each shard's own index decide which rows conflict, unless the clause means a global key.
func (u *upsert) shardedRows(t *table, cols []*vector.Vector, rows []int32) (err error) {
	var global []*tableIndex
	if keys := t.sharding.keys; keys != nil {
		if global, err = u.arbitersOf(keys.table); err != nil {
			return err
		}
	}
	if len(global) == 0 {
		return t.byHolder(cols, rows, func(shard *table, rows []int32) error { return u.remoteRows(t, shard, cols, rows) })
	}
	for i := 0; i < len(rows) && err == nil; i++ {
		err = u.globalRow(t, global, cols, rows[i])
	}
	return err
}

// globalRow lets the table's global keys decide. A concurrent change between two steps makes it start again.
func (u *upsert) globalRow(t *table, arbiters []*tableIndex, cols []*vector.Vector, row int32) error {
	keys := t.sharding.keys
	entries, missed := keys.entries(cols), storage.NoRow
	for settled := false; !settled; {
		holder, err := u.holder(arbiters, entries, row)
		switch {
		case err != nil:
		case holder == storage.NoRow:
			settled, err = u.tryInsertGlobal(t, arbiters, cols, row)
		case u.clause.Values == nil:
			settled, err = true, u.checkSeen(keys.table, holder)
		case holder == missed: // only its own writer could have deleted it, and with it the entry
			err = pgerr.New(pgerr.DataCorrupted, `a key of table "%s" belongs to a row that its shard does not have`, t.Name).
				WithHint("If rows have been deleted on the shard itself, run REINDEX TABLE.")
		default:
			missed = holder
			settled, err = u.tryUpdateGlobal(t, holder, cols, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *upsert) tryInsertGlobal(t *table, arbiters []*tableIndex, cols []*vector.Vector, row int32) (bool, error) {
	keys, rows := t.sharding.keys, vector.Only(row)
	entries := keys.entries(cols)
	if constrained, err := keys.constrained(entries, rows); err != nil {
		return false, err
	} else if len(constrained) > 0 {
		if won, err := u.tryStore(keys.table, arbiters, entries, row); !won {
			return false, err
		}
	}
	// With no key named, those that the shards enforce are arbiters too.
	if len(u.clause.Arbiters) == 0 && slices.ContainsFunc(t.Indexes, func(ix *plan.Index) bool { return ix.Unique && !ix.Global }) {
		remote, err := u.reach(t, cols, row)
		if err != nil {
			return false, err
		}
		if refused, err := remote.Propose(u.ctx, nil, &vector.Batch{Cols: cols, Rows: rows}, nil, false); err != nil || refused != nil {
			return true, cmp.Or(err, keys.remove(cols, rows))
		}
	} else if err := t.queueOn(cols, rows, fdw.Change{Command: plan.Insert}); err != nil {
		return false, err
	}
	t.queueReferenceChecks(rows, nil, nil, cols)
	u.wrote(t, counters.Inserted, cols, rows)
	return true, u.inserted(t, cols, rows)
}

// reach returns the changes to a row's shard, for one that is to be made at once.
func (u *upsert) reach(t *table, cols []*vector.Vector, row int32) (*remoteTable, error) {
	shard, err := t.holderOf(cols, row)
	if err != nil {
		return nil, err
	}
	u.run.scans.StartAll(shard.Server)
	return shard.remote()
}

// tryUpdateGlobal finds the row that an entry stands for, which may be in any shard.
func (u *upsert) tryUpdateGlobal(t *table, entry storage.RowID, proposed []*vector.Vector, row int32) (bool, error) {
	keys := t.sharding.keys
	if own, err := keys.heap.WrittenBy(entry, u.run.Snapshot); err != nil {
		return false, err
	} else if own {
		return false, errUpsertedTwice()
	}
	if err := u.checkSeen(keys.table, entry); err != nil {
		return false, err
	}
	now := u.txn().LatestSnapshot()
	values, err := keys.fetch(entry, now)
	if now.Release(); values == nil {
		return false, err
	}
	known := make([]*vector.Vector, len(t.Columns))
	for c, position := range keys.positions {
		known[position] = values[c]
	}
	remote, err := u.reach(t, known, 0)
	if err != nil {
		return false, err
	}
	lock, existing := plan.RowLock{Strength: plan.ForNoKeyUpdate}, vector.NewBatch(append(expr.Kinds(t.Vars), vector.Int))
	if u.mode == txn.ForUpdate {
		lock.Strength = plan.ForUpdate
	}
	if err := remote.Writer.(fdw.ShardWriter).LockMatching(u.ctx, keys.positions, known, 0, &lock, existing); err != nil {
		return false, err
	} else if existing.Len() == 0 && u.txn().Isolation != txn.ReadCommitted {
		return false, errConcurrent("update")
	} else if existing.Len() == 0 {
		return false, nil
	}
	width := len(proposed)
	id, both := existing.Cols[width].Words[0], make([]*vector.Vector, 2*width)
	if remote.wrote(id) {
		return false, errUpsertedTwice()
	}
	for c, position := range t.inRoot {
		both[width+position] = proposed[c]
	}
	return u.update(t, storage.RowID(id), u.existing.withValues(t, existing.Cols, both, row), row, nil)
}
