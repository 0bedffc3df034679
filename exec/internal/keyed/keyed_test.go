package keyed

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// shapes of keys, which between them reach each form of a Table, Filter and JoinIndex, and the changes from one to another.
var shapes = map[string]func(r *rand.Rand) int64{
	"dense":  func(r *rand.Rand) int64 { return r.Int64N(300) - 150 },
	"sparse": func(r *rand.Rand) int64 { return r.Int64N(3000) * 1_000_003 },
	"a rare outlier": func(r *rand.Rand) int64 {
		return r.Int64N(500) + vector.BoolWord(r.IntN(4000) == 0)<<40
	},
	"extremes": func(r *rand.Rand) int64 {
		return [...]int64{math.MinInt64, -4, math.MaxInt64 - 8}[r.IntN(3)] + r.Int64N(9)
	},
}

type key [2]int64

// randomKeys returns a batch of keys, as columns and as values.
func randomKeys(r *rand.Rand, shape func(*rand.Rand) int64, width int) ([]*vector.Vector, []key) {
	cols, keys := make([]*vector.Vector, width), make([]key, 1+r.IntN(vector.MaxRows))
	for c := range cols {
		cols[c] = vector.New(vector.Int)
		cols[c].Reset(len(keys))
		for i := range keys {
			keys[i][c] = shape(r)
			cols[c].Words[i] = keys[i][c]
		}
	}
	return cols, keys
}

func forEachShape(t *testing.T, check func(t *testing.T, keyTypes []types.Type, next func() ([]*vector.Vector, []key))) {
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(10) {
				r, width := rand.New(rand.NewPCG(seed, 0)), 1+int(seed%2)
				check(t, slices.Repeat([]types.Type{types.Int8}, width), func() ([]*vector.Vector, []key) {
					return randomKeys(r, shape, width)
				})
			}
		})
	}
}

func TestTableNumbersKeysInOrderOfArrival(t *testing.T) {
	forEachShape(t, func(t *testing.T, keyTypes []types.Type, next func() ([]*vector.Vector, []key)) {
		table, probe, numbers := NewTable(keyTypes), NewProbe(keyTypes), map[key]int32{}
		for round := range 10 {
			cols, keys := next()
			adds := round%2 == 1
			probe.search(table, cols, vector.All(len(keys)), adds)
			for i, k := range keys {
				want, known := numbers[k]
				if !known && adds {
					want = int32(len(numbers))
					numbers[k] = want
				} else if !known {
					want = Absent
				}
				if probe.IDs[i] != want {
					t.Fatalf("key %v has number %d, want %d", k, probe.IDs[i], want)
				}
			}
		}
	})
}

func TestJoinIndexFindsExactlyItsKeys(t *testing.T) {
	forEachShape(t, func(t *testing.T, keyTypes []types.Type, next func() ([]*vector.Vector, []key)) {
		index := NewJoinIndex(keyTypes, true)
		cols, built := next()
		ids := make([]int32, len(built))
		rowOf := make([]int32, index.Build(cols, ids))
		for i, id := range ids {
			rowOf[id] = int32(i)
		}
		cols, sought := next()
		heads := make([]int32, len(sought))
		found := index.Find(NewJoinProbe(keyTypes), cols, vector.All(len(sought)), rowOf, heads)
		for i, k := range sought {
			_, got := slices.BinarySearch(found, int32(i))
			if want := slices.Contains(built, k); got != want || got && built[heads[i]] != k {
				t.Fatalf("key %v: found is %v, want %v; matched %v", k, got, want, built[heads[i]])
			}
		}
	})
}
