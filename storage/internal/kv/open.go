package kv

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Open verifies the directory, brings it to this build's format, and opens Pebble there.
// If it finds damage, it has changed nothing.
func Open(o Options) (_ *DB, err error) {
	fs := o.FS
	if fs == nil {
		fs = paddingFS{vfs.Default}
	}
	fs = footerFS{fs}
	db := &DB{options: o, dir: directory{patientFS{fs}, o.Dir}, faults: &faults{}, FileBytes: min(max(o.CacheBytes/16, 64<<10), maxFileBytes)}
	db.Space.fs, db.Space.dir, db.Space.reserve = db.dir.fs, o.Dir, max(8*uint64(db.FileBytes), 32<<20)
	if o.ReadOnly {
		db.dir.fs = readerFS{fs}
	} else if err := db.dir.create(); err != nil {
		return nil, err
	}
	// The lock is a file, which a directory that is not ours must not get.
	if format, err := db.dir.readFormat(); err != nil {
		return nil, err
	} else if format == noFormat && o.ReadOnly {
		return nil, fmt.Errorf("directory %s is not a data directory: it has no file %s", o.Dir, formatFile)
	}
	if db.lock, err = db.dir.lock(); err != nil {
		return nil, err
	}
	options := db.pebbleOptions(o.CacheBytes)
	defer options.Cache.Unref()
	db.tableOptions = options.MakeWriterOptions(0, options.FormatMajorVersion.MaxTableFormat())
	db.readerOptions = options.MakeReaderOptions()
	if err := db.open(options, o.ReadOnly); err != nil {
		return nil, errors.Join(err, db.release())
	}
	return db, nil
}

func (db *DB) open(options *pebble.Options, readOnly bool) error {
	format, err := db.dir.readFormat() // again, now that no other server can change it
	if err != nil {
		return err
	}
	list, err := db.dir.verify(format, options)
	if err != nil {
		return err
	} else if readOnly {
		db.Pebble, err = db.dir.openToRead(options)
		return err
	}
	creating := list != nil && list.state == stateCreating
	if !creating {
		if err := db.dir.verifyStartUp(options); err != nil {
			return err
		}
	}
	if creating {
		list, err = db.dir.startControl(stateCreating)
	} else if list == nil {
		list, err = db.dir.startControl(stateAdopting)
	} else if format != Format { // the control file has shown the number to be wrong
		err = db.dir.writeFormat(*list)
	}
	if err != nil {
		return err
	}
	if db.control, err = openControl(db.dir, *list); err != nil {
		return err
	}
	options.FS, options.ErrorIfNotExists = controlFS{db.dir.fs, db.control}, !creating
	options.Experimental.CompactionScheduler = &scheduler{faults: db.faults}
	if db.Pebble, err = pebble.Open(db.dir.path, options); err != nil {
		return err
	}
	return errors.Join(db.control.markCreated(), db.removeLeftFiles())
}

// startControl writes a control file that lists the files as they are.
func (d directory) startControl(state string) (*controlList, error) {
	entries, err := d.listAsFound()
	if err != nil {
		return nil, err
	}
	list := &controlList{state, entries}
	if err := d.writeFormat(*list); err != nil || !d.has(acceptLossFile) {
		return list, err
	}
	slog.Warn("storage: opening with what is left of the logs; commits may be lost", "directory", d.path, "asked_by", acceptLossFile)
	return list, errors.Join(d.fs.Remove(d.join(acceptLossFile)), d.sync())
}

func (db *DB) pebbleOptions(cacheBytes int64) *pebble.Options {
	// Chunks have a cache of their own. Pebble's serves indexes, and pays for the memtables.
	memTable := min(max(cacheBytes/16, 4<<20), 64<<20)
	if usage, err := db.dir.fs.GetDiskUsage(db.dir.path); err == nil { // several logs of this size are kept
		memTable = min(memTable, max(int64(usage.TotalBytes/64), 1<<20))
	}
	options := &pebble.Options{
		FS: db.dir.fs, Lock: db.lock, Comparer: comparer, Logger: Logger{}, EventListener: db.faults.listener(),
		Cache:                       pebble.NewCache(cacheBytes/4 + 4*memTable),
		FormatMajorVersion:          pebble.FormatVirtualSSTables,
		MemTableSize:                uint64(memTable),
		MemTableStopWritesThreshold: 4,
		L0CompactionThreshold:       2,
		L0StopWritesThreshold:       stallSublevels,
		LBaseMaxBytes:               256 << 20,
		CompactionConcurrencyRange:  func() (int, int) { return 1, 2 },
	}
	// Each lower level has the same options, and files of twice the size.
	options.TargetFileSizes[0] = 8 << 20
	options.Levels[0].Compression = func() *sstable.CompressionProfile { return sstable.SnappyCompression }
	if hasFilters {
		options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	}
	// An ingestion that is left to a flush, and that meets damage, would fail every flush from then on.
	options.Experimental.DisableIngestAsFlushable = db.faults.sawDamage
	options.EnsureDefaults()
	return options
}

// Close flushes, so that a store that was stopped cleanly needs none of its logs.
func (db *DB) Close() error {
	if db.options.ReadOnly {
		return db.release()
	}
	flushed := !db.Space.low.Load() && db.flush() == nil // the logs keep whatever is not
	err := db.Pebble.Close()
	db.Pebble = nil
	if flushed && err == nil {
		var current *pebble.DBDesc
		if current, err = pebble.Peek(db.dir.path, db.dir.fs); err == nil {
			err = db.control.forget(func(name string) bool { return db.dir.join(name) != current.ManifestFilename })
		}
	}
	return errors.Join(err, db.release())
}

// release closes whatever is open.
func (db *DB) release() (err error) {
	if db.Pebble != nil {
		err = db.Pebble.Close()
	}
	if db.control != nil {
		err = errors.Join(err, db.control.close())
	}
	return errors.Join(err, db.lock.Close())
}
