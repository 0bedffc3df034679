package keyed

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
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

// randomKeys returns a batch of keys, as columns and as values. In some batches, most repeat the one before.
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
	for i, inRuns := 1, r.IntN(3) == 0; i < len(keys) && inRuns; i++ {
		for c, repeats := 0, r.IntN(8) > 0; c < width && repeats && r.IntN(16) > 0; c++ {
			keys[i][c], cols[c].Words[i] = keys[i-1][c], keys[i-1][c]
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

func TestTablesOfOnePartTellAllKeysApart(t *testing.T) {
	forEachShape(t, func(t *testing.T, keyTypes []types.Type, next func() ([]*vector.Vector, []key)) {
		probe, numbers := NewProbe(keyTypes), map[key]int32{}
		var tables [1 << PartBits]*Table
		var counts [len(tables)]int32
		for part := range tables {
			tables[part] = NewTable(keyTypes)
			tables[part].OnePart = true
		}
		for range 5 {
			cols, keys := next()
			hashes := probe.Hash(cols, vector.All(len(keys)))
			for part, table := range &tables {
				rows := slices.DeleteFunc(slices.Clone(vector.All(len(keys))), func(i int32) bool { return hashes[i]%uint64(len(tables)) != uint64(part) })
				probe.AddHashed(table, rows)
				for _, i := range rows {
					if _, known := numbers[keys[i]]; !known {
						numbers[keys[i]] = counts[part]
						counts[part]++
					}
					if probe.IDs[i] != numbers[keys[i]] {
						t.Fatalf("key %v has number %d in part %d, want %d", keys[i], probe.IDs[i], part, numbers[keys[i]])
					}
				}
			}
		}
	})
}

// The word of a NULL means nothing, and so may equal its neighbour's.
func TestARunEndsAtANull(t *testing.T) {
	keyTypes := []types.Type{types.Int8, types.Int8}
	table, probe, col := NewTable(keyTypes), NewProbe(keyTypes), vector.New(vector.Int)
	col.Fill(vector.IntValue(7), 9)
	col.SetNull(3)
	col.SetNull(4)
	probe.Add(table, []*vector.Vector{col, col}, vector.All(9))
	if want := []int32{0, 0, 0, 1, 1, 0, 0, 0, 0}; !slices.Equal(probe.IDs, want) || !probe.Repeats() {
		t.Fatalf("got numbers %v, want %v; runs were found: %v", probe.IDs, want, probe.Repeats())
	}
}

// inTurn runs tasks one after another.
type inTurn struct{}

func (inTurn) Parallel(tasks int, do func(task int) error) (err error) {
	for task := range tasks {
		err = cmp.Or(err, do(task))
	}
	return err
}

func TestJoinIndexFindsExactlyTheRowsOfEachKey(t *testing.T) {
	forEachShape(t, func(t *testing.T, keyTypes []types.Type, next func() ([]*vector.Vector, []key)) {
		for _, size := range []int{1, manyRows} {
			index, right, rowsOf := NewJoinIndex(keyTypes, true), NewStore(types.Kinds(keyTypes)), map[key][]int32{}
			for int(right.Rows) < size {
				cols, keys := next()
				for i, k := range keys {
					rowsOf[k] = append(rowsOf[k], right.Rows+int32(i))
				}
				right.Add(cols, vector.All(len(keys)))
			}
			chains, err := index.Build(right.Cols, inTurn{}, 7)
			if err != nil || chains.Unique != (len(rowsOf) == int(right.Rows)) {
				t.Fatalf("%d keys in %d rows: unique is %v, error %v", len(rowsOf), right.Rows, chains.Unique, err)
			}
			cols, sought := next()
			heads := make([]int32, len(sought))
			found := index.Find(NewJoinProbe(keyTypes), cols, vector.All(len(sought)), heads)
			for i, k := range sought {
				var got []int32
				for row, ok := heads[i], slices.Contains(found, int32(i)); ok && row != Absent; row = chains.Next[row] {
					got = append(got, row)
				}
				if !slices.Equal(got, rowsOf[k]) {
					t.Fatalf("key %v has rows %v, want %v", k, got, rowsOf[k])
				}
			}
		}
	})
}

// Among so many keys, dozens share their tag.
func TestTableTellsApartKeysWithOneTag(t *testing.T) {
	keyTypes := []types.Type{types.Text}
	table, probe, text := NewTable(keyTypes), NewProbe(keyTypes), vector.New(vector.Bytes)
	const batches = 200
	for round := range 2 * batches {
		first := round % batches * vector.MaxRows
		text.Reset(vector.MaxRows)
		for i := range vector.MaxRows {
			text.SetTail(int32(i), strconv.AppendInt(append(text.Heap, "a prefix of any length"[:i%20]...), int64(first+i), 10))
		}
		probe.search(table, []*vector.Vector{text}, vector.All(vector.MaxRows), round < batches)
		for i, id := range probe.IDs {
			if int(id) != first+i {
				t.Fatalf("key %s has number %d, want %d", text.Bytes(int32(i)), id, first+i)
			}
		}
	}
}

// Times in whole seconds, and other keys at even steps, must not crowd into a part of the slots.
func TestEvenlySpacedWordsLieNearTheirHomes(t *testing.T) {
	keyTypes := []types.Type{types.Int8}
	for _, step := range []int64{1000, 1_000_000, 60_000_000, 3_600_000_000, 86_400_000_000, 1 << 32} {
		for _, onePart := range []bool{false, true} {
			probe, table, keys := NewProbe(keyTypes), NewTable(keyTypes), vector.New(vector.Int)
			table.OnePart = onePart
			for batch := range int64(100) {
				keys.Reset(1000)
				for i := range keys.Words {
					keys.Words[i] = (1000*batch + int64(i)) * step
				}
				hashes := probe.Hash([]*vector.Vector{keys}, vector.All(keys.Len()))
				probe.AddHashed(table, slices.DeleteFunc(slices.Clone(vector.All(keys.Len())), func(i int32) bool { return onePart && hashes[i]%(1<<PartBits) != 0 }))
			}
			words, distance := &table.words, 0
			for at, slot := range words.slots {
				if slot.id != 0 {
					distance += (at - int(words.home(slot.tag))) & (len(words.slots) - 1)
				}
			}
			if count := int(words.count); count < 5000 || onePart && count > 7500 || distance > 3*count {
				t.Errorf("steps of %d, one part %t: %d keys lie %d slots from their homes in all", step, onePart, count, distance)
			}
		}
	}
}
