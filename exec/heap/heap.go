// Package heap tunes and measures the process's Go heap.
// It is not offered as API.
package heap

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// ballast counts as live heap, but is never touched, and so takes no memory.
var ballast atomic.Pointer[[128 << 20]byte]

// TuneCollector lets garbage reach 64 MB plus half the live heap. Go's default, as much as the
// live heap, collects all the time while that is tiny, and doubles the page cache once it is full.
func TuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" && ballast.Load() == nil {
		ballast.Store(new([128 << 20]byte))
		debug.SetGCPercent(50)
	}
}

// Limit has a tuned collector work harder, and give pages back, rather than let garbage take the process much past
// a live heap of that size. It does nothing unless TuneCollector has, so an embedding program keeps its own settings.
func Limit(live int64) {
	if unused := ballast.Load(); unused != nil {
		debug.SetMemoryLimit(live + max(live/16, 48<<20) + int64(len(unused)))
	}
}

// Outside is the resident memory that C code has taken, such as Pebble's. It is 0 if the
// system does not tell, or unless TuneCollector has said that the process is all the server's.
func Outside() int64 {
	unused := ballast.Load()
	if unused == nil {
		return 0
	}
	var size, resident, shared int64
	pages, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(pages), &size, &resident, &shared); err != nil {
		return 0
	}
	sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(sample)
	inGo := int64(sample[0].Value.Uint64()-sample[1].Value.Uint64()) - int64(len(unused))
	return max((resident-shared)*int64(os.Getpagesize())-inGo, 0)
}

// Collect collects the garbage, and returns how much was allocated meanwhile.
// The collector keeps all of that, so as much of Used may be garbage still.
func Collect() (floating int64) {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	runtime.GC()
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64() - before)
}

// Used is the memory that objects take, garbage included.
func Used() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	used := int64(sample[0].Value.Uint64())
	if unused := ballast.Load(); unused != nil {
		used -= int64(len(unused))
	}
	return used
}
