package jsonfuncs

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that read the parts of a document, for json and jsonb alike.

// document is a jsonb.Text or a jsonb.Value.
type document[D any] interface {
	~[]byte
	Kind() jsonb.Kind
	Len() int
	Index(int) D
	Field([]byte) D
	RepeatsKeys() bool
	Members() iter.Seq[jsonb.Member[D]]
	AppendUnquoted([]byte) ([]byte, error)
}

// jsonReader reads one of the two types.
type jsonReader[D document[D]] struct {
	t    types.Type
	open func([]byte) (D, error)
}

func init() {
	jsonReader[jsonb.Text]{types.JSON, jsonb.NewText}.register()
	jsonReader[jsonb.Value]{types.JSONB, func(stored []byte) (jsonb.Value, error) { return stored, nil }}.register()
	builtin.Register(builtin.Scalar("json_strip_nulls", types.JSON, builtin.TextInto(func(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
		text, err := jsonb.NewText(args[0].Bytes)
		if err != nil {
			return nil, err
		}
		return text.AppendWithoutNulls(dst), nil
	}), types.JSON))
}

func (r jsonReader[D]) register() {
	t, text, name := r.t, types.Text, r.t.Name
	field := func(_ *builtin.Site, d D, args []vector.Value) D { return d.Field(args[0].Bytes) }
	path := func(site *builtin.Site, d D, args []vector.Value) D {
		var short [8]vector.Value
		return followPath(site, d, slices.AppendSeq(short[:0], types.Elements(args[0])))
	}
	for _, form := range []struct {
		result     types.Type
		suffix, op string
	}{{t, "", ">"}, {text, "_text", ">>"}} {
		result, value := form.result, types.Field{Name: "value", Type: form.result}
		builtin.Register(
			r.extraction(name+"_object_field"+form.suffix, result, field, text).WithOp("-"+form.op).RunsOnShards(),
			r.extraction(name+"_array_element"+form.suffix, result, elementAt[D], types.Int4).WithOp("-"+form.op).RunsOnShards(),
			r.extraction("", result, path, builtin.ArrayType(text)).WithOp("#"+form.op).RunsOnShards(),
			r.extraction(name+"_extract_path"+form.suffix, result, followPath[D], text).WithVariadic().RunsOnShards(),
			r.members(name+"_each"+form.suffix, types.Record, jsonb.Object, types.Field{Name: "key", Type: text}, value),
			r.members(name+"_array_elements"+form.suffix, result, jsonb.Array, value),
		)
	}
	builtin.Register(r.recordFunctions(name)...)
	builtin.Register(
		r.members(name+"_object_keys", text, jsonb.Object),
		builtin.Scalar(name+"_array_length", types.Int4, builtin.TryValues(r.arrayLength), t).RunsOnShards(),
		builtin.Scalar(name+"_typeof", text, builtin.MapBytes(func(dst, src []byte) []byte {
			d, _ := r.open(src) // its strings are not read
			return append(dst, d.Kind().String()...)
		}), t).RunsOnShards().NeverFails(),
	)
}

func elementAt[D document[D]](_ *builtin.Site, d D, args []vector.Value) D {
	// To this operator alone, a jsonb scalar is an array of one.
	if _, stored := any(d).(jsonb.Value); stored && d.Kind().Scalar() && (args[0].Word == 0 || args[0].Word == -1) {
		return d
	}
	return d.Index(int(args[0].Word))
}

// followPath returns the last match of a path, since an object in text can have a key twice.
// It gives up if the statement must stop: each step reads all of what is left of a document in text.
func followPath[D document[D]](site *builtin.Site, d D, path []vector.Value) (found D) {
	switch {
	case len(path) == 0:
		return d
	case path[0].Null || d == nil || site.Interrupted() != nil:
		return nil
	case d.Kind() != jsonb.Object:
		if i, ok := jsonb.PathIndex(path[0].Bytes); ok {
			return followPath(site, d.Index(i), path[1:])
		}
		return nil
	}
	if !d.RepeatsKeys() {
		return followPath(site, d.Field(path[0].Bytes), path[1:])
	}
	for m := range d.Members() {
		if bytes.Equal(m.Key, path[0].Bytes) {
			if match := followPath(site, m.Value, path[1:]); match != nil {
				found = match
			}
		}
	}
	return found
}

// appendPart appends a part of a document as it is, or as text.
func appendPart[D document[D]](dst []byte, d D, result types.Type) ([]byte, error) {
	switch asText := result.Is(types.Text); {
	case d == nil || asText && d.Kind() == jsonb.Null:
		return nil, builtin.ErrNullResult
	case asText:
		return d.AppendUnquoted(dst)
	}
	return append(dst, d...), nil
}

// extraction is the row of a function that returns the part of a document that find chooses by a key.
func (r jsonReader[D]) extraction(name string, result types.Type, find func(*builtin.Site, D, []vector.Value) D, key types.Type) builtin.Function {
	f := builtin.Scalar(name, result, r.extract(find), r.t, key)
	if r.t.Is(types.JSONB) {
		return f.NeverFails().WithCost(15)
	}
	return f.WithCost(200) // json is parsed at each call, and may hold an escape, such as \u0000, that text cannot
}

func (r jsonReader[D]) extract(find func(*builtin.Site, D, []vector.Value) D) builtin.Impl {
	return builtin.TextInto(func(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
		d, err := r.open(args[0].Bytes)
		if err != nil {
			return nil, err
		}
		d = find(site, d, args[1:])
		if err := site.Interrupted(); err != nil {
			return nil, err
		}
		return appendPart(dst, d, site.Result)
	})
}

func errJSONArgument(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func (r jsonReader[D]) arrayLength(v vector.Value) (vector.Value, error) {
	d, _ := r.open(v.Bytes) // its strings are not read
	switch d.Kind() {
	case jsonb.Array:
		return vector.IntValue(int64(d.Len())), nil
	case jsonb.Object:
		return vector.Null, errJSONArgument("cannot get array length of a non-array")
	}
	return vector.Null, errJSONArgument("cannot get array length of a scalar")
}

// members is the row of a function that lists an object's keys, and the values too if it has columns.
func (r jsonReader[D]) members(name string, result types.Type, kind jsonb.Kind, columns ...types.Field) builtin.Function {
	f := builtin.TableOf(name, result, func(dst []vector.Value, _ *builtin.Site, args []vector.Value) ([]vector.Value, error) {
		d, err := r.open(args[0].Bytes)
		if err != nil {
			return nil, err
		}
		if d.Kind() != kind {
			return nil, errWrongKind(name, d.Kind())
		}
		for m := range d.Members() {
			if kind == jsonb.Object {
				dst = append(dst, vector.BytesValue(m.Key))
			}
			if len(columns) > 0 {
				part, err := appendPart(nil, m.Value, columns[len(columns)-1].Type)
				if err != nil && err != builtin.ErrNullResult {
					return nil, err
				}
				dst = append(dst, vector.Value{Bytes: part, Null: err != nil})
			}
		}
		return dst, nil
	}, r.t)
	f.Table.Columns = columns
	return f.RunsOnShards()
}

// errWrongKind refuses to list the members of a document, in each function's own words.
func errWrongKind(function string, found jsonb.Kind) error {
	what, container := "a scalar", !found.Scalar()
	if container {
		what = "an " + found.String()
	}
	switch family := strings.TrimSuffix(function, "_text"); {
	case family == "jsonb_array_elements":
		return errJSONArgument("cannot extract elements from %s", what)
	case family == "jsonb_each":
		what = "a non-object"
	case family == "json_each" && container:
		return errJSONArgument("cannot deconstruct an array as an object")
	case family == "json_each":
		return errJSONArgument("cannot deconstruct a scalar")
	case family == "json_array_elements" && container:
		what = "a non-array"
	}
	return errJSONArgument("cannot call %s on %s", function, what)
}
