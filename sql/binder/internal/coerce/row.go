package coerce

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
func (c *Coercer) coerceRow(row *expr.Expr, to types.Type, context builtin.CastContext) (_ *expr.Expr, err error) {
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
		value := c.unsettle(FieldAt(source, i))
		if !typing.Castable(value.Type, field.Type, context) {
			return nil, errCannotCast(row.Type, to).
				WithDetail("Cannot cast type %s to %s in column %d.", value.Type.Plain(), field.Type.Plain(), i+1)
		}
		if fields[i], err = c.Coerce(value, field.Type, context); err != nil {
			return nil, err
		}
	}
	if row.Op == expr.Row {
		return expr.New(expr.Row, to, fields...), nil
	}
	return mapRow(row, to, fields), nil
}

// unsettle takes back the type text from a field of ROW(...) that had it only for want of another.
func (c *Coercer) unsettle(field *expr.Expr) *expr.Expr {
	literal := c.settledFields[field]
	if literal == nil {
		return field
	}
	if literal.Op == expr.Param {
		c.Names.Params.Types[literal.Index] = types.Unknown
	}
	return literal
}

// asAncestor casts a row of a table to the row type of a table that it inherits from. It returns nil if to is no such type.
func (c *Coercer) asAncestor(row *expr.Expr, to types.Type) *expr.Expr {
	if row.Type.Category != types.CategoryComposite || to.Category != types.CategoryComposite || c.Names.Resolver.Catalog == nil {
		return nil
	}
	ancestor, _ := c.Names.Resolver.TypeOwner(to.OID).(*catalog.Table)
	if ancestor == nil || !slices.ContainsFunc(c.Names.Resolver.Descendants(ancestor), func(t *catalog.Table) bool { return t.RowType == row.Type.OID }) {
		return nil
	}
	fields := make([]*expr.Expr, len(to.Fields))
	for i, field := range to.Fields {
		fields[i] = FieldAt(expr.InnerValue(row.Type).Expr(), fieldIndex(row.Type, field.Name))
	}
	return mapRow(row, to.Base(), fields)
}

// fieldIndex returns the position of a field in a row type, or -1.
func fieldIndex(t types.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == name })
}

// alignRows gives two rows that are to be compared one representation.
func (c *Coercer) alignRows(args []*expr.Expr) (err error) {
	switch left, right := args[0].Type, args[1].Type; {
	case left.Is(right):
		return typing.CheckSameFields(left, right)
	case left.Category == types.CategoryComposite:
		args[1], err = c.coerceRow(args[1], left.Base(), builtin.Implicit)
	case right.Category == types.CategoryComposite:
		args[0], err = c.coerceRow(args[0], right.Base(), builtin.Implicit)
	}
	return err
}

// WithField returns a row, which may be NULL, with one field replaced.
func WithField(row *expr.Expr, i int, value *expr.Expr) *expr.Expr {
	fields := make([]*expr.Expr, len(row.Type.Fields))
	for f := range fields {
		fields[f] = FieldAt(row, f)
	}
	fields[i] = value
	return expr.New(expr.Row, row.Type.Base(), fields...)
}

// FieldAt returns field i of a row.
func FieldAt(row *expr.Expr, i int) *expr.Expr {
	if row.Op == expr.Row {
		return row.Args[i]
	}
	e := expr.New(expr.Field, row.Type.Fields[i].Type, row)
	e.Index = i
	return e
}

// SettleField is Settle for a field of ROW(...), which a later cast of the row may still give another type.
func (c *Coercer) SettleField(field *expr.Expr) (*expr.Expr, error) {
	open := field.Type.Is(types.Unknown) && (field.Op != expr.Param || c.Names.Params.Types[field.Index].Is(types.Unknown))
	settled, err := c.Settle(field)
	if open {
		if c.settledFields == nil {
			c.settledFields = map[*expr.Expr]*expr.Expr{}
		}
		c.settledFields[settled] = field
	}
	return settled, err
}
