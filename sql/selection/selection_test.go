package selection

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/vector"
)

func nearAnEdge(r *rand.Rand) int64 {
	return []int64{0, math.MinInt64, math.MaxInt64, 1 << 32, r.Int64()}[r.IntN(5)] + r.Int64N(5) - 2
}

// check compares a selection of random words with what holds of each.
func check(t *testing.T, r *rand.Rand, word func() int64, holds func(int64) bool, narrow func(dst []int32, words []int64, rows []int32) []int32) {
	t.Helper()
	words := make([]int64, r.IntN(1+vector.MaxRows>>r.IntN(8)))
	for i := range words {
		words[i] = word()
	}
	rows := slices.Clone(vector.All(len(words)))
	if r.IntN(4) == 0 {
		rows = slices.DeleteFunc(rows, func(int32) bool { return r.IntN(50) == 0 })
	}
	want := slices.DeleteFunc(slices.Clone(rows), func(i int32) bool { return !holds(words[i]) })
	room := make([]int32, len(rows)+8) // the excess shows a write past the end
	if got := narrow(room[:len(rows)], words, rows); !slices.Equal(got, want) || slices.Max(room[len(rows):]) != 0 {
		t.Fatalf("of %v: got rows %v, want %v", words, got, want)
	}
	if got := narrow(rows, words, rows); !slices.Equal(got, want) {
		t.Fatalf("of %v, in place: got rows %v, want %v", words, got, want)
	}
}

func TestRange(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		least, width := nearAnEdge(r), uint64(nearAnEdge(r))
		check(t, r, func() int64 { return nearAnEdge(r) }, func(word int64) bool { return uint64(word-least) <= width },
			func(dst []int32, words []int64, rows []int32) []int32 { return Range(dst, words, rows, least, width) })
	}
}

func TestMembers(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for range 3000 {
		base, set := nearAnEdge(r), make([]uint64, 1+r.IntN(5))
		for k := range len(set) - 1 {
			set[k] = r.Uint64()
		}
		word := func() int64 { return base + r.Int64N(400) - 50 + nearAnEdge(r)*r.Int64N(2) }
		holds := func(word int64) bool {
			at := uint64(word - base)
			return at/64 < uint64(len(set)) && set[at/64]>>(at%64)&1 != 0
		}
		check(t, r, word, holds, func(dst []int32, words []int64, rows []int32) []int32 { return Members(dst, words, rows, set, base) })
	}
}
