package expr

import "slices"

// Set is a set of columns. The zero Set is empty.
type Set struct{ words []uint64 }

// SetOf returns the set of the given columns.
func SetOf(vars []Var) (set Set) {
	for _, v := range vars {
		set.Add(v.ID)
	}
	return set
}

// Add puts a column in the set, which must not have been copied.
func (s *Set) Add(id ColumnID) {
	for len(s.words) <= int(id/64) {
		s.words = append(s.words, 0)
	}
	s.words[id/64] |= 1 << (id % 64)
}

func (s Set) word(i int) uint64 {
	if i < len(s.words) {
		return s.words[i]
	}
	return 0
}

// Has reports whether a column is in the set.
func (s Set) Has(id ColumnID) bool { return s.word(int(id/64))>>(id%64)&1 != 0 }

// Empty reports whether the set has no column.
func (s Set) Empty() bool { return len(s.words) == 0 }

// Union returns the columns of either set.
func (s Set) Union(o Set) Set {
	words := make([]uint64, max(len(s.words), len(o.words)))
	for i := range words {
		words[i] = s.word(i) | o.word(i)
	}
	return Set{words}
}

// Within reports whether o has every column of s.
func (s Set) Within(o Set) bool {
	for i, w := range s.words {
		if w&^o.word(i) != 0 {
			return false
		}
	}
	return true
}

// Meets reports whether the sets have a column in common.
func (s Set) Meets(o Set) bool {
	for i, w := range s.words {
		if w&o.word(i) != 0 {
			return true
		}
	}
	return false
}

// Filter returns those of vars that are in the set.
func (s Set) Filter(vars []Var) []Var {
	return slices.DeleteFunc(slices.Clone(vars), func(v Var) bool { return !s.Has(v.ID) })
}

// Intersection returns the columns of both sets.
func (s Set) Intersection(o Set) Set { return s.masked(func(i int) uint64 { return o.word(i) }) }

// Without returns the columns of s that o lacks.
func (s Set) Without(o Set) Set { return s.masked(func(i int) uint64 { return ^o.word(i) }) }

// masked keeps the last word from being 0, which Empty relies on.
func (s Set) masked(mask func(word int) uint64) Set {
	words, used := make([]uint64, len(s.words)), 0
	for i, w := range s.words {
		if words[i] = w & mask(i); words[i] != 0 {
			used = i + 1
		}
	}
	return Set{words[:used]}
}
