package partition

import (
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Check refuses a bound that is malformed, empty, or in conflict with an existing partition.
// Its errors call the new partition name, and existing partition p names[p].
func (s *Scheme) Check(b Bound, name string, names []string, f *types.Format) error {
	var err error
	switch {
	case b.Default && s.strategy == Hash:
		err = pgerr.New(pgerr.InvalidTableDefinition, "a hash-partitioned table may not have a default partition")
	case b.Default:
	case (s.strategy == Range) != (len(b.From) > 0), (s.strategy == List) != (len(b.In) > 0):
		err = pgerr.New(pgerr.InvalidTableDefinition, "invalid bound specification for a %s partition", s.strategy)
	case s.strategy == Range:
		err = s.checkRange(b, name, f)
	case s.strategy == Hash:
		err = s.checkModulus(b, names)
	}
	if err != nil {
		return err
	}
	switch p, overlaps := s.overlap(b); {
	case overlaps && b.Default:
		return pgerr.New(pgerr.InvalidObjectDefinition, `partition "%s" conflicts with existing default partition "%s"`, name, names[p])
	case overlaps:
		return pgerr.New(pgerr.InvalidObjectDefinition, `partition "%s" would overlap partition "%s"`, name, names[p])
	}
	return nil
}

func (s *Scheme) checkRange(b Bound, name string, f *types.Format) error {
	if err := s.checkLimits(b.From, "FROM"); err != nil {
		return err
	}
	if err := s.checkLimits(b.To, "TO"); err != nil {
		return err
	}
	if s.compareCuts(cutAt(b.From), cutAt(b.To)) >= 0 {
		return pgerr.New(pgerr.InvalidObjectDefinition, `empty range bound specified for partition "%s"`, name).
			WithDetail("Specified lower bound %s is greater than or equal to upper bound %s.",
				spellLimits(b.From, s.keyTypes, f), spellLimits(b.To, s.keyTypes, f))
	}
	return nil
}

func (s *Scheme) checkLimits(limits []Limit, clause string) error {
	if len(limits) != len(s.keyTypes) {
		return pgerr.New(pgerr.InvalidTableDefinition, "%s must specify exactly one value per partitioning column", clause)
	}
	var previous Infinity
	for _, limit := range limits {
		switch {
		case limit.Infinite == 0 && limit.Value.Null:
			return pgerr.New(pgerr.InvalidObjectDefinition, "cannot specify NULL in range bound")
		case previous != 0 && limit.Infinite != previous:
			return pgerr.New(pgerr.DatatypeMismatch, "every bound following %s must also be %[1]s", previous)
		}
		previous = limit.Infinite
	}
	return nil
}

func (s *Scheme) checkModulus(b Bound, names []string) error {
	switch {
	case b.Modulus <= 0:
		return pgerr.New(pgerr.InvalidTableDefinition, "modulus for hash partition must be an integer value greater than zero")
	case b.Remainder < 0 || b.Remainder >= b.Modulus:
		return pgerr.New(pgerr.InvalidTableDefinition, "remainder for hash partition must be less than modulus")
	}
	// The existing moduli divide each other, so only the two neighbours need a look.
	next, _ := slices.BinarySearchFunc(s.order, b.Modulus+1, func(p, modulus int) int { return s.bounds[p].Modulus - modulus })
	misfit := func(relation string, p int) error {
		return pgerr.New(pgerr.InvalidObjectDefinition, "every hash partition modulus must be a factor of the next larger modulus").
			WithDetail(`The new modulus %d is not %s %d, the modulus of existing partition "%s".`,
				b.Modulus, relation, s.bounds[p].Modulus, names[p])
	}
	switch {
	case next > 0 && b.Modulus%s.bounds[s.order[next-1]].Modulus != 0:
		return misfit("divisible by", s.order[next-1])
	case next < len(s.order) && s.bounds[s.order[next]].Modulus%b.Modulus != 0:
		return misfit("a factor of", s.order[next])
	}
	return nil
}

// overlap finds the first partition that claims some of the keys of a well-formed bound.
// The default partition overlaps only another default.
func (s *Scheme) overlap(b Bound) (int, bool) {
	var claimants []int32
	switch {
	case b.Default:
		return int(s.fallback), s.fallback != none
	case s.strategy == Range:
		claimants = s.ownersBetween(cutAt(b.From), cutAt(b.To))
	case s.strategy == List:
		for _, v := range b.In {
			claimants = append(claimants, s.listOwner(v))
		}
	case s.strategy == Hash:
		for p, other := range s.bounds {
			if m := min(b.Modulus, other.Modulus); b.Remainder%m == other.Remainder%m {
				claimants = append(claimants, int32(p))
			}
		}
		slices.SortFunc(claimants, func(p, q int32) int { return s.bounds[p].Remainder - s.bounds[q].Remainder })
	}
	for _, p := range claimants {
		if p != s.fallback {
			return int(p), true
		}
	}
	return none, false
}
