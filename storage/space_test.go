package storage

import (
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// smallDisk reports the room that a test gives it, and fails writes to the log while it is stuffed.
type smallDisk struct {
	vfs.FS
	free    atomic.Uint64
	stuffed atomic.Bool
	refused chan struct{}
}

func (d *smallDisk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{AvailBytes: d.free.Load(), TotalBytes: 1 << 30}, nil
}

func (d *smallDisk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f, err := d.FS.Create(name, category)
	if strings.HasSuffix(name, ".log") {
		f = smallFile{f, d}
	}
	return f, err
}

type smallFile struct {
	vfs.File
	disk *smallDisk
}

func (f smallFile) Write(p []byte) (int, error) {
	if !f.disk.stuffed.Load() {
		return f.File.Write(p)
	}
	n, _ := f.File.Write(p[:len(p)/2])
	f.disk.refused <- struct{}{}
	return n, syscall.ENOSPC
}

func TestAFullDiskRefusesWritesAndLosesNothing(t *testing.T) {
	disk, f := &smallDisk{FS: vfs.NewMem(), refused: make(chan struct{}, 100)}, &fixture{t: t}
	disk.free.Store(1 << 30)
	f.open(Options{Dir: "data", FS: disk, CacheBytes: 64 << 10, PageRows: 2, VersionBytes: 64 << 10})
	defer func() { must(t, f.Close()) }()
	f.load(1)

	disk.free.Store(1 << 20)
	f.db.Space.Measure()
	x := f.begin()
	if _, err := x.store(2, 3); !pgerr.Is(err, pgerr.DiskFull) {
		t.Errorf("a page: got %v", err)
	}
	x.Rollback()
	x = f.begin()
	x.insert(4)
	if !pgerr.Is(x.Commit(t.Context(), true), pgerr.DiskFull) {
		t.Error("a row was committed")
	}
	x = f.begin()
	f.Writer(x.Txn).PutCatalog([]byte("dropped"), nil)
	f.expectSum(x, 1)
	x.commit()

	// The disk fills between two looks at it.
	disk.free.Store(1 << 30)
	disk.stuffed.Store(true)
	x, committed := f.begin(), make(chan error)
	x.insert(10)
	go func() { committed <- x.Commit(t.Context(), true) }()
	<-disk.refused
	reader := f.begin()
	f.expectSum(reader, 1)
	reader.commit()
	disk.stuffed.Store(false)
	must(t, <-committed)
	f.reopen()
	reader = f.begin()
	f.expectSum(reader, 11)
	reader.commit()
}
