package partition

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

var (
	oneInt = []types.Type{types.Int4}
	names  = []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"}
)

func route(s *Scheme, key []vector.Value) int {
	batch, out := vector.NewBatch(types.Kinds(s.keyTypes)), []int32{0}
	batch.AppendRow(key...)
	s.Route(batch.Cols, batch.Rows, out)
	return int(out[0])
}

func between(from, to int64) Bound {
	return Bound{From: []Limit{{Value: vector.IntValue(from)}}, To: []Limit{{Value: vector.IntValue(to)}}}
}

func in(values ...vector.Value) Bound { return Bound{In: values} }

func is(compare builtin.Comparison, n int64) Constraint {
	return Constraint{Compare: compare, Value: vector.IntValue(n)}
}

func TestPruningIsSharp(t *testing.T) {
	ranges := NewScheme(Range, oneInt, []Bound{{Default: true}, between(10, 20), between(0, 10), between(30, 40)})
	lists := NewScheme(List, oneInt, []Bound{{Default: true}, in(vector.Null), in(vector.IntValue(3)), in(vector.IntValue(9), vector.IntValue(1))})
	for i, c := range []struct {
		scheme      *Scheme
		constraints []Constraint
		want        string // in scan order
	}{
		{ranges, nil, "cbda"},
		{ranges, []Constraint{is(builtin.GreaterOrEqual, 0), is(builtin.Less, 20)}, "cb"},
		{ranges, []Constraint{is(builtin.Greater, 10), is(builtin.LessOrEqual, 20)}, "ba"},
		{ranges, []Constraint{is(builtin.Equal, 1<<40)}, "a"},
		{ranges, []Constraint{is(builtin.Greater, 5), is(builtin.LessOrEqual, 5)}, ""},
		{ranges, []Constraint{{Test: IsNull}}, "a"},
		{lists, nil, "dcba"},
		{lists, []Constraint{is(builtin.Equal, 3)}, "c"},
		{lists, []Constraint{is(builtin.NotEqual, 9), is(builtin.NotEqual, 1)}, "ca"},
		{lists, []Constraint{{Test: IsNull}}, "b"},
		{lists, []Constraint{{Test: IsNotNull}}, "dca"},
	} {
		got, reached := "", c.scheme.Prune(c.constraints)
		for _, p := range c.scheme.Order() {
			if reached[p] {
				got += names[p]
			}
		}
		if got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestCheckWordsItsRefusals(t *testing.T) {
	ranges := NewScheme(Range, oneInt, []Bound{{Default: true}, between(10, 20), between(0, 10)})
	hashes := NewScheme(Hash, oneInt, []Bound{{Modulus: 8, Remainder: 5}, {Modulus: 8, Remainder: 1}})
	for _, c := range []struct {
		scheme *Scheme
		bound  Bound
		want   string // the detail, or else the message
	}{
		{ranges, between(-5, 15), `partition "new" would overlap partition "c"`},
		{ranges, between(30, -1), "Specified lower bound (30) is greater than or equal to upper bound ('-1')."},
		{ranges, Bound{Default: true}, `partition "new" conflicts with existing default partition "a"`},
		{ranges, in(vector.Null), "invalid bound specification for a range partition"},
		{hashes, Bound{Modulus: 4, Remainder: 1}, `partition "new" would overlap partition "b"`},
		{hashes, Bound{Modulus: 3}, `The new modulus 3 is not a factor of 8, the modulus of existing partition "b".`},
		{hashes, Bound{Modulus: 12}, `The new modulus 12 is not divisible by 8, the modulus of existing partition "a".`},
		{hashes, Bound{}, "modulus for hash partition must be an integer value greater than zero"},
	} {
		if e := pgerr.From(c.scheme.Check(c.bound, "new", names, &types.Format{})); cmp.Or(e.Detail, e.Message) != c.want {
			t.Errorf("got %+v, want %s", *e, c.want)
		}
	}
}

// generator draws from few values, so that keys often fall on bounds.
type generator struct{ *rand.Rand }

func (g generator) value() vector.Value {
	if n := g.Int64N(7); n < 6 {
		return vector.IntValue(n - 2)
	}
	return vector.Null
}

func (g generator) bound(strategy Strategy, width int) (b Bound) {
	switch {
	case g.IntN(8) == 0:
		b.Default = true
	case strategy == List:
		b.In = []vector.Value{g.value(), g.value()}
	case strategy == Hash:
		b.Modulus, b.Remainder = 2+g.IntN(7), g.IntN(6)
	default:
		limits := make([]Limit, 2*width)
		for i := range limits {
			if limits[i].Value = g.value(); limits[i].Value.Null {
				limits[i] = Limit{Infinite: Infinity(2*g.IntN(2) - 1)}
			}
		}
		b.From, b.To = limits[:width], limits[width:]
	}
	return b
}

// takes is the definition of a bound, without any index.
func takes(s *Scheme, b Bound, key []vector.Value) bool {
	compare := func(limits []Limit) (order int) {
		for c, limit := range limits {
			order = cmp.Or(order, -int(limit.Infinite), cmp.Compare(key[c].Word, limit.Value.Word))
		}
		return order
	}
	switch {
	case b.Modulus > 0:
		return s.hashKey(key, nil)%uint64(b.Modulus) == uint64(b.Remainder)
	case b.From != nil:
		return !slices.ContainsFunc(key, vector.Null.Identical) && compare(b.From) >= 0 && compare(b.To) < 0
	}
	return slices.ContainsFunc(b.In, key[0].Identical)
}

func (c Constraint) passes(v vector.Value) bool {
	if c.Test != 0 {
		return v.Null == (c.Test == IsNull)
	}
	return !v.Null && !c.Value.Null && c.Compare.Accepts(cmp.Compare(v.Word, c.Value.Word))
}

func TestRoutingObeysBoundsAndPruningKeepsItsChoice(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	for range 1000 {
		strategy, width := []Strategy{Range, Range, List, Hash}[g.IntN(4)], 1+g.IntN(3)
		if strategy == List {
			width = 1
		}
		s := NewScheme(strategy, slices.Repeat(oneInt, width), nil)
		for range g.IntN(len(names)) {
			if b := g.bound(strategy, width); s.Check(b, "new", names, &types.Format{}) == nil {
				s = NewScheme(strategy, s.keyTypes, append(s.bounds, b))
			}
		}
		var restored []Bound
		if stored, err := json.Marshal(s.bounds); err != nil || json.Unmarshal(stored, &restored) != nil || !reflect.DeepEqual(restored, s.bounds) {
			t.Fatalf("%+v came back from JSON as %+v, %v", s.bounds, restored, err)
		}
		for range 50 {
			key := []vector.Value{g.value(), g.value(), g.value()}[:width]
			p := route(s, key)
			for q, b := range s.bounds {
				if taken := takes(s, b, key); !b.Default && taken != (p == q) || b.Default && p == none {
					t.Fatalf("%v went to %d of %+v", key, p, s.bounds)
				}
			}
			var constraints []Constraint
			for range g.IntN(30) {
				c := Constraint{g.IntN(width), builtin.Comparison(1 + g.IntN(6)), g.value(), NullTest(max(0, g.IntN(9)-6))}
				if c.passes(key[c.Column]) {
					constraints = append(constraints, c)
				}
			}
			if reached := s.Prune(constraints); p != none && !reached[p] {
				t.Fatalf("%+v pruned %d of %+v, which holds %v", constraints, p, s.bounds, key)
			}
		}
	}
}

func TestSetRefusesWhatTheWholeSchemeDoes(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	for range 300 {
		strategy := []Strategy{Range, List, Hash}[g.IntN(3)]
		width := map[bool]int{true: 1 + g.IntN(3), false: 1}[strategy == Range]
		keyTypes := slices.Repeat(oneInt, width)
		set := NewSet(strategy, keyTypes)
		var bounds []Bound
		for range 30 {
			b, last := g.bound(strategy, width), len(bounds)-1
			want := NewScheme(strategy, keyTypes, bounds).Check(b, "new", names, &types.Format{})
			got := set.Check(b, "new", func(p types.OID) string { return names[p-1] }, &types.Format{})
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%+v beside %+v: got %+v, want %+v", b, bounds, got, want)
			}
			if want == nil && len(bounds) < len(names) {
				bounds, set = append(bounds, b), set.With(types.OID(len(bounds)+1), &b)
			} else if last >= 0 && g.IntN(4) == 0 {
				bounds, set = bounds[:last], set.Without(&bounds[last])
			}
		}
	}
}
