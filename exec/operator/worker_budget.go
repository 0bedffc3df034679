package operator

import (
	"sync/atomic"
	"time"
)

// WorkerBudget bounds the parallel workers of a whole server.
type WorkerBudget struct {
	free     atomic.Int64
	requests atomic.Uint64
}

// NewWorkerBudget returns a budget of n workers.
func NewWorkerBudget(n int) *WorkerBudget {
	budget := &WorkerBudget{}
	budget.free.Store(int64(n))
	return budget
}

// Free is how many workers are not in use.
func (w *WorkerBudget) Free() int { return int(w.free.Load()) }

// Take returns as many workers as are free, up to want. It never waits: the leader can do all the work.
func (w *WorkerBudget) Take(want int) int {
	for {
		free := w.free.Load()
		if n := min(free, int64(want)); w.free.CompareAndSwap(free, free-n) {
			return int(n)
		}
	}
}

// Return gives back workers that Take returned.
func (w *WorkerBudget) Return(workers int) { w.free.Add(int64(workers)) }

// Requests counts the calls of NoteRequest, for a worker that starts to GiveWay.
func (w *WorkerBudget) Requests() uint64 { return w.requests.Load() }

// NoteRequest says that a client has sent something.
func (w *WorkerBudget) NoteRequest() { w.requests.Add(1) }

// GiveWay lets a worker's core look at the network, if clients have been sending since it last looked.
// Go looks only every 10 ms while all cores are busy, so a scan would otherwise starve short statements.
func (w *WorkerBudget) GiveWay(seen *uint64) {
	if now := w.requests.Load(); now != *seen {
		*seen = now
		time.Sleep(50 * time.Microsecond)
	}
}
