package storage

import (
	"maps"
	"testing"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/txn"
)

// pausing runs a function once its transaction's commit is in the log, before it is visible.
type pausing struct {
	txn.Local
	pause func()
}

func (p pausing) Sync() {
	p.Local.Sync()
	p.pause()
}

func TestWritesBetweenAFoldsPhasesSurvive(t *testing.T) {
	for name, c := range map[string]struct {
		around func(x *testTxn, id RowID, apply func())
		want   contents
	}{
		"committed":       {func(x *testTxn, id RowID, apply func()) { x.set(id, 1, 9).commit(); apply() }, contents{1: 9, 2: 0}},
		"committed later": {func(x *testTxn, id RowID, apply func()) { x.set(id, 1, 9); apply(); x.commit() }, contents{1: 9, 2: 0}},
		"rolled back":     {func(x *testTxn, id RowID, apply func()) { x.set(id, 1, 9).Rollback(); apply() }, contents{1: 5, 2: 0}},
		"rolled back later": {func(x *testTxn, id RowID, apply func()) {
			x.set(id, 1, 9)
			apply()
			x.Rollback()
		}, contents{1: 5, 2: 0}},
		"in a commit": {func(x *testTxn, id RowID, apply func()) {
			x.set(id, 1, 9)
			x.Local = pausing{x.Local, apply}
			x.commit()
		}, contents{1: 9, 2: 0}},
		"deleted":  {func(x *testTxn, id RowID, apply func()) { x.remove(id).commit(); apply() }, contents{2: 0}},
		"inserted": {func(x *testTxn, _ RowID, apply func()) { x.f.load(3); apply() }, contents{1: 5, 2: 0, 3: 0}},
		"pruned": {func(x *testTxn, id RowID, apply func()) {
			for value := range int64(200) {
				x.f.begin().set(id, 1, value).commit()
			}
			apply()
		}, contents{1: 199, 2: 0}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 4)
			id := f.load(1, 2)[0]
			f.begin().set(id, 1, 5).commit()
			fold, err := f.heap.page(0).beginFold(f.foldNow())
			must(t, err)
			must(t, fold.build(&chunk.Encoder{}))
			c.around(f.begin(), id, fold.apply)
			f.expectLasting(c.want)
		})
	}
}

func TestReaderKeepsOneStateAcrossFolds(t *testing.T) {
	f := newFixture(t, 4)
	ids := f.load(1, 2, 3, 4)
	f.begin().set(ids[0], 1, 10).commit()
	snapshot, reader, b := f.begin().Snapshot(), NewPageReader(testColumns), rowsOf(0)
	var err error
	b.Rows, err = reader.Read(f.heap.Pages(), 0, snapshot, nil)
	must(t, err)
	must(t, reader.Decode(b.Cols[0], 0, b.Rows))
	snapshot.Release() // so that the fold is free to take all that the reader holds
	f.begin().set(ids[0], 11, 99).set(ids[1], 12, 99).remove(ids[2]).commit()
	f.fold()
	must(t, reader.Decode(b.Cols[1], 1, b.Rows))
	got := contents{}
	got.add(b)
	if !maps.Equal(got, contents{1: 10, 2: 0, 3: 0, 4: 0}) {
		t.Errorf("got %v", got)
	}
}

func TestSkippingNeverSkipsVersions(t *testing.T) {
	f := newFixture(t, 4)
	f.begin().set(f.load(1, 2, 3, 4)[2], 100, 0).commit()
	rows, err := NewPageReader(testColumns).Read(f.heap.Pages(), 0, f.begin().Snapshot(), []Range{{Column: 1, Least: 50, Greatest: 200}})
	must(t, err)
	if len(rows) != 1 || rows[0] != 2 {
		t.Errorf("got slots %v", rows)
	}
}

func TestMemoryStaysFlatUnderALongSnapshot(t *testing.T) {
	f := newFixture(t, 4)
	id := f.load(1)[0]
	oldest := f.holdSnapshot()
	var middle *testTxn
	for value := range int64(5000) {
		f.begin().set(id, 1, value).commit()
		if value == 2000 {
			middle = f.holdSnapshot()
		}
		if bytes := f.Stats().VersionBytes; bytes > 10<<10 {
			t.Fatalf("%d bytes of versions after %d updates", bytes, value)
		}
	}
	f.fold()
	oldest.expect(contents{1: 0})
	middle.expect(contents{1: 2000})
	oldest.commit()
	middle.commit()
	f.fold()
	if f.Stats().VersionBytes != 0 || f.keysUnder(keys.Record) != 0 {
		t.Errorf("%d bytes of versions and %d records are left", f.Stats().VersionBytes, f.keysUnder(keys.Record))
	}
	f.expectLasting(contents{1: 4999})
}

func TestPruningRemembersAChangeOfKey(t *testing.T) {
	f := newFixture(t, 4)
	id := f.load(1)[0]
	old := f.holdSnapshot()
	f.begin().update(id, txn.ForUpdate, 2, 0).commit()
	f.begin().set(id, 2, 1).commit()
	f.fold()
	if outcome, err := old.lock(id, txn.ForKeyShare); outcome != Updated || err != nil {
		t.Errorf("outcome %d, %v", outcome, err)
	}
}

func TestJanitorLeavesNothingOfDeadRows(t *testing.T) {
	f := newFixture(t, 4)
	deleter, aborted := f.begin(), f.begin()
	for _, id := range append(f.load(1, 2), f.load(3, 4, 5, 6)...) {
		deleter.remove(id)
	}
	deleter.commit()
	must(t, f.index.SweepAll(t.Context()))
	aborted.mustIndex(aborted.insert(7, 8, 9, 10)[0], 7)
	aborted.Rollback()
	f.rounds()
	for _, prefix := range keys.OfObjects {
		if n := f.keysUnder(prefix); n > 0 && prefix != keys.Summary {
			t.Errorf("%d keys are left under %c", n, prefix)
		}
	}
	if f.heap.Pages().Len() > 0 || f.Stats() != (Stats{}) {
		t.Errorf("%d pages and %+v are left", f.heap.Pages().Len(), f.Stats())
	}
}

func TestEmptyTailIsRemovedOnceABulkWriteEndsIt(t *testing.T) {
	f := newFixture(t, 4)
	f.begin().remove(f.load(1)[0]).commit()
	f.rounds()
	f.load(2, 3, 4, 5)
	f.fold()
	if f.heap.Pages().Len() != 1 {
		t.Errorf("%d pages", f.heap.Pages().Len())
	}
}

func TestCacheKeepsItsBudget(t *testing.T) {
	f := newFixture(t, vector.MaxRows)
	const chunkBytes = 8 * vector.MaxRows
	x, want, keys := f.begin(), contents{}, make([]int64, vector.MaxRows)
	for range 5 * f.options.CacheBytes / chunkBytes {
		for i := range keys {
			keys[i] = int64(len(want)) * 0x1234567890abcdef
			want[keys[i]] = 0
		}
		x.insert(keys...)
	}
	x.commit()
	for range 2 {
		got := f.begin().scan()
		if bytes := f.Stats().CacheBytes; !maps.Equal(got, want) || bytes > f.options.CacheBytes || bytes < chunkBytes {
			t.Errorf("%d rows of %d, and %d bytes cached", len(got), len(want), bytes)
		}
	}
}
