package routine

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// candidate is a routine as one call would use it.
type candidate struct {
	*catalog.Routine
	// places has, for each argument of the call, the index of its parameter among the routine's Arguments.
	places []int
	// packs is set if the last arguments are the elements of a VARIADIC parameter.
	packs     bool
	ambiguous bool
}

// CallArguments is what a call gives.
type CallArguments struct {
	Values []*expr.Expr
	// Names are those of the last values, if they are given by name.
	Names []string
	// Spread says that the last value is the whole array of a VARIADIC parameter.
	Spread bool
}

// VariadicElement is the type of each argument that a VARIADIC parameter takes.
func VariadicElement(variadic types.Type) types.Type {
	switch {
	case variadic.Is(types.AnyArray):
		return types.AnyElement
	case variadic.Is(types.AnyCompatibleArray):
		return types.AnyCompatible
	}
	return variadic.Element()
}

// fit matches a call's arguments, of which the last may have names, with a routine's parameters. It returns the types that they need.
func fit(r *catalog.Routine, given CallArguments) (c *candidate, wanted []types.Type) {
	count, names := len(given.Values), given.Names
	params, positional := r.Arguments(), count-len(names)
	c = &candidate{Routine: r}
	variadic := !given.Spread && len(params) > 0 && params[len(params)-1].Mode == catalog.Variadic
	for i := range count {
		place := i
		if i >= positional {
			place = slices.IndexFunc(params, func(p catalog.Parameter) bool { return p.Name == names[i-positional] })
			if place < positional || variadic {
				return nil, nil
			}
		}
		switch last := len(params) - 1; {
		case variadic && place >= last:
			c.places, c.packs = append(c.places, last), true
			wanted = append(wanted, VariadicElement(params[last].Type))
		case place > last:
			return nil, nil
		default:
			c.places = append(c.places, place)
			wanted = append(wanted, params[place].Type)
		}
	}
	for place, p := range params {
		if p.Default == nil && !slices.Contains(c.places, place) {
			return nil, nil
		}
	}
	return c, wanted
}

// shapesOf adds to some built-in functions one of the shape in which each routine would take the arguments.
// Of two with one shape the earlier wins, unless they are in one schema: then the one that packs none does.
func shapesOf(routines []*catalog.Routine, builtins []*builtin.Function, given CallArguments,
) ([]*builtin.Function, map[*builtin.Function]*candidate) {
	overloads, candidates := slices.Clone(builtins), map[*builtin.Function]*candidate{}
	for _, r := range routines {
		c, wanted := fit(r, given)
		if c == nil {
			continue
		}
		i := slices.IndexFunc(overloads, func(f *builtin.Function) bool { return slices.EqualFunc(f.Args, wanted, types.Type.Same) })
		if i < 0 {
			f := &builtin.Function{Args: wanted, Result: types.Void}
			overloads, candidates[f] = append(overloads, f), c
		} else if rival := candidates[overloads[i]]; rival != nil && rival.Scope == r.Scope && rival.OID != r.OID {
			if rival.packs == c.packs {
				rival.ambiguous = true
			} else if rival.packs {
				candidates[overloads[i]] = c
			}
		}
	}
	return overloads, candidates
}

// RoutineCall resolves a call among some routines and the built-in functions of its name.
// It returns nil if the call is of a built-in one, or of none.
func (b *Binder) RoutineCall(name catalog.QualifiedName, routines []*catalog.Routine, builtins []*builtin.Function, given CallArguments,
) (*expr.Expr, *catalog.Routine, error) {
	args := given.Values
	overloads, candidates := shapesOf(routines, builtins, given)
	// Only here can two overloads differ by a domain alone.
	argTypes := expr.Types(args)
	chosen := slices.DeleteFunc(slices.Clone(overloads), func(f *builtin.Function) bool {
		return !slices.EqualFunc(f.Args, argTypes, func(a, b types.Type) bool { return a.ID() == b.ID() })
	})
	if len(chosen) == 0 {
		slices.SortStableFunc(overloads, func(f, g *builtin.Function) int { return cmp.Compare(countDomains(f), countDomains(g)) })
		chosen = typing.Choose(overloads, argTypes)
	}
	if len(chosen) == 0 || len(chosen) == 1 && candidates[chosen[0]] == nil {
		return nil, nil, nil
	}
	c := candidates[chosen[0]]
	if len(chosen) > 1 || c.ambiguous {
		return nil, nil, coerce.ErrAmbiguousFunction(name.String(), args)
	}
	if b.Names.Stored != nil && b.Names.Stored.Recording {
		b.Names.Stored.Routines = append(b.Names.Stored.Routines, catalog.ViewRoutine{Name: name.String(), OID: c.OID})
	}
	if b.Names.Stored == nil || b.Names.Stored.Recording {
		if err := b.Names.Resolver.CheckSchemaOf(name); err != nil {
			return nil, nil, err
		}
	}
	if c.Kind == catalog.Aggregate {
		b.Names.Need(b.Names.Resolver.Role, c.OID, catalog.Execute)
	}
	b.Names.Usage.Called = append(b.Names.Usage.Called, c.OID)
	call, err := b.applyRoutine(c, chosen[0], args)
	return call, c.Routine, err
}

func countDomains(f *builtin.Function) int {
	return len(slices.DeleteFunc(slices.Clone(f.Args), func(t types.Type) bool { return !coerce.IsDomain(t) }))
}
