package rangefuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	for _, t := range types.Ranges {
		r := ranges{t.Codec.(types.RangeOf), t}
		builtin.Register(builtin.Comparisons("range_", t, t)...)
		builtin.RegisterOptional(builtin.Scalar(t.Name, t, builtin.PerRow(r.construct), r.Subtype, r.Subtype, types.Text).NotStrict().WithCost(15), 2)
		r.registerParts()
		r.registerTests()
		r.registerSetOperations()
	}
}

// ranges has the functions of one range type.
type ranges struct {
	types.RangeOf
	t types.Type
}

func (r ranges) construct(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	switch flags := builtin.TextOr(args, 2, "[)"); {
	case len(args) > 2 && args[2].Null:
		return vector.Null, pgerr.New(pgerr.DataException, "range constructor flags argument must not be null")
	case flags != "[)" && flags != "[]" && flags != "()" && flags != "(]":
		return vector.Null, pgerr.New(pgerr.SyntaxError, "invalid range bound flags").
			WithHint(`Valid values are "[]", "[)", "(]", and "()".`)
	default:
		return r.Checked(types.NewRange(args[0], args[1], flags[0] == '[', flags[1] == ']'))
	}
}

func (r ranges) registerParts() {
	part := func(name string, result types.Type, ofEmpty vector.Value, get func(types.Range) vector.Value) {
		builtin.Register(builtin.Scalar(name, result, builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
			if a := types.ReadRange(args[0]); !a.Empty {
				return get(a), nil
			}
			return ofEmpty, nil
		}), r.t).RunsOnShards().NeverFails().WithCost(15))
	}
	test := func(name string, holds func(types.Range) bool) {
		part(name, types.Bool, vector.BoolValue(name == "isempty"), func(a types.Range) vector.Value { return vector.BoolValue(holds(a)) })
	}
	part("lower", r.Subtype, vector.Null, func(a types.Range) vector.Value { return a.Lower.Value })
	part("upper", r.Subtype, vector.Null, func(a types.Range) vector.Value { return a.Upper.Value })
	test("isempty", func(types.Range) bool { return false })
	test("lower_inf", func(a types.Range) bool { return a.Lower.Value.Null })
	test("upper_inf", func(a types.Range) bool { return a.Upper.Value.Null })
	test("lower_inc", func(a types.Range) bool { return !a.Lower.Value.Null && !a.Lower.After })
	test("upper_inc", func(a types.Range) bool { return !a.Upper.Value.Null && a.Upper.After })
}

func (r ranges) notAfter(a, b types.Bound) bool { return r.CompareBounds(a, b) <= 0 }

func (r ranges) contains(a, b types.Range) bool {
	return b.Empty || !a.Empty && r.notAfter(a.Lower, b.Lower) && r.notAfter(b.Upper, a.Upper)
}

func (r ranges) overlap(a, b types.Range) bool {
	return !a.Empty && !b.Empty && !r.notAfter(a.Upper, b.Lower) && !r.notAfter(b.Upper, a.Lower)
}

func (r ranges) adjacent(a, b types.Range) bool {
	return r.CompareBounds(a.Upper, b.Lower) == 0 || r.CompareBounds(b.Upper, a.Lower) == 0
}

func (r ranges) registerTests() {
	// An argument of the subtype counts as the range of just that value.
	read := func(site *builtin.Site, args []vector.Value, i int) types.Range {
		if site.Args[i].Is(r.t) {
			return types.ReadRange(args[i])
		}
		return types.NewRange(args[i], args[i], true, true)
	}
	test := func(name, op string, left, right types.Type, holds func(a, b types.Range) bool) {
		builtin.Register(builtin.Scalar(name, types.Bool, builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			return vector.BoolValue(holds(read(site, args, 0), read(site, args, 1))), nil
		}), left, right).WithOp(op).RunsOnShards().NeverFails().WithCost(15))
	}
	position := func(name, op string, holds func(a, b types.Range) bool) {
		test(name, op, r.t, r.t, func(a, b types.Range) bool { return !a.Empty && !b.Empty && holds(a, b) })
	}
	within := func(a, b types.Range) bool { return r.contains(b, a) }
	test("range_contains", "@>", r.t, r.t, r.contains)
	test("range_contains_elem", "@>", r.t, r.Subtype, r.contains)
	test("range_contained_by", "<@", r.t, r.t, within)
	test("elem_contained_by_range", "<@", r.Subtype, r.t, within)
	position("range_overlaps", "&&", r.overlap)
	position("range_adjacent", "-|-", r.adjacent)
	position("range_before", "<<", func(a, b types.Range) bool { return r.notAfter(a.Upper, b.Lower) })
	position("range_after", ">>", func(a, b types.Range) bool { return r.notAfter(b.Upper, a.Lower) })
	position("range_overleft", "&<", func(a, b types.Range) bool { return r.notAfter(a.Upper, b.Upper) })
	position("range_overright", "&>", func(a, b types.Range) bool { return r.notAfter(b.Lower, a.Lower) })
}

func (r ranges) merge(a, b types.Range) (types.Range, error) {
	if a.Empty {
		return b, nil
	}
	if !b.Empty && r.notAfter(b.Lower, a.Lower) {
		a.Lower = b.Lower
	}
	if !b.Empty && r.notAfter(a.Upper, b.Upper) {
		a.Upper = b.Upper
	}
	return a, nil
}

func (r ranges) union(a, b types.Range) (types.Range, error) {
	if !a.Empty && !b.Empty && !r.overlap(a, b) && !r.adjacent(a, b) {
		return a, pgerr.New(pgerr.DataException, "result of range union would not be contiguous")
	}
	return r.merge(a, b)
}

func (r ranges) intersect(a, b types.Range) (types.Range, error) {
	if a.Empty = !r.overlap(a, b); !a.Empty && !r.notAfter(b.Lower, a.Lower) {
		a.Lower = b.Lower
	}
	if !a.Empty && !r.notAfter(a.Upper, b.Upper) {
		a.Upper = b.Upper
	}
	return a, nil
}

func (r ranges) minus(a, b types.Range) (types.Range, error) {
	switch {
	case !r.overlap(a, b):
	case r.notAfter(b.Lower, a.Lower):
		a.Lower = b.Upper
	case r.notAfter(a.Upper, b.Upper):
		a.Upper = b.Lower
	default:
		return a, pgerr.New(pgerr.DataException, "result of range difference would not be contiguous")
	}
	return a, nil
}

func (r ranges) registerSetOperations() {
	add := func(name, op string, combine func(a, b types.Range) (types.Range, error)) {
		builtin.Register(builtin.Scalar(name, r.t, builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
			result, err := combine(types.ReadRange(args[0]), types.ReadRange(args[1]))
			if err != nil {
				return vector.Null, err
			}
			return r.Value(result)
		}), r.t, r.t).WithOp(op).RunsOnShards().WithCost(15))
	}
	add("range_merge", "", r.merge)
	add("range_union", "+", r.union)
	add("range_intersect", "*", r.intersect)
	add("range_minus", "-", r.minus)
}
