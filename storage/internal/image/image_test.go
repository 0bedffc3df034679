package image

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/storagetest"
)

func TestHeadersRoundTrip(t *testing.T) {
	storagetest.ForSeeds(t, func(r *rand.Rand) {
		im := &Image{Slots: 1 + r.Int32N(row.MaxSlots)}
		if r.IntN(2) == 0 {
			im.Absent = storagetest.RandomBytes(r, int(im.Slots+7)/8)
		}
		for range r.IntN(5) {
			im.Columns = append(im.Columns, &Column{ID: row.ColumnID(r.Uint32()), Summary: chunk.Summary{
				Kind: vector.Kind(r.IntN(4)), Nulls: uint16(r.Uint32()), Missing: uint16(r.Uint32()), Least: -r.Int64(), Greatest: r.Int64(),
			}})
		}
		header := im.Header()
		if got, err := Decode(header); err != nil || !reflect.DeepEqual(got, im) {
			t.Errorf("got %+v, %v; want %+v", got, err, im)
		}
		if _, err := Decode(header[:r.IntN(len(header)-len(im.Absent))]); err == nil {
			t.Error("a truncated header was accepted")
		}
	})
}

// FuzzHeader holds that a header that is accepted encodes as it was.
func FuzzHeader(f *testing.F) {
	f.Add((&Image{Slots: 9, Absent: []byte{1, 1}, Columns: []*Column{{ID: 1}}}).Header())
	f.Fuzz(func(t *testing.T, data []byte) {
		if im, err := Decode(data); !storagetest.Refused(t, err) && (!bytes.Equal(im.Header(), data) || im.Rows() > row.MaxSlots) {
			t.Errorf("the header became %x", im.Header())
		}
	})
}
