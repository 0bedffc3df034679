package leaf

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/storage/internal/storagetest"
)

type fixture struct {
	*Tree
	t       *testing.T
	model   map[string]bool
	charged int64
}

func newFixture(t *testing.T, budget int64) *fixture {
	db, err := pebble.Open("", &pebble.Options{FS: vfs.NewMem()})
	storagetest.Must(t, err)
	t.Cleanup(func() { storagetest.Must(t, db.Close()) })
	f := &fixture{t: t, model: map[string]bool{}}
	f.Tree = NewCache(budget, func(bytes int64) { f.charged += bytes }).NewTree(db, []byte("0"), []byte("1"))
	return f
}

// entry is long, so that a few fill a leaf.
func entry(n int) []byte { return fmt.Appendf(nil, "%04d%*s", n, n%7*100, "") }

func (f *fixture) set(n int, present bool) {
	b := f.db.NewBatch()
	if f.model[string(entry(n))] = true; present {
		storagetest.Must(f.t, b.Set(entry(n), nil, nil))
	} else {
		delete(f.model, string(entry(n)))
		storagetest.Must(f.t, b.Delete(entry(n), nil))
	}
	storagetest.Must(f.t, b.Commit(pebble.NoSync))
	f.Apply(b.Reader())
}

// expect checks that a reader gives just the entries of a range that it does not leave for Pebble.
func (f *fixture) expect(from, to int, reverse bool) (entries int) {
	var r Reader
	var got []string
	for r.Seek(f.Tree, entry(from), entry(to), reverse); r.Next(); {
		got = append(got, string(r.Entry()))
	}
	lower, upper := r.Rest()
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(f.model)), func(e string) bool {
		return e < string(entry(from)) || e >= string(entry(to)) || e >= string(lower) && e < string(upper)
	})
	if reverse {
		slices.Reverse(want)
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("from %d to %d, reverse %v: got %.4q, want %.4q", from, to, reverse, got, want)
	}
	return len(got)
}

func TestLeavesAgreeWithModel(t *testing.T) {
	const keys = 200
	for _, budget := range []int64{16 << 10, 1 << 20} {
		f, r, entries := newFixture(t, budget), rand.New(rand.NewPCG(1, uint64(budget))), 0
		for step := range 3000 {
			growing := step/750%2 == 0 // so that leaves both split and empty
			if f.set(r.IntN(keys), growing && r.IntN(10) > 0); step > 200 {
				from := r.IntN(keys)
				entries += f.expect(from, from+r.IntN(40), r.IntN(2) == 0)
			}
			if f.charged > budget {
				t.Fatalf("%d bytes are cached", f.charged)
			}
		}
		if f.Close(); f.charged != 0 || entries == 0 {
			t.Errorf("%d bytes are left, after %d entries were read", f.charged, entries)
		}
	}
}

func TestALoadMissesNoWrite(t *testing.T) {
	for writeAt := range 3 {
		f := newFixture(t, 1<<20)
		f.set(1, true)
		f.set(3, true)
		var pending *load
		var lower, upper []byte
		var l *leaf
		for i, step := range []func(){
			func() { pending, lower, upper = f.beginLoad(entry(1), false) },
			func() { l = f.read(entry(1), lower, upper) },
			func() { f.endLoad(pending, l) },
		} {
			if step(); i == writeAt {
				f.set(2, true)
				f.set(3, false)
			}
		}
		if f.find(entry(1), false) != l || f.expect(0, 9, false) != 2 {
			t.Errorf("after a write at step %d, the leaf was not used", writeAt)
		}
	}
}
