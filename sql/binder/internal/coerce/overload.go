package coerce

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// Signature spells a call by the types of its arguments, for messages.
func Signature(name string, args []*expr.Expr) string {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.Type.Plain().String()
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}

// ErrNoFunction refuses a call that no overload fits.
func ErrNoFunction(name string, args []*expr.Expr) error {
	if builtin.Absent(name) {
		return pgerr.Unsupported("function %s", name)
	}
	return pgerr.New(pgerr.UndefinedFunction, "function %s does not exist", Signature(name, args)).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

// Call resolves a built-in function of any kind.
func (c *Coercer) Call(name string, args ...*expr.Expr) (*expr.Expr, error) {
	overloads, argTypes := c.Names.Overloads(name), expr.Types(args)
	// A type's name is a cast, where no function is an exact match and none is needed.
	if t, ok := types.ByName(name); ok && len(args) == 1 && !args[0].Type.IsRow() && typing.Exactly(overloads, argTypes...) == nil {
		cast := builtin.FindCast(args[0].Type, t)
		if (cast == nil || cast.Impl == nil || cast.Name == "") && typing.Castable(args[0].Type, t, builtin.Explicit) {
			return c.Cast(args[0], t)
		}
	}
	switch candidates := typing.Choose(overloads, argTypes); len(candidates) {
	case 0:
		return nil, ErrNoFunction(name, args)
	case 1:
		return c.Apply(candidates[0], args)
	}
	return nil, ErrAmbiguousFunction(name, args)
}

// ErrAmbiguousFunction refuses a call that several overloads fit equally well.
func ErrAmbiguousFunction(name string, args []*expr.Expr) error {
	return pgerr.New(pgerr.AmbiguousFunction, "function %s is not unique", Signature(name, args)).
		WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
}

// VariadicCall resolves a call whose last argument is marked VARIADIC.
func (c *Coercer) VariadicCall(name string, args []*expr.Expr) (*expr.Expr, error) {
	last := len(args) - 1
	for _, f := range builtin.Named(name) {
		if builtin.Spreading(f) == nil || len(f.Args) != len(args) {
			continue
		}
		signature := *f
		if repeated := f.Args[last]; !repeated.Is(types.Any) {
			array, _ := types.ArrayOf(repeated)
			signature.Args = append(slices.Clone(f.Args[:last]), array)
		} else if args[last].Type.Elem == nil {
			return nil, pgerr.New(pgerr.DatatypeMismatch, "VARIADIC argument must be an array")
		}
		if _, ok := typing.Match(&signature, expr.Types(args)); ok {
			call, err := c.Apply(&signature, args)
			if err != nil {
				return nil, err
			}
			return call.WithFunc(builtin.Spreading(f)), nil
		}
	}
	return nil, ErrNoFunction(name, args)
}

// Operator resolves a prefix or a binary operator, and casts its operands.
func (c *Coercer) Operator(name string, args ...*expr.Expr) (*expr.Expr, error) {
	return c.WithImplicitCasts(args, func(args []*expr.Expr) (*expr.Expr, error) { return c.operator(name, args) })
}

func (c *Coercer) operator(name string, args []*expr.Expr) (*expr.Expr, error) {
	overloads, qualified := c.Names.Operators(name)
	f, err := typing.ChooseOperator(overloads, name, expr.Types(args)...)
	if err == nil {
		err = c.Names.NoteCall(qualified, f)
	}
	if err != nil {
		return nil, err
	}
	return c.Apply(f, args)
}

// CompareRows applies an operator to two rows of one length, or to two values.
func (c *Coercer) CompareRows(name string, left, right []*expr.Expr) (*expr.Expr, error) {
	if len(left) == 0 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot compare rows of zero length")
	}
	first, err := c.Operator(name, left[0], right[0])
	if err != nil || len(left) == 1 {
		return first, err
	}
	rest, err := c.CompareRows(name, left[1:], right[1:])
	if err != nil {
		return nil, err
	}
	switch first.Comparison() {
	case 0:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", name)
	case builtin.Equal:
		return expr.Join(expr.And, first, rest), nil
	case builtin.NotEqual:
		return expr.Join(expr.Or, first, rest), nil
	}
	if slices.ContainsFunc(first.Args, func(e *expr.Expr) bool { return e.Volatile() && !e.Fixed() }) {
		return nil, pgerr.Unsupported("ordering rows by a volatile field other than the last")
	}
	// As "a <= x AND (a < x OR the rest)", which an index on a can serve. A NULL in a or x must give NULL.
	strict, err := c.Operator(strings.TrimSuffix(name, "="), first.Args...)
	if err != nil {
		return nil, err
	}
	inclusive, err := c.Operator(strings.TrimSuffix(name, "=")+"=", first.Args...)
	if err != nil {
		return nil, err
	}
	tied := expr.Join(expr.And, inclusive, rest)
	return expr.Join(expr.And, inclusive, expr.Join(expr.Or, strict, tied)), nil
}

// Apply calls f, which matches args, casting each to the type that it declares.
func (c *Coercer) Apply(f *builtin.Function, args []*expr.Expr) (*expr.Expr, error) {
	bound, _ := typing.Match(f, expr.Types(args))
	call := expr.NewCall(f, slices.Clone(args)...)
	for i, arg := range args {
		want, err := bound.Actual(typing.Declared(f, i))
		if err != nil {
			return nil, err
		}
		if !want.Is(types.Any) {
			if call.Args[i], err = c.Coerce(arg, want, builtin.Implicit); err != nil {
				return nil, err
			}
		}
	}
	if byFields := builtin.ByFields(f); byFields != nil && call.Args[0].Type.Is(call.Args[1].Type) &&
		call.Args[0].Type.Category == types.CategoryComposite && call.Args[0].Type.Order() == nil {
		call.Func = byFields
	} else if f.Compare != 0 || f.Aggregate != nil && f.Aggregate.Extreme != 0 {
		if err := typing.CheckComparable(call.Args[0].Type, call.Args[len(args)-1].Type); err != nil {
			return nil, err
		}
	}
	if f.Compare != 0 && f.Args[0].Is(types.Record) {
		if err := c.alignRows(call.Args); err != nil {
			return nil, err
		}
	}
	var err error
	if call.Type, err = bound.Actual(f.Result); err != nil {
		return nil, err
	}
	return call, c.collateCall(call)
}
