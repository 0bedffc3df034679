package operator

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/threshold"
)

// usage is what the operators of a run, on all of its goroutines, have taken.
type usage struct {
	// spilled is the size of the temporary files.
	spilled atomic.Int64

	mu sync.Mutex
	// lasting has the holdings whose holders have no Close.
	lasting map[*Holding]struct{}
}

// Holding returns an empty part of the session's memory account.
func (b Builder) Holding() Holding { return b.Run.Host.Memory().Holding() }

// WorkMem is what one operator may hold before it spills. It leaves room for several operators, so that a generous work_mem spills before the statement fails.
func (r *Run) WorkMem() int64 { return WorkMem(r.Settings) }

// WorkMem is Run.WorkMem for a holder that belongs to no run.
func WorkMem(values *settings.Values) int64 {
	return min(values.WorkMem, mostRoom(values))
}

// HashMem is WorkMem for a hash table.
func (r *Run) HashMem() int64 {
	return min(r.Settings.HashMem(), mostRoom(r.Settings))
}

// maxRoom lets tests make a few rows spill, which the least work_mem would not.
var maxRoom = threshold.Of[int64](math.MaxInt64, 512)

// HoldToEnd adds to a holding that the end of the run releases.
func (r *Run) HoldToEnd(h *Holding, bytes int64) error {
	h.Account = r.Host.Memory()
	was := h.charged
	err := h.Add(bytes)
	if u := r.usage; was == 0 && h.charged > 0 {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.lasting == nil {
			u.lasting = map[*Holding]struct{}{}
		}
		u.lasting[h] = struct{}{}
	}
	return err
}

// Release comes after the run's goroutines have ended.
func (u *usage) Release() {
	for h := range u.lasting {
		h.Release()
	}
	u.lasting = nil
}

func mostRoom(values *settings.Values) int64 {
	return min(values.MaxStatementMemory/4, values.MaxServerMemory/4, maxRoom)
}
