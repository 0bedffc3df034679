package storage

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
)

func TestSweepKeepsARestoredKey(t *testing.T) {
	for sweepAt := range 3 {
		f := newFixture(t, 4)
		id := f.load(1)[0]
		x := f.begin().set(id, 2, 0)
		x.mustIndex(id, 2)
		x.commit()
		x = f.begin()
		for i, step := range []func(){func() { x.set(id, 1, 7) }, func() { x.mustIndex(id, 1) }, x.commit} {
			if i == sweepAt {
				must(t, f.index.Sweep(t.Context()))
			}
			step()
		}
		must(t, f.index.Sweep(t.Context()))
		if n := f.keysUnder(prefixIndex); n != 1 {
			t.Errorf("%d entries", n)
		}
		f.expectLasting(contents{1: 7})
	}
}

func TestSweepKeepsWhatAnOldSnapshotSees(t *testing.T) {
	f := newFixture(t, 4)
	id := f.load(1)[0]
	old := f.holdSnapshot()
	f.begin().remove(id).commit()
	f.load(1)
	f.fold()
	must(t, f.index.Sweep(t.Context()))
	old.expect(contents{1: 0})
}

func TestInserterWaitsForWhoeverDecidesItsKey(t *testing.T) {
	for _, c := range []struct{ deletes, commits bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
		f := newFixture(t, 4)
		first, second := f.begin(), f.begin()
		if c.deletes {
			first.remove(f.load(1)[0])
		} else {
			first.mustIndex(first.insert(1)[0], 1)
		}
		id := second.insert(1)[0]
		done := second.block(func() error {
			duplicate, err := second.index(id, 1)
			if duplicate != (c.deletes != c.commits) {
				return fmt.Errorf("%+v: duplicate is %v", c, duplicate)
			}
			return err
		})
		if c.commits {
			first.commit()
		} else {
			first.Rollback()
		}
		must(t, <-done)
	}
}

func TestOneOfRacingInsertersWins(t *testing.T) {
	const keys = 300
	f := newFixture(t, 4)
	var wins [keys]atomic.Int32
	var racers sync.WaitGroup
	for range 4 {
		racers.Go(func() {
			for key := range int64(keys) {
				x := f.begin()
				duplicate, err := x.index(x.insert(key)[0], key)
				if err != nil {
					t.Error(err)
				}
				if duplicate {
					x.Rollback()
				} else {
					x.commit()
					wins[key].Add(1)
				}
			}
		})
	}
	racers.Wait()
	for key := range wins {
		if n := wins[key].Load(); n != 1 {
			t.Errorf("key %d was inserted %d times", key, n)
		}
	}
}

func TestKeysAreFoundWithAndWithoutFilters(t *testing.T) {
	f := newFixture(t, 4)
	f.load(1, 2, 4)
	must(t, f.db.Flush())
	for _, skips := range []bool{true, false} {
		f.skipsFilters.Store(skips)
		f.expectLasting(contents{1: 0, 2: 0, 4: 0})
		for key, want := range map[int64]bool{0: false, 1: true, 3: false, 4: true, 5: false} {
			f.skipsFilters.Store(skips)
			x := f.begin()
			if duplicate, err := x.index(x.insert(key)[0], key); duplicate != want || err != nil {
				t.Errorf("key %d, skipping filters %v: duplicate is %v (error: %v)", key, skips, duplicate, err)
			}
			x.Rollback()
		}
	}
}

func TestBuildFailsIfAnOlderStateIsDamaged(t *testing.T) {
	f := newFixture(t, 1)
	id := f.load(1)[0]
	f.reopen() // empties the cache
	old := f.holdSnapshot()
	defer old.commit()
	f.begin().set(id, 2, 0).commit()
	must(t, f.db.Set(chunkKey(f.heap.id, 0, 1), []byte("damaged"), nil))
	index := f.heap.Index(4, 5, func() Keyer { return firstColumnKeyer{} })
	if _, err := index.Handle().Build(t.Context(), f.Writer(f.begin().Txn), nil); !IsReadFailure(err) {
		t.Errorf("got %v", err)
	}
}
