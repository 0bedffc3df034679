package binder

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// declared is the type that f declares for argument i.
func declared(f *builtin.Function, i int) types.Type { return f.Args[min(i, len(f.Args)-1)] }

// bindings are what a signature's polymorphic types stand for in one call. Either may be unknown.
type bindings struct{ element, compatible types.Type }

// match reports whether f can take arguments of the given types.
func match(f *builtin.Function, args []types.Type) (bindings, bool) {
	bound := bindings{types.Unknown, types.Unknown}
	if len(args) < len(f.Args) || len(args) > len(f.Args) && !f.Variadic {
		return bound, false
	}
	var compatible []types.Type
	subtype := types.Unknown // of an anycompatiblerange, which cannot be cast
	for i, arg := range args {
		want := declared(f, i)
		wantsArray := want.Is(types.AnyArray) || want.Is(types.AnyCompatibleArray)
		switch {
		case !want.Polymorphic():
			if !castable(arg, want, builtin.Implicit) {
				return bound, false
			}
			continue
		case want.Is(types.Any):
			continue
		case unknown(arg):
		case wantsArray && arg.Elem == nil, want.Is(types.AnyNonArray) && arg.Elem != nil, want.Is(types.AnyEnum) && arg.Category != types.CategoryEnum:
			return bound, false
		case wantsArray:
			arg = arg.Element()
		case isAnyRange(want):
			i := slices.IndexFunc(types.Ranges, arg.Is)
			if i < 0 {
				return bound, false
			}
			if arg = subtypeOf(types.Ranges[i]); want.Is(types.AnyCompatibleRange) {
				if !unknown(subtype) && !subtype.Is(arg) {
					return bound, false
				}
				subtype = arg
			}
		}
		switch {
		case isAnyCompatible(want):
			compatible = append(compatible, arg)
		case unknown(bound.element):
			bound.element = arg.Plain()
		case !unknown(arg) && !arg.Is(bound.element):
			return bound, false
		case !unknown(arg) && arg.ID() != bound.element.ID():
			bound.element = arg.Base().Plain()
		}
	}
	if slices.ContainsFunc(f.Args, types.AnyEnum.Is) {
		bound.element = bound.element.Base()
		return bound, !unknown(bound.element)
	}
	common, err := commonType("", compatible)
	bound.compatible = common.Plain()
	return bound, err == nil && (unknown(subtype) || subtype.Is(common))
}

func isAnyRange(t types.Type) bool { return t.Is(types.AnyRange) || t.Is(types.AnyCompatibleRange) }

func isAnyCompatible(t types.Type) bool {
	return t.Is(types.AnyCompatible) || t.Is(types.AnyCompatibleArray) || t.Is(types.AnyCompatibleRange)
}

func subtypeOf(r types.Type) types.Type { return r.Codec.(types.RangeOf).Subtype }

// Deducible reports whether arguments of some declared types tell what a polymorphic type stands for.
func Deducible(t types.Type, from []types.Type) bool {
	return slices.ContainsFunc(from, func(input types.Type) bool {
		return input.Polymorphic() && isAnyCompatible(input) == isAnyCompatible(t) && (!isAnyRange(t) || isAnyRange(input))
	})
}

// actual replaces a polymorphic type by what it stands for.
func (bound bindings) actual(t types.Type) (types.Type, error) {
	switch {
	case !t.Polymorphic() || t.Is(types.Any):
		return t, nil
	case t.Is(types.AnyCompatible):
		return bound.compatible, nil
	case t.Is(types.AnyCompatibleArray):
		return arrayOf(bound.compatible)
	case isAnyRange(t):
		element := bound.element
		if isAnyCompatible(t) {
			element = bound.compatible
		}
		if i := slices.IndexFunc(types.Ranges, func(r types.Type) bool { return subtypeOf(r).Is(element) }); i >= 0 {
			return types.Ranges[i], nil
		}
		return t, pgerr.New(pgerr.DatatypeMismatch, "could not determine polymorphic type %s because input has type unknown", t)
	case unknown(bound.element):
		return t, pgerr.New(pgerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	case t.Is(types.AnyArray):
		return arrayOf(bound.element)
	}
	return bound.element, nil
}

// Actual replaces a polymorphic type in the signature of a call's function, such as that of an output column.
func Actual(call *expr.Expr, t types.Type) (types.Type, error) {
	bound, _ := match(call.Func, expr.Types(call.Args))
	return bound.actual(t)
}

// keepBest keeps the candidates for which the most arguments pass a test.
func keepBest(candidates []*builtin.Function, args []types.Type, test func(arg, want types.Type) bool) (best []*builtin.Function) {
	most := -1
	for _, f := range candidates {
		score := 0
		for i, arg := range args {
			if !unknown(arg) && test(arg, declared(f, i)) {
				score++
			}
		}
		if score > most {
			most, best = score, nil
		}
		if score == most {
			best = append(best, f)
		}
	}
	return best
}

func matching(functions []*builtin.Function, args []types.Type) (candidates []*builtin.Function) {
	for _, f := range functions {
		if _, ok := match(f, args); ok {
			candidates = append(candidates, f)
		}
	}
	return candidates
}

func exactly(functions []*builtin.Function, args ...types.Type) *builtin.Function {
	for _, f := range functions {
		if slices.EqualFunc(f.Args, args, types.Type.Is) {
			return f
		}
	}
	return nil
}

// choose narrows the overloads of a name as PostgreSQL does. Unless one is left, the call is an error.
func choose(functions []*builtin.Function, args []types.Type) []*builtin.Function {
	if f := exactly(functions, args...); f != nil {
		return []*builtin.Function{f}
	}
	candidates := keepBest(matching(functions, args), args, types.Type.Is)
	candidates = keepBest(candidates, args, func(arg, want types.Type) bool {
		return arg.Is(want) || want.Preferred && want.Category == arg.Category
	})
	if len(candidates) > 1 {
		candidates = byUnknownCategories(candidates, args)
	}
	known := slices.DeleteFunc(slices.Clone(args), unknown)
	if len(candidates) > 1 && len(known) > 0 && len(slices.CompactFunc(known, types.Type.Is)) == 1 {
		// All known arguments are of one type, so the unknown ones may be too.
		if last := matching(candidates, slices.Repeat(known[:1], len(args))); len(last) == 1 {
			return last
		}
	}
	return candidates
}

// byUnknownCategories reads each unknown argument as a string if any candidate does, or else in the one category that all agree on.
func byUnknownCategories(candidates []*builtin.Function, args []types.Type) []*builtin.Function {
	kept := slices.Clone(candidates)
	for i, arg := range args {
		if !unknown(arg) {
			continue
		}
		some := func(test func(types.Type) bool) bool {
			return slices.ContainsFunc(candidates, func(f *builtin.Function) bool { return test(declared(f, i)) })
		}
		category := declared(candidates[0], i).Category
		if some(func(t types.Type) bool { return t.Category == types.CategoryString }) {
			category = types.CategoryString
		} else if some(func(t types.Type) bool { return t.Category != category }) {
			return candidates
		}
		preferred := some(func(t types.Type) bool { return t.Category == category && t.Preferred })
		kept = slices.DeleteFunc(kept, func(f *builtin.Function) bool {
			return declared(f, i).Category != category || preferred && !declared(f, i).Preferred
		})
	}
	if len(kept) == 0 {
		return candidates
	}
	return kept
}

// apply calls f, which matches args, casting each to the type that it declares.
func (b *Binder) apply(f *builtin.Function, args []*expr.Expr) (*expr.Expr, error) {
	bound, _ := match(f, expr.Types(args))
	call := expr.NewCall(f, slices.Clone(args)...)
	for i, arg := range args {
		want, err := bound.actual(declared(f, i))
		if err != nil {
			return nil, err
		}
		if !want.Is(types.Any) {
			if call.Args[i], err = b.coerce(arg, want, builtin.Implicit); err != nil {
				return nil, err
			}
		}
	}
	if f.Compare != 0 || f.Aggregate != nil && (f.Name == "min" || f.Name == "max") {
		if err := checkComparable(call.Args[0].Type, call.Args[len(args)-1].Type); err != nil {
			return nil, err
		}
	}
	if f.Compare != 0 && f.Args[0].Is(types.Record) {
		if err := b.alignRows(call.Args); err != nil {
			return nil, err
		}
	}
	var err error
	call.Type, err = bound.actual(f.Result)
	return call, err
}
