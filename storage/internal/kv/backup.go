package kv

import (
	"context"
	"errors"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Backup makes dir, which must not exist, a store as this one would be after a crash at some moment during the call.
// It shares no file with this one, and fails rather than hold damage.
// The copy lacks the key without.
func (db *DB) Backup(dir string, without []byte, moment func(checkpoint func() error) error) error {
	// A checkpoint would miss a file that is added meanwhile, yet could copy the commit that publishes its pages.
	err := moment(func() error {
		db.backupMu.Lock()
		defer db.backupMu.Unlock()
		if err := db.flush(); err != nil {
			return err
		}
		return db.Pebble.Checkpoint(dir, pebble.WithFlushedWAL())
	})
	if err != nil {
		return err
	}
	target := directory{db.dir.fs, dir}
	if err := target.copyLinkedFiles(); err != nil {
		return err
	}
	if _, err := target.startControl(stateCreated); err != nil {
		return err
	}
	checked, err := Open(Options{Dir: dir, FS: db.options.FS, ReadOnly: true})
	if err != nil {
		return err
	}
	if err := errors.Join(errors.Join(checked.CheckFiles(context.Background())...), checked.release()); err != nil {
		return err
	}
	copied, err := Open(Options{Dir: dir, FS: db.options.FS})
	if err != nil {
		return err
	}
	return errors.Join(copied.Pebble.Delete(without, pebble.Sync), copied.Close())
}

// copyLinkedFiles replaces a checkpoint's hard links by copies. Otherwise one bad block would be the backup's too.
func (d directory) copyLinkedFiles() error {
	names, err := d.list()
	for _, name := range names {
		if err == nil && strings.HasSuffix(name, ".sst") {
			if err = vfs.Copy(d.fs, d.join(name), d.join(name+scratchSuffix)); err == nil {
				err = d.fs.Rename(d.join(name+scratchSuffix), d.join(name))
			}
		}
	}
	return err
}
