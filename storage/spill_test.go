package storage

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/storagetest"
	"github.com/tributarydb/tributary/txn"
)

// modelTxn is a transaction, and what it is to see. Each writer owns the keys with its remainder, so none waits.
type modelTxn struct {
	*testTxn
	rows      map[int64]modelRow
	savepoint txn.Savepoint
	savedRows map[int64]modelRow
}

type modelRow struct {
	id    RowID
	value int64
}

func (x *modelTxn) change(r *rand.Rand, owner, owners int64) {
	for range 1 + r.IntN(1<<r.IntN(8)) {
		key, other, value := r.Int64N(60)*owners+owner, r.Int64N(60)*owners+owner, r.Int64()
		old, exists := x.rows[key]
		_, taken := x.rows[other]
		switch n := r.IntN(5); {
		case !exists:
			x.rows[key] = modelRow{x.insert(key)[0], 0}
			x.mustIndex(x.rows[key].id, key)
		case n == 0:
			x.remove(old.id).retire(old.id, key)
			delete(x.rows, key)
		case n == 1 && !taken:
			x.update(old.id, txn.ForUpdate, other, value).retire(old.id, key).mustIndex(old.id, other)
			delete(x.rows, key)
			x.rows[other] = modelRow{old.id, value}
		case n == 2:
			must(x.f.t, x.locker(old.id, txn.ForShare)())
		default:
			x.set(old.id, key, value)
			x.rows[key] = modelRow{old.id, value}
		}
	}
}

// model has each owner's committed rows, and its open transaction.
type model struct {
	committed [3]map[int64]modelRow
	open      [3]*modelTxn
	prepared  [3]bool
}

// seenBy is what a snapshot of now has, with the changes of one owner, or of none for -1.
func (m *model) seenBy(own int) contents {
	want := contents{}
	for owner, rows := range m.committed {
		if owner == own {
			rows = m.open[own].rows
		}
		for key, r := range rows {
			want[key] = r.value
		}
	}
	return want
}

func (m *model) step(f *fixture, r *rand.Rand) {
	owner := r.IntN(len(m.open))
	x := m.open[owner]
	if x == nil {
		x = &modelTxn{testTxn: f.begin(), rows: map[int64]modelRow{}}
		maps.Copy(x.rows, m.committed[owner])
		m.open[owner] = x
	}
	switch n := r.IntN(12); {
	case n < 3:
		x.commit()
		m.committed[owner], m.open[owner], m.prepared[owner] = x.rows, nil, false
	case n < 4:
		if m.prepared[owner] {
			f.Writer(x.Txn).Unprepare()
		}
		x.Rollback()
		m.open[owner], m.prepared[owner] = nil, false
	case m.prepared[owner]:
	case n < 5:
		must(f.t, x.Prepare(func() error { return f.Writer(x.Txn).Prepare(fmt.Sprint(owner), nil) }))
		m.prepared[owner] = true
	case n < 6:
		x.savepoint, x.savedRows = x.Savepoint(), maps.Clone(x.rows)
	case n < 7 && x.savedRows != nil:
		x.RollbackTo(x.savepoint)
		x.rows = maps.Clone(x.savedRows)
	default:
		x.change(r, int64(owner), int64(len(m.open)))
		x.expect(m.seenBy(owner))
	}
}

// crash loses the power, and the transactions that are not prepared.
func (m *model) crash(f *fixture, r *rand.Rand) {
	o := f.options
	o.FS = o.FS.(*vfs.MemFS).CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: r.IntN(101), RNG: r})
	must(f.t, f.Close())
	f.open(o)
	all, err := f.RecoverPrepared()
	must(f.t, err)
	must(f.t, f.Start(func(id ID) bool { return id <= indexID }))
	f.janitor.stop()
	open := m.open
	clear(m.open[:])
	for _, p := range all {
		owner := p.GID[0] - '0'
		m.open[owner] = &modelTxn{testTxn: &testTxn{p.Txn, f, p.Txn.Owner()}, rows: open[owner].rows}
	}
}

// With a budget of a few versions, every kind of write spills, and every fold past a snapshot needs undo.
func TestSpilledVersionsAgreeWithModel(t *testing.T) {
	spilled, undone := false, false
	for seed := range *storagetest.Seeds / 100 {
		r, f, m := rand.New(rand.NewPCG(seed, 0)), &fixture{t: t}, &model{}
		f.open(Options{Dir: "data", FS: vfs.NewCrashableMem(), CacheBytes: 1 << r.IntN(18), PageRows: 2 + r.IntN(40), VersionBytes: 1 << r.IntN(14)})
		snapshots := map[*testTxn]contents{}
		var held []*testTxn
		for range 120 {
			switch n := r.IntN(40); {
			case n < 1:
				m.crash(f, r)
				held = nil
			case n < 4:
				held = append(held, f.holdSnapshot())
				snapshots[held[len(held)-1]] = m.seenBy(-1)
			case n < 7 && len(held) > 0:
				i := r.IntN(len(held))
				held[i].commit()
				held = slices.Delete(held, i, i+1)
			case n < 11:
				f.fold()
			case n < 13:
				f.rounds()
			case n < 15:
				f.foldAround(r, func() { m.step(f, r) })
			default:
				m.step(f, r)
			}
			f.begin().expect(m.seenBy(-1))
			for _, old := range held {
				old.expect(snapshots[old])
			}
			for _, p := range f.heap.resident.all() {
				spilled, undone = spilled || p.spilled != nil, undone || p.undo != nil
			}
		}
		for owner, x := range m.open {
			if x != nil {
				x.commit()
				m.committed[owner] = x.rows
			}
		}
		for _, old := range held {
			old.commit()
		}
		f.rounds()
		must(t, f.index.SweepAll(t.Context()))
		f.rounds() // the spill store goes only a round after its last use
		want := m.seenBy(-1)
		f.begin().expect(want)
		if left := f.keysUnder(keys.Sweep) + f.keysUnder(keys.Part); left > 0 || f.keysUnder(keys.Index) != len(want) || f.Stats().VersionBytes > 0 || f.SpilledBytes() > 0 {
			t.Fatalf("seed %d: left are %d keys, %d entries for %d rows, %+v and %d spilled bytes", seed, left, f.keysUnder(keys.Index), len(want), f.Stats(), f.SpilledBytes())
		}
		must(t, f.Close())
	}
	if !spilled || !undone {
		t.Errorf("spilled is %v, and undone %v", spilled, undone)
	}
}

func TestSpilledLocksAndVersionsStillBlock(t *testing.T) {
	f := newFixture(t, 2000)
	loader, holder := f.begin(), f.begin()
	ids := loader.insert(make([]int64, 2000)...)
	loader.commit()
	for i, id := range ids {
		if i%2 == 0 {
			must(t, holder.locker(id, txn.ForShare)())
		} else {
			holder.set(id, 0, 1)
		}
		if bytes := f.Stats().VersionBytes; bytes > 2*f.options.VersionBytes {
			t.Fatalf("%d bytes after %d rows", bytes, i)
		}
	}
	f.rounds()
	a, b := f.begin(), f.begin()
	waits := []<-chan error{a.block(a.locker(ids[0], txn.ForUpdate)), b.block(b.locker(ids[1], txn.ForUpdate))}
	holder.commit()
	must(t, errors.Join(<-waits[0], <-waits[1]))
}

func TestAnOldSnapshotLearnsWhatBecameOfAFoldedRow(t *testing.T) {
	f := newFixture(t, 4)
	ids := f.load(1, 2, 3, 4)
	old := f.holdSnapshot()
	f.begin().set(ids[0], 1, 1).remove(ids[1]).write(ids[2], txn.ForUpdate, func(w *Writer, c Claim) (Outcome, error) {
		return w.Delete(t.Context(), c, true)
	}).commit()
	if f.fold(); f.Stats().VersionBytes > 0 {
		t.Error("the snapshot has held the fold back")
	}
	for i, want := range []Outcome{Updated, Deleted, Moved, Done} {
		if got, err := old.lock(ids[i], txn.ForUpdate); got != want || err != nil {
			t.Errorf("row %d: outcome %d, %v", i, got, err)
		}
	}
}

func TestARowThatOneTransactionKeepsWritingTakesLittleMemory(t *testing.T) {
	f := newFixture(t, 4)
	id := f.load(1)[0]
	x := f.begin().set(id, 1, -1)
	cursor, savepoint := x.Snapshot(), x.Savepoint()
	for value := range int64(5000) {
		x.set(id, 1, value)
	}
	b := rowsOf(0)
	if _, err := f.heap.Fetch(b, testColumns, id, cursor); err != nil || b.Cols[1].Words[0] != -1 || f.Stats().VersionBytes > 10<<10 || f.SpilledBytes() > 0 {
		t.Errorf("the cursor sees %v, with %+v: %v", b.Cols[1].Words, f.Stats(), err)
	}
	x.expect(contents{1: 4999})
	x.RollbackTo(savepoint)
	x.expect(contents{1: -1})
}

func TestSpilledDiskComesBackWhileOtherRowsStaySpilled(t *testing.T) {
	f, r := newFixture(t, 1000), rand.New(rand.NewPCG(1, 0))
	f.versions.limit = 1
	long := f.begin()
	long.insertText(false, textRow{"stays"})
	for range 3 * maxEndedTxns {
		x := f.begin()
		x.insertText(false, textRow{}, textRow{})
		x.Rollback()
		f.round()
	}
	if ended := f.heap.page(0).spilled.codec.Ended(); ended > maxEndedTxns {
		t.Errorf("the page keeps %d transactions that have ended", ended)
	}
	f.heap.endTail()
	x := f.begin()
	for range 200 {
		x.insertText(false, textRow{string(storagetest.RandomBytes(r, 64<<10))})
	}
	x.Rollback()
	storagetest.Await(t, "the disk to come back", func() bool { f.round(); return f.SpilledBytes() < 1<<20 })
}
