package server_test

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// heapSlack allows for bounded caches, and for tables that Go never shrinks, such as its list of goroutines.
const heapSlack = 8 << 20

// resources are what this process holds.
type resources struct {
	Goroutines, Sockets, TempFiles, Workers int
	// Heap leaves out the page cache.
	Heap int
}

func (r resources) within(baseline resources) bool {
	return r.Goroutines <= baseline.Goroutines && r.Sockets <= baseline.Sockets && r.TempFiles == 0 && r.Workers == 0 &&
		(r.Heap <= baseline.Heap+heapSlack || pebbleMayUseHeap())
}

// pebbleMayUseHeap is true under the race detector. In half of such runs, at random, Pebble takes its memtables
// from Go's heap and not from C's, and they grow with every write up to their limit.
func pebbleMayUseHeap() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func (c *shardCluster) resources() (r resources) {
	c.run("SELECT postgres_fdw_disconnect_all()")
	r.Goroutines = runtime.NumGoroutine()
	descriptors, err := os.ReadDir("/dev/fd")
	if err != nil {
		c.t.Fatal(err)
	}
	for _, descriptor := range descriptors {
		var stat syscall.Stat_t
		if fd, err := strconv.Atoi(descriptor.Name()); err != nil || syscall.Fstat(fd, &stat) != nil {
			continue // the listing's own
		} else if kind := stat.Mode & syscall.S_IFMT; kind == syscall.S_IFSOCK {
			r.Sockets++
		} else if kind == syscall.S_IFREG && stat.Nlink == 0 && fd > syscall.Stderr { // they are unlinked as they are made
			r.TempFiles++
		}
	}
	runtime.GC()
	runtime.GC() // a sync.Pool outlives one
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	r.Heap = int(memory.HeapAlloc)
	for _, metric := range c.coordinator.Metrics() {
		switch metric.Name {
		case "cache_bytes":
			r.Heap -= int(metric.Value)
		case "parallel_workers":
			r.Workers = int(metric.Value)
		}
	}
	return r
}

func (c *shardCluster) awaitResources(baseline resources) {
	now := c.resources()
	for deadline := time.Now().Add(patience); !now.within(baseline); now = c.resources() {
		time.Sleep(100 * time.Millisecond)
		if time.Now().After(deadline) {
			_ = pprof.Lookup("goroutine").WriteTo(c.t.Output(), 1)
			c.t.Errorf("resources are still held; the heap has:%s", largestAllocations())
			break
		}
	}
	c.t.Logf("held at first: %+v; at the end: %+v", baseline, now)
}

// largestAllocations lists the call stacks whose objects take the most of the heap, by the runtime's samples.
func largestAllocations() string {
	const stacks, depth = 5, 6
	n, _ := runtime.MemProfile(nil, false)
	records := make([]runtime.MemProfileRecord, 2*n)
	n, _ = runtime.MemProfile(records, false)
	records = records[:n]
	// An object smaller than the rate of sampling stands for that many bytes.
	size := func(r runtime.MemProfileRecord) int64 {
		return max(r.InUseBytes(), r.InUseObjects()*int64(runtime.MemProfileRate))
	}
	slices.SortFunc(records, func(a, b runtime.MemProfileRecord) int { return cmp.Compare(size(b), size(a)) })
	var text strings.Builder
	for _, r := range records[:min(n, stacks)] {
		fmt.Fprintf(&text, "\n%d kB:", size(r)>>10)
		for _, pc := range r.Stack()[:min(len(r.Stack()), depth)] {
			text.WriteString(" " + path.Base(runtime.FuncForPC(pc).Name()))
		}
	}
	return text.String()
}
