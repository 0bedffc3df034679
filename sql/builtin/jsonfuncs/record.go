package jsonfuncs

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that turn objects into rows, whose type the query gives.

// recordFunctions returns json_to_record and its kin. Those that populate start from a row, their first argument.
func (r jsonReader[D]) recordFunctions(prefix string) []builtin.Function {
	one := func(name string, result types.Type, args ...types.Type) builtin.Function {
		return builtin.Scalar(name, result, builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			d, base, err := r.recordArguments(args)
			if d == nil || err != nil {
				return base, err
			}
			if d.Kind() != jsonb.Object {
				return base, errWrongKind(name, d.Kind())
			}
			return r.rowAs(site, d, site.Result, base)
		}), args...).WithCost(300)
	}
	many := func(name string, result types.Type, args ...types.Type) builtin.Function {
		return builtin.TableOf(name, result, func(dst []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
			d, base, err := r.recordArguments(args)
			if d == nil || err != nil {
				return dst, err
			}
			if d.Kind() != jsonb.Array {
				return nil, errWrongKind(name, d.Kind())
			}
			for m := range d.Members() {
				if m.Value.Kind() != jsonb.Object {
					return nil, errJSONArgument("argument of %s must be an array of objects", name)
				}
				row, err := r.rowAs(site, m.Value, site.Result, base)
				dst = append(dst, row)
				if err != nil {
					return nil, err
				}
			}
			return dst, nil
		}, args...)
	}
	functions := []builtin.Function{
		one(prefix+"_to_record", types.Record, r.t), one(prefix+"_populate_record", types.AnyElement, types.AnyElement, r.t),
		many(prefix+"_to_recordset", types.Record, r.t), many(prefix+"_populate_recordset", types.AnyElement, types.AnyElement, r.t),
	}
	for i := range functions {
		functions[i].Populates = true
		functions[i].CalledOnNull = true
		functions[i].Volatility = builtin.Stable
	}
	return functions
}

func (r jsonReader[D]) recordArguments(args []vector.Value) (d D, base vector.Value, err error) {
	base = vector.Null
	if len(args) > 1 {
		base = args[0]
	}
	if document := args[len(args)-1]; !document.Null {
		d, err = r.open(document.Bytes)
	}
	return d, base, err
}

// rowAs reads an object as a row of type t. What the object lacks comes from base.
func (r jsonReader[D]) rowAs(site *builtin.Site, object D, t types.Type, base vector.Value) (_ vector.Value, err error) {
	if !t.IsRow() {
		return base, pgerr.New(pgerr.DatatypeMismatch, "first argument of the function must be a row type")
	}
	values := slices.Repeat([]vector.Value{vector.Null}, len(t.Fields))
	if !base.Null {
		values = values[:0]
		for _, v := range t.FieldsOf(base) {
			values = append(values, v)
		}
	}
	if len(values) != len(t.Fields) {
		return base, pgerr.New(pgerr.DatatypeMismatch, "function return row and query-specified return row do not match")
	}
	var row []byte
	for i, field := range t.Fields {
		v := values[i]
		switch d := object.Field(vector.ViewString(field.Name)); {
		case d == nil:
		case field.Type.IsRow() && d.Kind() == jsonb.Object:
			v, err = r.rowAs(site, d, field.Type, v)
		default:
			v, err = r.valueAs(site, d, field.Type)
		}
		row = types.AppendField(row, field, v)
		if err != nil {
			return v, err
		}
	}
	return vector.BytesValue(row), nil
}

// valueAs reads a part of a document as a value of type t.
func (r jsonReader[D]) valueAs(site *builtin.Site, d D, t types.Type) (vector.Value, error) {
	switch {
	case d == nil || d.Kind() == jsonb.Null:
		return vector.Null, nil
	case t.Is(r.t):
		return vector.BytesValue(d), nil
	case t.Is(types.JSON) || t.Is(types.JSONB):
		return t.ParseText(r.t.AppendText(nil, vector.BytesValue(d), nil), nil)
	case t.IsRow() && d.Kind() == jsonb.Object:
		return r.rowAs(site, d, t, vector.Null)
	case t.IsRow() && d.Kind() != jsonb.String:
		return vector.Null, errWrongKind("populate_composite", d.Kind())
	case t.Elem != nil && d.Kind() != jsonb.String:
		return r.arrayAs(site, d, t.Element())
	}
	text, err := d.AppendUnquoted(nil)
	if err != nil {
		return vector.Null, err
	}
	return t.ParseText(text, site.Session.Format())
}

// arrayAs gives the array as many dimensions as its first element suggests.
func (r jsonReader[D]) arrayAs(site *builtin.Site, d D, element types.Type) (_ vector.Value, err error) {
	var a types.Array
	level := []D{d}
	for len(level) > 0 && (a.Dimensions == nil || level[0].Kind() == jsonb.Array) {
		if len(a.Dimensions) == types.MaxDimensions {
			return vector.Null, types.ErrDimensions(types.MaxDimensions + 1)
		}
		var below []D
		for _, part := range level {
			if part.Kind() != jsonb.Array {
				return vector.Null, pgerr.New(pgerr.InvalidTextRepresentation, "expected JSON array")
			}
			for m := range part.Members() {
				below = append(below, m.Value)
			}
		}
		length := level[0].Len()
		if slices.ContainsFunc(level, func(part D) bool { return part.Len() != length }) {
			return vector.Null, pgerr.New(pgerr.InvalidTextRepresentation, "malformed JSON array").
				WithDetail("Multidimensional arrays must have sub-arrays with matching dimensions.")
		}
		a.Dimensions = append(a.Dimensions, types.Dimension{Length: int32(length), Lower: 1})
		level = below
	}
	a.Elements = make([]vector.Value, len(level))
	for i := 0; i < len(level) && err == nil; i++ {
		a.Elements[i], err = r.valueAs(site, level[i], element)
	}
	return a.Value(), err
}
