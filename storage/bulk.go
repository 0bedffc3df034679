package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
)

// bulkLoad writes a transaction's new pages ahead of its commit, each with an empty header that marks it unpublished.
// The first go through the log. Those of a large load go straight into Pebble's files, in the background: that writes
// them once, and keeps them out of the memtables, whose flushes would otherwise overlap, and so rewrite, every index.
type bulkLoad struct {
	logged  int64
	held    []heldPage
	size    int64 // of held
	writing sync.WaitGroup
	err     error // of the last writing
}

// heldPage is one that is not yet in Pebble. Its columns hold their chunks meanwhile.
type heldPage struct {
	*page
	columns []*encodedChunk
}

const bulkFilePrefix = "bulk-"

// maxBulkBytes bounds the size of a bulk file. A quarter of that size goes through the log first.
var maxBulkBytes = threshold.Of[int64](32<<20, 16<<10)

func (l *bulkLoad) add(s *Store, p heldPage) error {
	var size int64
	entries := p.entries()
	for _, entry := range entries {
		size += int64(len(entry.value))
	}
	if l.logged < s.bulkBytes/4 {
		l.logged += size
		b := s.newBatch()
		for _, entry := range entries {
			b.set(entry.key, entry.value)
		}
		b.write(pebble.NoSync)
		return nil
	}
	for _, encoded := range p.columns {
		for i := range encoded.long {
			encoded.long[i].value = slices.Clone(encoded.long[i].value) // the caller's batch is about to be reused
		}
		encoded.column.held.Store(encoded)
	}
	l.held, l.size = append(l.held, p), l.size+size
	if l.size < s.bulkBytes {
		return nil
	}
	return l.send(s)
}

type keyValue struct{ key, value []byte }

// entries are the page's empty header, and its columns.
func (p heldPage) entries() []keyValue {
	entries := []keyValue{{key: headerKey(p.heap.id, p.number)}}
	for _, encoded := range p.columns {
		entries = p.appendEntries(entries, encoded)
	}
	return entries
}

// appendEntries appends what is stored of one of the page's columns.
func (p *page) appendEntries(entries []keyValue, encoded *encodedChunk) []keyValue {
	entries = append(entries, keyValue{chunkKey(p.heap.id, p.number, encoded.column.id), encoded.data})
	for _, long := range encoded.long {
		entries = append(entries, keyValue{longKey(p.heap.id, p.number, encoded.column.id, long.slot), long.value})
	}
	return entries
}

// send starts writing the pages that are held, once the last have been written.
func (l *bulkLoad) send(s *Store) error {
	l.writing.Wait()
	if l.err != nil || len(l.held) == 0 {
		return l.err
	}
	pages := l.held
	l.held, l.size = nil, 0
	l.writing.Go(func() { l.err = pgerr.Contain(func() error { return s.ingest(pages) }) })
	return nil
}

// finish returns once every page is in Pebble.
func (l *bulkLoad) finish(s *Store) error {
	if err := l.send(s); err != nil {
		return err
	}
	l.writing.Wait()
	return l.err
}

// ingest adds pages in one step, and durably. Each kind of key has a file, so that none spans other keys.
func (s *Store) ingest(pages []heldPage) (err error) {
	byPrefix := map[byte][]keyValue{}
	for _, p := range pages {
		for _, entry := range p.entries() {
			byPrefix[entry.key[0]] = append(byPrefix[entry.key[0]], entry)
		}
	}
	var paths []string
	for _, entries := range byPrefix {
		if err == nil {
			paths = append(paths, s.dir.join(fmt.Sprint(bulkFilePrefix, s.bulkFiles.Add(1))))
			err = s.writeTable(paths[len(paths)-1], entries)
		}
	}
	if err == nil {
		s.backupMu.RLock()
		err = s.db.Ingest(context.Background(), paths)
		s.backupMu.RUnlock()
	}
	if err != nil {
		for _, path := range paths {
			_ = s.dir.fs.Remove(path) // the next start removes it otherwise
		}
		if errors.Is(err, syscall.ENOSPC) {
			return pgerr.New(pgerr.DiskFull, "could not write pages: %v", err)
		}
		if pebble.IsCorruptionError(err) {
			return errRead(err)
		}
		return pgerr.New(pgerr.IOError, "could not write pages: %v", err)
	}
	for _, p := range pages {
		for _, encoded := range p.columns {
			encoded.column.held.Store(nil)
		}
	}
	return nil
}

func (s *Store) writeTable(path string, entries []keyValue) error {
	file, err := s.dir.fs.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	slices.SortFunc(entries, func(a, b keyValue) int { return bytes.Compare(a.key, b.key) })
	table := sstable.NewWriter(objstorageprovider.NewFileWritable(file), s.tableOptions)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = table.Set(entries[i].key, entries[i].value)
	}
	return errors.Join(err, table.Close())
}

// removeBulkFiles deletes those that a crash has left half written.
func (s *Store) removeBulkFiles() error {
	names, err := s.dir.list()
	for _, name := range names {
		if strings.HasPrefix(name, bulkFilePrefix) {
			err = errors.Join(err, s.dir.fs.Remove(s.dir.join(name)))
		}
	}
	return err
}
