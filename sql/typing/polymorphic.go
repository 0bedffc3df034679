package typing

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Declared is the type that f declares for argument i.
func Declared(f *builtin.Function, i int) types.Type { return f.Args[min(i, len(f.Args)-1)] }

// Bindings are what a signature's polymorphic types stand for in one call. Either may be unknown.
type Bindings struct{ element, compatible types.Type }

// Match reports whether f can take arguments of the given types.
func Match(f *builtin.Function, args []types.Type) (Bindings, bool) {
	bound := Bindings{types.Unknown, types.Unknown}
	if len(args) < len(f.Args) || len(args) > len(f.Args) && !f.Variadic {
		return bound, false
	}
	var compatible []types.Type
	subtype := types.Unknown // of an anycompatiblerange, which cannot be cast
	for i, arg := range args {
		want := Declared(f, i)
		if !want.Polymorphic() && !Castable(arg, want, builtin.Implicit) {
			return bound, false
		}
		if !want.Polymorphic() || want.Is(types.Any) {
			continue
		}
		element, ok := elementFor(want, arg)
		if !ok {
			return bound, false
		}
		if want.Is(types.AnyCompatibleRange) && !unknown(element) {
			if !unknown(subtype) && !subtype.Is(element) {
				return bound, false
			}
			subtype = element
		}
		if isAnyCompatible(want) {
			compatible = append(compatible, element)
		} else if !bound.bindElement(element) {
			return bound, false
		}
	}
	if slices.ContainsFunc(f.Args, types.AnyEnum.Is) {
		bound.element = bound.element.Base()
		return bound, !unknown(bound.element)
	}
	common, err := Common("", compatible)
	bound.compatible = common.Plain()
	return bound, err == nil && (unknown(subtype) || subtype.Is(common))
}

// elementFor returns the element type that an argument implies for a polymorphic type, if it has the right shape.
func elementFor(want, arg types.Type) (_ types.Type, ok bool) {
	switch {
	case unknown(arg):
	case want.Is(types.AnyArray), want.Is(types.AnyCompatibleArray):
		if arg.Elem == nil {
			return arg, false
		}
		return arg.Element(), true
	case want.Is(types.AnyNonArray):
		return arg, arg.Elem == nil
	case want.Is(types.AnyEnum):
		return arg, arg.Category == types.CategoryEnum
	case isAnyRange(want):
		i := slices.IndexFunc(types.Ranges, arg.Is)
		if i < 0 {
			return arg, false
		}
		return subtypeOf(types.Ranges[i]), true
	}
	return arg, true
}

// bindElement reports whether anyelement can stand for t as well. Different domains meet in their base type.
func (bound *Bindings) bindElement(t types.Type) bool {
	switch {
	case unknown(bound.element):
		bound.element = t.Plain()
	case unknown(t):
	case !t.Is(bound.element):
		return false
	case t.ID() != bound.element.ID():
		bound.element = t.Base().Plain()
	}
	return true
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

// Actual replaces a polymorphic type by what it stands for.
func (bound Bindings) Actual(t types.Type) (types.Type, error) {
	switch {
	case !t.Polymorphic() || t.Is(types.Any):
		return t, nil
	case t.Is(types.AnyCompatible):
		return bound.compatible, nil
	case t.Is(types.AnyCompatibleArray):
		return ArrayOf(bound.compatible)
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
		return ArrayOf(bound.element)
	}
	return bound.element, nil
}

// ActualIn replaces a polymorphic type in the signature of a call's function, such as that of an output column.
func ActualIn(call *expr.Expr, t types.Type) (types.Type, error) {
	bound, _ := Match(call.Func, expr.Types(call.Args))
	return bound.Actual(t)
}
