package builtin

import (
	"slices"

	"github.com/tributarydb/tributary/sql/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that turn objects into rows, whose columns the query defines.

// recordsOf is the row of json_to_record or its kin. With many, the document is an array of objects.
func (r jsonReader[D]) recordsOf(name string, many bool) Function {
	f := tableOf(name, types.Record, func(dst []vector.Value, site *Site, args []vector.Value) ([]vector.Value, error) {
		switch {
		case site.Result.Fields == nil:
			return nil, pgerr.New(pgerr.FeatureNotSupported, "could not determine row type for result of %s", name)
		case args[0].Null && many:
			return dst, nil
		case args[0].Null:
			return slices.Repeat(args, len(site.Result.Fields)), nil
		}
		d, err := r.open(args[0].Bytes)
		switch {
		case err != nil:
			return nil, err
		case many && d.Kind() != jsonb.Array, !many && d.Kind() != jsonb.Object:
			return nil, errWrongKind(name, d.Kind())
		case !many:
			return r.appendRecord(dst, site, d)
		}
		for m := range d.Members() {
			if m.Value.Kind() != jsonb.Object {
				return nil, errJSONArgument("argument of %s must be an array of objects", name)
			}
			if dst, err = r.appendRecord(dst, site, m.Value); err != nil {
				return nil, err
			}
		}
		return dst, nil
	}, r.t).calledOnNull().withVolatility(Stable)
	f.Table.Defined = true
	return f
}

func (r jsonReader[D]) appendRecord(dst []vector.Value, site *Site, object D) ([]vector.Value, error) {
	for _, field := range site.Result.Fields {
		v, err := r.valueAs(site, object.Field(vector.ViewString(field.Name)), field.Type)
		if err != nil {
			return nil, err
		}
		dst = append(dst, v)
	}
	return dst, nil
}

// valueAs reads a part of a document as a value of type t.
func (r jsonReader[D]) valueAs(site *Site, d D, t types.Type) (vector.Value, error) {
	switch {
	case d == nil || d.Kind() == jsonb.Null:
		return vector.Null, nil
	case t.Is(r.t):
		return vector.BytesValue(d), nil
	case t.Is(types.JSON) || t.Is(types.JSONB):
		return t.ParseText(r.t.AppendText(nil, vector.BytesValue(d), nil), nil)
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
func (r jsonReader[D]) arrayAs(site *Site, d D, element types.Type) (_ vector.Value, err error) {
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
		a.Dimensions, level = append(a.Dimensions, types.Dimension{Length: int32(length), Lower: 1}), below
	}
	a.Elements = make([]vector.Value, len(level))
	for i := 0; i < len(level) && err == nil; i++ {
		a.Elements[i], err = r.valueAs(site, level[i], element)
	}
	return a.Value(), err
}
