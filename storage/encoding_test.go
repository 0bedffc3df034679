package storage

import (
	"flag"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/vector"
)

var seeds = flag.Uint64("seeds", 1000, "how many seeds each random test runs")

func forSeeds(t *testing.T, run func(r *rand.Rand)) {
	for seed := uint64(0); seed < *seeds && !t.Failed(); seed++ {
		run(rand.New(rand.NewPCG(seed, 0)))
		if t.Failed() {
			t.Logf("seed %d", seed)
		}
	}
}

func randomBytes(r *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}

// randomColumn varies what the encoding depends on: the range of the words, their stride, repeats and NULLs.
func randomColumn(r *rand.Rand, id ColumnID, rows int) (Column, *vector.Vector) {
	kind := vector.Kind(r.IntN(4))
	base := r.Int64()
	drop := r.IntN(65)
	shift := r.IntN(3) * r.IntN(20)
	nullOdds := r.IntN(4)
	value := func() vector.Value {
		word := base + int64(r.Uint64()>>drop<<shift)
		switch {
		case nullOdds > 0 && r.IntN(nullOdds*nullOdds) == 0:
			return vector.Null
		case kind == vector.Bytes:
			return vector.BytesValue(randomBytes(r, r.IntN(12)))
		case hasBytes(kind, word):
			return vector.Value{Word: vector.WideScale, Bytes: randomBytes(r, 1+r.IntN(30))}
		case drop == 0 && kind != vector.Decimal:
			return vector.IntValue([]int64{math.MinInt64, math.MaxInt64, word}[r.IntN(3)])
		}
		return vector.IntValue(word)
	}
	pool, v := make([]vector.Value, 1+r.IntN(2*maxDictionary)), vector.New(kind)
	for i := range pool {
		pool[i] = value()
	}
	for range rows {
		v.Append(pool[r.IntN(len(pool))])
	}
	return Column{ID: id, Kind: kind, Missing: value()}, v
}

func TestChunksRoundTrip(t *testing.T) {
	encoder, outs := &chunkEncoder{}, [4]vector.Vector{{Kind: 0}, {Kind: 1}, {Kind: 2}, {Kind: 3}}
	forSeeds(t, func(r *rand.Rand) {
		stored := 1 + r.IntN(maxSlots>>r.IntN(10))
		column, v := randomColumn(r, 1, stored)
		var marks []byte
		for i, some := 0, r.IntN(3) == 0; some && i < stored; i++ {
			marks = append(marks, markMissing*byte(r.IntN(4)/3))
		}
		encoded, err := encoder.encode(column.ID, v, marks)
		must(t, err)
		described, data := encoded.column, encoded.data
		ch, err := loadChunk(data)
		must(t, err)
		slots, sparseness := min(maxSlots, stored+r.IntN(2)*r.IntN(9)), 1+r.IntN(2)*r.IntN(20)
		rows := slices.DeleteFunc(slices.Clone(vector.All(slots)), func(int32) bool { return r.IntN(sparseness) > 0 })
		out := &outs[column.Kind]
		ch.decode(out, &column, int32(slots), rows)
		for _, i := range rows {
			want := column.Missing
			if int(i) < stored && (marks == nil || marks[i] != markMissing) {
				want = v.Value(i)
				if column.Kind == vector.Int && !want.Null && (want.Word < described.least || want.Word > described.greatest) {
					t.Errorf("%d is outside the range of %+v", want.Word, described)
				}
			}
			if !out.Value(i).Identical(want) || !ch.value(i, &column).Identical(want) {
				t.Errorf("slot %d: decoded %v, read %v, want %v", i, out.Value(i), ch.value(i, &column), want)
				return
			}
		}
		if _, err := loadChunk(data[:r.IntN(len(data))]); err == nil {
			t.Error("a truncated chunk was accepted")
		}
	})
}

func TestRowsRoundTrip(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) {
		var columns []Column
		var values []*vector.Vector
		for c := range r.IntN(6) {
			column, v := randomColumn(r, ColumnID(c*10000+r.IntN(10000)), 1)
			columns, values = append(columns, column), append(values, v)
		}
		written := r.IntN(len(columns) + 1)
		row := appendRow(nil, columns[:written], values, 0, nil)
		if !validRow(row) || len(row) == 0 || written > 0 && validRow(row[:len(row)-1]) && !values[written-1].IsNull(0) {
			t.Errorf("row %x, or its truncation, is misjudged", row)
		}
		for c := range columns {
			want := columns[c].Missing
			if c < written {
				want = values[c].Value(0)
			}
			if got, _ := rowValue(row, &columns[c]); !got.Identical(want) {
				t.Errorf("column %d: got %v, want %v", c, got, want)
			}
		}
	})
}

func TestHeadersRoundTrip(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) {
		im := &image{slots: 1 + r.Int32N(maxSlots)}
		if r.IntN(2) == 0 {
			im.absent = randomBytes(r, int(im.slots+7)/8)
		}
		for range r.IntN(5) {
			im.columns = append(im.columns, &columnImage{
				id: ColumnID(r.Uint32()), kind: vector.Kind(r.IntN(4)), nulls: uint16(r.Uint32()), missing: uint16(r.Uint32()),
				least: -r.Int64(), greatest: r.Int64(),
			})
		}
		header := im.header()
		if got, err := decodeHeader(header); err != nil || !reflect.DeepEqual(got, im) {
			t.Errorf("got %+v, %v; want %+v", got, err, im)
		}
		if _, err := decodeHeader(header[:r.IntN(len(header)-len(im.absent))]); err == nil {
			t.Error("a truncated header was accepted")
		}
	})
}

func TestWidenMatchesItsPlainTwin(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) {
		n := r.IntN(70)
		width := uint8(1 << r.IntN(5) >> 1)
		shift := uint8(r.IntN(64))
		base := int64(r.Uint64())
		codes := randomBytes(r, n*int(width))
		got, want := make([]int64, n+8), make([]int64, n+8) // the excess shows a write past the end
		widen(got[:n], codes, width, shift, base)
		widenGeneric(want[:n], codes, width, shift, base)
		if !slices.Equal(got, want) {
			t.Errorf("width %d, shift %d: got %v, want %v", width, shift, got, want)
		}
	})
}
