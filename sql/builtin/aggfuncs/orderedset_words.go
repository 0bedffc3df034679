package aggfuncs

import (
	"cmp"
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// wordSet keeps each group's numbers as they come, and selects those that a result needs.
type wordSet struct {
	orderedGroups
	kind vector.Kind
	// A word is kept with the bits of ifNegative inverted if it is negative, and then those of always. It then orders as an integer.
	ifNegative, always int64
	words              [][]int64
	// mixed has, in place of their words, the groups whose numerics are not all words of one scale.
	mixed     map[int32][]vector.Value
	selection selection
}

func newWordSet(site *builtin.Site, pick picker, descending bool) *wordSet {
	w := &wordSet{orderedGroups: orderedGroups{site: site, pick: pick}, always: -vector.BoolWord(descending)}
	if w.kind = site.Args[len(site.Args)-1].Kind; w.kind == vector.Float {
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
		if w.kind == vector.Decimal && !w.hasScale(group, word&vector.ScaleMask) {
			w.addMixed(group, args, i)
			continue
		} else if w.kind == vector.Float && word < 0 {
			if word ^= w.ifNegative; types.FloatRank(values[i]) > 0 { // NaN is last, whatever its sign
				word = types.FloatRank(values[i])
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

// hasScale reports whether a numeric of some scale may join a group's words.
func (w *wordSet) hasScale(group int32, scale int64) bool {
	if list := w.words[group]; len(list) > 0 {
		return (list[0]^w.always)&vector.ScaleMask == scale
	}
	return scale != vector.WideScale && w.mixed[group] == nil
}

func (w *wordSet) addMixed(group int32, args []*vector.Vector, row int32) {
	values := w.mixed[group]
	if w.mixed == nil {
		w.mixed = map[int32][]vector.Value{}
	}
	if values == nil {
		w.start(group, args, row)
		for _, word := range w.words[group] {
			values = append(values, vector.Value{Word: word ^ w.always})
		}
		w.words[group], w.size = nil, w.size+len(values)*int(vector.ValueBytes)
	}
	v := args[len(args)-1].Value(row).Clone()
	w.mixed[group], w.size = append(values, v), w.size+int(v.Size())
}

func (w *wordSet) Result(out *vector.Vector, from, to int) (err error) {
	nth := func(n int) vector.Value {
		word := w.selection.nth(w.site, n) ^ w.always
		return vector.Value{Word: word ^ word>>63&w.ifNegative}
	}
	for group := from; group < to && err == nil; group++ {
		if values := w.mixed[int32(group)]; values != nil {
			w.sortMixed(values)
			err = w.appendResult(out, group, len(values), func(n int) vector.Value { return values[n] })
		} else {
			w.selection.start(w.words[group])
			err = w.appendResult(out, group, len(w.words[group]), nth)
		}
	}
	return cmp.Or(w.site.Interrupted(), err)
}

func (w *wordSet) sortMixed(values []vector.Value) {
	comparisons, stopped := 0, false
	slices.SortFunc(values, func(a, b vector.Value) int {
		if comparisons++; comparisons%vector.MaxRows == 0 {
			stopped = w.site.Interrupted() != nil
		}
		if stopped {
			return 0
		}
		return decimal.Compare(a, b) * int(w.always|1)
	})
}
