package partition

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// none stands for no partition.
const none = -1

// maxSlots caps the table of remainders, since a modulus may be as large as 2^31.
var maxSlots = threshold.Of(1<<16, 2)

// Scheme is the partitions of one table, numbered as their bounds were given.
// It is immutable and safe for concurrent use.
type Scheme struct {
	strategy  Strategy
	keyTypes  []types.Type
	orders    []types.Ordered
	hashers   []hasher
	prehashed []bool
	bounds    []Bound
	order     []int

	fallback  int32 // the default partition, or none
	nullOwner int32 // where a NULL key goes, under Range and List

	// Range: owners[i] holds the keys between cuts[i-1] and cuts[i]. Both ends are open.
	// List: owners[i] holds values[i], which ascend.
	// Hash: owners[i] holds the hashes that are i modulo len(owners). It is empty if that would pass maxSlots.
	owners []int32
	cuts   []cut
	values []vector.Value
	words  []int64 // of cuts or values, when the key is one column of kind Int
}

// NewScheme indexes bounds, each of which has passed Check against the others. It keeps the slices.
func NewScheme(strategy Strategy, keyTypes []types.Type, bounds []Bound) *Scheme {
	return newScheme(strategy, keyTypes, bounds, maxSlots)
}

func newScheme(strategy Strategy, keyTypes []types.Type, bounds []Bound, slots int) *Scheme {
	s := &Scheme{strategy: strategy, keyTypes: keyTypes, bounds: bounds, fallback: none}
	for _, t := range keyTypes {
		s.orders, s.hashers = append(s.orders, t.Order()), append(s.hashers, hasherOf(t))
	}
	if strategy == Hash && len(bounds) == 1 && bounds[0].Modulus == 1 && s.hashers[0] == nil { // any hash would do
		s.hashers[0] = func(vector.Value, *[]byte) uint64 { return 0 }
	}
	for p, b := range bounds {
		if b.Default {
			s.fallback = int32(p)
		} else {
			s.order = append(s.order, p)
		}
	}
	s.nullOwner = s.fallback
	switch strategy {
	case Range:
		s.indexRanges()
	case List:
		s.indexLists()
	case Hash:
		s.indexRemainders(slots)
	}
	if s.fallback != none {
		s.order = append(s.order, int(s.fallback))
	}
	return s
}

// Order lists the partitions as PostgreSQL scans them: by their bounds, with the default last.
// The list is shared and must not be written.
func (s *Scheme) Order() []int { return s.order }

func (s *Scheme) keyIsWord() bool {
	return len(s.keyTypes) == 1 && s.keyTypes[0].Kind == vector.Int && !slices.Contains(s.prehashed, true)
}

func (s *Scheme) indexRanges() {
	slices.SortFunc(s.order, func(p, q int) int { return s.compareCuts(cutAt(s.bounds[p].From), cutAt(s.bounds[q].From)) })
	reached := cut{side: MinValue}
	extend := func(to cut, owner int32) {
		if s.compareCuts(reached, to) < 0 {
			s.cuts = append(s.cuts, to)
			s.owners = append(s.owners, owner)
			reached = to
		}
	}
	for _, p := range s.order {
		extend(cutAt(s.bounds[p].From), s.fallback)
		extend(cutAt(s.bounds[p].To), int32(p))
	}
	extend(cut{side: MaxValue}, s.fallback)
	s.cuts = s.cuts[:len(s.cuts)-1]
	if s.keyIsWord() {
		for _, c := range s.cuts {
			s.words = append(s.words, c.prefix[0].Word)
		}
	}
}

func (s *Scheme) indexLists() {
	type entry struct {
		value vector.Value
		owner int32
	}
	var entries []entry
	for p, b := range s.bounds {
		for _, v := range b.In {
			if v.Null {
				s.nullOwner = int32(p)
			} else {
				entries = append(entries, entry{v, int32(p)})
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return s.orders[0].Compare(a.value, b.value) })
	entries = slices.CompactFunc(entries, func(a, b entry) bool { return s.orders[0].Compare(a.value, b.value) == 0 })
	for _, e := range entries {
		s.values = append(s.values, e.value)
		s.owners = append(s.owners, e.owner)
		if s.keyIsWord() {
			s.words = append(s.words, e.value.Word)
		}
	}
	rank := make([]int, len(s.bounds)) // stays 0, after the rest, for a partition of NULL alone
	for i, p := range slices.Backward(s.owners) {
		rank[p] = i - len(s.owners)
	}
	slices.SortFunc(s.order, func(p, q int) int { return cmp.Compare(rank[p], rank[q]) })
}

func (s *Scheme) indexRemainders(slots int) {
	slices.SortFunc(s.order, func(p, q int) int {
		a, b := s.bounds[p], s.bounds[q]
		return cmp.Or(cmp.Compare(a.Modulus, b.Modulus), cmp.Compare(a.Remainder, b.Remainder))
	})
	if len(s.order) == 0 {
		return
	}
	if greatest := s.bounds[s.order[len(s.order)-1]].Modulus; greatest <= slots {
		s.owners = slices.Repeat([]int32{none}, greatest)
	}
	for _, p := range s.order {
		for slot := s.bounds[p].Remainder; slot < len(s.owners); slot += s.bounds[p].Modulus {
			s.owners[slot] = int32(p)
		}
	}
}

// cut is a place between keys: just before or just after all those that begin with prefix.
// Range bounds and conditions both become pairs of cuts, so one comparison serves for all.
type cut struct {
	prefix []vector.Value
	side   Infinity
}

func cutAt(limits []Limit) cut {
	c := cut{side: MinValue}
	for _, limit := range limits {
		if limit.Infinite != 0 {
			c.side = limit.Infinite
			break
		}
		c.prefix = append(c.prefix, limit.Value)
	}
	return c
}

func (s *Scheme) compareCuts(a, b cut) int {
	for c := range min(len(a.prefix), len(b.prefix)) {
		if order := s.orders[c].Compare(a.prefix[c], b.prefix[c]); order != 0 {
			return order
		}
	}
	switch {
	case len(a.prefix) < len(b.prefix):
		return int(a.side)
	case len(a.prefix) > len(b.prefix):
		return -int(b.side)
	}
	return cmp.Compare(a.side, b.side)
}

// segmentAfter is the index in owners of the keys just after c.
func (s *Scheme) segmentAfter(c cut) int {
	i, found := slices.BinarySearchFunc(s.cuts, c, s.compareCuts)
	if found {
		i++
	}
	return i
}

// ownersBetween lists, in key order, who holds the keys between two cuts.
func (s *Scheme) ownersBetween(from, to cut) []int32 {
	last, _ := slices.BinarySearchFunc(s.cuts, to, s.compareCuts)
	return s.owners[s.segmentAfter(from) : last+1]
}

// listOwner is the partition that takes v.
func (s *Scheme) listOwner(v vector.Value) int32 {
	if v.Null {
		return s.nullOwner
	}
	if i, found := slices.BinarySearchFunc(s.values, v, s.orders[0].Compare); found {
		return s.owners[i]
	}
	return s.fallback
}

// hashOwner is the partition that takes keys with the given hash. Shards may overlap, and then the greatest modulus wins.
func (s *Scheme) hashOwner(hash uint64) int32 {
	if len(s.owners) > 0 {
		return s.owners[hash%uint64(len(s.owners))]
	}
	for _, p := range slices.Backward(s.order) {
		if b := &s.bounds[p]; hash%uint64(b.Modulus) == uint64(b.Remainder) {
			return int32(p)
		}
	}
	return none
}
