package storage

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// fillPages adds pages of keys that do not compress, many times the size of the cache and of one bulk file.
func (f *fixture) fillPages(tx *testTxn, pages int) (sum int64) {
	b := vector.NewBatch(row.Kinds(testColumns))
	for page := range int64(pages) {
		b.Reset(0)
		for i := range int64(500) {
			word := (page*500 + i) * 0x1e3779b97f4a7c15
			b.AppendRow(vector.IntValue(word), vector.IntValue(-word))
			sum += word
		}
		snapshot := tx.Snapshot()
		_, err := f.Writer(tx.Txn).InsertPage(f.heap, testColumns, b, snapshot.Stamp(), nil)
		snapshot.Release()
		must(f.t, err)
	}
	return sum
}

func (f *fixture) expectSum(tx *testTxn, want int64) {
	f.t.Helper()
	var sum int64
	for key := range tx.scan() {
		sum += key
	}
	if sum != want {
		f.t.Fatalf("the keys add up to %d, want %d", sum, want)
	}
}

func TestLargeLoadsSurvivePowerLossWholeOrNotAtAll(t *testing.T) {
	fs, f := vfs.NewCrashableMem(), &fixture{t: t}
	f.open(Options{Dir: "data", FS: fs, CacheBytes: 64 << 10, PageRows: 500, VersionBytes: 64 << 10})
	tx := f.begin()
	committed := f.fillPages(tx, 101)
	f.expectSum(tx, committed) // some pages are only held, and have left the cache
	tx.commit()
	if f.db.Pebble.Metrics().Ingest.Count == 0 {
		t.Fatal("no file was written")
	}

	tx = f.begin()
	f.fillPages(tx, 60)
	must(t, f.Writer(tx.Txn).bulk.finish(f.Store))
	after := f.options
	after.FS = fs.CrashClone(vfs.CrashCloneCfg{})
	must(t, f.Close())
	f.open(after)
	must(t, f.Start(func(ID) bool { return true }))
	tx = f.begin()
	f.expectSum(tx, committed)
	tx.commit()
	chunks := 0
	must(t, f.db.Scan([]byte{keys.Chunk}, func(_, _ []byte) error { chunks++; return nil }))
	must(t, f.Close())
	if chunks != 2*101 {
		t.Errorf("%d chunks are stored, want those of 101 pages", chunks)
	}
}
