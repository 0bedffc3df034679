package routine

import (
	"slices"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// SameType reports whether what was compiled for one type serves another.
func SameType(a, b types.Type) bool {
	switch {
	case a.Collation != b.Collation:
		return false
	case a.Def == b.Def:
		return a.Mod == b.Mod
	case a.Def == nil || b.Def == nil || !a.Same(b) || a.UserDefined():
		return false
	case a.Elem != nil:
		return SameType(a.Element(), b.Element())
	}
	return slices.EqualFunc(a.Fields, b.Fields, func(a, b types.Field) bool { return a.Name == b.Name && SameType(a.Type, b.Type) })
}

// RowType is the type of a result's rows.
func RowType(columns []plan.Output) types.Type {
	fields := make([]types.Field, len(columns))
	for i, c := range columns {
		fields[i] = types.Field{Name: c.Name, Type: c.Type}
	}
	return types.RecordOf(fields)
}

// Row makes a row of type t from one value for each field.
func Row(t types.Type, values []vector.Value) vector.Value {
	var row []byte
	for i, field := range t.Fields {
		row = types.AppendField(row, field, values[i])
	}
	return vector.BytesValue(row)
}

// Fields appends the fields of a row to dst. Those of a NULL row are NULL.
func Fields(dst []vector.Value, t types.Type, row vector.Value) []vector.Value {
	if row.Null {
		for range t.Fields {
			dst = append(dst, vector.Null)
		}
		return dst
	}
	for _, v := range t.FieldsOf(row) {
		dst = append(dst, v)
	}
	return dst
}

// ValuesAt appends one row of some columns to dst.
func ValuesAt(dst []vector.Value, cols []*vector.Vector, row int32) []vector.Value {
	for _, col := range cols {
		dst = append(dst, col.Value(row))
	}
	return dst
}

// Described returns the type of a value, with the fields that it says it has if it is an anonymous row.
func Described(t types.Type, v vector.Value) types.Type {
	if !t.Is(types.Record) || t.Fields != nil || v.Null {
		return t
	}
	var fields []types.Field
	for field := range t.FieldsOf(v) {
		fields = append(fields, field)
	}
	return types.RecordOf(fields)
}

// Converter changes values from one type to another, and keeps the casts that it has compiled.
type Converter struct {
	Session Session
	casts   []cast
	param   [1]vector.Value
}

type cast struct {
	from, to types.Type
	apply    func([]vector.Value) (vector.Value, error)
}

// Convert returns a value of another type, which shares no memory with v. Rows go field by field.
func (c *Converter) Convert(v vector.Value, from, to types.Type) (_ vector.Value, err error) {
	if len(v.Bytes) >= vector.Large {
		if err := c.Session.Reserve(int64(len(v.Bytes))); err != nil {
			return v, err
		}
	}
	switch {
	case from.Def == to.Def && (from.Mod == to.Mod || to.Mod == types.NoMod):
		return v.Clone(), nil
	case v.Null && to.Domain == nil:
		return vector.Null, nil
	case from.IsRow() && to.IsRow() && !v.Null:
		from = Described(from, v)
		if v, err = c.Assemble(from.Fields, Fields(nil, from, v), to.Base()); err != nil || to.Domain == nil {
			return v, err
		}
		from = to.Base()
	case v.Null:
		from = to.Base()
	}
	i := slices.IndexFunc(c.casts, func(k cast) bool { return SameType(k.from, from) && SameType(k.to, to) })
	if i < 0 {
		e, err := c.Session.Binder().Convert(&expr.Expr{Op: expr.Param, Type: from, Location: -1}, to)
		if err != nil {
			return v, err
		}
		i, c.casts = len(c.casts), append(c.casts, cast{from, to, eval.Function(c.Session, e)})
	}
	c.param[0] = v
	v, err = c.casts[i].apply(c.param[:])
	return v.Clone(), err
}

// Assemble makes a row of type to. Missing fields are NULL, and extra ones are dropped.
func (c *Converter) Assemble(from []types.Field, values []vector.Value, to types.Type) (_ vector.Value, err error) {
	if to.Fields == nil {
		return Row(types.RecordOf(from), values), nil
	}
	var row []byte
	for i, field := range to.Fields {
		v, t := vector.Null, field.Type.Base()
		if i < len(from) {
			v, t = values[i], from[i].Type
		}
		if !SameType(t, field.Type) {
			if v, err = c.Convert(v, t, field.Type); err != nil {
				return v, err
			}
		}
		row = types.AppendField(row, field, v)
	}
	return vector.BytesValue(row), nil
}
