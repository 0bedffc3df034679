package storage

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/storagetest"
	"github.com/tributarydb/tributary/txn"
)

var textColumns = []Column{{ID: 1, Kind: vector.Bytes, Missing: vector.Null}, {ID: 2, Kind: vector.Bytes, Missing: vector.Null}}

// textRow is a row of textColumns, where an empty string stands for NULL.
type textRow [2]string

type textRows map[RowID]textRow

func textBatch(rows ...textRow) *vector.Batch {
	b := vector.NewBatch(row.Kinds(textColumns))
	for _, row := range rows {
		values := []vector.Value{vector.Null, vector.Null}
		for c, s := range row {
			if s != "" {
				values[c] = vector.BytesValue([]byte(s))
			}
		}
		b.AppendRow(values...)
	}
	return b
}

func textRowAt(b *vector.Batch, i int32) textRow {
	return textRow{string(b.Cols[0].Value(i).Bytes), string(b.Cols[1].Value(i).Bytes)}
}

func (x *testTxn) insertText(asPage bool, rows ...textRow) []RowID {
	snapshot, insert := x.Snapshot(), x.f.Writer(x.Txn).Insert
	defer snapshot.Release()
	if asPage {
		insert = x.f.Writer(x.Txn).InsertPage
	}
	b := textBatch(rows...)
	ids, err := insert(x.f.heap, textColumns, b, snapshot.Stamp(), nil)
	must(x.f.t, err)
	clear(b.Cols[0].Heap) // as a caller that reuses its batch would
	return ids
}

func (x *testTxn) setText(id RowID, row textRow) *testTxn {
	return x.write(id, txn.ForNoKeyUpdate, func(w *Writer, c Claim) (Outcome, error) {
		return w.Update(x.f.t.Context(), c, textColumns, textBatch(row).Cols, 0)
	})
}

// scanText calls meanwhile between reading a page and decoding it. It also returns the size of the largest batch.
func (x *testTxn) scanText(meanwhile func()) (got textRows, largest int, err error) {
	snapshot, got := x.Snapshot(), textRows{}
	defer snapshot.Release()
	reader := NewPageReader(textColumns)
	b := textBatch()
	ids := vector.New(vector.Int)
	pages := x.f.heap.Pages()
	for p := range pages.Len() {
		rest, err := reader.Read(pages, p, snapshot, nil)
		for meanwhile(); len(rest) > 0 && err == nil; {
			b.Rows, rest = reader.Portion(rest)
			for c := 0; c < len(b.Cols) && err == nil; c++ {
				err = reader.Decode(b.Cols[c], c, b.Rows)
			}
			reader.RowIDs(ids, b.Rows)
			for k := 0; k < b.Len() && err == nil; k++ {
				got[RowID(ids.Words[b.Rows[k]])] = textRowAt(b, b.Rows[k])
			}
			largest = max(largest, b.Size())
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return got, largest, nil
}

// expectText checks what a scan and fetches show.
func (x *testTxn) expectText(want textRows, meanwhile func()) {
	t := x.f.t
	t.Helper()
	scanned, _, err := x.scanText(meanwhile)
	must(t, err)
	if !maps.Equal(scanned, want) {
		t.Fatalf("a scan shows other rows than the %d wanted", len(want))
	}
	snapshot := x.Snapshot()
	defer snapshot.Release()
	for id, row := range want {
		b := textBatch()
		found, err := x.f.heap.Fetch(b, textColumns, id, snapshot)
		must(t, err)
		if !found || textRowAt(b, 0) != row {
			t.Fatalf("row %x is not as wanted", id)
		}
	}
}

func nothing() {}

// randomText draws on few strings, so that an update often brings back a row's older value.
func randomText(r *rand.Rand) string {
	return strings.Repeat(string(rune('a'+r.IntN(2))),
		[]int{0, 4, keptBytes, chunk.LongBytes - 1, chunk.LongBytes, chunk.LongBytes, 3 * chunk.LongBytes}[r.IntN(7)])
}

// writeText changes some rows, most of them in one column only, and returns what the transaction then sees.
func (x *testTxn) writeText(r *rand.Rand, before textRows) textRows {
	rows := maps.Clone(before)
	if r.IntN(3) == 0 {
		added := make([]textRow, 1+r.IntN(x.f.options.PageRows))
		for i := range added {
			added[i] = textRow{randomText(r), randomText(r)}
		}
		for i, id := range x.insertText(r.IntN(2) == 0, added...) {
			rows[id] = added[i]
		}
	}
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		if n, row := r.IntN(12), rows[id]; n == 0 {
			x.remove(id)
			delete(rows, id)
		} else if n < 6 {
			row[r.IntN(2)] = randomText(r)
			x.setText(id, row)
			rows[id] = row
		}
	}
	return rows
}

// An old snapshot must keep its strings, and none may be left behind, whatever comes between the steps of a fold or of a read.
func TestLongValuesAgreeWithModel(t *testing.T) {
	for seed := range *storagetest.Seeds / 20 {
		r := rand.New(rand.NewPCG(seed, 0))
		f := newFixture(t, 1+r.IntN(6))
		want, old, oldWant := textRows{}, f.holdSnapshot(), textRows{}
		write := func() {
			x := f.begin()
			rows := x.writeText(r, want)
			if r.IntN(2) == 0 {
				rows = x.writeText(r, rows)
			}
			x.expectText(rows, nothing)
			if r.IntN(4) == 0 {
				x.Rollback()
			} else {
				x.commit()
				want = rows
			}
		}
		for range 40 {
			switch n := r.IntN(10); {
			case n < 3:
				old.commit()
				if n == 0 {
					f.reopen()
					must(t, f.Start(func(ID) bool { return true }))
					f.janitor.stop()
				}
				f.foldAround(r, write)
				old, oldWant = f.holdSnapshot(), want
			case n < 4 && r.IntN(2) == 0:
				f.foldAround(r, write) // with undo for the old snapshot
			case n < 4:
				f.begin().expectText(want, func() { f.fold() })
			default:
				write()
			}
			old.expectText(oldWant, f.fold)
		}
		old.commit()
		f.fold()
		f.round()
		f.reopen()
		f.begin().expectText(want, nothing)
		long := 0
		for _, row := range want {
			long += len(slices.DeleteFunc(row[:], func(s string) bool { return len(s) < chunk.LongBytes }))
		}
		if stored := f.keysUnder(keys.Long); stored != long {
			t.Fatalf("seed %d: %d long values are stored, want %d", seed, stored, long)
		}
	}
}

// foldAround folds a random page, and calls meanwhile before the new image is applied.
func (f *fixture) foldAround(r *rand.Rand, meanwhile func()) {
	pages, plan := f.heap.Pages(), f.foldNow()
	if pages.Len() == 0 {
		return
	}
	fold, err := f.heap.page(pages.set.At(r.IntN(pages.Len()))).beginFold(plan)
	must(f.t, err)
	if fold != nil {
		must(f.t, fold.build(&chunk.Encoder{}))
		meanwhile()
		fold.apply()
	}
}

// However much updates make a page's rows grow, they leave memory, and neither a chunk nor a batch grows with them.
func TestGrownPagesStayBounded(t *testing.T) {
	for _, length := range []int{chunk.LongBytes / 2, 2 * chunk.LongBytes} {
		f, want := newFixture(t, row.MaxSlots), textRows{}
		x := f.begin()
		for i, id := range x.insertText(true, make([]textRow, row.MaxSlots)...) {
			want[id] = textRow{strings.Repeat(string(rune('一'+i)), length/3)}
			x.setText(id, want[id])
		}
		x.commit()
		for _, step := range []func(){nothing, f.fold, f.reopen} {
			step()
			got, largest, err := f.begin().scanText(nothing)
			must(t, err)
			if !maps.Equal(got, want) || largest > 2*row.PortionBytes {
				t.Fatalf("strings of %d bytes: %d rows, in batches of up to %d bytes", length, len(got), largest)
			}
		}
		stored, err := f.db.Get(keys.ForChunk(f.heap.id, 0, 1))
		must(t, err)
		if len(stored) > chunk.MaxInlineBytes || f.keysUnder(keys.Record) > 0 {
			t.Errorf("strings of %d bytes: a chunk of %d, and %d records", length, len(stored), f.keysUnder(keys.Record))
		}
	}
}

func TestAnUpdateDoesNotRewriteALongValue(t *testing.T) {
	f, long := newFixture(t, 4), strings.Repeat("x", row.PortionBytes)
	x := f.begin()
	id := x.insertText(true, textRow{long, "a"})[0]
	x.commit()
	for _, other := range []string{"b", "c"} {
		f.begin().setText(id, textRow{long, other}).commit()
		record, err := f.db.Get(keys.AppendRecord(nil, f.heap.id, id))
		must(t, err)
		if len(record) == 0 || len(record) >= keptBytes {
			t.Errorf("the record has %d bytes", len(record))
		}
		f.reopen()
		f.begin().expectText(textRows{id: {long, other}}, nothing)
	}
}

func TestALostLongValueIsAnError(t *testing.T) {
	f := newFixture(t, 4)
	x := f.begin()
	x.insertText(true, textRow{strings.Repeat("x", chunk.LongBytes)})
	x.commit()
	must(t, f.db.Pebble.Delete(keys.ForLong(f.heap.id, 0, 1, 0), pebble.Sync))
	if _, _, err := f.begin().scanText(nothing); !pgerr.Is(err, pgerr.DataCorrupted) {
		t.Errorf("got %v", err)
	}
}
