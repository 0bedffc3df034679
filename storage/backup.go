package storage

import (
	"context"
	"errors"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Backup makes dir, which must not exist, a store as this one would be after a crash at some moment during the call.
// It shares no file with this one, and fails rather than hold damage.
// The copy has no cluster id, and so takes a new one: it can never mistake this store's prepared transactions for its own.
func (s *Store) Backup(dir string) error {
	// A checkpoint would miss a file that is added meanwhile, yet could copy the commit that publishes its pages.
	s.backupMu.Lock()
	err := s.flush()
	if err == nil {
		err = s.db.Checkpoint(dir, pebble.WithFlushedWAL())
	}
	s.backupMu.Unlock()
	if err != nil {
		return err
	}
	target := directory{s.dir.fs, dir}
	if err := target.copyLinkedFiles(); err != nil {
		return err
	}
	if _, err := target.startControl(stateCreated); err != nil {
		return err
	}
	checked, err := openKV(Options{Dir: dir, FS: s.options.FS, ReadOnly: true})
	if err != nil {
		return err
	}
	if err := errors.Join(errors.Join(checked.CheckFiles(context.Background())...), checked.release()); err != nil {
		return err
	}
	copied, err := openKV(Options{Dir: dir, FS: s.options.FS})
	if err != nil {
		return err
	}
	return errors.Join(copied.db.Delete(clusterKey, pebble.Sync), copied.close(true))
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
