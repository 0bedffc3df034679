package storage

import (
	"encoding/binary"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
)

// SequenceState is where a sequence stands. Unless Called, Last is the value that comes next.
type SequenceState struct {
	Last   int64
	Called bool
}

// Step returns the value after the given one, or false if there is none.
type Step func(last int64) (int64, bool)

// Sequence hands out numbers outside any transaction. It stores a state ahead of the real
// one before using the values between, so that none repeats after a crash.
type Sequence struct {
	store *Store
	id    ID

	mu         sync.Mutex
	state      SequenceState
	reserved   int // values that the stored state is ahead
	reserve    int
	reservedAt time.Time
}

// A crash skips up to a reserve of values. A busy sequence doubles its reserve, to sync less often.
const (
	minReserve = 32
	maxReserve = 1 << 16
)

// Sequence returns the sequence with the given ID. One that was never used is in the initial state.
func (s *Store) Sequence(id ID, initial SequenceState) (*Sequence, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sequences[id] == nil {
		stored, err := s.db.Get(keys.Object(keys.Sequence, id))
		if err != nil {
			return nil, err
		}
		if stored != nil {
			if _, err := binary.Decode(stored, binary.BigEndian, &initial); err != nil {
				return nil, kv.ErrCorrupt("sequence")
			}
		}
		s.sequences[id] = &Sequence{store: s, id: id, state: initial}
	}
	return s.sequences[id], nil
}

func (q *Sequence) put(b kv.Batch, state SequenceState) {
	value := binary.BigEndian.AppendUint64(nil, uint64(state.Last))
	b.Put(keys.Object(keys.Sequence, q.id), append(value, byte(vector.BoolWord(state.Called))))
}

func (q *Sequence) save(state SequenceState) {
	b := q.store.db.NewBatch()
	q.put(b, state)
	q.store.writeShared(b, pebble.Sync)
}

// saveExactly gives back the reserve, so that a clean restart skips nothing.
func (q *Sequence) saveExactly(b kv.Batch) {
	if q.reserved > 0 {
		q.put(b, q.state)
	}
}

// Next returns the next value, or false if the sequence has run out.
func (q *Sequence) Next(step Step) (int64, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	value := q.state.Last
	if q.state.Called {
		var ok bool
		if value, ok = step(value); !ok {
			return 0, false
		}
	}
	if q.reserved == 0 {
		q.reserve = min(2*q.reserve, maxReserve)
		if time.Since(q.reservedAt) > time.Second {
			q.reserve = minReserve
		}
		ahead := value
		for q.reserved = 1; q.reserved < q.reserve; q.reserved++ {
			next, ok := step(ahead)
			if !ok {
				break
			}
			ahead = next
		}
		q.save(SequenceState{ahead, true})
		q.reservedAt = time.Now()
	}
	q.reserved--
	q.state = SequenceState{value, true}
	return value, true
}

// State returns where the sequence stands.
func (q *Sequence) State() SequenceState {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.state
}

// Set moves the sequence.
func (q *Sequence) Set(state SequenceState) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.state, q.reserved = state, 0
	q.save(state)
}
