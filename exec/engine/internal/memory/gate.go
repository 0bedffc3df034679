// Package memory keeps the server's heap within max_server_memory, by failing a statement before the system ends the process.
//   - A large allocation is announced first, and the gate admits it only if there is room.
//   - Not all are announced, so a watcher also evicts the likeliest culprit once the heap has passed the limit.
package memory

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/exec/heap"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/storage"
)

var errOutOfMemory = pgerr.New(pgerr.OutOfMemory, "out of memory")

// Gate admits large allocations one at a time, so that two cannot both be given the same room.
type Gate struct {
	settings *settings.Values
	store    *storage.Store
	// consumers lists those of the sessions that are connected.
	consumers func() []*Consumer

	mu sync.Mutex
	// reservations has, by PID, each session's last allocation, which the heap may not show yet.
	reservations map[int32]reservation
	// excess is what Pebble and the parser have taken beyond their share, as they do for huge values.
	excess atomic.Int64
}

// NewGate returns the gate of a server.
func NewGate(values *settings.Values, store *storage.Store, consumers func() []*Consumer) *Gate {
	return &Gate{settings: values, store: store, consumers: consumers, reservations: map[int32]reservation{}}
}

type reservation struct {
	bytes int64
	made  time.Time
}

// reservationLife is ample time to make an allocation. Until it passes or the statement ends, one that has been made counts twice.
const reservationLife = 250 * time.Millisecond

// heapBudget is how large the heap may be: max_server_memory, and whatever the page cache has.
func (g *Gate) heapBudget() int64 {
	return g.settings.MaxServerMemory - g.excess.Load() + g.store.Stats().CacheBytes
}

func (g *Gate) spare() int64 { return g.heapBudget() - heap.Used() }

// crowded implements operator.Account.Crowded. A quarter is kept for row versions, and for what cannot spill.
func (g *Gate) crowded(bytes int64) bool {
	wanted := bytes + g.settings.MaxServerMemory/4
	if g.spare() >= wanted {
		return false
	}
	runtime.GC()
	return g.spare() < wanted
}

// reserve reports whether there is room for an allocation, or else whether there may be once others' reservations lapse and their garbage is gone.
func (g *Gate) reserve(pid int32, bytes int64) (made, soon bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var reserved int64
	for other, p := range g.reservations {
		if other == pid || time.Since(p.made) > reservationLife {
			delete(g.reservations, other)
		} else {
			reserved += p.bytes
		}
	}
	spare, floating := g.spare(), int64(0)
	if bytes+reserved > spare {
		floating = heap.Collect()
		spare = g.spare()
	}
	if made = bytes+reserved <= spare; made {
		g.reservations[pid] = reservation{bytes, time.Now()}
	}
	return made, bytes <= spare+floating
}
