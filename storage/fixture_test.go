package storage

import (
	"encoding/binary"
	"maps"
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/storagetest"
	"github.com/tributarydb/tributary/txn"
)

var testColumns = []Column{{ID: 1, Kind: vector.Int, Missing: vector.Null}, {ID: 2, Kind: vector.Int, Missing: vector.Null}}

const indexID = 2

// fixture is a heap of (key, value) with a unique index on the key. No janitor runs, so tests take its steps themselves.
type fixture struct {
	*Store
	t     *testing.T
	heap  *Heap
	index *Index
}

var must = storagetest.Must

func newFixture(t *testing.T, pageRows int) *fixture {
	f := &fixture{t: t}
	f.open(Options{Dir: "data", FS: vfs.NewMem(), CacheBytes: 64 << 10, PageRows: pageRows, VersionBytes: 64 << 10})
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

func (f *fixture) open(o Options) {
	var err error
	f.Store, err = Open(o, txn.NewManager())
	must(f.t, err)
	f.heap = f.Heap(1)
	f.index = f.heap.Index(indexID, 3, func() Keyer { return firstColumnKeyer{} })
}

func (f *fixture) reopen() {
	must(f.t, f.Close())
	f.open(f.options)
}

type firstColumnKeyer struct{}

func (firstColumnKeyer) Columns() []Column { return testColumns[:1] }

func (k firstColumnKeyer) Clone() Keyer { return k }

func (firstColumnKeyer) Inverted() bool { return false }

func (firstColumnKeyer) Keys(b *vector.Batch) (Keys, error) {
	keys := Keys{Vector: vector.New(vector.Bytes)}
	for _, word := range b.Cols[0].Words {
		keys.Append(vector.BytesValue(binary.BigEndian.AppendUint64(nil, uint64(word))))
		keys.Unique = append(keys.Unique, true)
	}
	return keys, nil
}

// testTxn runs each of its methods as one command.
type testTxn struct {
	*txn.Txn
	f     *fixture
	owner *txn.Owner
}

func (f *fixture) begin() *testTxn {
	owner := &txn.Owner{DeadlockTimeout: time.Millisecond}
	return &testTxn{f.txns.Begin(owner), f, owner}
}

// holdSnapshot begins a transaction that goes on seeing what is committed now.
func (f *fixture) holdSnapshot() *testTxn {
	x := f.begin()
	x.Isolation = txn.RepeatableRead
	x.Snapshot().Release()
	return x
}

func (x *testTxn) commit() { must(x.f.t, x.Commit(x.f.t.Context(), true)) }

func rowsOf(value int64, keys ...int64) *vector.Batch {
	b := vector.NewBatch(row.Kinds(testColumns))
	for _, key := range keys {
		b.AppendRow(vector.IntValue(key), vector.IntValue(value))
	}
	return b
}

// store adds rows with the value 0, as a page if they fill one.
func (x *testTxn) store(keys ...int64) ([]RowID, error) {
	snapshot, w := x.Snapshot(), x.f.Writer(x.Txn)
	defer snapshot.Release()
	if len(keys) == x.f.options.PageRows {
		return w.InsertPage(x.f.heap, testColumns, rowsOf(0, keys...), snapshot.Stamp(), nil)
	}
	return w.Insert(x.f.heap, testColumns, rowsOf(0, keys...), snapshot.Stamp(), nil)
}

func (x *testTxn) insert(keys ...int64) []RowID {
	ids, err := x.store(keys...)
	must(x.f.t, err)
	return ids
}

// load commits new rows and their index entries.
func (f *fixture) load(keys ...int64) []RowID {
	x := f.begin()
	ids := x.insert(keys...)
	for i, id := range ids {
		x.mustIndex(id, keys[i])
	}
	x.commit()
	return ids
}

// index adds a row's entry, and reports whether another row has the key.
func (x *testTxn) index(id RowID, key int64) (duplicate bool, err error) {
	b := rowsOf(int64(id), key)
	keys, _ := firstColumnKeyer{}.Keys(b)
	duplicates, err := x.f.index.Handle(firstColumnKeyer{}).Add(x.f.t.Context(), x.f.Writer(x.Txn).IndexLog(), Entries{Keys: keys, IDs: b.Cols[1], Rows: b.Rows}, false)
	return len(duplicates) > 0, err
}

// retire says that a row has lost a key.
func (x *testTxn) retire(id RowID, key int64) *testTxn {
	b := rowsOf(int64(id), key)
	keys, _ := firstColumnKeyer{}.Keys(b)
	x.f.index.Handle(firstColumnKeyer{}).Retire(x.f.Writer(x.Txn).IndexLog(), Entries{Keys: keys, IDs: b.Cols[1], Rows: b.Rows})
	return x
}

func (x *testTxn) mustIndex(id RowID, key int64) {
	if duplicate, err := x.index(id, key); duplicate || err != nil {
		x.f.t.Fatalf("key %d: duplicate %v, %v", key, duplicate, err)
	}
}

func (x *testTxn) claim(id RowID, mode txn.Mode, act func(*Writer, Claim) (Outcome, error)) (Outcome, error) {
	snapshot := x.Snapshot()
	defer snapshot.Release()
	return act(x.f.Writer(x.Txn), Claim{Heap: x.f.heap, Row: id, Mode: mode, Snapshot: snapshot, Stamp: snapshot.Stamp()})
}

func (x *testTxn) lock(id RowID, mode txn.Mode) (Outcome, error) {
	return x.claim(id, mode, func(w *Writer, c Claim) (Outcome, error) { return w.Lock(x.f.t.Context(), c) })
}

func (x *testTxn) write(id RowID, mode txn.Mode, act func(*Writer, Claim) (Outcome, error)) *testTxn {
	if outcome, err := x.claim(id, mode, act); outcome != Done || err != nil {
		x.f.t.Fatalf("writing row %d: outcome %d, %v", id, outcome, err)
	}
	return x
}

func (x *testTxn) update(id RowID, mode txn.Mode, key, value int64) *testTxn {
	return x.write(id, mode, func(w *Writer, c Claim) (Outcome, error) {
		return w.Update(x.f.t.Context(), c, testColumns, rowsOf(value, key).Cols, 0)
	})
}

func (x *testTxn) set(id RowID, key, value int64) *testTxn {
	return x.update(id, txn.ForNoKeyUpdate, key, value)
}

func (x *testTxn) remove(id RowID) *testTxn {
	return x.write(id, txn.ForUpdate, func(w *Writer, c Claim) (Outcome, error) { return w.Delete(x.f.t.Context(), c, false) })
}

// block starts f, and returns once the transaction waits. The channel gets f's result.
func (x *testTxn) block(f func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- f() }()
	for len(x.f.txns.Blockers(x.owner)) == 0 {
		runtime.Gosched()
		if len(done) > 0 {
			x.f.t.Fatalf("ended with %v, and did not wait", <-done)
		}
	}
	return done
}

// contents maps keys to values.
type contents map[int64]int64

func (c contents) add(b *vector.Batch) {
	for _, i := range b.Rows {
		c[b.Cols[0].Words[i]] = b.Cols[1].Words[i]
	}
}

func (x *testTxn) scan() contents {
	snapshot, got := x.Snapshot(), contents{}
	defer snapshot.Release()
	reader, b, pages := NewPageReader(testColumns), rowsOf(0), x.f.heap.Pages()
	for i := range pages.Len() {
		var err error
		b.Rows, err = reader.Read(pages, i, snapshot, nil)
		must(x.f.t, err)
		must(x.f.t, reader.Decode(b.Cols[0], 0, b.Rows))
		must(x.f.t, reader.Decode(b.Cols[1], 1, b.Rows))
		got.add(b)
	}
	return got
}

// scanIndex reads a span, until it has at least some rows.
func (x *testTxn) scanIndex(span Span, reverse bool, enough int) contents {
	snapshot, scan, got := x.Snapshot(), x.f.index.NewScan(firstColumnKeyer{}, testColumns), contents{}
	defer snapshot.Release()
	defer scan.Close()
	must(x.f.t, scan.Seek(snapshot, []Span{span}, reverse))
	for len(got) < enough {
		b, err := scan.Next(min(enough, vector.MaxRows))
		if must(x.f.t, err); b == nil {
			break
		}
		got.add(b)
	}
	return got
}

// expect checks what a scan and the index show.
func (x *testTxn) expect(want contents) {
	t := x.f.t
	t.Helper()
	indexed := x.scanIndex(Span{}, false, math.MaxInt)
	if scanned := x.scan(); !maps.Equal(scanned, want) || !maps.Equal(indexed, want) {
		t.Fatalf("a scan shows %v and the index %v; want %v", scanned, indexed, want)
	}
}

// expectLasting checks the rows now, after a restart, and after a fold and another.
func (f *fixture) expectLasting(want contents) {
	f.t.Helper()
	f.begin().expect(want)
	f.reopen()
	f.begin().expect(want)
	f.fold()
	f.reopen()
	f.begin().expect(want)
}

func (f *fixture) fold() { must(f.t, f.heap.fold(f.t.Context(), nil)) }

// round is one of each of the janitor's.
func (f *fixture) round() {
	f.janitor.foldRound(f.t.Context())
	f.janitor.sweepRound(f.t.Context())
	f.janitor.dropRound(f.t.Context())
	f.reclaim(f.t.Context())
}

func (f *fixture) rounds() {
	for range foldIdleRounds + 1 {
		f.round()
	}
}

// foldNow is the plan that waits for no snapshot.
func (f *fixture) foldNow() foldPlan {
	horizon := f.txns.Horizon()
	return foldPlan{horizon: horizon, upTo: horizon.Now()}
}

func (f *fixture) keysUnder(prefix byte) (n int) {
	must(f.t, f.db.Scan([]byte{prefix}, func(_, _ []byte) error { n++; return nil }))
	return n
}
