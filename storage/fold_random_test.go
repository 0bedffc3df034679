package storage

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/storagetest"
	"github.com/tributarydb/tributary/txn"
)

// Columns of every kind come and go while rows are written, so that a page mixes rows of many shapes.
func TestFoldsChangeNoValue(t *testing.T) {
	for seed := range *storagetest.Seeds / 25 {
		r := rand.New(rand.NewPCG(seed, 0))
		f := newFixture(t, 1+r.IntN(400))
		var columns []Column
		var pools []*vector.Vector
		want := map[RowID]map[ColumnID]vector.Value{}
		var old *testTxn
		oldWant := want
		for step := range ColumnID(40) {
			switch n := r.IntN(10); {
			case n < 2:
				column, pool := storagetest.RandomColumn(r, step+1, 600)
				columns = append(columns, column)
				pools = append(pools, pool)
			case n < 3 && len(columns) > 0:
				c := r.IntN(len(columns))
				columns, pools = slices.Delete(columns, c, c+1), slices.Delete(pools, c, c+1)
			case n < 4:
				f.fold()
			case n < 5:
				keep := []ColumnID{}
				for _, column := range columns {
					keep = append(keep, column.ID)
				}
				must(t, f.heap.fold(t.Context(), keep))
			case n < 6:
				f.reopen()
				old = nil
			default:
				if r.IntN(4) == 0 {
					old, oldWant = f.holdSnapshot(), maps.Clone(want)
				}
				f.writeRandomly(r, columns, pools, want)
			}
			if f.begin().expectValues(columns, want); old != nil {
				old.expectValues(columns, oldWant)
			}
			if t.Failed() {
				t.Fatalf("seed %d, step %d", seed, step)
			}
		}
	}
}

func (f *fixture) writeRandomly(r *rand.Rand, columns []Column, pools []*vector.Vector, want map[RowID]map[ColumnID]vector.Value) {
	x, b := f.begin(), vector.NewBatch(row.Kinds(columns))
	for range 1 + r.IntN(f.options.PageRows) {
		b.AppendRows(pools, vector.Only(r.Int32N(600)))
	}
	remember := func(id RowID, i int32) {
		want[id] = map[ColumnID]vector.Value{}
		for c, column := range columns {
			want[id][column.ID] = b.Cols[c].Value(i)
		}
	}
	odds := 2 << r.IntN(6)
	for _, id := range slices.Sorted(maps.Keys(want)) {
		switch i := r.Int32N(int32(b.Len())); r.IntN(odds) {
		case 0:
			x.remove(id)
			delete(want, id)
		case 1:
			x.write(id, txn.ForUpdate, func(w *Writer, c Claim) (Outcome, error) { return w.Update(f.t.Context(), c, columns, b.Cols, i) })
			remember(id, i)
		}
	}
	snapshot, insert := x.Snapshot(), f.Writer(x.Txn).Insert
	defer snapshot.Release()
	if r.IntN(3) == 0 {
		insert = f.Writer(x.Txn).InsertPage
	}
	ids, err := insert(f.heap, columns, b, snapshot.Stamp(), nil)
	must(f.t, err)
	for i, id := range ids {
		remember(id, int32(i))
	}
	x.commit()
}

func (x *testTxn) expectValues(columns []Column, want map[RowID]map[ColumnID]vector.Value) {
	f, snapshot, count := x.f, x.Snapshot(), 0
	defer snapshot.Release()
	reader, pages, ids := NewPageReader(columns), f.heap.Pages(), vector.New(vector.Int)
	for p := range pages.Len() {
		rows, err := reader.Read(pages, p, snapshot, nil)
		must(f.t, err)
		reader.RowIDs(ids, rows)
		count += len(rows)
		for c, column := range columns {
			got := vector.New(column.Kind)
			must(f.t, reader.Decode(got, c, rows))
			for _, i := range rows {
				row, exists := want[RowID(ids.Words[i])]
				value, written := row[column.ID]
				if !written {
					value = column.Missing
				}
				if !exists || !got.Value(i).Identical(value) {
					f.t.Errorf("row %x, column %d: got %v, want %v", ids.Words[i], column.ID, got.Value(i), value)
					return
				}
			}
		}
	}
	if count != len(want) {
		f.t.Errorf("got %d rows, want %d", count, len(want))
	}
}
