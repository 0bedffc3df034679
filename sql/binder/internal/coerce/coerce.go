package coerce

import (
	"regexp"

	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/trace"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// Coercer gives types to expressions that are already bound.
type Coercer struct {
	Names *resolve.Names
	// Format is how literals are read.
	Format *types.Format
	Trace  *trace.Trace
	// Load binds a stored expression, such as the constraint of a domain.
	Load func(*catalog.Expression, *catalog.Table) (*expr.Expr, error)

	// CallRoutine calls a user's function that is known to take some arguments.
	CallRoutine func(*catalog.Routine, []*expr.Expr) (*expr.Expr, error)
	// explicit has the nodes that take their collation from a COLLATE clause within them.
	explicit map[*expr.Expr]bool
	// settledFields has what the fields of ROW(...) that were made text had been before.
	settledFields map[*expr.Expr]*expr.Expr
}

var namesThePresent = regexp.MustCompile(`(?i)now|today|tomorrow|yesterday`)

// Coerce casts e to a type that it is castable to. A modifier of NoMod leaves e's own. A string keeps its collation.
func (c *Coercer) Coerce(e *expr.Expr, to types.Type, context builtin.CastContext) (*expr.Expr, error) {
	if e.IsCollate() { // the cast goes beneath it
		inner, err := c.Coerce(e.Args[0], to, context)
		if inner == e.Args[0] {
			return e, nil
		} else if err != nil || !inner.Type.Collatable() {
			return inner, err
		}
		return expr.NewCollate(inner, e.Type.Collation), nil
	}
	d := c.collationOf(e)
	if to.Collatable() && (to.Domain == nil || to.Collation.IsDefault()) {
		to.Collation = c.Names.WithDefault(to.WithCollation(e.Type.Collation)).Collation
	}
	cast, err := c.convert(e, to, context)
	if err == nil && cast != e {
		c.label(cast, d)
	}
	return cast, err
}

func (c *Coercer) convert(e *expr.Expr, to types.Type, context builtin.CastContext) (*expr.Expr, error) {
	var err error
	switch from := e.Type; {
	case to.Domain != nil && from.ID() == to.ID():
		return e, nil
	case to.Domain != nil:
		if e, err = c.Coerce(e, to.Base(), context); err != nil {
			return nil, err
		}
		return c.Constrain(e, to)
	case to.Is(types.Record) && from.IsRow(), to.OID == types.Record.ArrayOID && from.Elem != nil && from.Element().IsRow():
		return e, nil
	case to.IsRow() && from.Is(types.Record):
		return c.coerceRow(e, to, context)
	case from.Is(types.Unknown) && e.Op == expr.Param && len(c.Names.Params.Lifted) > 0 && to.Is(types.Interval) && to.Mod != types.NoMod:
		// A parameter is read without the fields. The caller binds again, with the literals as they are.
		return nil, pgerr.Unsupported("lifting the literal of an interval with fields")
	case from.Is(types.Unknown) && e.Op == expr.Param && !to.Is(types.Unknown):
		if e = c.Names.Params.Resolve(e, to); !typing.Castable(e.Type, to, context) {
			return nil, pgerr.New(pgerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", e.Index+1).
				WithDetail("%s versus %s", e.Type, to.Plain()).At(e.Location)
		}
		if e, err = c.Constrain(e, e.Type); err != nil {
			return nil, err
		}
		return c.Coerce(e, to, context)
	case from.Is(to):
	case from.Is(types.Unknown) && e.Op == expr.Const:
		if e, err = c.literal(e, to); err == nil {
			e, err = c.Constrain(e, e.Type)
		}
	case c.userCast(from, to, context) != nil:
		e, err = c.applyCast(c.userCast(from, to, context), e, to, context)
	case builtin.FindCast(from, to) != nil:
		if cast := builtin.FindCast(from, to); cast.Impl != nil {
			if e = expr.NewCall(cast, e); cast.TakesModifier {
				e.Type = to
			}
		} else {
			e = expr.New(expr.Relabel, to.Plain(), e)
		}
	case from.Elem == nil || to.Elem == nil:
		e, err = c.Constrain(expr.New(expr.ViaText, to.Plain(), e), to.Plain())
	}
	if err != nil {
		return nil, err
	}
	switch fitted := to.Mod == types.NoMod || to.Mod == e.Type.Mod; {
	case e.Type.Is(to) && fitted:
		return e, nil
	case to.Elem != nil:
		element, err := c.Coerce(expr.New(expr.Subject, e.Type.Element()), to.Element(), context)
		return expr.New(expr.MapArray, to, e, element), err
	}
	fit := expr.New(expr.Fit, to, e)
	fit.Explicit = context == builtin.Explicit
	return fit, nil
}

// literal reads a quoted literal as a value of a type.
func (c *Coercer) literal(e *expr.Expr, to types.Type) (*expr.Expr, error) {
	if !to.Is(types.Interval) { // an interval's fields say what a bare number means
		to = to.Plain()
	}
	if e.Value.Null {
		return expr.NewNull(to), nil
	}
	if to.Category != types.CategoryString && namesThePresent.Match(e.Value.Bytes) {
		c.Names.Usage.HoldsCurrentTime = true
	}
	if c.Names.Stored != nil && to.Category != types.CategoryString {
		v, err := c.Names.Stored.Literal(e.Value.Bytes, to, c.Format)
		return expr.NewConst(v, to), pgerr.At(err, e.Location)
	}
	v, err := to.ParseText(e.Value.Bytes, c.Format)
	return expr.NewConst(v, to), pgerr.At(err, e.Location)
}

// Cast is an explicit cast.
func (c *Coercer) Cast(e *expr.Expr, to types.Type) (*expr.Expr, error) {
	if !c.castable(e.Type, to, builtin.Explicit) {
		row := c.asAncestor(e, to)
		if row == nil {
			return nil, errCannotCast(e.Type, to)
		}
		e = row
	}
	e, err := c.Coerce(e, to, builtin.Explicit)
	if err == nil && !e.Type.Same(to) && to.Category != types.CategoryPseudo && to.OID != types.Record.ArrayOID {
		e = expr.New(expr.Relabel, to, e)
		c.label(e, c.collationOf(e.Args[0]))
	}
	return e, err
}

// Assign casts e for storing in a column. what is "expression" or "default expression".
func (c *Coercer) Assign(e *expr.Expr, name string, to types.Type, what string) (*expr.Expr, error) {
	if !c.castable(e.Type, to, builtin.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`, name, to.Plain(), what, e.Type.Plain()).
			WithHint("You will need to rewrite or cast the expression.")
	}
	assigned, err := c.Coerce(e, to, builtin.Assignment)
	if err == nil && c.Trace.Active() && e.Type.Is(types.Unknown) {
		c.Trace.NoteSettled(e, assigned)
	}
	return assigned, err
}

// Require casts the argument of a construct that takes only one type.
func (c *Coercer) Require(e *expr.Expr, to types.Type, construct string) (*expr.Expr, error) {
	if !c.castable(e.Type, to, builtin.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, to, e.Type.Plain())
	}
	return c.Coerce(e, to, builtin.Assignment)
}

// Settle makes text of an expression whose type is still unknown.
func (c *Coercer) Settle(e *expr.Expr) (*expr.Expr, error) {
	if !e.Type.Is(types.Unknown) {
		return e, nil
	}
	if e.Op == expr.Param {
		return c.Names.Params.Resolve(e, types.Text), nil
	}
	return c.Coerce(e, types.Text, builtin.Implicit)
}

// Unify casts exprs, in place, to their common type and collation.
func (c *Coercer) Unify(construct string, exprs []*expr.Expr) (types.Type, error) {
	t, err := typing.Common(construct, expr.Types(exprs))
	for i := 0; i < len(exprs) && err == nil; i++ {
		exprs[i], err = c.Coerce(exprs[i], t, builtin.Implicit)
	}
	if err == nil && t.Collatable() {
		t.Collation, err = c.Common(exprs...)
		for i := range exprs {
			exprs[i] = InOrderOf(exprs[i], t.Collation)
		}
	}
	return t, err
}

// Convert casts as PL/pgSQL assigns: by the assignment cast if there is one, and otherwise through text.
func (c *Coercer) Convert(e *expr.Expr, to types.Type) (_ *expr.Expr, err error) {
	if e.Type.Is(types.Unknown) && e.Op != expr.Const || !c.castable(e.Type, to, builtin.Assignment) {
		read := to.Base().Plain()
		if e, err = c.Constrain(expr.New(expr.ViaText, read, e), read); err != nil {
			return nil, err
		}
	}
	return c.Coerce(e, to, builtin.Assignment)
}
