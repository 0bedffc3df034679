package partition

import (
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// Counterparts returns, for each partition, the one of another scheme that holds the same keys.
// It returns nil unless the two divide keys alike.
func (s *Scheme) Counterparts(other *Scheme) []int {
	if s.strategy != other.strategy || len(s.bounds) != len(other.bounds) || len(s.bounds) == 0 ||
		!slices.EqualFunc(s.keyTypes, other.keyTypes, types.Type.Is) || slices.Contains(s.prehashed, true) || slices.Contains(other.prehashed, true) {
		return nil
	}
	partner := make([]int, len(s.bounds))
	for rank, p := range s.order {
		partner[p] = other.order[rank]
	}
	paired := func(mine, theirs int32) bool {
		return mine == none && theirs == none || mine != none && int32(partner[mine]) == theirs
	}
	if !paired(s.fallback, other.fallback) || !paired(s.nullOwner, other.nullOwner) || !slices.EqualFunc(s.owners, other.owners, paired) ||
		!slices.EqualFunc(s.cuts, other.cuts, func(a, b cut) bool { return s.compareCuts(a, b) == 0 }) ||
		slices.CompareFunc(s.values, other.values, s.orders[0].Compare) != 0 {
		return nil
	}
	for p, b := range s.bounds {
		if theirs := other.bounds[partner[p]]; b.Modulus != theirs.Modulus || b.Remainder != theirs.Remainder {
			return nil
		}
	}
	return partner
}
