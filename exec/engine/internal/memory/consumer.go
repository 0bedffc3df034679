package memory

import (
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// Session is the connection behind a Consumer. Any goroutine may call its methods.
type Session interface {
	Activity() Activity
	// AwaitsClient reports whether it is blocked on the network.
	AwaitsClient() bool
	// Stop ends its statement, and Hangup its connection.
	Stop(reason error)
	Hangup(reason *pgerr.Error)
}

// Activity is what a session is doing, and the timestamp at which its last statement began.
type Activity struct {
	State State
	Since int64
}

// State orders the sessions that are not known to hold much, from the least likely to do so.
type State uint8

// The states. A session is Stopping if its statement has been ended, and it is about to let go of its memory.
const (
	Idle State = iota
	Stopping
	Waiting
	Working
)

// Consumer is one session's use of memory.
type Consumer struct {
	Account operator.Account
	gate    *Gate
	session Session
	owner   *txn.Owner
	// largest is the largest allocation that the step in hand has announced.
	largest atomic.Int64
}

// NewConsumer returns one whose account asks the gate before each large allocation.
func (g *Gate) NewConsumer(session Session, owner *txn.Owner) *Consumer {
	c := &Consumer{gate: g, session: session, owner: owner}
	c.Account.Admit, c.Account.Crowded = c.admit, g.crowded
	return c
}

// admit implements operator.Account.Admit. If the server is full, the request
// fails unless another session holds more than this one would, which then makes way.
func (c *Consumer) admit(bytes int64) error {
	const patience, pause = 2 * time.Second, 20 * time.Millisecond
	g := c.gate
	for start := time.Now(); time.Since(start) < patience; time.Sleep(pause) {
		// Those of ended transactions are soon folded or dropped. They are counted first, as they then stay in the heap as garbage.
		versions := g.store.Stats().VersionBytes
		made, soon := g.reserve(c.owner.PID, bytes)
		if made {
			c.largest.Store(max(c.largest.Load(), bytes))
			return nil
		} else if soon {
			continue
		}
		if other := g.chooseVictim(); other.consumer != c && other.weight > c.weight()+bytes {
			other.evict()
		} else if bytes > g.spare()+versions {
			break
		}
	}
	return errOutOfMemory.WithDetail("A request for %d bytes would take the server's heap past max_server_memory.", bytes)
}

// EndStep follows a step of work, whose allocations the heap now shows.
func (c *Consumer) EndStep() {
	if c.largest.Load() == 0 {
		return
	}
	c.largest.Store(0)
	g := c.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.reservations, c.owner.PID)
}

// weight counts the statement's largest allocation too, since values in variables and buffers belong to no holding.
func (c *Consumer) weight() int64 {
	return max(c.Account.Held(), c.largest.Load())
}
