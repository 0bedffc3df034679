package storage

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// kv is Pebble, with one policy for failures: a failed read is an error, and a failed
// write ends the process, because Pebble shows a write to readers even if its log failed.
type kv struct {
	db *pebble.DB
	fs vfs.FS
	// tableOptions are those of the files that a bulk load writes, and bulkBytes is their size.
	tableOptions sstable.WriterOptions
	bulkBytes    int64
}

func openKV(o Options) (kv, error) {
	fs := o.FS
	if fs == nil {
		fs = paddingFS{vfs.Default}
	}
	fs = patientFS{fs}
	if err := makeDurableDir(fs, o.Dir); err != nil {
		return kv{}, err
	}
	if err := checkFormat(fs, o.Dir); err != nil {
		return kv{}, err
	}
	// Chunks have a cache of their own. Pebble's serves indexes, and pays for the memtables.
	memTable := min(max(o.CacheBytes/16, 4<<20), 64<<20)
	if usage, err := fs.GetDiskUsage(o.Dir); err == nil { // several logs of this size are kept
		memTable = min(memTable, max(int64(usage.TotalBytes/64), 1<<20))
	}
	blocks := pebble.NewCache(o.CacheBytes/4 + 4*memTable)
	defer blocks.Unref()
	options := &pebble.Options{
		FS: fs, Cache: blocks, Comparer: comparer, Logger: pebbleLogger{},
		FormatMajorVersion:          pebble.FormatVirtualSSTables,
		MemTableSize:                uint64(memTable),
		MemTableStopWritesThreshold: 4,
		L0CompactionThreshold:       2,
		L0StopWritesThreshold:       64,
		LBaseMaxBytes:               256 << 20,
		CompactionConcurrencyRange:  func() (int, int) { return 1, 2 },
		EventListener: &pebble.EventListener{
			BackgroundError: func(err error) { slog.Error("storage: background work failed", "error", err) },
			// The default ends the process. The read that met the damage fails, and the rest stays readable.
			DataCorruption: func(pebble.DataCorruptionInfo) {},
		},
	}
	// Each lower level has the same options, and files of twice the size.
	options.TargetFileSizes[0] = 8 << 20
	options.Levels[0] = pebble.LevelOptions{
		Compression:  func() *sstable.CompressionProfile { return sstable.SnappyCompression },
		FilterPolicy: bloom.FilterPolicy(10),
	}
	db, err := pebble.Open(o.Dir, options)
	if errors.Is(err, syscall.EAGAIN) || err != nil && err.Error() == "lock held by current process" {
		return kv{}, fmt.Errorf("data directory %s is locked by another server", o.Dir)
	}
	options.EnsureDefaults()
	return kv{db, fs, options.MakeWriterOptions(0, options.FormatMajorVersion.MaxTableFormat()), min(max(o.CacheBytes/16, 64<<10), 32<<20)}, err
}

// makeDurableDir creates dir and syncs the directories above it, which Pebble does not:
// without that, a power loss can take the whole store.
func makeDurableDir(fs vfs.FS, dir string) error {
	if _, err := fs.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	parent := fs.PathDir(dir)
	if parent != dir {
		if err := makeDurableDir(fs, parent); err != nil {
			return err
		}
	}
	if err := fs.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncDir(fs, parent)
}

func syncDir(fs vfs.FS, dir string) error {
	f, err := fs.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

type pebbleLogger struct{}

func (pebbleLogger) Infof(format string, args ...any) { slog.Debug(fmt.Sprintf(format, args...)) }

func (pebbleLogger) Errorf(format string, args ...any) {
	slog.Error("storage: " + fmt.Sprintf(format, args...))
}

// Fatalf must not return, or the commit that failed would report success.
func (pebbleLogger) Fatalf(format string, args ...any) { mustWrite(fmt.Errorf(format, args...)) }

func mustWrite(err error) {
	if err != nil {
		slog.Error("storage: cannot write the log; stopping so that no commit is lost", "error", err)
		os.Exit(1)
	}
}

func errRead(err error) error {
	if err == nil {
		return nil
	}
	if pebble.IsCorruptionError(err) {
		return pgerr.New(pgerr.DataCorrupted, "invalid block in storage").WithDetail("%v", err)
	}
	return pgerr.New(pgerr.IOError, "could not read from storage: %v", err)
}

// IsReadFailure reports whether an error says that stored data is damaged or cannot be read.
func IsReadFailure(err error) bool {
	return pgerr.Is(err, pgerr.DataCorrupted) || pgerr.Is(err, pgerr.IOError)
}

func errCorrupt(what string) error {
	return pgerr.New(pgerr.DataCorrupted, "invalid %s in storage", what)
}

// batch is a set of writes that land together.
type batch struct{ *pebble.Batch }

func (k *kv) newBatch() batch { return batch{k.db.NewBatch()} }

func (b batch) set(key, value []byte) { mustWrite(b.Set(key, value, nil)) }

func (b batch) remove(key []byte) { mustWrite(b.Delete(key, nil)) }

func (b batch) discard() { mustWrite(b.Close()) }

// write applies the batch. Unsynced writes become durable, in order, with the next synced one.
func (b batch) write(options *pebble.WriteOptions) {
	mustWrite(b.Commit(options))
	b.discard()
}

// view calls use with a key's value, which lasts until it returns, or with nil if the key has none.
func (k *kv) view(key []byte, use func(value []byte) error) error {
	value, closer, err := k.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return use(nil)
	} else if err != nil {
		return errRead(err)
	}
	return cmp.Or(use(value), errRead(closer.Close()))
}

// get returns a copy of a key's value, or nil if it has none.
func (k *kv) get(key []byte) (value []byte, err error) {
	err = k.view(key, func(stored []byte) error { value = slices.Clone(stored); return nil })
	return value, err
}

// scan visits the keys that start with prefix. Key and value last until visit returns.
func (k *kv) scan(prefix []byte, visit func(key, value []byte) error) error {
	it, err := k.db.NewIter(&pebble.IterOptions{LowerBound: prefix, UpperBound: PrefixEnd(prefix)})
	if err != nil {
		return errRead(err)
	}
	for it.First(); it.Valid() && err == nil; it.Next() {
		err = visit(it.Key(), it.Value())
	}
	return errors.Join(err, errRead(it.Close()))
}

// removePrefix deletes the keys that start with prefix. Range deletes slow every read
// until they are flushed, so a few keys are deleted one by one.
func (k *kv) removePrefix(b batch, prefix []byte) {
	const few = 64
	count := 0
	err := k.scan(prefix, func(key, _ []byte) error {
		if count++; count > few {
			return errors.ErrUnsupported
		}
		b.remove(key)
		return nil
	})
	if err != nil {
		mustWrite(b.DeleteRange(prefix, PrefixEnd(prefix), nil))
	}
}
