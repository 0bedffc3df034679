package kv

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func isLog(name string) bool { return strings.HasSuffix(name, ".log") }

func isManifest(name string) bool { return strings.HasPrefix(name, "MANIFEST-") }

// controlFS keeps the control file up to date as Pebble writes and removes its logs and manifests.
type controlFS struct {
	vfs.FS
	control *control
}

// listed reports whether a file belongs in the control file. A backup's files do not.
func (fs controlFS) listed(path string) bool {
	name := fs.PathBase(path)
	return (isLog(name) || isManifest(name)) && path == fs.control.dir.join(name)
}

func (fs controlFS) forget(path string) error {
	if !fs.listed(path) {
		return nil
	}
	return fs.control.forget(func(name string) bool { return name == fs.PathBase(path) })
}

func (fs controlFS) follow(path string, f vfs.File) vfs.File {
	if f == nil || !fs.listed(path) {
		return f
	}
	return &controlledFile{File: f, control: fs.control, written: controlEntry{name: fs.PathBase(path)}}
}

func (fs controlFS) Create(path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if err := fs.forget(path); err != nil {
		return nil, err
	}
	f, err := fs.FS.Create(path, category)
	return fs.follow(path, f), err
}

func (fs controlFS) ReuseForWrite(oldPath, newPath string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if err := fs.forget(oldPath); err != nil {
		return nil, err
	}
	f, err := fs.FS.ReuseForWrite(oldPath, newPath, category)
	return fs.follow(newPath, f), err
}

func (fs controlFS) Remove(path string) error {
	if err := fs.forget(path); err != nil {
		return err
	}
	return fs.FS.Remove(path)
}

// controlledFile is a log or a manifest. Pebble only appends to those, and never while it syncs them.
type controlledFile struct {
	vfs.File
	control *control
	written controlEntry
}

func (f *controlledFile) Write(p []byte) (int, error) {
	_, _ = f.written.Write(p) // first, since a file may overwrite p
	return f.File.Write(p)
}

func (f *controlledFile) Sync() error { return f.note(f.File.Sync()) }

func (f *controlledFile) SyncData() error { return f.note(f.File.SyncData()) }

func (f *controlledFile) note(syncErr error) error {
	if syncErr != nil {
		return syncErr
	}
	return f.control.note(f.written)
}
