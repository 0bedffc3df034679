package txn

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
)

// Item is something that a serializable transaction reads or writes: a table, or one key of an index.
// Whoever writes a row notes its table and all its keys. On another server, the object is a database and the keys are its tables.
type Item struct{ Object, KeyHash uint64 }

// footprint is what a serializable transaction read and wrote.
//
// Every cycle of dependencies has a pivot: A read what B overwrote, B read what C overwrote,
// and C committed first. The last of A and B to commit can see that, and is refused.
type footprint struct {
	reads, writes map[Item]struct{}
	// ts is its place in the serial order, once admitted.
	ts Timestamp
	// overwrittenAt is the earliest commit that overwrote something it read, or 0.
	overwrittenAt Timestamp
}

// undecided is the place of a prepared transaction: later than any commit so far.
const undecided Timestamp = math.MaxUint64

// maxKeys bounds a footprint. Past it, keys are replaced by one item for each index.
var maxKeys = threshold.Of(10000, 8)

// AnyKey stands for every key of an index.
const AnyKey = 0

func note(items map[Item]struct{}, item Item) {
	if len(items) >= maxKeys {
		item.KeyHash = AnyKey
	}
	items[item] = struct{}{}
}

func (t *Txn) tracked() *footprint {
	if t.footprint == nil {
		t.footprint = &footprint{reads: map[Item]struct{}{}, writes: map[Item]struct{}{}}
	}
	return t.footprint
}

// NoteRead records a read, if the transaction is serializable.
func (t *Txn) NoteRead(item Item) {
	if t.Isolation == Serializable {
		note(t.tracked().reads, item)
	}
}

// NoteWrite records a write, if the transaction is serializable.
func (t *Txn) NoteWrite(item Item) {
	if t.Isolation == Serializable {
		note(t.tracked().writes, item)
	}
}

func overlap(a, b map[Item]struct{}) bool {
	covers := func(a, b map[Item]struct{}) bool {
		for item := range a {
			_, same := b[item]
			_, all := b[Item{item.Object, AnyKey}]
			if same || all {
				return true
			}
		}
		return false
	}
	return covers(a, b) || covers(b, a)
}

var errPivot = pgerr.New(pgerr.SerializationFailure, "could not serialize access due to read/write dependencies among transactions").
	WithHint("The transaction might succeed if retried.")

// CheckSerializable fails early if the transaction could no longer commit.
func (t *Txn) CheckSerializable() error {
	if t.footprint == nil {
		return nil
	}
	t.manager.commitMu.Lock()
	defer t.manager.commitMu.Unlock()
	_, _, err := t.manager.conflicts(t)
	return err
}

// conflicts returns the earliest commit that overwrote t's reads, and the prepared transactions whose reads t overwrote.
func (m *Manager) conflicts(t *Txn) (overwrittenAt Timestamp, prepared []*footprint, err error) {
	mine := t.footprint
	var latestReader Timestamp
	undecidedCount := 0
	for _, other := range m.serial {
		if other.ts <= t.readTS {
			continue
		}
		if overlap(mine.reads, other.writes) {
			// A transaction that writes nothing comes before whatever it did not see.
			if other.overwrittenAt != 0 && (len(mine.writes) > 0 || other.overwrittenAt <= t.readTS) {
				return 0, nil, errPivot
			}
			overwrittenAt = earliest(overwrittenAt, other.ts)
		}
		if other.ts == undecided {
			undecidedCount++
		}
		if overlap(other.reads, mine.writes) {
			latestReader = max(latestReader, other.ts)
			if other.ts == undecided {
				prepared = append(prepared, other)
			}
		}
	}
	// Prepared transactions can no longer be refused, so t may not complete a pivot between two of them.
	if overwrittenAt != 0 && overwrittenAt <= latestReader || len(prepared) > 0 && undecidedCount > 1 {
		return 0, nil, errPivot
	}
	return overwrittenAt, prepared, nil
}

func earliest(a, b Timestamp) Timestamp {
	if a == 0 {
		return b
	}
	return min(a, b)
}

// admit gives t the place ts in the serial order, or refuses it. The caller holds commitMu.
func (m *Manager) admit(t *Txn, ts Timestamp) error {
	mine := t.footprint
	if mine == nil {
		return nil
	}
	if mine.ts == undecided {
		mine.ts = ts
		for _, other := range m.serial {
			if other.ts == undecided && overlap(other.reads, mine.writes) {
				other.overwrittenAt = earliest(other.overwrittenAt, ts)
			}
		}
		return nil
	}
	overwrittenAt, prepared, err := m.conflicts(t)
	if err != nil {
		return err
	}
	for _, other := range prepared {
		other.overwrittenAt = earliest(other.overwrittenAt, ts)
	}
	mine.ts, mine.overwrittenAt = ts, overwrittenAt
	oldest := m.Horizon()[0]
	m.serial = append(slices.DeleteFunc(m.serial, func(f *footprint) bool { return f.ts <= oldest }), mine)
	return nil
}

// withdraw forgets a prepared transaction that is rolled back.
func (m *Manager) withdraw(t *Txn) {
	if t.footprint == nil {
		return
	}
	m.commitMu.Lock()
	defer m.commitMu.Unlock()
	m.serial = slices.DeleteFunc(m.serial, func(f *footprint) bool { return f == t.footprint })
}

// Dependencies is what a prepared serializable transaction keeps of its footprint across a restart.
// It names whole objects, since the hashes of keys last only for one run.
type Dependencies struct {
	Reads, Writes []uint64
}

// Dependencies returns nil unless the transaction is serializable, and has read or written.
func (t *Txn) Dependencies() *Dependencies {
	if t.footprint == nil {
		return nil
	}
	objects := func(items map[Item]struct{}) (all []uint64) {
		for item := range items {
			all = append(all, item.Object)
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	return &Dependencies{Reads: objects(t.footprint.reads), Writes: objects(t.footprint.writes)}
}

// readmit gives a restored transaction its undecided place again. What it read may have been
// overwritten after it was prepared, which nothing has recorded, so that is assumed.
func (m *Manager) readmit(t *Txn, d *Dependencies) {
	mine := t.tracked()
	for _, object := range d.Reads {
		note(mine.reads, Item{object, AnyKey})
		mine.overwrittenAt = beforeStart
	}
	for _, object := range d.Writes {
		note(mine.writes, Item{object, AnyKey})
	}
	mine.ts = undecided
	t.beginSerial()
	_ = t.admitAcross() // so far there are only others like it, which all kept to local tables
	m.commitMu.Lock()
	defer m.commitMu.Unlock()
	m.serial = append(m.serial, mine)
}
