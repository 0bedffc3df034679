package aggfuncs

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// wordSet keeps each group's integers or floats as they come, and finds percentiles by selection, in linear time.
type wordSet struct {
	orderedGroups
	// A word is kept with the bits of ifNegative inverted if it is negative, and then those of always. It then orders as an integer.
	ifNegative, always int64
	words              [][]int64
	selection          selection
}

func newWordSet(site *builtin.Site, pick picker, descending bool) *wordSet {
	w := &wordSet{orderedGroups: orderedGroups{site: site, pick: pick}, always: -vector.BoolWord(descending)}
	if site.Args[len(site.Args)-1].Kind == vector.Float {
		w.ifNegative = math.MaxInt64
	}
	return w
}

func (w *wordSet) Grow(n int) {
	w.grow(n)
	w.words = append(w.words, make([][]int64, len(w.fractions)-len(w.words))...)
}

func (w *wordSet) Add(args []*vector.Vector, rows, groups []int32) error {
	values := args[len(args)-1].Words
	for _, i := range rows {
		group, word := builtin.GroupOf(groups, i), values[i]
		if word < 0 && w.ifNegative != 0 {
			if rank := types.FloatRank(word); rank > 0 { // NaN is last, whatever its sign
				word = rank
			} else {
				word ^= w.ifNegative
			}
		}
		list := &w.words[group]
		if len(*list) == cap(*list) {
			w.makeRoom(group, args, i)
		}
		*list = append(*list, word^w.always)
	}
	return nil
}

func (w *wordSet) makeRoom(group int32, args []*vector.Vector, row int32) {
	list := w.words[group]
	if len(list) == 0 {
		w.start(group, args, row)
	}
	w.words[group] = slices.Grow(list, max(len(list), 4))
	w.size += 8 * (cap(w.words[group]) - cap(list))
}

func (w *wordSet) Result(out *vector.Vector, from, to int) error {
	nth := func(n int) vector.Value {
		word := w.selection.nth(n) ^ w.always
		return vector.Value{Word: word ^ word>>63&w.ifNegative}
	}
	for group := from; group < to; group++ {
		w.selection = selection{words: w.words[group], settled: w.selection.settled[:0]}
		if err := w.appendResult(out, group, len(w.words[group]), nth); err != nil {
			return err
		}
	}
	return nil
}

// selection finds words by their place in order, and reorders them as it goes.
type selection struct {
	words []int64
	// settled lists, in order, the places that have their word, with none greater before it and none less after.
	settled []int
}

// fewWords are sorted.
var fewWords = threshold.Of(16, 2)

func (s *selection) nth(n int) int64 {
	at, known := slices.BinarySearch(s.settled, n)
	if known {
		return s.words[n]
	}
	from, to := 0, len(s.words)
	if at > 0 {
		from = s.settled[at-1] + 1
	}
	if at < len(s.settled) {
		to = s.settled[at]
	}
	for to-from > fewWords {
		words := s.words[from:to]
		a, b, c := words[rand.IntN(len(words))], words[rand.IntN(len(words))], words[rand.IntN(len(words))]
		pivot := max(min(a, b), min(max(a, b), c))
		split := from + partition(words, pivot)
		if split == from { // the pivot is the least, and so its repeats are put first
			if split += len(words); pivot < math.MaxInt64 {
				split = from + partition(words, pivot+1)
			}
			if n < split {
				from, to = n, n
				break
			}
		}
		if n < split {
			to = split
		} else {
			from = split
		}
	}
	slices.Sort(s.words[from:to])
	s.settled = slices.Insert(s.settled, at, n)
	return s.words[n]
}

// partition moves the words that are less than a pivot to the front, and counts them. It has no branch to mispredict.
func partition(words []int64, pivot int64) (less int) {
	for i, word := range words {
		words[i] = words[less]
		words[less] = word
		less += int(vector.BoolWord(word < pivot))
	}
	return less
}
