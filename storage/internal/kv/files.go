package kv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/keys"
)

const filePrefix = "bulk-"

var maxFileBytes = threshold.Of[int64](32<<20, 16<<10)

// Files is a batch of any size. It is written as table files, which Pebble takes in at once, and so needs neither memory nor the log.
// Keys with the same first byte must come in order. Each first byte has files of its own, so that none spans other keys.
type Files struct {
	db    *DB
	open  [256]*tableFile
	paths []string
	err   error
}

type tableFile struct {
	*sstable.Writer
	// object is what its keys start with. A file of any size ends with its object, which can then be dropped with its files.
	object []byte
	bytes  int64
}

// NewFiles returns an empty batch, which must be ingested or discarded.
func (db *DB) NewFiles() *Files { return &Files{db: db} }

// Put sets a key.
func (f *Files) Put(key, value []byte) {
	if table := f.tableFor(key, len(value)); table != nil {
		f.err = table.Set(key, value)
	}
}

// Remove deletes a key.
func (f *Files) Remove(key []byte) {
	if table := f.tableFor(key, 0); table != nil {
		f.err = table.Delete(key)
	}
}

func (f *Files) tableFor(key []byte, valueLen int) *tableFile {
	if f.err == nil {
		f.err = f.db.Space.Take(len(key) + valueLen)
	}
	const slightShare = 16
	table := f.open[key[0]]
	if table != nil && (table.bytes >= f.db.FileBytes || table.bytes >= f.db.FileBytes/slightShare && !bytes.HasPrefix(key, table.object)) {
		f.closeTable(key[0])
		table = nil
	}
	if table == nil && f.err == nil {
		path := f.db.dir.join(fmt.Sprint(filePrefix, f.db.fileCount.Add(1)))
		var file vfs.File
		if file, f.err = f.db.dir.fs.Create(path, vfs.WriteCategoryUnspecified); f.err == nil {
			table = &tableFile{Writer: sstable.NewWriter(objstorageprovider.NewFileWritable(file), f.db.tableOptions)}
			f.open[key[0]], f.paths = table, append(f.paths, path)
		}
	}
	if f.err != nil {
		return nil
	}
	table.object = append(table.object[:0], key[:min(len(key), keys.ObjectLen)]...)
	table.bytes += int64(len(key) + valueLen)
	return table
}

func (f *Files) closeTable(prefix byte) {
	if table := f.open[prefix]; table != nil {
		if err := table.Close(); f.err == nil {
			f.err = err
		}
		f.open[prefix] = nil
	}
}

// Add puts in what a batch holds, in any order. No key before it may have the same first byte as one of those.
func (f *Files) Add(b Batch) {
	type write struct {
		kind       pebble.InternalKeyKind
		key, value []byte
	}
	var writes []write
	for reader := b.Reader(); ; {
		kind, key, value, ok, err := reader.Next()
		if MustWrite(err); !ok {
			break
		}
		writes = append(writes, write{kind, key, value})
	}
	slices.SortStableFunc(writes, func(a, b write) int { return bytes.Compare(a.key, b.key) })
	for i, w := range writes {
		switch {
		case i+1 < len(writes) && bytes.Equal(w.key, writes[i+1].key):
		case w.kind == pebble.InternalKeyKindSet:
			f.Put(w.key, w.value)
		default:
			f.Remove(w.key)
		}
	}
}

// Err is the first failure so far.
func (f *Files) Err() error {
	var known *pgerr.Error
	switch err := f.err; {
	case err == nil || errors.As(err, &known):
		return err
	case errors.Is(err, syscall.ENOSPC):
		return pgerr.New(pgerr.DiskFull, "could not write pages: %v", err)
	case pebble.IsCorruptionError(err):
		return ErrRead(err)
	default:
		return pgerr.New(pgerr.IOError, "could not write pages: %v", err)
	}
}

// Sync completes the files so far, so that Ingest has little left to do.
func (f *Files) Sync() error {
	for prefix := range f.open {
		f.closeTable(byte(prefix))
	}
	return f.Err()
}

// Ingest applies all the writes in one step, and durably, or else none.
func (f *Files) Ingest() error {
	if f.Sync() == nil && len(f.paths) > 0 {
		f.db.backupMu.RLock()
		defer f.db.backupMu.RUnlock()
		if f.err = f.db.Pebble.Ingest(context.Background(), f.paths); f.err == nil {
			f.paths = nil
		}
	}
	return f.Err()
}

// Discard removes whatever has not been ingested.
func (f *Files) Discard() {
	_ = f.Sync() // to close them
	for _, path := range f.paths {
		_ = f.db.dir.fs.Remove(path) // the next start removes it otherwise
	}
	f.paths = nil
}

// removeLeftFiles deletes those that a crash has left half written.
func (db *DB) removeLeftFiles() error {
	names, err := db.dir.list()
	for _, name := range names {
		if strings.HasPrefix(name, filePrefix) {
			err = errors.Join(err, db.dir.fs.Remove(db.dir.join(name)))
		}
	}
	return err
}
