package partition

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Constraint is the condition "key column Compare Value", or else a test for NULL.
type Constraint struct {
	Column  int // position in the partition key
	Compare builtin.Comparison
	Value   vector.Value // of a type that shares the column's order; no row passes a comparison with NULL
	Test    NullTest     // if set, Compare and Value are unused
}

// NullTest is IS NULL or IS NOT NULL, or zero for neither.
type NullTest uint8

// The tests.
const (
	IsNull NullTest = iota + 1
	IsNotNull
)

// Prune reports for each partition whether it may hold a row that meets all the constraints.
func (s *Scheme) Prune(constraints []Constraint) []bool {
	reached := make([]bool, len(s.bounds))
	domains := make([]domain, len(s.keyTypes))
	for _, c := range constraints {
		domains[c.Column].narrow(c, s.orders[c.Column])
	}
	var key []vector.Value // the leading columns that can have only one value
	for c := range domains {
		if domains[c].empty(s.orders[c]) {
			return reached
		}
		if v, ok := domains[c].only(s.orders[c]); ok && len(key) == c {
			key = append(key, v)
		}
	}
	reach := func(owners ...int32) {
		for _, p := range owners {
			if p != none {
				reached[p] = true
			}
		}
	}
	switch {
	case len(key) == len(domains):
		reach(s.owner(key, new([]byte)))
	case s.strategy == Hash:
		reach(s.all()...)
	case s.strategy == List:
		reach(s.listsWithin(&domains[0])...)
	case slices.ContainsFunc(domains, func(d domain) bool { return d.null }):
		reach(s.nullOwner)
	default:
		next := &domains[len(key)]
		reach(s.ownersBetween(next.low.cut(key, MinValue), next.high.cut(key, MaxValue))...)
		if slices.ContainsFunc(domains, func(d domain) bool { return !d.notNull }) {
			reach(s.nullOwner)
		}
	}
	return reached
}

func (s *Scheme) all() []int32 {
	all := make([]int32, len(s.bounds))
	for p := range all {
		all[p] = int32(p)
	}
	return all
}

// listsWithin lists who may hold a value of d, which has more than one.
func (s *Scheme) listsWithin(d *domain) []int32 {
	owners := []int32{s.fallback}
	if !d.notNull {
		owners = append(owners, s.nullOwner)
	}
	for i, v := range s.values {
		if d.holds(v, s.orders[0]) {
			owners = append(owners, s.owners[i])
		}
	}
	return owners
}

// domain is the values that the constraints leave to one column.
type domain struct {
	null, notNull bool
	low, high     edge
	except        []vector.Value // sorted
}

// edge is one end of a domain.
type edge struct {
	value          vector.Value
	set, inclusive bool
}

// admits reports whether v is on the inner side of an edge that faces outward.
func (e edge) admits(v vector.Value, outward Infinity, order types.Ordered) bool {
	if !e.set {
		return true
	}
	beyond := order.Compare(v, e.value) * int(outward)
	return beyond < 0 || beyond == 0 && e.inclusive
}

// cut places the edge among the keys that begin with prefix.
func (e edge) cut(prefix []vector.Value, outward Infinity) cut {
	if !e.set {
		return cut{prefix, outward}
	}
	if !e.inclusive {
		outward = -outward
	}
	return cut{append(slices.Clip(prefix), e.value), outward}
}

func (d *domain) narrow(c Constraint, order types.Ordered) {
	d.null = d.null || c.Test == IsNull || c.Test == 0 && c.Value.Null
	d.notNull = d.notNull || c.Test != IsNull
	if c.Test != 0 || c.Value.Null {
		return
	}
	if c.Compare == builtin.NotEqual {
		i, _ := slices.BinarySearchFunc(d.except, c.Value, order.Compare)
		d.except = slices.Insert(d.except, i, c.Value)
		return
	}
	tighter := edge{value: c.Value, set: true, inclusive: c.Compare.Accepts(0)}
	if !c.Compare.Accepts(-1) && d.low.admits(c.Value, MinValue, order) {
		d.low = tighter
	}
	if !c.Compare.Accepts(+1) && d.high.admits(c.Value, MaxValue, order) {
		d.high = tighter
	}
}

func (d *domain) holds(v vector.Value, order types.Ordered) bool {
	_, excepted := slices.BinarySearchFunc(d.except, v, order.Compare)
	return !excepted && d.low.admits(v, MinValue, order) && d.high.admits(v, MaxValue, order)
}

func (d *domain) empty(order types.Ordered) bool {
	if d.null {
		return d.notNull
	}
	return d.low.set && d.high.set && order.Compare(d.low.value, d.high.value) >= 0 && !d.holds(d.low.value, order)
}

// only returns the single value, perhaps NULL, of a domain that is not empty.
func (d *domain) only(order types.Ordered) (vector.Value, bool) {
	if d.null {
		return vector.Null, true
	}
	return d.low.value, d.low.set && d.high.set && order.Compare(d.low.value, d.high.value) == 0
}
