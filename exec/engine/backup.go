package engine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/storage"
)

// Backup implements syscat.Session.
func (s *Session) Backup(dir string) error { return s.backUp(dir, storage.AtOnce) }

// backUp gives the copy its name only once it is whole.
func (s *Session) backUp(dir string, moment storage.Moment) error {
	if err := s.requireSuperuser("take a backup"); err != nil {
		return err
	} else if s.engine.home != nil {
		return pgerr.Unsupported("backing up the data directory of a coordinator that has a home").WithHint("It is only a cache. Back up the home.")
	} else if !filepath.IsAbs(dir) {
		return pgerr.New(pgerr.InvalidName, "the path of a backup must be absolute")
	} else if _, err := os.Lstat(dir); err == nil {
		return pgerr.New(pgerr.DuplicateFile, `"%s" already exists`, dir)
	}
	err := s.engine.backup(filepath.Clean(dir), moment)
	if _, described := errors.AsType[*pgerr.Error](err); err != nil && !described {
		return pgerr.New(pgerr.IOError, "could not take a backup: %v", err)
	}
	return err
}

func (e *Engine) backup(dir string, moment storage.Moment) (err error) {
	scratch, err := os.MkdirTemp(filepath.Dir(dir), filepath.Base(dir)+".partial-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	partial := filepath.Join(scratch, "data")
	if err := e.store.BackupAt(partial, moment); err != nil {
		return err
	}
	for _, name := range []string{settingsFile, autoSettingsFile, accessFile, PasswordFile} {
		text, err := os.ReadFile(filepath.Join(e.settings.DataDirectory, name))
		if err == nil {
			err = renameio.WriteFile(filepath.Join(partial, name), text, 0o600)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := errors.Join(os.Chmod(partial, 0o700), syncDirectory(partial), os.Rename(partial, dir)); err != nil {
		return err
	}
	return syncDirectory(filepath.Dir(dir))
}

func syncDirectory(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
