package storage

import (
	"errors"

	"github.com/cockroachdb/pebble/v2"
)

// Backup makes dir, which must not exist, a store as this one would be after a crash at some moment during the call.
// The copy has no cluster id, and so takes a new one: it can never mistake this store's prepared transactions for its own.
func (s *Store) Backup(dir string) error {
	// A checkpoint would miss a file that is added meanwhile, yet could copy the commit that publishes its pages.
	s.backupMu.Lock()
	err := s.db.Flush()
	if err == nil {
		err = s.db.Checkpoint(dir, pebble.WithFlushedWAL())
	}
	s.backupMu.Unlock()
	if err != nil {
		return err
	}
	if err := writeFormat(s.fs, dir); err != nil {
		return err
	}
	copied, err := openKV(Options{Dir: dir, FS: s.options.FS})
	if err != nil {
		return err
	}
	return errors.Join(copied.db.Delete(clusterKey, pebble.Sync), copied.db.Close())
}
