package chunk

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/storagetest"
)

func TestChunksRoundTrip(t *testing.T) {
	encoder, outs := &Encoder{}, [4]vector.Vector{{Kind: 0}, {Kind: 1}, {Kind: 2}, {Kind: 3}}
	storagetest.ForSeeds(t, func(r *rand.Rand) {
		stored := 1 + r.IntN(row.MaxSlots>>r.IntN(10))
		column, v := storagetest.RandomColumn(r, 1, stored)
		var marks []byte
		for i, some := 0, r.IntN(3) == 0; some && i < stored; i++ {
			marks = append(marks, MarkMissing*byte(r.IntN(4)/3))
		}
		encoded, err := encoder.Encode(v, marks)
		storagetest.Must(t, err)
		described, data := encoded.Summary, encoded.Data
		ch, err := Load(data)
		storagetest.Must(t, err)
		slots, sparseness := min(row.MaxSlots, stored+r.IntN(2)*r.IntN(9)), 1+r.IntN(2)*r.IntN(20)
		rows := slices.DeleteFunc(slices.Clone(vector.All(slots)), func(int32) bool { return r.IntN(sparseness) > 0 })
		out := &outs[column.Kind]
		ch.Decode(out, &column, int32(slots), rows)
		for _, i := range rows {
			want := column.Missing
			if int(i) < stored && (marks == nil || marks[i] != MarkMissing) {
				want = v.Value(i)
				if column.Kind == vector.Int && !want.Null && (want.Word < described.Least || want.Word > described.Greatest) {
					t.Errorf("%d is outside the range of %+v", want.Word, described)
				}
			}
			if !out.Value(i).Identical(want) || !ch.Value(i, &column).Identical(want) {
				t.Errorf("slot %d: decoded %v, read %v, want %v", i, out.Value(i), ch.Value(i, &column), want)
				return
			}
		}
		if _, err := Load(data[:r.IntN(len(data))]); err == nil {
			t.Error("a truncated chunk was accepted")
		}
	})
}

func TestWidenMatchesItsPlainTwin(t *testing.T) {
	storagetest.ForSeeds(t, func(r *rand.Rand) {
		n := r.IntN(70)
		width := uint8(1 << r.IntN(5) >> 1)
		shift := uint8(r.IntN(64))
		base := int64(r.Uint64())
		codes := storagetest.RandomBytes(r, n*int(width))
		got, want := make([]int64, n+8), make([]int64, n+8) // the excess shows a write past the end
		widen(got[:n], codes, width, shift, base)
		widenGeneric(want[:n], codes, width, shift, base)
		if !slices.Equal(got, want) {
			t.Errorf("width %d, shift %d: got %v, want %v", width, shift, got, want)
		}
	})
}

// FuzzChunk holds that a chunk is refused, or else gives the same values by every way of reading it.
func FuzzChunk(f *testing.F) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		column, v := storagetest.RandomColumn(r, 1, 1+r.IntN(20))
		if seed%2 == 0 && column.Kind == vector.Bytes {
			v.Set(0, vector.BytesValue(make([]byte, LongBytes)))
		}
		encoded, err := (&Encoder{}).Encode(v, nil)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(encoded.Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		ch, err := Load(data)
		if storagetest.Refused(t, err) {
			return
		}
		column, all := &row.Column{Kind: ch.Kind, Missing: vector.Null}, vector.All(int(ch.Slots))
		for _, rows := range [][]int32{all, all[len(all)-len(all)/9:]} {
			out := vector.New(ch.Kind)
			ch.Decode(out, column, ch.Slots, rows)
			ch.OfferCodes(out)
			for _, i := range rows {
				if got, want := out.Value(i), ch.Value(i, column); !got.Identical(want) {
					t.Fatalf("slot %d: decoded %v, read %v", i, got, want)
				}
				if ch.Mark(i) == MarkLong && len(out.Bytes(i)) != stubLen {
					t.Fatalf("slot %d has no stub", i)
				}
				if len(out.Codes) > 0 && out.Entries[out.Codes[i]] != out.Words[i] {
					t.Fatalf("slot %d has the code of another string", i)
				}
			}
		}
	})
}
