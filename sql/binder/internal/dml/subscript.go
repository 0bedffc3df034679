package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/arrayfuncs"
	"github.com/tributarydb/tributary/sql/builtin/jsonfuncs"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// assignPart returns old with the element, the slice or the field that item names replaced. A nil value is DEFAULT.
func (b *Binder) assignPart(old *expr.Expr, item *pg.ResTarget, value *expr.Expr, s *scope.Scope) (*expr.Expr, error) {
	if old.Op == expr.Constrain { // a domain is checked once, when all its parts have been assigned
		old = old.Args[0].WithType(old.Type)
	}
	e, err := b.replacePart(old, item.Name, item.Indirection, value, s)
	if err != nil || old.Type.Domain == nil {
		return e, err
	}
	return b.Coercer.Constrain(e, old.Type)
}

// partValue returns what a part becomes: value itself, or with further steps, the part with some of it replaced.
func (b *Binder) partValue(part *expr.Expr, name string, steps []*pg.Node, value *expr.Expr, s *scope.Scope) (*expr.Expr, error) {
	switch {
	case len(steps) > 0:
		return b.assignPart(part, &pg.ResTarget{Name: name, Indirection: steps}, value, s)
	case value == nil:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot set an array element or a subfield to DEFAULT")
	case !typing.Castable(value.Type, part.Type, builtin.Assignment):
		return nil, pgerr.New(pgerr.DatatypeMismatch, `subscripted assignment to "%s" requires type %s but expression is of type %s`,
			name, part.Type.Plain(), value.Type.Plain()).WithHint("You will need to rewrite or cast the expression.")
	}
	return b.Coercer.Coerce(value, part.Type, builtin.Assignment)
}

func (b *Binder) replaceField(old *expr.Expr, column string, steps []*pg.Node, value *expr.Expr, s *scope.Scope) (*expr.Expr, error) {
	name := steps[0].GetString_().GetSval()
	i := b.Names.Stored.FieldIndex(old.Type, name)
	switch {
	case steps[0].GetAStar() != nil:
		return nil, pgerr.New(pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`)
	case !old.Type.IsRow():
		return nil, pgerr.New(pgerr.DatatypeMismatch,
			`cannot assign to field "%s" of column "%s" because its type %s is not a composite type`, name, column, old.Type.Plain())
	case i < 0:
		return nil, pgerr.New(pgerr.UndefinedColumn,
			`cannot assign to field "%s" of column "%s" because there is no such column in data type %s`, name, column, old.Type)
	}
	if b.Trace.Active() {
		b.Trace.WrittenFields[steps[0]] = old.Type.Fields[i].Name
	}
	value, err := b.partValue(coerce.FieldAt(old, i), name, steps[1:], value, s)
	return coerce.WithField(old, i, value), err
}

func (b *Binder) replacePart(old *expr.Expr, name string, steps []*pg.Node, value *expr.Expr, s *scope.Scope) (*expr.Expr, error) {
	var indices []*pg.A_Indices
	for ; len(steps) > 0 && steps[0].GetAIndices() != nil; steps = steps[1:] {
		indices = append(indices, steps[0].GetAIndices())
	}
	if len(indices) == 0 {
		return b.replaceField(old, name, steps, value, s)
	}
	part, err := b.Scalar.Subscripts(old, indices, s)
	if err == nil {
		value, err = b.partValue(part, name, steps, value, s)
	}
	if err != nil {
		return nil, err
	}
	if old.Type.Is(types.JSONB) {
		return assignJSONBPart(part, value), nil
	}
	if part.Op == expr.Call && part.Func.Subscripts {
		return expr.NewCall(part.Func.SetsPart, old, part.Args[1], value), nil
	}
	f, bounds := arrayfuncs.SetElement, slices.Clone(part.Args[1:])
	for i := 0; i < len(indices) && part.Op == expr.Slice; i++ {
		f = arrayfuncs.SetSlice
		if indices[i].IsSlice && indices[i].Lidx == nil {
			bounds[2*i] = expr.NewInt8(arrayfuncs.OmittedBound)
		}
		if indices[i].Uidx == nil {
			bounds[2*i+1] = expr.NewInt8(arrayfuncs.OmittedBound)
		}
	}
	return expr.New(expr.Call, old.Type.Base(), append([]*expr.Expr{old, value}, bounds...)...).WithFunc(f), nil
}

// partsOnly reports whether every item of a list that names a column names just a part of it.
func partsOnly(items []*pg.Node, column string) bool {
	return !slices.ContainsFunc(items, func(n *pg.Node) bool {
		return n.GetResTarget().Name == column && len(n.GetResTarget().Indirection) == 0
	})
}

// insertPart makes row[i] a whole array, taking over the parts of it that the row has given so far.
func (b *Binder) insertPart(in *insertion, row []*expr.Expr, i int) (err error) {
	old := expr.NewNull(in.table.Columns[in.positions[i]].Type)
	for earlier := i - 1; earlier >= 0; earlier-- {
		if in.positions[earlier] == in.positions[i] {
			old, row[earlier] = row[earlier], old
			break
		}
	}
	row[i], err = b.assignPart(old, in.stmt.Cols[i].GetResTarget(), row[i], in.scope)
	return err
}

// assignJSONBPart returns a document with the part that a call made by jsonbSubscripts reads set to value.
func assignJSONBPart(part, value *expr.Expr) *expr.Expr {
	first := part.Args[1]
	numbered := first.Op == expr.ViaText && first.Args[0].Type.Category == types.CategoryNumeric
	return expr.NewCall(jsonfuncs.SetJSONBPart, append([]*expr.Expr{part.Args[0], value, expr.NewBool(numbered)}, part.Args[1:]...)...)
}

// WithPart returns a variable's value with one element, slice or field replaced by another variable's.
func (b *Binder) WithPart(whole param.Variable, name string, steps []*pg.Node, value param.Variable) (*expr.Expr, error) {
	s, old := (&scope.Scope{}).In("a subscript of an assignment", 0), b.Names.Params.Read(whole, -1)
	part, err := b.Scalar.ApplySteps(old, steps, s)
	if err == nil {
		part, err = b.Coercer.Convert(b.Names.Params.Read(value, -1), part.Type)
	}
	if err != nil {
		return nil, err
	}
	return b.assignPart(old, &pg.ResTarget{Name: name, Indirection: steps}, part, s)
}
