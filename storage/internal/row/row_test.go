package row_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/storagetest"
)

func TestRowsRoundTrip(t *testing.T) {
	storagetest.ForSeeds(t, func(r *rand.Rand) {
		var columns []row.Column
		var values []*vector.Vector
		for c := range r.IntN(6) {
			column, v := storagetest.RandomColumn(r, row.ColumnID(c*10000+r.IntN(10000)), 1)
			columns, values = append(columns, column), append(values, v)
		}
		written := r.IntN(len(columns) + 1)
		encoded := row.Append(nil, columns[:written], values, 0, nil)
		if !row.Valid(encoded) || len(encoded) == 0 || written > 0 && row.Valid(encoded[:len(encoded)-1]) && !values[written-1].IsNull(0) {
			t.Errorf("row %x, or its truncation, is misjudged", encoded)
		}
		for c := range columns {
			want := columns[c].Missing
			if c < written {
				want = values[c].Value(0)
			}
			if got, _ := row.Value(encoded, &columns[c]); !got.Identical(want) {
				t.Errorf("column %d: got %v, want %v", c, got, want)
			}
		}
	})
}

// FuzzRow holds that a row that is accepted gives the same values by both ways of reading it.
func FuzzRow(f *testing.F) {
	column, v := storagetest.RandomColumn(rand.New(rand.NewPCG(1, 0)), 1, 1)
	f.Add(row.Append(nil, []row.Column{column}, []*vector.Vector{v}, 0, nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) == 0 || !row.Valid(data) {
			return
		}
		var seen []row.ColumnID
		for field := range row.Fields(data) {
			if got, _ := row.Value(data, &row.Column{ID: field.ID}); !slices.Contains(seen, field.ID) && !got.Identical(field.Value) {
				t.Errorf("column %d is %v, and %v", field.ID, got, field.Value)
			}
			seen = append(seen, field.ID)
		}
	})
}
