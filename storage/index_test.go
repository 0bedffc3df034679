package storage

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/txn"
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
				must(t, f.index.SweepAll(t.Context()))
			}
			step()
		}
		must(t, f.index.SweepAll(t.Context()))
		if n := f.keysUnder(keys.Index); n != 1 {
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
	must(t, f.index.SweepAll(t.Context()))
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
	must(t, f.db.Pebble.Flush())
	for _, skips := range []bool{true, false} {
		if f.options.CacheBytes = 1; !skips {
			f.options.CacheBytes = 1 << 20
		}
		f.expectLasting(contents{1: 0, 2: 0, 4: 0})
		for key, want := range map[int64]bool{0: false, 1: true, 3: false, 4: true, 5: false} {
			f.db.Tend()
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
	must(t, f.db.Pebble.Set(keys.ForChunk(f.heap.id, 0, 1), []byte("damaged"), nil))
	index := f.heap.Index(4, 5, func() Keyer { return firstColumnKeyer{} })
	if _, err := index.Handle(firstColumnKeyer{}).Build(t.Context(), f.begin().Txn, nil); !IsReadFailure(err) {
		t.Errorf("got %v", err)
	}
}

func (f *fixture) readFirst(reverse bool) contents {
	x := f.begin()
	defer x.Rollback()
	return x.scanIndex(Span{}, reverse, 1)
}

// countingHeap counts the rows that an index asks for.
type countingHeap struct {
	*Heap
	reads *int
}

func (h countingHeap) FetchRows(out *vector.Batch, columns []Column, ids []RowID, snapshot *txn.Snapshot, found []int32) (int, []int32, error) {
	*h.reads += len(ids)
	return h.Heap.FetchRows(out, columns, ids, snapshot, found)
}

func (h countingHeap) States(out *vector.Batch, columns []Column, id RowID, since txn.Timestamp, visit func(txn.Stamp) bool) error {
	*h.reads++
	return h.Heap.States(out, columns, id, since, visit)
}

// No sweep runs, and a snapshot is held, so every dead entry stays.
func TestAQueueAndAReusedKeyDoNotSlowDown(t *testing.T) {
	const cycles, waiting, mostReads = 1000, 5, 40
	for name, key := range map[string]func(cycle int64) int64{
		"ascending":  func(cycle int64) int64 { return cycle },
		"descending": func(cycle int64) int64 { return 2*cycles - cycle },
		"reused":     func(cycle int64) int64 { return cycle % waiting },
	} {
		t.Run(name, func(t *testing.T) {
			f, reads := newFixture(t, 64), 0
			f.index = f.indexes.Open(indexID+1, 0, countingHeap{f.heap, &reads}, func() Keyer { return firstColumnKeyer{} })
			var ids []RowID
			want := contents{}
			for cycle := range int64(waiting) {
				ids, want[key(cycle)] = append(ids, f.load(key(cycle))...), 0
			}
			old := f.holdSnapshot()
			for cycle := range int64(cycles) {
				if _, found := f.readFirst(name == "descending")[key(cycle)]; !found && name != "reused" {
					t.Fatalf("cycle %d: its key is not first", cycle)
				}
				f.begin().remove(ids[cycle]).commit()
				ids = append(ids, f.load(key(cycle+waiting))...)
			}
			if reads > cycles*mostReads {
				t.Errorf("a cycle reads %d rows", reads/cycles)
			}
			old.expect(want)
		})
	}
}

func TestSweepsGoOnAfterARestart(t *testing.T) {
	f := newFixture(t, 4)
	ids := f.load(1, 2, 3)
	f.holdSnapshot()
	f.begin().remove(ids[0]).retire(ids[0], 1).commit()
	f.rounds() // which must leave the entry for the snapshot
	f.begin().remove(ids[1]).retire(ids[1], 2).commit()
	if n := f.keysUnder(keys.Index); n != 3 {
		t.Errorf("%d entries before the restart", n)
	}
	f.reopen()
	if f.rounds(); f.keysUnder(keys.Index) != 1 || f.keysUnder(keys.Sweep) != 0 {
		t.Errorf("%d entries and %d lists are left", f.keysUnder(keys.Index), f.keysUnder(keys.Sweep))
	}
}

// The build has read a row whose key is then given to another, or taken by another as well.
func TestBuildBesideWriters(t *testing.T) {
	for _, deletes := range []bool{true, false} {
		f := newFixture(t, 1)
		x := f.begin()
		x.insert(1)
		id := x.insert(2)[0]
		x.commit()
		duplicate, err := f.index.Handle(firstColumnKeyer{}).Build(t.Context(), f.begin().Txn, func(int, int) {
			if f.heap.Pages().Len() == 2 {
				if deletes {
					f.begin().remove(id).commit()
				}
				f.load(2)
			}
		})
		if must(t, err); (duplicate == NoRow) != deletes {
			t.Errorf("deletes %v: the duplicate is %d", deletes, duplicate)
		}
	}
}
