package txn

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// modelTxn uses tables that each have one row, and a server of their own. So no server sees a cycle, but for two writers of its row.
type modelTxn struct {
	*Txn
	shares map[Place]*modelShare
	steps  int
	// pending has the servers where it has been admitted to commit, and is not yet visible.
	pending []Place
}

type modelShare struct {
	Remote
	access Access
	// seen counts the versions of the row in its snapshot.
	seen int
}

func (s *modelShare) Access() Access { return s.access }

// model has the writers of each server's row, in order.
type model struct {
	manager   *Manager
	versions  map[Place][]*modelTxn
	locked    map[Place]*modelTxn
	committed []*modelTxn
}

func (m *model) sees(t, writer *modelTxn, place Place) bool {
	return slices.Contains(m.versions[place][:t.shares[place].seen], writer)
}

// use reports false where a server, or the cut, would fail the transaction.
func (m *model) use(t *modelTxn, place Place, writes bool) bool {
	if t.shares[place] == nil {
		access := Access{Place: place, Reads: map[Item]struct{}{}, Writes: map[Item]struct{}{}, Before: m.manager.Now(), After: m.manager.Now()}
		t.shares[place] = &modelShare{access: access, seen: len(m.versions[place])}
		t.Join(t.shares[place])
	}
	for _, writer := range m.committed {
		for other := range t.shares {
			if writer.wrote(place) && writer.wrote(other) && m.sees(t, writer, place) != m.sees(t, writer, other) {
				return false
			}
		}
	}
	share, item := t.shares[place], Item{Object: uint64(place), KeyHash: 1}
	share.access.Reads[item] = struct{}{}
	if writes {
		if share.seen < len(m.versions[place]) || m.locked[place] != nil && m.locked[place] != t {
			return false
		}
		share.access.Writes[item], m.locked[place] = struct{}{}, t
	}
	return true
}

func (t *modelTxn) wrote(place Place) bool {
	return t.shares[place] != nil && len(t.shares[place].access.Writes) > 0
}

// step reports whether the transaction goes on.
func (m *model) step(t *modelTxn, random *rand.Rand) bool {
	ok := true
	switch t.steps--; {
	case t.steps > 0:
		ok = m.use(t, Place(1+random.IntN(4)), random.IntN(3) == 0)
	case t.steps == 0:
		if ok = t.admitAcross() == nil; ok {
			m.committed = append(m.committed, t)
			t.pending = slices.DeleteFunc([]Place{1, 2, 3, 4}, func(place Place) bool { return !t.wrote(place) })
		}
	case len(t.pending) > 0:
		place := t.pending[0]
		m.versions[place], m.locked[place], t.pending = append(m.versions[place], t), nil, t.pending[1:]
	default:
		t.endSerial(true)
		return false
	}
	if !ok {
		for place, holder := range m.locked {
			if holder == t {
				m.locked[place] = nil
			}
		}
		t.endSerial(false)
	}
	return ok
}

// precedes reports whether a must come before b in a serial order.
func (m *model) precedes(a, b *modelTxn) bool {
	for place := range a.shares {
		if b.shares[place] != nil && (a.wrote(place) && m.sees(b, a, place) || b.wrote(place) && !m.sees(a, b, place)) {
			return a != b
		}
	}
	return false
}

func TestSerializableAcrossServers(t *testing.T) {
	commits := 0
	for seed := range 10 * *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		m := &model{manager: NewManager(), versions: map[Place][]*modelTxn{}, locked: map[Place]*modelTxn{}}
		var running []*modelTxn
		for toBegin := 10; toBegin > 0 || len(running) > 0; {
			if i := random.IntN(4); i < len(running) {
				if !m.step(running[i], random) {
					running = slices.Delete(running, i, i+1)
				}
			} else if toBegin > 0 {
				x := &modelTxn{Txn: m.manager.Begin(&Owner{}), shares: map[Place]*modelShare{}, steps: 2 + random.IntN(3)}
				x.Isolation = Serializable
				x.Snapshot()
				running, toBegin = append(running, x), toBegin-1
			}
		}
		commits += len(m.committed)
		for left := m.committed; len(left) > 0; {
			first := slices.IndexFunc(left, func(b *modelTxn) bool {
				return !slices.ContainsFunc(left, func(a *modelTxn) bool { return m.precedes(a, b) })
			})
			if first < 0 {
				t.Fatalf("seed %d: a cycle has committed", seed)
			}
			left = slices.Delete(left, first, first+1)
		}
		if o := &m.manager.order; len(o.admitted)+len(o.running) > 0 {
			t.Fatalf("seed %d: %d transactions are still tracked", seed, len(o.admitted)+len(o.running))
		}
	}
	if all := 100 * int(*seeds); commits < all/2 {
		t.Errorf("only %d of %d committed", commits, all)
	}
}
