package kv

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	lockFile      = "LOCK" // Pebble's
	scratchSuffix = ".new"
)

// directory is a data directory, as files.
type directory struct {
	fs   vfs.FS
	path string
}

func (d directory) join(name string) string { return d.fs.PathJoin(d.path, name) }

func (d directory) list() ([]string, error) {
	names, err := d.fs.List(d.path)
	slices.Sort(names)
	return names, err
}

func (d directory) has(name string) bool {
	_, err := d.fs.Stat(d.join(name))
	return err == nil
}

func (d directory) read(name string) ([]byte, error) {
	f, err := d.fs.Open(d.join(name))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(f)
	return text, errors.Join(err, f.Close())
}

// replace renames the file into place, so that a crash leaves the old one or the new.
func (d directory) replace(name string, content []byte) error {
	f, err := d.fs.Create(d.join(name+scratchSuffix), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := d.fs.Rename(d.join(name+scratchSuffix), d.join(name)); err != nil {
		return err
	}
	return d.sync()
}

func (d directory) sync() error {
	f, err := d.fs.OpenDir(d.path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// create makes the directory if need be, and syncs those above it: without that, a power loss can take the whole store.
func (d directory) create() error {
	if _, err := d.fs.Stat(d.path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	parent := directory{d.fs, d.fs.PathDir(d.path)}
	if parent.path != d.path {
		if err := parent.create(); err != nil {
			return err
		}
	}
	if err := d.fs.MkdirAll(d.path, 0o700); err != nil {
		return err
	}
	return parent.sync()
}

func (d directory) lock() (*pebble.Lock, error) {
	lock, err := pebble.LockDirectory(d.path, d.fs)
	if errors.Is(err, syscall.EAGAIN) || err != nil && err.Error() == "lock held by current process" {
		return nil, fmt.Errorf("data directory %s is locked by another server", d.path)
	}
	return lock, err
}

// readerFS does not create a lock file. Where there is none, no server is running.
type readerFS struct{ vfs.FS }

func (fs readerFS) Lock(path string) (io.Closer, error) {
	if _, err := fs.Stat(path); errors.Is(err, os.ErrNotExist) {
		return io.NopCloser(nil), nil
	}
	return fs.FS.Lock(path)
}
