package txn

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
)

// ID is a transaction's number as users see it: txid_current, or in its low 32 bits a row's xmin.
// IDs rise, and no two transactions share one, even across restarts. Visibility does not depend on them.
type ID uint64

// FrozenID is the xmin of the rows that are older than IDs. As in PostgreSQL, no transaction's low 32 bits are at or below it.
const FrozenID ID = 2

var (
	// idsPerReservation is how many IDs one write to the disk makes safe to hand out.
	idsPerReservation = threshold.Of[ID](1<<20, 1<<10)
	// keptOutcomes is the least number of ended transactions that are remembered.
	keptOutcomes = threshold.Of(1<<16, 1<<8)
)

// idTable hands out IDs, and remembers what became of the recent ones.
type idTable struct {
	mu             sync.Mutex
	next, reserved ID
	reserve        func(below ID)
	running        map[ID]*Txn
	// ended is in the order of ending. forgotten is the last that has been dropped from it.
	ended     []endedTxn
	forgotten endedTxn
	// endings counts all that have ended.
	endings atomic.Uint64
}

type endedTxn struct {
	id        ID
	committed bool
	// ts is that of the commit, or 0 if it wrote nothing here. latest is the greatest of this outcome's and all earlier ones'.
	ts, latest Timestamp
	// highest is the greatest ID that has ended, up to this one.
	highest ID
	// ordinal is its place among all endings, from 1. It orders those that have no timestamp.
	ordinal uint64
}

// ResumeIDs has IDs start at next. reserve must make it durable that those below a limit may have been used.
func (m *Manager) ResumeIDs(next ID, reserve func(below ID)) {
	ids := &m.ids
	ids.next = max(next, FrozenID+1)
	ids.reserved, ids.reserve, ids.forgotten.highest = ids.next, reserve, ids.next-1
}

// NextID is above every ID so far.
func (m *Manager) NextID() ID {
	m.ids.mu.Lock()
	defer m.ids.mu.Unlock()
	return m.ids.next
}

// ID gives the transaction an ID, unless it has one.
func (t *Txn) ID() ID {
	if t.id != 0 {
		return t.id
	}
	ids := &t.manager.ids
	ids.mu.Lock()
	defer ids.mu.Unlock()
	for ID(uint32(ids.next)) <= FrozenID {
		ids.next++
	}
	if ids.next >= ids.reserved {
		ids.reserved = ids.next + idsPerReservation
		ids.reserve(ids.reserved)
	}
	t.id = ids.next
	ids.next++
	ids.running[t.id] = t
	return t.id
}

// RunningIDs has the PID of each transaction that has an ID and has not ended. That of a prepared one is 0.
func (m *Manager) RunningIDs() map[ID]int32 {
	m.ids.mu.Lock()
	running := maps.Clone(m.ids.running)
	m.ids.mu.Unlock()
	m.locks.mu.Lock()
	defer m.locks.mu.Unlock()
	pids := map[ID]int32{}
	for id, t := range running {
		pids[id] = t.owner.PID
	}
	return pids
}

// AssignedID is 0 until ID has been called.
func (t *Txn) AssignedID() ID { return t.id }

func (ids *idTable) last() endedTxn {
	if n := len(ids.ended); n > 0 {
		return ids.ended[n-1]
	}
	return ids.forgotten
}

func (ids *idTable) end(t *Txn, committed bool) {
	if t.id == 0 {
		return
	}
	ids.mu.Lock()
	defer ids.mu.Unlock()
	delete(ids.running, t.id)
	if len(ids.ended) == 2*keptOutcomes {
		ids.forgotten = ids.ended[keptOutcomes-1]
		ids.ended = slices.Delete(ids.ended, 0, keptOutcomes)
	}
	last, ts := ids.last(), t.CommitTimestamp()
	ids.ended = append(ids.ended, endedTxn{t.id, committed, ts, max(last.latest, ts), max(last.highest, t.id), ids.endings.Add(1)})
}

// Status says what has become of a transaction, in PostgreSQL's words. It is empty if that has been forgotten.
func (m *Manager) Status(id ID) (string, error) {
	ids := &m.ids
	ids.mu.Lock()
	defer ids.mu.Unlock()
	switch {
	case id >= ids.next:
		return "", pgerr.New(pgerr.InvalidParameterValue, "transaction ID %d is in the future", id)
	case id != 0 && id <= FrozenID:
		return "committed", nil
	case ids.running[id] != nil:
		return "in progress", nil
	}
	for _, o := range slices.Backward(ids.ended) {
		if o.id == id && o.committed {
			return "committed", nil
		} else if o.id == id {
			return "aborted", nil
		}
	}
	return "", nil
}

// IDSnapshot is a snapshot in terms of IDs: it sees the commits of those below Xmax that are not InProgress.
type IDSnapshot struct {
	Xmax       ID
	InProgress []ID // ascending
}

// IDSnapshot describes the view of the command in hand.
func (t *Txn) IDSnapshot() (*IDSnapshot, error) {
	if t.idSnapshot != nil {
		return t.idSnapshot, nil
	}
	s, err := t.manager.ids.snapshotAt(t.viewTimestamp(), t.nextEnding)
	if t.readTS != 0 {
		t.idSnapshot = s
	}
	return s, err
}

// viewTimestamp is the pinned one at which the command in hand reads, or Latest if there is none.
func (t *Txn) viewTimestamp() Timestamp {
	if t.readTS != 0 {
		return t.readTS
	} else if n := len(t.snapshots); n > 0 {
		return t.snapshots[n-1].ts
	}
	return Latest
}

// snapshotAt takes the ordinal of the first ending that came after the view was taken, or 0 if that is not known.
func (ids *idTable) snapshotAt(ts Timestamp, nextEnding uint64) (*IDSnapshot, error) {
	ids.mu.Lock()
	defer ids.mu.Unlock()
	if ids.forgotten.latest > ts {
		return nil, pgerr.New(pgerr.SnapshotTooOld, "snapshot too old").
			WithDetail("The IDs of the transactions that have committed since are no longer known.")
	}
	// Going back, the first outcome with no later commit at or before it bounds the snapshot, but for those seen on the way.
	var unseen []ID
	highest := ids.forgotten.highest
	for _, o := range slices.Backward(ids.ended) {
		later := nextEnding != 0 && o.ordinal >= nextEnding
		if o.latest <= ts && !later {
			highest = max(highest, o.highest)
			break
		} else if o.ts > ts || o.ts == 0 && later {
			unseen = append(unseen, o.id)
		} else if o.ts != 0 || nextEnding != 0 {
			highest = max(highest, o.id)
		}
	}
	for id, t := range ids.running {
		if committed := t.CommitTimestamp(); committed != 0 && committed <= ts {
			highest = max(highest, id)
		} else {
			unseen = append(unseen, id)
		}
	}
	slices.Sort(unseen)
	n, _ := slices.BinarySearch(unseen, highest+1)
	return &IDSnapshot{Xmax: highest + 1, InProgress: unseen[:n]}, nil
}
