package kv

import (
	"errors"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// paddingFS writes zeros ahead of the end of a log file. Syncing bytes that only replace others
// needs no commit of the file system's journal, and so takes a fraction of the time. Pebble reads zeros as the log's end.
type paddingFS struct{ vfs.FS }

func (fs paddingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f, err := fs.FS.Create(name, category)
	if err != nil || !strings.HasSuffix(name, ".log") {
		return f, err
	}
	return &paddedFile{File: f}, nil
}

// ReuseForWrite pads too, since the old log may be shorter than the new one will be.
func (fs paddingFS) ReuseForWrite(oldName, newName string, category vfs.DiskWriteCategory) (vfs.File, error) {
	old, err := fs.Stat(oldName)
	if err != nil {
		return nil, err
	}
	f, err := fs.FS.ReuseForWrite(oldName, newName, category)
	if err != nil {
		return nil, err
	}
	return &paddedFile{File: f, padded: old.Size()}, nil
}

type paddedFile struct {
	vfs.File
	written, padded, synced int64
}

// The zeros are written in small pieces. The kernel would cache one large write as large pages, which cost each sync more.
const paddingBytes = 1 << 20

var zeros = make([]byte, 8<<10)

func (f *paddedFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	f.written += int64(n)
	return n, err
}

func (f *paddedFile) pad() error {
	for f.padded = f.written; f.padded < f.written+paddingBytes; {
		n, err := f.WriteAt(zeros[f.padded%int64(len(zeros)):], f.padded)
		if f.padded += int64(n); err != nil {
			return err
		}
	}
	return nil
}

// SyncData pads only for small commits. A bulk load would write everything twice, and gain nothing.
func (f *paddedFile) SyncData() error {
	const small = 32 << 10
	if f.written > f.padded && f.written-f.synced < small {
		if err := f.pad(); err != nil && !errors.Is(err, syscall.ENOSPC) { // on a full disk, the log does without
			return err
		}
	}
	f.synced = f.written
	return f.File.SyncData()
}
