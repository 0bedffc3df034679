package eval

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/vector"
)

func TestSelectRangeMatchesItsPlainTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	nearAnEdge := func() int64 { return []int64{0, math.MinInt64, math.MaxInt64, r.Int64()}[r.IntN(4)] + r.Int64N(5) - 2 }
	for range 3000 {
		words := make([]int64, r.IntN(1+vector.MaxRows>>r.IntN(8)))
		for i := range words {
			words[i] = nearAnEdge()
		}
		rows, least, width := slices.Clone(vector.All(len(words))), nearAnEdge(), uint64(nearAnEdge())
		if r.IntN(4) == 0 {
			rows = slices.DeleteFunc(rows, func(int32) bool { return r.IntN(50) == 0 })
		}
		want := selectRangeGeneric(make([]int32, len(rows)), words, rows, least, width)
		room := make([]int32, len(rows)+8) // the excess shows a write past the end
		got := selectRange(room[:len(rows)], words, rows, least, width)
		if !slices.Equal(got, want) || slices.Max(room[len(rows):]) != 0 {
			t.Fatalf("%d words from %d, width %d: got %v, want %v", len(words), least, width, got, want)
		}
	}
}
