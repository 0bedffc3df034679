package coerce

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
	"github.com/tributarydb/tributary/sql/vector"
)

var castContexts = map[byte]builtin.CastContext{'i': builtin.Implicit, 'a': builtin.Assignment, 'e': builtin.Explicit}

// userCast returns the user's cast between two types if there is one for a context.
func (c *Coercer) userCast(from, to types.Type, context builtin.CastContext) *catalog.Cast {
	if cast := c.Names.Cast(from, to); cast != nil && castContexts[cast.Context] <= context {
		return cast
	}
	return nil
}

// castable is typing.Castable with the users' casts, which serve for the elements of arrays too.
func (c *Coercer) castable(from, to types.Type, context builtin.CastContext) bool {
	return typing.Castable(from, to, context) || c.userCast(from, to.Base(), context) != nil ||
		from.Elem != nil && to.Elem != nil && c.castable(from.Element(), to.Element(), context)
}

func (c *Coercer) applyCast(cast *catalog.Cast, e *expr.Expr, to types.Type, context builtin.CastContext) (*expr.Expr, error) {
	c.Names.Stored.NoteChoice(cast.Name, cast)
	if cast.Function == (catalog.StepFunction{}) {
		if e.Type.Category != types.CategoryString { // in two steps, it can be stored and read back with no catalog
			e = expr.New(expr.ViaText, types.Text, e)
		}
		return c.Constrain(expr.New(expr.ViaText, to.Plain(), e), to.Plain())
	}
	// A function may also take the modifier, and whether the cast is explicit.
	args := []*expr.Expr{e, expr.NewConst(vector.IntValue(int64(to.Mod)), types.Int4), expr.NewBool(context == builtin.Explicit)}
	count := 1
	if r := catalog.Get[*catalog.Routine](c.Names.Resolver.Catalog, cast.Function.OID); r != nil {
		count = len(r.Signature())
	}
	call, err := c.CallStep(cast.Function, args[:count])
	if err == nil && !call.Type.Is(to) {
		call = expr.New(expr.Relabel, to.Plain(), call)
	}
	return call, err
}

// CallStep calls the function of an operator or a cast.
func (c *Coercer) CallStep(f catalog.StepFunction, args []*expr.Expr) (*expr.Expr, error) {
	if f.OID == 0 {
		return c.Call(f.Name, args...)
	}
	return c.CallRoutine(catalog.Get[*catalog.Routine](c.Names.Resolver.Catalog, f.OID), args)
}

// WithImplicitCasts resolves a call. If nothing takes its arguments as they are, it tries the users' implicit casts on each.
func (c *Coercer) WithImplicitCasts(args []*expr.Expr, resolve func([]*expr.Expr) (*expr.Expr, error)) (*expr.Expr, error) {
	call, failure := resolve(args)
	names := c.Names.Resolver
	if failure == nil || names.Catalog == nil || !names.HasCasts() || !pgerr.Is(failure, pgerr.UndefinedFunction) {
		return call, failure
	}
	for _, cast := range catalog.Referrers[*catalog.Cast](names.Catalog, names.Database) {
		changed, applies := slices.Clone(args), false
		for i, arg := range args {
			if c.userCast(arg.Type, cast.Target, builtin.Implicit) == cast {
				e, err := c.applyCast(cast, arg, cast.Target, builtin.Implicit)
				if err != nil {
					return nil, err
				}
				changed[i], applies = e, true
			}
		}
		if applies {
			if call, err := resolve(changed); err == nil {
				return call, nil
			}
		}
	}
	return nil, failure
}
