package binder

import (
	"regexp"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

func unknown(t types.Type) bool { return t.Is(types.Unknown) }

var namesThePresent = regexp.MustCompile(`(?i)now|today|tomorrow|yesterday`)

// coerce casts e to a type that it is castable to. A modifier of NoMod leaves e's own.
func (b *Binder) coerce(e *expr.Expr, to types.Type, context builtin.CastContext) (*expr.Expr, error) {
	var err error
	switch from := e.Type; {
	case to.Domain != nil && from.ID() == to.ID():
		return e, nil
	case to.Domain != nil:
		if e, err = b.coerce(e, to.Base(), context); err != nil {
			return nil, err
		}
		return constrain(e, to)
	case to.Is(types.Record) && from.IsRow(), to.OID == types.Record.ArrayOID && from.Elem != nil && from.Element().IsRow():
		return e, nil
	case to.IsRow() && from.Is(types.Record):
		return b.coerceRow(e, to, context)
	case unknown(from) && e.Op == expr.Param && len(b.Params.Lifted) > 0 && to.Is(types.Interval) && to.Mod != types.NoMod:
		// A parameter is read without the fields. The caller binds again, with the literals as they are.
		return nil, pgerr.Unsupported("lifting the literal of an interval with fields")
	case unknown(from) && e.Op == expr.Param && !unknown(to):
		if e = b.Params.resolve(e, to); !typing.Castable(e.Type, to, context) {
			return nil, pgerr.New(pgerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", e.Index+1).
				WithDetail("%s versus %s", e.Type, to.Plain()).At(e.Location)
		}
		if e, err = constrain(e, e.Type); err != nil {
			return nil, err
		}
		return b.coerce(e, to, context)
	case from.Is(to):
	case unknown(from) && e.Op == expr.Const:
		if e, err = b.literal(e, to); err == nil {
			e, err = constrain(e, e.Type)
		}
	case builtin.FindCast(from, to) != nil:
		if cast := builtin.FindCast(from, to); cast.Impl != nil {
			e = expr.NewCall(cast, e)
		} else {
			e = expr.New(expr.Relabel, to.Plain(), e)
		}
	case from.Elem == nil || to.Elem == nil:
		e, err = constrain(expr.New(expr.ViaText, to.Plain(), e), to.Plain())
	}
	if err != nil {
		return nil, err
	}
	switch fitted := to.Mod == types.NoMod || to.Mod == e.Type.Mod; {
	case e.Type.Is(to) && fitted:
		return e, nil
	case to.Elem != nil:
		element, err := b.coerce(expr.New(expr.Subject, e.Type.Element()), to.Element(), context)
		return expr.New(expr.MapArray, to, e, element), err
	}
	fit := expr.New(expr.Fit, to, e)
	fit.Explicit = context == builtin.Explicit
	return fit, nil
}

// literal reads a quoted literal as a value of a type.
func (b *Binder) literal(e *expr.Expr, to types.Type) (*expr.Expr, error) {
	if !to.Is(types.Interval) { // an interval's fields say what a bare number means
		to = to.Plain()
	}
	if e.Value.Null {
		return expr.NewNull(to), nil
	}
	if to.Category != types.CategoryString && namesThePresent.Match(e.Value.Bytes) {
		b.Fleeting = true
	}
	if b.view != nil && to.Category != types.CategoryString {
		v, err := b.view.literal(e.Value.Bytes, to, b.Format)
		return expr.NewConst(v, to), at(err, e.Location)
	}
	v, err := to.ParseText(e.Value.Bytes, b.Format)
	return expr.NewConst(v, to), at(err, e.Location)
}

// cast is an explicit cast.
func (b *Binder) cast(e *expr.Expr, to types.Type) (*expr.Expr, error) {
	if !typing.Castable(e.Type, to, builtin.Explicit) {
		row := b.asAncestor(e, to)
		if row == nil {
			return nil, errCannotCast(e.Type, to)
		}
		e = row
	}
	e, err := b.coerce(e, to, builtin.Explicit)
	if err == nil && !e.Type.Same(to) && to.Category != types.CategoryPseudo && to.OID != types.Record.ArrayOID {
		e = expr.New(expr.Relabel, to, e)
	}
	return e, err
}

// Assign casts e for storing in a column. what is "expression" or "default expression".
func (b *Binder) Assign(e *expr.Expr, name string, to types.Type, what string) (*expr.Expr, error) {
	if !typing.Castable(e.Type, to, builtin.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`, name, to.Plain(), what, e.Type.Plain()).
			WithHint("You will need to rewrite or cast the expression.")
	}
	assigned, err := b.coerce(e, to, builtin.Assignment)
	if err == nil && b.tracing() && unknown(e.Type) {
		b.trace.settle(e, assigned)
	}
	return assigned, err
}

// require casts the argument of a construct that takes only one type.
func (b *Binder) require(e *expr.Expr, to types.Type, construct string) (*expr.Expr, error) {
	if !typing.Castable(e.Type, to, builtin.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, to, e.Type.Plain())
	}
	return b.coerce(e, to, builtin.Assignment)
}

// settle makes text of an expression whose type is still unknown.
func (b *Binder) settle(e *expr.Expr) (*expr.Expr, error) {
	if !unknown(e.Type) {
		return e, nil
	}
	if e.Op == expr.Param {
		return b.Params.resolve(e, types.Text), nil
	}
	return b.coerce(e, types.Text, builtin.Implicit)
}

// unify casts exprs, in place, to their common type.
func (b *Binder) unify(construct string, exprs []*expr.Expr) (types.Type, error) {
	t, err := typing.Common(construct, expr.Types(exprs))
	for i := 0; i < len(exprs) && err == nil; i++ {
		exprs[i], err = b.coerce(exprs[i], t, builtin.Implicit)
	}
	return t, err
}
