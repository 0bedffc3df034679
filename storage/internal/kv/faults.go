package kv

import (
	"errors"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// faults follows the damage that Pebble meets, and the failures of its background work.
// A compaction that meets damage fails and leaves its files as they are, so everything else in them stays readable.
type faults struct {
	mu sync.Mutex
	// damaged has the paths of the files that are.
	damaged map[string]bool
	// flush is why the last one failed, or nil.
	flush       error
	pause       time.Duration
	pausedUntil time.Time
	loggedAt    time.Time
}

const (
	// The pause after a failed compaction doubles, until one succeeds.
	minPause, maxPause = time.Second, time.Minute
	// Pebble blocks every write once level 0 has stallSublevels. Beside damage, writes are refused before that.
	stallSublevels, refusedSublevels = 64, 40
)

func (f *faults) listener() *pebble.EventListener {
	return &pebble.EventListener{
		DataCorruption:  f.noteDamage, // the default ends the process
		CompactionEnd:   f.noteCompaction,
		BackgroundError: f.noteFailure,
		FlushEnd: func(info pebble.FlushInfo) {
			f.mu.Lock()
			defer f.mu.Unlock()
			// Pebble also reports a flush that had nothing to write as an error, but then it is done.
			if f.flush = info.Err; info.Err != nil && info.Err.Error() == "pebble: empty table" {
				f.flush = nil
			}
		},
		TableDeleted: func(info pebble.TableDeleteInfo) { f.clear(info.Path) },
	}
}

func (f *faults) noteDamage(info pebble.DataCorruptionInfo) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.damaged[info.Path] {
		return
	} else if f.damaged == nil {
		f.damaged = map[string]bool{}
	}
	f.damaged[info.Path] = true
	slog.Error("storage: a file is damaged", "file", info.Path, "error", info.Details.Error())
}

func (f *faults) noteCompaction(info pebble.CompactionInfo) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if info.Err == nil {
		f.pause = 0
	} else if !errors.Is(info.Err, pebble.ErrCancelledCompaction) {
		f.pause = min(max(2*f.pause, minPause), maxPause)
		f.pausedUntil = time.Now().Add(f.pause)
	}
}

// noteFailure also slows the caller: Pebble repeats a failed flush, or a failed read of a file's statistics, at once.
func (f *faults) noteFailure(err error) {
	f.mu.Lock()
	if time.Since(f.loggedAt) >= maxPause {
		f.loggedAt = time.Now()
		slog.Error("storage: background work failed", "error", err.Error())
	}
	f.mu.Unlock()
	time.Sleep(Interval / 2)
}

func (f *faults) pausing() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Now().Before(f.pausedUntil)
}

// clear forgets a file's damage, and ends the pause that it may have caused.
func (f *faults) clear(path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.damaged[path] {
		delete(f.damaged, path)
		f.pause, f.pausedUntil = 0, time.Time{}
	}
}

func (f *faults) damagedFiles() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.damaged))
}

func (f *faults) sawDamage() bool { return len(f.damagedFiles()) > 0 }

func (f *faults) flushFailure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.flush
}

// stall returns an error if more writes would soon block for good, because damage keeps Pebble from making room.
func (db *DB) stall() error {
	var names []string
	for _, path := range db.faults.damagedFiles() {
		names = append(names, filepath.Base(path))
	}
	if names == nil || db.faults.flushFailure() == nil && db.Pebble.Metrics().Levels[0].Sublevels < refusedSublevels {
		return nil
	}
	return pgerr.New(pgerr.DataCorrupted, "could not write: damage in storage file %s keeps files from being compacted", strings.Join(names, ", ")).
		WithHint("Stop the server and run \"tributary check\". Drop what it names, or restore a backup.")
}

// flush moves the memtables to files. Unlike Pebble's, it returns if that fails.
func (db *DB) flush() error {
	if err := db.stall(); err != nil {
		return err
	}
	done, err := db.Pebble.AsyncFlush()
	for err == nil {
		select {
		case <-done:
			return nil
		case <-time.After(Interval):
			err = db.faults.flushFailure()
		}
	}
	return err
}
