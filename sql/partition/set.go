package partition

import (
	"cmp"
	"slices"

	"github.com/benbjohnson/immutable"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Set is the bounds of a table's partitions, for DDL. Where a Scheme is built whole and routes rows fast,
// a Set gains, loses and checks one bound in logarithmic time. It is immutable.
type Set struct {
	// empty compares keys, and checks the form of a bound.
	empty *Scheme
	// members has a range under its lower end, a list under each of its values, and a hash bound under its modulus and remainder.
	members  *immutable.SortedMap[position, member]
	fallback member
}

type member struct {
	table types.OID
	bound *Bound
}

// position is a place in a Set. Only the fields of one strategy are set.
type position struct {
	cut
	null               bool
	modulus, remainder int
}

type positionOrder struct{ *Scheme }

func (o positionOrder) Compare(a, b position) int {
	if a.null || b.null {
		return cmp.Compare(vector.BoolWord(a.null), vector.BoolWord(b.null))
	}
	return cmp.Or(o.compareCuts(a.cut, b.cut), cmp.Compare(a.modulus, b.modulus), cmp.Compare(a.remainder, b.remainder))
}

func (b *Bound) positions() (all []position) {
	for i, v := range b.In {
		all = append(all, position{cut: cut{prefix: b.In[i : i+1]}, null: v.Null})
	}
	if len(b.From) > 0 {
		all = append(all, position{cut: cutAt(b.From)})
	} else if b.Modulus > 0 {
		all = append(all, position{modulus: b.Modulus, remainder: b.Remainder})
	}
	return all
}

// NewSet returns an empty one.
func NewSet(strategy Strategy, keyTypes []types.Type) *Set {
	empty := NewScheme(strategy, keyTypes, nil)
	return &Set{empty: empty, members: immutable.NewSortedMap[position, member](positionOrder{empty})}
}

// With returns the set with a table's bound, which has passed Check.
func (s Set) With(table types.OID, b *Bound) *Set {
	if b.Default {
		s.fallback = member{table, b}
	}
	for _, at := range b.positions() {
		s.members = s.members.Set(at, member{table, b})
	}
	return &s
}

// Without returns the set without one of its bounds.
func (s Set) Without(b *Bound) *Set {
	if b.Default {
		s.fallback = member{}
	}
	for _, at := range b.positions() {
		s.members = s.members.Delete(at)
	}
	return &s
}

// Default returns the default partition, or 0.
func (s *Set) Default() types.OID { return s.fallback.table }

// Check is Scheme.Check, against only the partitions that could be in conflict with the bound.
func (s *Set) Check(b Bound, name string, nameOf func(types.OID) string, f *types.Format) error {
	if err := s.empty.Check(b, name, nil, f); err != nil {
		return err
	}
	rivals := s.rivals(&b)
	slices.SortFunc(rivals, func(p, q member) int { return cmp.Compare(p.table, q.table) })
	var bounds []Bound
	var names []string
	for _, rival := range slices.Compact(rivals) {
		if rival.table != 0 {
			bounds, names = append(bounds, *rival.bound), append(names, nameOf(rival.table))
		}
	}
	return newScheme(s.empty.strategy, s.empty.keyTypes, bounds, 0).Check(b, name, names, f)
}

// rivals may hold zero members, and the same one twice.
func (s *Set) rivals(b *Bound) (found []member) {
	switch {
	case b.Default:
		return []member{s.fallback}
	case s.empty.strategy == Range:
		return s.around(b.positions()[0])
	case s.empty.strategy == Hash:
		return s.hashRivals(b)
	}
	for _, at := range b.positions() {
		owner, _ := s.members.Get(at)
		found = append(found, owner)
	}
	return found
}

// around returns the last member before a position, and the first at or after it.
func (s *Set) around(at position) []member {
	var before, after member
	it := s.members.Iterator()
	if it.Seek(at); it.Done() {
		it.Last()
	} else {
		_, after, _ = it.Prev()
	}
	_, before, _ = it.Prev()
	return []member{before, after}
}

// hashRivals looks at each modulus in use. As they divide each other, there are at most 31.
func (s *Set) hashRivals(b *Bound) []member {
	found := s.around(position{modulus: b.Modulus + 1})
	it := s.members.Iterator()
	for !it.Done() {
		at, other, _ := it.Next()
		if at.modulus <= b.Modulus {
			other, _ = s.members.Get(position{modulus: at.modulus, remainder: b.Remainder % at.modulus})
		} else if at.remainder%b.Modulus != b.Remainder {
			continue
		}
		found = append(found, other)
		it.Seek(position{modulus: at.modulus + 1})
	}
	return found
}
