package kv

import (
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Space refuses writes before the disk is full, since Pebble cannot survive a log that it fails to write.
// What is kept free lets it flush, and lets tables be dropped.
type Space struct {
	fs      vfs.FS
	dir     string
	reserve uint64
	// credit is how much may be written before the disk is asked again.
	credit atomic.Int64
	low    atomic.Bool
	// stall is set while damage keeps Pebble from making room for more.
	stall atomic.Pointer[error]
}

var errDiskFull = pgerr.New(pgerr.DiskFull, "could not write: the disk that holds the data directory is nearly full").
	WithHint("Free some space, or drop or truncate a table.")

// Take accounts for a write, or refuses it.
func (s *Space) Take(bytes int) error {
	if stall := s.stall.Load(); stall != nil {
		return *stall
	}
	if s.credit.Add(-int64(bytes)) >= 0 {
		return nil
	}
	if s.Measure() < int64(bytes) {
		return errDiskFull
	}
	s.credit.Add(-int64(bytes))
	return nil
}

func (s *Space) setStall(err error) {
	if err == nil {
		s.stall.Store(nil)
	} else {
		s.stall.Store(&err)
	}
}

// Refusing reports whether writes of rows fail for now.
func (s *Space) Refusing() bool { return s.low.Load() || s.stall.Load() != nil }

// Measure returns the bytes that may be written. Others write to the disk too, so Tend calls it.
func (s *Space) Measure() int64 {
	free := int64(1 << 62) // where the file system cannot say
	if usage, err := s.fs.GetDiskUsage(s.dir); err == nil {
		free = int64(usage.AvailBytes) - int64(min(s.reserve, usage.TotalBytes/4))
	}
	const timesWritten = 4 // to the log, by a flush, and by compactions
	s.credit.Store(free / timesWritten)
	if low := free <= 0; s.low.Swap(low) != low && low {
		slog.Warn("storage: the disk is nearly full; refusing writes", "directory", s.dir)
	}
	return free
}

// patientFS covers a disk that fills all the same. The log and the manifest wait for room, while reads go on.
// Other files fail, but slowly, since Pebble tries them again at once.
type patientFS struct{ vfs.FS }

const fullDiskPause = 200 * time.Millisecond

func (fs patientFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return patiently(name, func() (vfs.File, error) { return fs.FS.Create(name, category) })
}

func (fs patientFS) ReuseForWrite(oldName, newName string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return patiently(newName, func() (vfs.File, error) { return fs.FS.ReuseForWrite(oldName, newName, category) })
}

func patiently(name string, open func() (vfs.File, error)) (vfs.File, error) {
	f := &patientFile{vital: strings.HasSuffix(name, ".log") || strings.Contains(name, "MANIFEST-")}
	err := f.retry(func() (err error) {
		f.File, err = open()
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

type patientFile struct {
	vfs.File
	vital bool
}

func (f *patientFile) retry(write func() error) error {
	for warned := false; ; warned = true {
		err := write()
		if !errors.Is(err, syscall.ENOSPC) {
			return err
		}
		time.Sleep(fullDiskPause)
		if !f.vital {
			return err
		} else if !warned {
			slog.Error("storage: the disk is full; commits wait until there is room", "error", err)
		}
	}
}

func (f *patientFile) Write(p []byte) (written int, err error) {
	err = f.retry(func() error {
		n, err := f.File.Write(p[written:])
		written += max(n, 0)
		return err
	})
	return written, err
}
