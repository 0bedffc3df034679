package storage

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble"
	"github.com/cockroachdb/pebble/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/sstable"

	"github.com/tributarydb/tributary/sql/pgerr"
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
	columns []*columnImage
	data    [][]byte
}

const bulkFilePrefix = "bulk-"

func (l *bulkLoad) add(s *Store, p heldPage, chunks []*chunk) error {
	var size int64
	for _, data := range p.data {
		size += int64(len(data))
	}
	if l.logged < s.bulkBytes/4 {
		l.logged += size
		b := s.newBatch()
		for _, entry := range slices.Concat(p.marker(), p.chunks()) {
			b.set(entry.key, entry.value)
		}
		b.write(pebble.NoSync)
		return nil
	}
	for c, column := range p.columns {
		column.held.Store(chunks[c])
	}
	if l.held, l.size = append(l.held, p), l.size+size; l.size < s.bulkBytes {
		return nil
	}
	return l.send(s)
}

type keyValue struct{ key, value []byte }

func (p heldPage) marker() []keyValue { return []keyValue{{key: headerKey(p.heap.id, p.number)}} }

func (p heldPage) chunks() (entries []keyValue) {
	for c, column := range p.columns {
		entries = append(entries, keyValue{chunkKey(p.heap.id, p.number, column.id), p.data[c]})
	}
	return entries
}

// send starts writing the pages that are held, once the last have been written.
func (l *bulkLoad) send(s *Store) error {
	if l.writing.Wait(); l.err != nil || len(l.held) == 0 {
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

// ingest adds the markers and the chunks in one step, and durably. They are two files, so that neither spans other keys.
func (s *Store) ingest(pages []heldPage) (err error) {
	var markers, chunks []keyValue
	for _, p := range pages {
		markers, chunks = append(markers, p.marker()...), append(chunks, p.chunks()...)
	}
	var paths []string
	for _, entries := range [][]keyValue{markers, chunks} {
		if len(entries) > 0 && err == nil {
			paths = append(paths, s.fs.PathJoin(s.options.Dir, fmt.Sprint(bulkFilePrefix, s.bulkFiles.Add(1))))
			err = s.writeTable(paths[len(paths)-1], entries)
		}
	}
	if err == nil {
		s.backupMu.RLock()
		err = s.db.Ingest(paths)
		s.backupMu.RUnlock()
	}
	if err != nil {
		for _, path := range paths {
			_ = s.fs.Remove(path) // the next start removes it otherwise
		}
		if errors.Is(err, syscall.ENOSPC) {
			return pgerr.New(pgerr.DiskFull, "could not write pages: %v", err)
		}
		return pgerr.New(pgerr.IOError, "could not write pages: %v", err)
	}
	for _, p := range pages {
		for _, column := range p.columns {
			column.held.Store(nil)
		}
	}
	return nil
}

func (s *Store) writeTable(path string, entries []keyValue) error {
	file, err := s.fs.Create(path)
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
	names, err := s.fs.List(s.options.Dir)
	for _, name := range names {
		if strings.HasPrefix(name, bulkFilePrefix) {
			err = errors.Join(err, s.fs.Remove(s.fs.PathJoin(s.options.Dir, name)))
		}
	}
	return err
}
