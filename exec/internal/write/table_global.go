package write

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// globalKeys enforces the keys of a distributed table that span its shards. It is a local table with an entry for each
// row that such a key constrains, and ordinary indexes. So those wait, defer and fail just as they do on a local table.
//   - An entry has the columns that the keys read, and the distribution column, which leads to its row.
//   - It is written in the same commit as its row, and only by whoever holds the lock on that.
//
// Its methods take the columns of the distributed table, and do nothing on a nil receiver.
type globalKeys struct {
	*table
	// positions has the place in the distributed table of each column.
	positions []int
}

func newGlobalKeys(t *table) *globalKeys {
	k := &globalKeys{table: t.newTable(t.GlobalKeys), positions: t.GlobalKeys.PositionsIn(t.Relation)}
	k.openHeap()
	t.inOrder = append(t.inOrder, k.table)
	return k
}

// entries returns the columns of the entries of some rows.
func (k *globalKeys) entries(cols []*vector.Vector) []*vector.Vector {
	own := make([]*vector.Vector, len(k.positions))
	for c, position := range k.positions {
		own[c] = cols[position]
	}
	return own
}

// constrained returns those of some entries that any key constrains.
func (k *globalKeys) constrained(entries []*vector.Vector, rows []int32) ([]int32, error) {
	free := rows
	for i := 0; i < len(k.indexes) && len(free) > 0; i++ {
		keys, err := k.indexes[i].keys(k.indexes[i].after, entries, free)
		if err != nil {
			return nil, err
		}
		free = slices.DeleteFunc(slices.Clone(free), keys.Constrains)
	}
	return vector.Without(nil, rows, free), nil
}

func (k *globalKeys) add(cols []*vector.Vector, rows []int32) error {
	if k == nil {
		return nil
	}
	entries := k.entries(cols)
	rows, err := k.constrained(entries, rows)
	if err != nil || len(rows) == 0 {
		return err
	}
	if err := k.insert(entries, rows); err != nil || !k.fires {
		return err
	}
	return k.flush() // a violation comes before the next row's triggers
}

func (k *globalKeys) remove(cols []*vector.Vector, rows []int32) error {
	if k == nil {
		return nil
	}
	err := k.flush()
	now := k.txn().LatestSnapshot()
	defer now.Release()
	entries, c := k.entries(cols), change{ids: vector.New(vector.Int), snapshot: now}
	c.ids.Reset(vector.Extent(rows))
	c.before = entries
	for i := 0; i < len(rows) && err == nil; i++ {
		var id storage.RowID
		if id, err = k.find(entries, rows[i], now); id != storage.NoRow && err == nil {
			c.rows, c.ids.Words[rows[i]] = vector.Only(rows[i]), int64(id)
			err = k.applyLocal(&c)
		}
	}
	return err
}

// replace goes row by row, as an update of a local table does, so that the same ones meet a duplicate.
func (k *globalKeys) replace(before, after []*vector.Vector, rows []int32) (err error) {
	for i := 0; k != nil && i < len(rows) && err == nil; i++ {
		if sameAt(before, after, k.positions, rows[i]) {
			continue
		}
		if err = k.remove(before, rows[i:i+1]); err == nil {
			err = k.add(after, rows[i:i+1])
		}
	}
	return err
}

// find returns the entry with the values of a row, through the first key that constrains it, or else NoRow.
func (k *globalKeys) find(entries []*vector.Vector, row int32, now *txn.Snapshot) (storage.RowID, error) {
	for _, ix := range k.indexes {
		keys, err := ix.keys(ix.before, entries, vector.Only(row))
		switch {
		case err != nil:
			return storage.NoRow, err
		case !keys.Constrains(row):
		case ix.Excludes == nil:
			return k.findByKey(ix, keys.Bytes(row), entries, row, now)
		default: // it conflicts with itself, or like an empty range with nothing
			if id, err := ix.holder(k.ctx, keys, row, storage.NoRow); id != storage.NoRow || err != nil {
				return id, err
			}
		}
	}
	return storage.NoRow, nil
}

// findByKey compares all the columns, since several entries have one key while its check is deferred.
func (k *globalKeys) findByKey(ix *tableIndex, key []byte, entries []*vector.Vector, row int32, now *txn.Snapshot) (storage.RowID, error) {
	const few = 16
	scan := ix.handle.NewScan(ix.after, k.columns[:len(entries)])
	defer scan.Close()
	err := scan.Seek(now, []storage.Span{{Lower: key, Exact: true}}, false)
	for err == nil {
		var b *vector.Batch
		if b, err = scan.Next(few); b == nil {
			break
		}
		for _, i := range b.Rows {
			if slices.EqualFunc(b.Cols[:len(entries)], entries, func(a, b *vector.Vector) bool { return a.Value(i).Identical(b.Value(row)) }) {
				return storage.RowID(b.Cols[len(entries)].Words[i]), nil
			}
		}
	}
	return storage.NoRow, stored.NameInError(err, k.Relation)
}

// FillGlobalKeys gives a distributed table's empty storage the entries of its rows. scan passes on the columns of an entry for each.
func FillGlobalKeys(ctx context.Context, run *Writes, relation *plan.Relation, scan func(visit func(*vector.Batch) error) error) error {
	t, err := standalone(ctx, run, relation)
	if err != nil {
		return err
	}
	t.checksKeys = false
	k, cols := t.sharding.keys, make([]*vector.Vector, len(t.Columns))
	if err := scan(func(b *vector.Batch) error {
		for c, position := range k.positions {
			cols[position] = b.Cols[c]
		}
		return k.add(cols, b.Rows)
	}); err != nil {
		return err
	}
	return k.flush()
}
