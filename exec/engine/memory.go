package engine

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/exec/heap"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/pgerr"
)

var errOutOfMemory = pgerr.New(pgerr.OutOfMemory, "out of memory")

// memoryGate admits large allocations one at a time, so that two cannot both be given the same room.
type memoryGate struct {
	mu sync.Mutex
	// promises has, by PID, each session's last allocation, which the heap may not show yet.
	promises map[int32]promise
	// excess is what Pebble and the parser have taken beyond their share, as they do for huge values.
	excess atomic.Int64
}

type promise struct {
	bytes int64
	made  time.Time
}

// promiseLife is ample time to make an allocation. Until it passes or the statement ends, one that has been made counts twice.
const promiseLife = 250 * time.Millisecond

// heapBudget is how large the heap may be: max_server_memory, and whatever the page cache has.
func (e *Engine) heapBudget() int64 {
	return e.settings.MaxServerMemory - e.gate.excess.Load() + e.Stats().CacheBytes
}

func (e *Engine) spareMemory() int64 { return e.heapBudget() - heap.Used() }

// promise reports whether there is room for an allocation, or else whether there will be once others' promises lapse.
func (e *Engine) promise(pid int32, bytes int64) (made, soon bool) {
	g := &e.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	var promised int64
	for other, p := range g.promises {
		if other == pid || time.Since(p.made) > promiseLife {
			delete(g.promises, other)
		} else {
			promised += p.bytes
		}
	}
	spare := e.spareMemory()
	if bytes+promised > spare {
		runtime.GC()
		spare = e.spareMemory()
	}
	if made = bytes+promised <= spare; made {
		g.promises[pid] = promise{bytes, time.Now()}
	}
	return made, bytes <= spare
}

// Memory implements exec.Host.
func (s *Session) Memory() *operator.Account { return &s.account }

// Reserve implements builtin.Session.
func (s *Session) Reserve(bytes int64) error { return s.account.Reserve(bytes) }

// admitMemory implements exec.Account.Admit. If the server is full, the request
// fails unless another session holds more than this one would, which then makes way.
func (s *Session) admitMemory(bytes int64) error {
	const patience, pause = 2 * time.Second, 20 * time.Millisecond
	e := s.engine
	for start := time.Now(); time.Since(start) < patience; time.Sleep(pause) {
		// Those of ended transactions are soon folded or dropped. They are counted first, as they then stay in the heap as garbage.
		versions := e.Stats().VersionBytes
		made, soon := e.promise(s.owner.PID, bytes)
		if made {
			s.largest.Store(max(s.largest.Load(), bytes))
			return nil
		} else if soon {
			continue
		}
		if other := e.chooseVictim(); other.session != s && other.weight > s.weight()+bytes {
			other.evict()
		} else if bytes > e.spareMemory()+versions {
			break
		}
	}
	return errOutOfMemory.WithDetail("A request for %d bytes would take the server's heap past max_server_memory.", bytes)
}

// forgetAllocations follows a step of work.
func (s *Session) forgetAllocations() {
	if s.largest.Load() == 0 {
		return
	}
	s.largest.Store(0)
	g := &s.engine.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.promises, s.owner.PID)
}

// watchMemory ends a statement when there is no spare memory, before the system ends the process.
// Not every allocation is announced, and Go cannot refuse one.
func (e *Engine) watchMemory() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() {
		w := memoryWatch{engine: e}
		for timer := time.NewTimer(0); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-timer.C:
				timer.Reset(w.check())
			}
		}
	})
	return func() { cancel(); done.Wait() }
}

type memoryWatch struct {
	engine *Engine
	limit  int64
	// last is who was evicted, and spare the spare memory at that time.
	last  *Session
	spare int64
}

func (w *memoryWatch) followBudget() {
	e := w.engine
	// C may never give memory back, so statements keep half of theirs. The figure is low while new heap is untouched, so it falls slowly.
	share, was := e.settings.SharedBuffers/2+32<<20, e.gate.excess.Load()
	e.gate.excess.Store(min(max(heap.Outside()-share, was-was/64-1, 0), e.settings.MaxServerMemory/2))
	// Go's limit follows in steps, since setting it stops the world.
	if limit := e.heapBudget() | (16<<20 - 1); limit != w.limit {
		w.limit = limit
		heap.Limit(limit)
	}
}

// check returns the time until the next.
func (w *memoryWatch) check() time.Duration {
	const relaxed, alert = 100 * time.Millisecond, 20 * time.Millisecond
	e := w.engine
	w.followBudget()
	if spare := e.spareMemory(); spare > e.settings.MaxServerMemory/2 {
		w.last = nil
		return relaxed
	} else if spare >= 0 {
		return alert
	} else if e.chooseVictim().session == nil {
		return relaxed
	}
	runtime.GC()
	spare, v := e.spareMemory(), e.chooseVictim()
	if spare >= 0 || v.session == nil {
		return alert
	}
	// Others are spared while the last victim has still to let go, unless the heap goes on growing.
	if w.last == nil || v.session == w.last || !w.last.stopping() || w.spare-spare > e.settings.MaxServerMemory/4 {
		w.last, w.spare = v.session, spare
		v.evict()
	}
	return relaxed
}
