package scalar

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/typing"
)

// overloads lists the server's own functions that a name may mean, and then those of extensions.
func (b *Binder) overloads(name catalog.QualifiedName, isBuiltin bool) []*builtin.Function {
	if !isBuiltin {
		return b.Names.Members(name)
	}
	return append(slices.Clip(b.Names.Overloads(name.Name)), b.Names.Members(name)...)
}

// memberCall binds the call of an extension's function. It returns nil if the call is not of one.
func (b *Binder) memberCall(name catalog.QualifiedName, isBuiltin bool, args []*expr.Expr) (*expr.Expr, error) {
	if b.Names.AbsentMember(name) {
		return nil, pgerr.Unsupported("function %s", name.Name)
	} else if b.Names.Members(name) == nil {
		return nil, nil
	}
	overloads, argTypes := b.overloads(name, isBuiltin), expr.Types(args)
	if len(args) == 1 && !argTypes[0].IsRow() && typing.Exactly(overloads, argTypes...) == nil { // a type's name is a cast
		if t, found := b.Names.UserType(name); found && typing.Castable(argTypes[0], t, builtin.Explicit) {
			return b.Coercer.Cast(args[0], t)
		}
	}
	switch chosen := typing.Choose(overloads, argTypes); {
	case !slices.ContainsFunc(chosen, func(f *builtin.Function) bool { return f.Extension != "" }):
		return nil, nil
	case len(chosen) > 1:
		return nil, coerce.ErrAmbiguousFunction(name.String(), args)
	default:
		if err := b.Names.NoteCall(name, chosen[0]); err != nil {
			return nil, err
		}
		return b.Coercer.Apply(chosen[0], args)
	}
}
