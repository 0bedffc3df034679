package storage

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// openKV verifies the directory, brings it to this build's format, and opens Pebble there.
// If it finds damage, it has changed nothing.
func openKV(o Options) (_ kv, err error) {
	fs := o.FS
	if fs == nil {
		fs = paddingFS{vfs.Default}
	}
	fs = footerFS{fs}
	k := kv{dir: directory{patientFS{fs}, o.Dir}, faults: &faults{}, bulkBytes: min(max(o.CacheBytes/16, 64<<10), maxBulkBytes)}
	if o.ReadOnly {
		k.dir.fs = readerFS{fs}
	} else if err := k.dir.create(); err != nil {
		return kv{}, err
	}
	// The lock is a file, which a directory that is not ours must not get.
	if format, err := k.dir.readFormat(); err != nil {
		return kv{}, err
	} else if format == noFormat && o.ReadOnly {
		return kv{}, fmt.Errorf("directory %s is not a data directory: it has no file %s", o.Dir, formatFile)
	}
	if k.lock, err = k.dir.lock(); err != nil {
		return kv{}, err
	}
	options := k.pebbleOptions(o.CacheBytes)
	defer options.Cache.Unref()
	k.tableOptions = options.MakeWriterOptions(0, options.FormatMajorVersion.MaxTableFormat())
	k.readerOptions = options.MakeReaderOptions()
	if err := k.open(options, o.ReadOnly); err != nil {
		return kv{}, errors.Join(err, k.release())
	}
	return k, nil
}

func (k *kv) open(options *pebble.Options, readOnly bool) error {
	format, err := k.dir.readFormat() // again, now that no other server can change it
	if err != nil {
		return err
	}
	list, err := k.dir.verify(format, options)
	if err != nil {
		return err
	} else if readOnly {
		k.db, err = k.dir.openToRead(options)
		return err
	}
	creating := list != nil && list.state == stateCreating
	if !creating {
		if err := k.dir.verifyStartUp(options); err != nil {
			return err
		}
	}
	if creating {
		list, err = k.dir.startControl(stateCreating)
	} else if list == nil {
		list, err = k.dir.startControl(stateAdopting)
	} else if format != Format { // the control file has shown the number to be wrong
		err = k.dir.writeFormat(*list)
	}
	if err != nil {
		return err
	}
	if k.control, err = openControl(k.dir, *list); err != nil {
		return err
	}
	options.FS, options.ErrorIfNotExists = controlFS{k.dir.fs, k.control}, !creating
	options.Experimental.CompactionScheduler = &scheduler{faults: k.faults}
	if k.db, err = pebble.Open(k.dir.path, options); err != nil {
		return err
	}
	return k.control.markCreated()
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

func (k *kv) pebbleOptions(cacheBytes int64) *pebble.Options {
	// Chunks have a cache of their own. Pebble's serves indexes, and pays for the memtables.
	memTable := min(max(cacheBytes/16, 4<<20), 64<<20)
	if usage, err := k.dir.fs.GetDiskUsage(k.dir.path); err == nil { // several logs of this size are kept
		memTable = min(memTable, max(int64(usage.TotalBytes/64), 1<<20))
	}
	options := &pebble.Options{
		FS: k.dir.fs, Lock: k.lock, Comparer: comparer, Logger: pebbleLogger{}, EventListener: k.faults.listener(),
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
	options.Experimental.DisableIngestAsFlushable = k.faults.sawDamage
	options.EnsureDefaults()
	return options
}

// close flushes, so that a store that was stopped cleanly needs none of its logs.
func (k *kv) close(flush bool) error {
	flushed := flush && k.flush() == nil // the logs keep whatever is not
	err := k.db.Close()
	k.db = nil
	if flushed && err == nil {
		var current *pebble.DBDesc
		if current, err = pebble.Peek(k.dir.path, k.dir.fs); err == nil {
			err = k.control.forget(func(name string) bool { return k.dir.join(name) != current.ManifestFilename })
		}
	}
	return errors.Join(err, k.release())
}

// release closes whatever is open.
func (k *kv) release() (err error) {
	if k.db != nil {
		err = k.db.Close()
	}
	if k.control != nil {
		err = errors.Join(err, k.control.close())
	}
	return errors.Join(err, k.lock.Close())
}
