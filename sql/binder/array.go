package binder

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// array binds ARRAY[...]. castTo is the array type that it is being cast to, or unknown.
func (b *Binder) array(n *pg.A_ArrayExpr, castTo types.Type, s *scope) (e *expr.Expr, err error) {
	e = expr.New(expr.Array, castTo, make([]*expr.Expr, len(n.Elements))...)
	nested := false
	for i, node := range n.Elements {
		if inner := node.GetAArrayExpr(); inner != nil {
			e.Args[i], err = b.array(inner, castTo, s)
		} else {
			e.Args[i], err = b.expr(node, s)
		}
		if err != nil {
			return nil, err
		}
		nested = nested || e.Args[i].Type.Elem != nil
	}
	if !unknown(castTo) {
		if !nested {
			castTo = castTo.Element()
		}
		for i := 0; i < len(e.Args) && err == nil; i++ {
			e.Args[i], err = b.cast(e.Args[i], castTo)
		}
		return e, err
	}
	if len(e.Args) == 0 {
		return nil, pgerr.New(pgerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
	}
	if e.Type, err = b.unify("ARRAY", e.Args); err == nil && !nested {
		e.Type, err = arrayOf(e.Type)
	}
	return e, err
}

// indirection binds the subscripts and field names after an expression.
func (b *Binder) indirection(n *pg.A_Indirection, s *scope) (*expr.Expr, error) {
	e, err := b.expr(n.Arg, s)
	if err != nil {
		return nil, err
	}
	var indices []*pg.A_Indices
	for _, node := range n.Indirection {
		if node.GetAIndices() == nil {
			return nil, pgerr.Unsupported("selecting a field of a row")
		}
		indices = append(indices, node.GetAIndices())
	}
	return b.subscripts(e, indices, s)
}

func (b *Binder) subscripts(array *expr.Expr, indices []*pg.A_Indices, s *scope) (e *expr.Expr, err error) {
	if array.Type.Elem == nil {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", array.Type.Plain())
	}
	if len(indices) > types.MaxDimensions {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", len(indices), types.MaxDimensions)
	}
	e = expr.New(expr.Subscript, array.Type.Element(), array)
	if slices.ContainsFunc(indices, func(index *pg.A_Indices) bool { return index.IsSlice }) {
		e.Op, e.Type = expr.Slice, array.Type
	}
	add := func(node *pg.Node, otherwise int64) {
		bound := expr.NewConst(vector.IntValue(otherwise), types.Int4)
		if node != nil && err == nil {
			bound, err = b.typed(node, s, types.Int4, "an array subscript")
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
