package eval

import (
	"math/bits"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// ValueSet answers "x IN (...)" for values of one order.
type ValueSet struct {
	t     types.Type
	order types.Ordered
	count int
	// keyBytes estimates the size of keys.
	keyBytes int64
	hasNull  bool
	// words is a hash table, at most a quarter full, in which 0 marks a free slot.
	words   []int64
	shift   uint
	hasZero bool
	keys    map[string]struct{}
	key     []byte
}

// NewValueSet returns an empty set.
func NewValueSet(t types.Type) *ValueSet {
	return &ValueSet{t: t, order: t.Order(), words: make([]int64, 64), shift: 64 - 6, keys: map[string]struct{}{}}
}

// Size estimates the memory held, in bytes.
func (s *ValueSet) Size() int64 { return 8*int64(len(s.words)) + s.keyBytes }

func (s *ValueSet) keyOf(v vector.Value) []byte {
	if s.t.EqualsBytewise() {
		return v.Bytes
	}
	s.key = s.order.AppendKey(s.key[:0], v)
	return s.key
}

// slot returns the one that has a word, or else the free one where it belongs.
func (s *ValueSet) slot(word int64) *int64 {
	at := uint64(word) * 0x9e3779b97f4a7c15 >> (s.shift & 63)
	for s.words[at] != word && s.words[at] != 0 {
		at = (at + 1) & uint64(len(s.words)-1)
	}
	return &s.words[at]
}

// Add puts a value, which may be NULL, in the set.
func (s *ValueSet) Add(v vector.Value) {
	switch {
	case v.Null:
		s.hasNull = true
	case s.t.Kind != vector.Int:
		const entryBytes = 48
		key := s.keyOf(v)
		s.keys[string(key)] = struct{}{}
		if len(s.keys) > s.count {
			s.count, s.keyBytes = len(s.keys), s.keyBytes+entryBytes+int64(len(key))
		}
	case !s.hasWord(v.Word):
		*s.slot(v.Word), s.hasZero = v.Word, s.hasZero || v.Word == 0
		if s.count++; 4*s.count > len(s.words) {
			old := s.words
			s.words = make([]int64, 2*len(old))
			s.shift = uint(64 - bits.TrailingZeros(uint(len(s.words))))
			for _, word := range old {
				*s.slot(word) = word
			}
		}
	}
}

func (s *ValueSet) hasWord(word int64) bool { return *s.slot(word) == word && (word != 0 || s.hasZero) }

// Has returns true, false or NULL, as IN does.
func (s *ValueSet) Has(v vector.Value) vector.Value {
	var found bool
	switch {
	case v.Null:
		return vector.Value{Null: s.hasNull || s.count > 0}
	case s.t.Kind == vector.Int:
		found = s.hasWord(v.Word)
	default:
		_, found = s.keys[string(s.keyOf(v))]
	}
	return vector.Value{Word: vector.BoolWord(found), Null: !found && s.hasNull}
}

// Test sets some rows of out to what Has says of the same rows of v.
func (s *ValueSet) Test(out, v *vector.Vector, rows []int32) {
	if s.t.Kind != vector.Int || s.hasNull || v.HasNulls() {
		for _, i := range rows {
			out.Set(i, s.Has(v.Value(i)))
		}
		return
	}
	for _, i := range rows {
		out.Words[i] = vector.BoolWord(s.hasWord(v.Words[i]))
	}
}
