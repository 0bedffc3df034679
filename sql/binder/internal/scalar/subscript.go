package scalar

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
	"github.com/tributarydb/tributary/sql/vector"
)

// arrayConstructor binds ARRAY[...]. castTo is the array type that it is being cast to, or unknown.
func (b *Binder) arrayConstructor(n *pg.A_ArrayExpr, castTo types.Type, s *scope.Scope) (e *expr.Expr, err error) {
	e = expr.New(expr.Array, castTo, make([]*expr.Expr, len(n.Elements))...)
	nested := false
	for i, node := range n.Elements {
		if inner := node.GetAArrayExpr(); inner != nil {
			e.Args[i], err = b.arrayConstructor(inner, castTo, s)
		} else {
			e.Args[i], err = b.Expr(node, s)
		}
		if err != nil {
			return nil, err
		}
		nested = nested || e.Args[i].Type.Elem != nil && e.Args[i].Type.Domain == nil && (castTo.Elem == nil || castTo.Elem.Elem == nil)
	}
	if !castTo.Is(types.Unknown) {
		if !nested {
			castTo = castTo.Element()
		}
		for i := 0; i < len(e.Args) && err == nil; i++ {
			e.Args[i], err = b.Coercer.Cast(e.Args[i], castTo)
		}
		if err == nil {
			err = b.Coercer.Derive(e, e.Args)
		}
		return e, err
	}
	if len(e.Args) == 0 {
		return nil, pgerr.New(pgerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
	}
	if e.Type, err = b.Coercer.Unify("ARRAY", e.Args); err == nil && !nested {
		e.Type, err = typing.ArrayOf(e.Type)
	}
	return e, err
}

// indirection binds the subscripts and field names after an expression.
func (b *Binder) indirection(n *pg.A_Indirection, s *scope.Scope) (*expr.Expr, error) {
	e, err := b.Expr(n.Arg, s)
	if err != nil {
		return nil, err
	}
	return b.ApplySteps(e, n.Indirection, s)
}

// ApplySteps binds a chain of subscripts and field names after a bound expression.
func (b *Binder) ApplySteps(e *expr.Expr, steps []*pg.Node, s *scope.Scope) (_ *expr.Expr, err error) {
	for len(steps) > 0 && err == nil {
		var indices []*pg.A_Indices
		for ; len(steps) > 0 && steps[0].GetAIndices() != nil; steps = steps[1:] {
			indices = append(indices, steps[0].GetAIndices())
		}
		switch {
		case len(indices) > 0:
			e, err = b.Subscripts(e, indices, s)
		case steps[0].GetAStar() != nil:
			err = pgerr.New(pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`)
		default:
			e, err = b.fieldNamed(e, steps[0].GetString_().GetSval())
			steps = steps[1:]
		}
	}
	return e, err
}

// Subscripts binds the subscripts of an array, a jsonb value or a name.
func (b *Binder) Subscripts(array *expr.Expr, indices []*pg.A_Indices, s *scope.Scope) (e *expr.Expr, err error) {
	if array.Type.Is(types.JSONB) {
		return b.jsonbSubscripts(array, indices, s)
	}
	if array.Type.Is(types.Name) && len(indices) == 1 && !indices[0].IsSlice {
		return b.nameSubscript(array, indices[0].Uidx, s)
	}
	if f := builtin.Subscripting(array.Type); f != nil {
		if len(indices) > 1 || indices[0].IsSlice {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "%s allows only one subscript", array.Type.Base())
		}
		index, err := b.Typed(indices[0].Uidx, s, f.Args[1], "a subscript")
		return expr.NewCall(f, array, index), err
	}
	if array.Type.Elem == nil {
		return nil, pgerr.New(pgerr.DatatypeMismatch,
			"cannot subscript type %s because it does not support subscripting", array.Type.Plain())
	}
	if len(indices) > types.MaxDimensions {
		return nil, types.ErrDimensions(len(indices))
	}
	e = expr.New(expr.Subscript, array.Type.Element(), array)
	if slices.ContainsFunc(indices, func(index *pg.A_Indices) bool { return index.IsSlice }) {
		e.Op, e.Type = expr.Slice, array.Type.Base()
	}
	add := func(node *pg.Node, otherwise int64) {
		bound := expr.NewConst(vector.IntValue(otherwise), types.Int4)
		if node != nil && err == nil {
			bound, err = b.Typed(node, s, types.Int4, "an array subscript")
		}
		e.Args = append(e.Args, bound)
	}
	for _, index := range indices {
		if index.IsSlice {
			add(index.Lidx, math.MinInt32)
		} else if e.Op == expr.Slice {
			add(nil, 1)
		}
		add(index.Uidx, math.MaxInt32)
	}
	return e, err
}

// nameSubscript picks a character of a name, counting from 0.
func (b *Binder) nameSubscript(name *expr.Expr, index *pg.Node, s *scope.Scope) (*expr.Expr, error) {
	one := expr.NewConst(vector.IntValue(1), types.Int4)
	e, err := b.Typed(index, s, types.Int4, "an array subscript")
	if err == nil {
		e, err = b.Coercer.Operator("+", e, one)
	}
	if err == nil {
		e, err = b.Coercer.Call("substr", name, e, one)
	}
	if err != nil {
		return nil, err
	}
	return b.Coercer.Cast(e, types.Char)
}

// jsonbSubscripts binds subscripts of a jsonb value, which are a path.
func (b *Binder) jsonbSubscripts(document *expr.Expr, indices []*pg.A_Indices, s *scope.Scope) (*expr.Expr, error) {
	args := []*expr.Expr{document}
	for _, index := range indices {
		if index.IsSlice {
			return nil, pgerr.New(pgerr.DatatypeMismatch, "jsonb subscript does not support slices")
		}
		step, err := b.Settled(index.Uidx, s)
		if err != nil {
			return nil, err
		}
		if !typing.Castable(step.Type, types.Int4, builtin.Implicit) && !typing.Castable(step.Type, types.Text, builtin.Implicit) {
			return nil, pgerr.New(pgerr.DatatypeMismatch, "subscript type %s is not supported", step.Type.Plain()).
				WithHint("jsonb subscript must be coercible to either integer or text.").At(syntax.Location(index.Uidx))
		}
		if step, err = b.Coercer.Cast(step, types.Text); err != nil {
			return nil, err
		}
		args = append(args, step)
	}
	return b.Coercer.Call("jsonb_extract_path", args...)
}
