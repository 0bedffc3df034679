package storage

import (
	"maps"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/storagetest"
)

func TestStartDeletesWhatWasNeverPublished(t *testing.T) {
	f := newFixture(t, 4)
	f.begin().insert(1, 2, 3, 4)
	f.reopen()
	must(t, f.Start(func(ID) bool { return true }))
	if n := f.keysUnder(keys.Chunk) + f.keysUnder(keys.Ahead); n > 0 {
		t.Errorf("%d keys are left", n)
	}
	f.begin().expect(contents{})
}

func TestAStartReadsNoPageAndMemoryStaysWithinTheCache(t *testing.T) {
	f := newFixture(t, 2)
	x, want := f.begin(), contents{}
	for key := int64(0); key < 4000; key += 2 {
		x.insert(key, key+1)
		want[key], want[key+1] = 0, 0
	}
	expectFew := func(most int) {
		t.Helper()
		if n := len(f.heap.resident.all()); n > most || f.Stats().CacheBytes > 2*f.options.CacheBytes {
			t.Errorf("%d pages and %d bytes are in memory", n, f.Stats().CacheBytes)
		}
	}
	expectFew(400)
	x.commit()
	f.reopen()
	if expectFew(0); f.heap.Rows() != 4000 || f.heap.Pages().Len() != 2000 {
		t.Errorf("%d rows in %d pages", f.heap.Rows(), f.heap.Pages().Len())
	}
	if got := f.begin().scan(); !maps.Equal(got, want) {
		t.Errorf("got %d rows", len(got))
	}
	expectFew(100)
}

// diskBytes counts the table files, which is all that a drop can give back.
func (f *fixture) diskBytes() (size int64) {
	names, err := f.options.FS.List("data")
	must(f.t, err)
	for _, name := range names {
		if info, err := f.options.FS.Stat("data/" + name); err == nil && strings.HasSuffix(name, ".sst") {
			size += info.Size()
		}
	}
	return size
}

func TestDiskIsGivenBack(t *testing.T) {
	for name, c := range map[string]struct {
		free  func(f *fixture, x *testTxn)
		share float64
	}{
		"drop":     {func(f *fixture, x *testTxn) { x.commit(); f.Drop(f.heap.id) }, 0.1},
		"rollback": {func(_ *fixture, x *testTxn) { x.Rollback() }, 0.1},
		"dropped column": {func(f *fixture, x *testTxn) {
			x.commit()
			must(f.t, f.heap.Vacuum(f.t.Context(), []ColumnID{1}))
		}, 0.6},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 500)
			x := f.begin()
			f.fillPages(x, 400)
			must(t, f.Writer(x.Txn).bulk.finish(f.Store))
			size, err := f.heap.Size()
			if must(t, err); size < f.diskBytes()*9/10 || size > f.diskBytes()*11/10 {
				t.Errorf("the heap's size is %d, and its files have %d bytes", size, f.diskBytes())
			}
			c.free(f, x)
			f.round()
			storagetest.Await(t, "the files to go", func() bool { return float64(f.diskBytes()) < c.share*float64(size) })
		})
	}
}
