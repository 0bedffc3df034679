package storage

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
)

// kv is Pebble, with one policy for failures: a failed read is an error, and a failed
// write ends the process, because Pebble shows a write to readers even if its log failed.
type kv struct {
	db            *pebble.DB
	dir           directory
	lock          *pebble.Lock
	control       *control // nil if the store is only read
	faults        *faults
	readerOptions sstable.ReaderOptions
	// tableOptions are those of the files that a bulk load writes, and bulkBytes is their size.
	tableOptions sstable.WriterOptions
	bulkBytes    int64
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
	if damage := pebble.ExtractDataCorruptionInfo(err); damage != nil {
		return pgerr.New(pgerr.DataCorrupted, "invalid block in storage file %s", filepath.Base(damage.Path)).WithDetail("%v", damage.Details)
	} else if pebble.IsCorruptionError(err) {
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
		if value, failure := it.ValueAndErr(); failure != nil {
			err = errRead(failure)
		} else {
			err = visit(it.Key(), value)
		}
	}
	return cmp.Or(err, errRead(it.Close()))
}

var maxPointDeletes = threshold.Of(64, 2)

// removePrefix deletes the keys that start with prefix. Range deletes slow every read
// until they are flushed, so a few keys are deleted one by one. It reports whether there were many.
func (k *kv) removePrefix(b batch, prefix []byte) (many bool) {
	count := 0
	err := k.scan(prefix, func(key, _ []byte) error {
		if count++; count > maxPointDeletes {
			return errors.ErrUnsupported
		}
		b.remove(key)
		return nil
	})
	if err != nil {
		mustWrite(b.DeleteRange(prefix, PrefixEnd(prefix), nil))
	}
	return err != nil
}
