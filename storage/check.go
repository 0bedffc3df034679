package storage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// tableFiles returns the parts that are in use of each table file, by its name. Only an excision leaves a file in parts.
func (k *kv) tableFiles() (map[string][]pebble.SSTableInfo, error) {
	levels, err := k.db.SSTables()
	files := map[string][]pebble.SSTableInfo{}
	for _, part := range slices.Concat(levels...) {
		name := part.BackingSSTNum.String() + ".sst"
		files[name] = append(files[name], part)
	}
	return files, err
}

// readTable opens a table file apart from Pebble and its cache.
func (k *kv) readTable(path string, use func(*sstable.Reader) error) error {
	file, err := k.dir.fs.Open(path)
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	table, err := sstable.NewReader(context.Background(), readable, k.readerOptions)
	if err != nil {
		return errors.Join(err, readable.Close())
	}
	return errors.Join(use(table), table.Close())
}

// CheckFiles verifies the checksum of every block, and returns an error for each file that is damaged.
func (k *kv) CheckFiles(ctx context.Context) (damage []error) {
	files, err := k.tableFiles()
	if err != nil {
		return []error{err}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if ctx.Err() != nil {
			return append(damage, context.Cause(ctx))
		} else if err := k.readTable(k.dir.join(name), func(table *sstable.Reader) error { return checkParts(table, files[name]) }); err != nil {
			damage = append(damage, fmt.Errorf("file %s is damaged: %w", name, err))
		}
	}
	return damage
}

// checkParts overlooks the damage that has been excised.
func checkParts(table *sstable.Reader, parts []pebble.SSTableInfo) error {
	if err := table.ValidateBlockChecksums(); err == nil || !parts[0].Virtual {
		return err
	}
	for _, part := range parts {
		it, err := table.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles)
		if err != nil {
			return err
		}
		for entry := it.SeekGE(part.Smallest.UserKey, 0); entry != nil && bytes.Compare(entry.K.UserKey, part.Largest.UserKey) < 0; {
			entry = it.Next()
		}
		if err := cmp.Or(it.Error(), it.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Check reads every value of every row that the snapshot sees.
func (h *Heap) Check(ctx context.Context, columns []Column, snapshot *txn.Snapshot) error {
	return h.eachBatch(ctx, columns, snapshot, func(*vector.Batch, *vector.Vector) error { return nil }, nil)
}

// Check verifies that every entry can be read, that each row that the snapshot sees has one, and that no two share a unique key.
// Nothing may be writing the heap.
func (ix *Index) Check(ctx context.Context, snapshot *txn.Snapshot) (err error) {
	if err := ix.heap.store.scan(objectKey(prefixIndex, ix.id), func(_, _ []byte) error { return context.Cause(ctx) }); err != nil {
		return err
	}
	it, err := ix.newIterator(nil, nil)
	if err != nil {
		return err
	}
	defer func() { _ = it.Close() }() // it only repeats the error of a seek
	h, found := ix.Handle(), indexDamage{}
	err = ix.heap.eachBatch(ctx, h.Keyer.Columns(), snapshot, func(b *vector.Batch, ids *vector.Vector) error {
		keys, err := h.Keyer.Keys(b)
		if err != nil {
			return err
		}
		return h.checkEntries(it, Entries{keys, ids, b.Rows}, snapshot.Txn(), &found)
	}, nil)
	switch {
	case err != nil || found == indexDamage{}:
		return err
	case found.duplicates == 0:
		return pgerr.New(pgerr.DataCorrupted, "rows with no entry: %d", found.missing)
	}
	return pgerr.New(pgerr.DataCorrupted, "rows with no entry: %d; rows whose unique key another has: %d", found.missing, found.duplicates)
}

type indexDamage struct{ missing, duplicates int }

func (h *IndexHandle) checkEntries(it *pebble.Iterator, e Entries, t *txn.Txn, found *indexDamage) error {
	h.order = vector.NotNull(h.order[:0], e.Rows, e.Keys.Vector)
	slices.SortFunc(h.order, func(a, b int32) int { return bytes.Compare(e.Keys.Bytes(a), e.Keys.Bytes(b)) })
	for _, i := range h.order {
		key, id := e.Keys.Bytes(i), RowID(e.IDs.Words[i])
		if e.Keys.Unique != nil && e.Keys.Unique[i] {
			// A prepared transaction may hold the key as well, if it takes it from this row.
			if c, err := h.probe(it, key, id, t); err != nil {
				return err
			} else if c.found && c.waitFor == (txn.Stamp{}) {
				found.duplicates++
			}
		}
		h.entry = h.appendEntry(h.entry[:0], key, id)
		if !h.heap.store.seekKey(it, h.entry) || !bytes.Equal(it.Key(), h.entry) {
			if err := it.Error(); err != nil {
				return errRead(err)
			}
			found.missing++
		}
	}
	return nil
}
