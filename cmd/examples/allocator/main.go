// Command allocator is Tributary with one more page allocator. Try it with "SET page_allocator = striped".
package main

import (
	"sync/atomic"

	"github.com/tributarydb/tributary/cmd/launch"
	"github.com/tributarydb/tributary/server/testbed"
)

// striped gives each worker a stretch of neighbouring pages, with a counter of its own.
// A worker that finishes its stretch helps with the next, so it does not matter if some never come.
type striped struct{ stripes []stripe }

type stripe struct {
	next atomic.Int64
	end  int64
	_    [48]byte // keeps each counter on a cache line of its own
}

func newStriped(scan testbed.Allocation) testbed.PageAllocator {
	a := &striped{make([]stripe, scan.Workers)}
	for i := range a.stripes {
		a.stripes[i].next.Store(int64(scan.Pages * i / scan.Workers))
		a.stripes[i].end = int64(scan.Pages * (i + 1) / scan.Workers)
	}
	return a
}

func (a *striped) Claim(worker int) (int, bool) {
	for i := range a.stripes {
		s := &a.stripes[(worker+i)%len(a.stripes)]
		if page := s.next.Add(1) - 1; page < s.end {
			return int(page), true
		}
	}
	return 0, false
}

var extensions = testbed.Extensions{
	Allocators: map[string]func(testbed.Allocation) testbed.PageAllocator{"striped": newStriped},
}

func main() { launch.Main(extensions) }
