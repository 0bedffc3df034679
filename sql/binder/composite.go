package binder

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// mapRow makes a row of type t from another, unless that is NULL. fields read the other as the InnerValue.
func mapRow(row *expr.Expr, t types.Type, fields []*expr.Expr) *expr.Expr {
	e := expr.New(expr.MapRow, t, row)
	e.Inner = []*expr.Expr{expr.New(expr.Row, t, fields...)}
	return e
}

func errCannotCast(from, to types.Type) *pgerr.Error {
	return pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", from.Plain(), to.Plain())
}

// coerceRow casts a row, field by field, to a named row type.
func (b *Binder) coerceRow(row *expr.Expr, to types.Type, context builtin.CastContext) (_ *expr.Expr, err error) {
	switch from := row.Type; {
	case from.Fields == nil:
		return nil, errCannotCast(from, to)
	case len(from.Fields) < len(to.Fields):
		return nil, errCannotCast(from, to).WithDetail("Input has too few columns.")
	case len(from.Fields) > len(to.Fields):
		return nil, errCannotCast(from, to).WithDetail("Input has too many columns.")
	}
	source := row
	if row.Op != expr.Row {
		source = expr.InnerValue(row.Type).Expr()
	}
	fields := make([]*expr.Expr, len(to.Fields))
	for i, field := range to.Fields {
		value := b.unsettle(fieldAt(source, i))
		if !typing.Castable(value.Type, field.Type, context) {
			return nil, errCannotCast(row.Type, to).
				WithDetail("Cannot cast type %s to %s in column %d.", value.Type.Plain(), field.Type.Plain(), i+1)
		}
		if fields[i], err = b.coerce(value, field.Type, context); err != nil {
			return nil, err
		}
	}
	if row.Op == expr.Row {
		return expr.New(expr.Row, to, fields...), nil
	}
	return mapRow(row, to, fields), nil
}

// unsettle takes back the type text from a field of ROW(...) that had it only for want of another.
func (b *Binder) unsettle(field *expr.Expr) *expr.Expr {
	literal := b.settledFields[field]
	if literal == nil {
		return field
	}
	if literal.Op == expr.Param {
		b.Params.Types[literal.Index] = types.Unknown
	}
	return literal
}

// asAncestor casts a row of a table to the row type of a table that it inherits from. It returns nil if to is no such type.
func (b *Binder) asAncestor(row *expr.Expr, to types.Type) *expr.Expr {
	if row.Type.Category != types.CategoryComposite || to.Category != types.CategoryComposite || b.Resolver.Catalog == nil {
		return nil
	}
	ancestor, _ := b.Resolver.TypeOwner(to.OID).(*catalog.Table)
	if ancestor == nil || !slices.ContainsFunc(b.Resolver.Descendants(ancestor), func(t *catalog.Table) bool { return t.RowType == row.Type.OID }) {
		return nil
	}
	fields := make([]*expr.Expr, len(to.Fields))
	for i, field := range to.Fields {
		fields[i] = fieldAt(expr.InnerValue(row.Type).Expr(), fieldIndex(row.Type, field.Name))
	}
	return mapRow(row, to.Base(), fields)
}

func fieldIndex(t types.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == name })
}

// alignRows gives two rows that are to be compared one representation.
func (b *Binder) alignRows(args []*expr.Expr) (err error) {
	switch left, right := args[0].Type, args[1].Type; {
	case left.Is(right):
		return typing.CheckSameFields(left, right)
	case left.Category == types.CategoryComposite:
		args[1], err = b.coerceRow(args[1], left.Base(), builtin.Implicit)
	case right.Category == types.CategoryComposite:
		args[0], err = b.coerceRow(args[0], right.Base(), builtin.Implicit)
	}
	return err
}

// withField returns a row, which may be NULL, with one field replaced.
func withField(row *expr.Expr, i int, value *expr.Expr) *expr.Expr {
	fields := make([]*expr.Expr, len(row.Type.Fields))
	for f := range fields {
		fields[f] = fieldAt(row, f)
	}
	fields[i] = value
	return expr.New(expr.Row, row.Type.Base(), fields...)
}
