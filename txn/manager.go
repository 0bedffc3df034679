package txn

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// Timestamp orders commits within one run of the server.
type Timestamp uint64

// beforeStart is the timestamp of everything committed in earlier runs.
const beforeStart Timestamp = 1

// Latest is after every commit.
const Latest Timestamp = math.MaxUint64

// Manager coordinates all transactions of a server.
type Manager struct {
	// commitMu orders commits: it is held while one takes its timestamp and enters the log.
	commitMu sync.Mutex
	last     Timestamp
	serial   []*footprint // recent serializable transactions

	mu        sync.Mutex
	advanced  sync.Cond
	watermark Timestamp
	pins      []pin // the timestamps of live snapshots, ascending

	order serialOrder
	locks lockTable
	bar   atomic.Pointer[Bar]
	gate  gate
	ids   idTable
	// coordinator is set before any transaction begins, or never.
	coordinator *Coordinator
}

type pin struct {
	ts    Timestamp
	count int
}

// NewManager returns a manager with no transactions.
func NewManager() *Manager {
	m := &Manager{last: beforeStart, watermark: beforeStart}
	m.advanced.L = &m.mu
	m.ids.running = map[ID]*Txn{}
	m.ResumeIDs(0, func(ID) {})
	m.order.running = map[*serialTxn]struct{}{}
	m.order.writers, m.order.pauses = map[*Txn]struct{}{}, map[*WriterPause]struct{}{}
	m.locks.locks = map[Tag]*lock{}
	m.gate.lastVisible, m.gate.moves = map[[2]Place]uint64{}, &moveLink{}
	return m
}

// published returns the watermark.
func (m *Manager) published() Timestamp {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.watermark
}

// pin reads the watermark and keeps its versions alive, in one step.
func (m *Manager) pin() Timestamp {
	m.mu.Lock()
	defer m.mu.Unlock()
	if n := len(m.pins); n > 0 && m.pins[n-1].ts == m.watermark {
		m.pins[n-1].count++
	} else {
		m.pins = append(m.pins, pin{m.watermark, 1})
	}
	return m.watermark
}

// pinAgain adds a pin at a timestamp that has one.
func (m *Manager) pinAgain(ts Timestamp) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pins[slices.IndexFunc(m.pins, func(p pin) bool { return p.ts == ts })].count++
}

func (m *Manager) unpin(ts Timestamp) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := len(m.pins) - 1
	for m.pins[i].ts != ts {
		i--
	}
	if m.pins[i].count--; m.pins[i].count == 0 {
		m.pins = slices.Delete(m.pins, i, i+1)
	}
}

// publish moves the watermark to ts. A synced log holds every earlier commit too.
// A commit that did not wait for the disk must not reveal earlier ones that still do.
func (m *Manager) publish(ts Timestamp, synced bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for !synced && m.watermark < ts-1 {
		m.advanced.Wait()
	}
	m.watermark = max(m.watermark, ts)
	m.advanced.Broadcast()
}

// Horizon lists the timestamps that snapshots read at, ascending. The last is the
// watermark, and stands for every snapshot still to be taken. A stale Horizon errs on the safe side.
type Horizon []Timestamp

// Horizon returns the current horizon.
func (m *Manager) Horizon() Horizon {
	m.mu.Lock()
	defer m.mu.Unlock()
	h := make(Horizon, 0, len(m.pins)+1)
	for _, p := range m.pins {
		h = append(h, p.ts)
	}
	return append(h, m.watermark)
}

// Now is the watermark.
func (h Horizon) Now() Timestamp { return h[len(h)-1] }

// From returns the oldest timestamp in use that is not before ts, or else the watermark.
func (h Horizon) From(ts Timestamp) Timestamp {
	i, _ := slices.BinarySearch(h, ts)
	return h[min(i, len(h)-1)]
}

// Separates reports whether some snapshot has reached one of two timestamps and not the other.
func (h Horizon) Separates(a, b Timestamp) bool { return h.From(min(a, b)) < max(a, b) }

// Settled reports whether every snapshot sees the write.
func (h Horizon) Settled(s Stamp) bool { return s.CommittedBy(h[0]) }

// Hidden reports whether no snapshot can see a write that was replaced by the write newer.
func (h Horizon) Hidden(s, newer Stamp) bool {
	return newer.CommittedBy(h.From(s.Timestamp()))
}
