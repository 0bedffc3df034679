package extension

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Overload returns the one of some built-in functions that takes these types. Its text has Unicode's cases and classes.
func Overload(overloads []*builtin.Function, args ...types.Type) *builtin.Function {
	i := slices.IndexFunc(overloads, func(f *builtin.Function) bool { return slices.EqualFunc(f.Args, args, types.Type.Is) })
	return overloads[i].Under(locale.Unicode)
}

// Borrow lets a member call a built-in function at its own site. A result lasts until the next call.
func Borrow(site *builtin.Site, overloads []*builtin.Function, args ...types.Type) func(...vector.Value) (vector.Value, error) {
	return site.Caller(Overload(overloads, args...))
}
