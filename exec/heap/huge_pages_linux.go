package heap

import (
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"unsafe"
)

// PreferHugePages asks for transparent huge pages for the next so many bytes of a tuned heap, which spares
// hash tables and scans most of their TLB misses. It must come before Limit. A refusal costs only speed.
//
// The advice belongs to a mapping, and Go maps its heap bit by bit as it grows. So this has Go map it all now,
// for a block that is never touched, and then frees the block.
func PreferHugePages(bytes int64) {
	// A small server must not have its memory rounded up, and Go's records of a mapping take a thousandth of it.
	const least, most = 1 << 30, 16 << 30
	size := int(min(bytes, most))
	if ballast.Load() == nil || size < least || !addressesAreFree(size) {
		return
	}
	var block strings.Builder // unlike make, it does not clear its memory
	block.Grow(size)
	block.WriteByte(0)
	_ = syscall.Madvise(unsafe.Slice(unsafe.StringData(block.String()), size), syscall.MADV_HUGEPAGE)
	block.Reset()
	debug.FreeOSMemory()
}

// addressesAreFree reports whether the system grants such a mapping, and counts only the pages that are used. Go dies of a refusal.
func addressesAreFree(size int) bool {
	const strict = "2\n"
	if policy, _ := os.ReadFile("/proc/sys/vm/overcommit_memory"); string(policy) == strict {
		return false
	}
	trial, err := syscall.Mmap(-1, 0, size+size/8, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	return err == nil && syscall.Munmap(trial) == nil
}
