package typing

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Choose narrows the overloads of a name as PostgreSQL does. Unless one is left, the call is an error.
func Choose(functions []*builtin.Function, args []types.Type) []*builtin.Function {
	if f := Exactly(functions, args...); f != nil {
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

// Exactly returns the function that declares just these types, or nil.
func Exactly(functions []*builtin.Function, args ...types.Type) *builtin.Function {
	for _, f := range functions {
		if slices.EqualFunc(f.Args, args, types.Type.Is) {
			return f
		}
	}
	return nil
}

func matching(functions []*builtin.Function, args []types.Type) (candidates []*builtin.Function) {
	for _, f := range functions {
		if _, ok := Match(f, args); ok {
			candidates = append(candidates, f)
		}
	}
	return candidates
}

// keepBest keeps the candidates for which the most arguments pass a test.
func keepBest(candidates []*builtin.Function, args []types.Type, test func(arg, want types.Type) bool) (best []*builtin.Function) {
	most := -1
	for _, f := range candidates {
		score := 0
		for i, arg := range args {
			if !unknown(arg) && test(arg, Declared(f, i)) {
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

// byUnknownCategories reads each unknown argument as a string if any candidate does, or else in the one category that all agree on.
func byUnknownCategories(candidates []*builtin.Function, args []types.Type) []*builtin.Function {
	kept := slices.Clone(candidates)
	for i, arg := range args {
		if !unknown(arg) {
			continue
		}
		some := func(test func(types.Type) bool) bool {
			return slices.ContainsFunc(candidates, func(f *builtin.Function) bool { return test(Declared(f, i)) })
		}
		category := Declared(candidates[0], i).Category
		if some(func(t types.Type) bool { return t.Category == types.CategoryString }) {
			category = types.CategoryString
		} else if some(func(t types.Type) bool { return t.Category != category }) {
			return candidates
		}
		preferred := some(func(t types.Type) bool { return t.Category == category && t.Preferred })
		kept = slices.DeleteFunc(kept, func(f *builtin.Function) bool {
			return Declared(f, i).Category != category || preferred && !Declared(f, i).Preferred
		})
	}
	if len(kept) == 0 {
		return candidates
	}
	return kept
}

// FindOperator resolves a prefix or a binary operator.
func FindOperator(name string, args ...types.Type) (*builtin.Function, error) {
	return ChooseOperator(builtin.Operators(name), name, args...)
}

// ChooseOperator is FindOperator among some overloads.
func ChooseOperator(overloads []*builtin.Function, name string, args ...types.Type) (*builtin.Function, error) {
	if len(args) == 2 && unknown(args[0]) != unknown(args[1]) {
		known := args[1-slices.IndexFunc(args, unknown)]
		if f := Exactly(overloads, known, known); f != nil {
			return f, nil
		}
	}
	candidates := Choose(overloads, args)
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	signature := name + " " + args[len(args)-1].Plain().String()
	if len(args) == 2 {
		signature = args[0].Plain().String() + " " + signature
	}
	if len(candidates) > 1 {
		return nil, pgerr.New(pgerr.AmbiguousFunction, "operator is not unique: %s", signature).
			WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.")
	}
	return nil, pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", signature).
		WithHint("No operator matches the given name and argument types. You might need to add explicit type casts.")
}
