package storage

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

func refused(t *testing.T, err error) bool {
	if err != nil && !pgerr.Is(err, pgerr.DataCorrupted) {
		t.Fatal(err)
	}
	return err != nil
}

// FuzzChunk holds that a chunk is refused, or else gives the same values by every way of reading it.
func FuzzChunk(f *testing.F) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		column, v := randomColumn(r, 1, 1+r.IntN(20))
		if seed%2 == 0 && column.Kind == vector.Bytes {
			v.Set(0, vector.BytesValue(make([]byte, longBytes)))
		}
		encoded, err := (&chunkEncoder{}).encode(column.ID, v, nil)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(encoded.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		ch, err := loadChunk(data)
		if refused(t, err) {
			return
		}
		column, all := &Column{Kind: ch.kind, Missing: vector.Null}, vector.All(int(ch.slots))
		for _, rows := range [][]int32{all, all[len(all)-len(all)/9:]} {
			out := vector.New(ch.kind)
			ch.decode(out, column, ch.slots, rows)
			ch.offerCodes(out)
			for _, i := range rows {
				if got, want := out.Value(i), ch.value(i, column); !got.Identical(want) {
					t.Fatalf("slot %d: decoded %v, read %v", i, got, want)
				}
				if ch.mark(i) == markLong && len(out.Bytes(i)) != stubLen {
					t.Fatalf("slot %d has no stub", i)
				}
				if len(out.Codes) > 0 && out.Entries[out.Codes[i]] != out.Words[i] {
					t.Fatalf("slot %d has the code of another string", i)
				}
			}
		}
	})
}

// FuzzRecords gives the same bytes to the decoders of headers, rows and decisions. What one accepts must encode as it was.
func FuzzRecords(f *testing.F) {
	column, v := randomColumn(rand.New(rand.NewPCG(1, 0)), 1, 1)
	f.Add(appendRow(nil, []Column{column}, []*vector.Vector{v}, 0, nil))
	f.Add((&image{slots: 9, absent: []byte{1, 1}, columns: []*columnImage{{id: 1, greatest: 7}}}).header())
	f.Add([]byte("\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00\x03ann"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if im, err := decodeHeader(data); !refused(t, err) && (!bytes.Equal(im.header(), data) || len(im.present()) > maxSlots) {
			t.Errorf("the header became %x", im.header())
		}
		if participants, err := readParticipants(data); !refused(t, err) {
			var again []byte
			for _, p := range participants {
				again = appendParticipant(again, p)
			}
			if !bytes.Equal(again, data) {
				t.Errorf("the decision became %x", again)
			}
		}
		if len(data) == 0 || !validRow(data) {
			return
		}
		var seen []ColumnID
		for field := range fields(data) {
			if got, _ := rowValue(data, &Column{ID: field.id}); !slices.Contains(seen, field.id) && !got.Identical(field.value) {
				t.Errorf("column %d is %v, and %v", field.id, got, field.value)
			}
			seen = append(seen, field.id)
		}
	})
}
