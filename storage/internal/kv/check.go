package kv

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
)

// tableFiles returns the parts that are in use of each table file, by its name. Only an excision leaves a file in parts.
func (db *DB) tableFiles() (map[string][]pebble.SSTableInfo, error) {
	levels, err := db.Pebble.SSTables()
	files := map[string][]pebble.SSTableInfo{}
	for _, part := range slices.Concat(levels...) {
		name := part.BackingSSTNum.String() + ".sst"
		files[name] = append(files[name], part)
	}
	return files, err
}

// readTable opens a table file apart from Pebble and its cache.
func (db *DB) readTable(path string, use func(*sstable.Reader) error) error {
	file, err := db.dir.fs.Open(path)
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	table, err := sstable.NewReader(context.Background(), readable, db.readerOptions)
	if err != nil {
		return errors.Join(err, readable.Close())
	}
	return errors.Join(use(table), table.Close())
}

// CheckFiles verifies the checksum of every block, and returns an error for each file that is damaged.
func (db *DB) CheckFiles(ctx context.Context) (damage []error) {
	files, err := db.tableFiles()
	if err != nil {
		return []error{err}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if ctx.Err() != nil {
			return append(damage, context.Cause(ctx))
		} else if err := db.readTable(db.dir.join(name), func(table *sstable.Reader) error { return checkParts(table, files[name]) }); err != nil {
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
