package kv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/record"
	"github.com/cockroachdb/pebble/v2/wal"
)

// Format 1 has no control file. What can be known without one is checked here, once, before it gets one.

// isUnfinished reports whether a crash came while Pebble was making the store. It writes its first OPTIONS file last.
func (d directory) isUnfinished() (bool, error) {
	names, err := d.list()
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(names, func(name string) bool {
		if !isLog(name) {
			return strings.HasPrefix(name, "OPTIONS-") || strings.HasSuffix(name, ".sst")
		}
		info, err := d.fs.Stat(d.join(name))
		return err != nil || info.Size() > 0
	}), nil
}

// verifyFormat1 finds a first log that is missing, and damage in a log that was closed.
func (d directory) verifyFormat1(manifest string) error {
	first, torn, err := d.firstUnflushedLog(manifest)
	if err != nil {
		return err
	}
	logs, err := wal.Scan(wal.Dir{FS: d.fs, Dirname: d.path})
	if err != nil {
		return err
	}
	// A start-up numbered a log, a manifest and OPTIONS in a row, and wrote the manifest first.
	startUpCrashed := manifest == fmt.Sprintf("MANIFEST-%06d", first+1) && !d.has(fmt.Sprintf("OPTIONS-%06d", first+2)) &&
		len(logs) > 0 && logs[len(logs)-1].Num < first
	if _, found := logs.Get(first); !found && first != 0 && !startUpCrashed {
		return d.errDamaged("file %s.log is missing, or file %s is cut short", first, manifest)
	}
	closed := false
	for i, log := range logs {
		if log.Num < first {
			continue
		} else if closed, err = d.verifyIfClosed(log); err != nil {
			return err
		} else if !closed && i < len(logs)-1 {
			return d.errUnreadable(log.Num.String() + ".log")
		}
	}
	if closed && torn {
		return d.errUnreadable(manifest)
	}
	return nil
}

// firstUnflushedLog reads from a manifest the number of the oldest log that has data of its own.
// An edit that gives it does so first, or after the comparer's name.
func (d directory) firstUnflushedLog(manifest string) (first wal.NumWAL, torn bool, err error) {
	const tagLogNumber, tagComparer = 2, 1
	text, err := d.read(manifest)
	if err != nil {
		return 0, false, d.errFile(manifest, err)
	}
	for edits, count := record.NewReader(bytes.NewReader(text), 0), 0; ; count++ {
		var edit []byte
		r, err := edits.Next()
		if err == nil {
			edit, err = io.ReadAll(r)
		}
		// A crash may tear the last edit, but a manifest is not used until its first two are durable.
		if err != nil && count > 1 {
			return first, !errors.Is(err, io.EOF), nil
		} else if err != nil {
			return 0, false, d.errUnreadable(manifest)
		}
		edit = bytes.TrimPrefix(edit, append([]byte{tagComparer, byte(len(comparer.Name))}, comparer.Name...))
		if number, ok := bytes.CutPrefix(edit, []byte{tagLogNumber}); ok {
			n, _ := binary.Uvarint(number)
			first = wal.NumWAL(n)
		}
	}
}

// verifyIfClosed requires a log's records to reach its trailer, if it has one. Only a crash leaves a log without.
func (d directory) verifyIfClosed(log wal.LogicalLog) (closed bool, err error) {
	name := log.Num.String() + ".log"
	// The trailer is an empty chunk with no checksum, and the number of the next log.
	trailer := binary.LittleEndian.AppendUint32([]byte{0, 0, 0, 0, 0, 0, 5}, uint32(log.Num)+1)
	text, err := d.read(name)
	if err != nil || !bytes.Contains(text, trailer) {
		return false, err
	}
	records := log.OpenForRead()
	for err == nil {
		_, _, err = records.NextRecord()
	}
	if !errors.Is(err, io.EOF) {
		return true, errors.Join(d.errUnreadable(name), records.Close())
	}
	return true, records.Close()
}
