package hstore

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// conversions returns the functions between an hstore and arrays, rows, sets and JSON.
func conversions() []builtin.Function {
	text, texts := types.Text, builtin.ArrayType(types.Text)
	array := func(name, op string, f func(vector.Value) types.Array) builtin.Function {
		return builtin.Scalar(name, texts, builtin.MapValues(func(h vector.Value) vector.Value { return f(h).Value() }), Type).
			WithOp(op).NeverFails().WithCost(20)
	}
	set := func(name string, result types.Type, f func(vector.Value) types.Array) builtin.Function {
		return builtin.TableOf(name, result, func(_ []vector.Value, _ *builtin.Site, args []vector.Value) ([]vector.Value, error) {
			return f(args[0]).Elements, nil
		}, Type)
	}
	keys, values, both := parts(true, false), parts(false, true), parts(true, true)
	each := set("each", types.Record, both)
	each.Table.Columns = []types.Field{{Name: "key", Type: text}, {Name: "value", Type: text}}
	single := builtin.Scalar("hstore", Type, builtin.MapPairs(fromPair), text, text).NotStrict().NeverFails()
	populate := builtin.Scalar("populate_record", types.AnyElement, builtin.PerRow(toRow), types.AnyElement, Type).WithOp("#=").NotStrict().WithCost(100)
	populate.Populates = true
	return []builtin.Function{
		single, single.Alias("tconvert"), each, populate,
		builtin.CastOf("hstore", texts, Type, builtin.Explicit, builtin.TryValues(fromArray)),
		builtin.Scalar("hstore", Type, builtin.TryPairs(fromArrays), texts, texts).NotStrict(),
		builtin.Scalar("hstore", Type, builtin.PerRow(fromRow), types.Record).NotStrict().WithCost(100),
		array("akeys", "", keys), array("avals", "", values), set("skeys", text, keys), set("svals", text, values),
		array("hstore_to_array", "%%", both),
		array("hstore_to_matrix", "%#", func(h vector.Value) types.Array {
			a := both(h)
			if len(a.Elements) > 0 {
				a.Dimensions = []types.Dimension{{Lower: 1, Length: int32(len(a.Elements) / 2)}, {Lower: 1, Length: 2}}
			}
			return a
		}),
		builtin.CastOf("hstore_to_json", Type, types.JSON, builtin.Explicit, toJSON(false)),
		builtin.CastOf("hstore_to_jsonb", Type, types.JSONB, builtin.Explicit, toJSON(false)),
		builtin.Scalar("hstore_to_json_loose", types.JSON, toJSON(true), Type),
		builtin.Scalar("hstore_to_jsonb_loose", types.JSONB, toJSON(true), Type),
	}
}

func parts(keys, values bool) func(vector.Value) types.Array {
	return func(h vector.Value) types.Array {
		var all []vector.Value
		for key, value := range Pairs(h) {
			if keys {
				all = append(all, vector.BytesValue(key))
			}
			if values {
				all = append(all, value)
			}
		}
		return types.List(all)
	}
}

func fromPair(key, value vector.Value) vector.Value {
	if key.Null {
		return vector.Null
	}
	return build([]pair{{key.Bytes, value}})
}

func fromAlternating(items []vector.Value) (vector.Value, error) {
	var pairs []pair
	for p := range slices.Chunk(items, 2) {
		if p[0].Null {
			return vector.Null, errNullKey
		}
		pairs = append(pairs, pair{p[0].Bytes, p[1]})
	}
	return build(pairs), nil
}

func fromArray(v vector.Value) (vector.Value, error) {
	switch a := types.ReadArray(v); {
	case len(a.Dimensions) > 2:
		return vector.Null, builtin.ErrSubscriptCount
	case len(a.Dimensions) == 2 && a.Dimensions[1].Length != 2:
		return vector.Null, builtin.ErrSubscript("array must have two columns")
	case len(a.Elements)%2 != 0:
		return vector.Null, builtin.ErrSubscript("array must have even number of elements")
	default:
		return fromAlternating(a.Elements)
	}
}

func fromArrays(keyArray, valueArray vector.Value) (vector.Value, error) {
	keys, values := builtin.ReadOrEmpty(keyArray), builtin.ReadOrEmpty(valueArray)
	switch {
	case keyArray.Null:
		return vector.Null, nil
	case len(keys.Dimensions) > 1 || len(values.Dimensions) > 1:
		return vector.Null, builtin.ErrSubscriptCount
	case valueArray.Null:
		values.Elements = slices.Repeat([]vector.Value{vector.Null}, len(keys.Elements))
	case !slices.Equal(keys.Dimensions, values.Dimensions):
		return vector.Null, builtin.ErrSubscript("arrays must have same bounds")
	}
	var items []vector.Value
	for i, key := range keys.Elements {
		items = append(items, key, values.Elements[i])
	}
	return fromAlternating(items)
}

// fromRow takes a NULL row as one whose fields are NULL.
func fromRow(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	var pairs []pair
	for field, v := range site.Args[0].FieldsOf(args[0]) {
		if !v.Null {
			v = vector.BytesValue(field.Type.AppendText(nil, v, site.Session.Format()))
		}
		pairs = append(pairs, pair{[]byte(field.Name), v})
	}
	return build(pairs), nil
}

func toRow(site *builtin.Site, args []vector.Value) (_ vector.Value, err error) {
	if !site.Result.IsRow() {
		return vector.Null, pgerr.New(pgerr.DatatypeMismatch, "first argument must be a rowtype")
	} else if args[1].Null {
		return args[0], nil
	}
	var row []byte
	pairs := sorted(list(args[1]))
	for field, v := range site.Result.FieldsOf(args[0]) {
		if text, found := pairs.get([]byte(field.Name)); found && text.Null {
			v = vector.Null
		} else if found {
			if v, err = field.Type.ParseText(text.Bytes, site.Session.Format()); err != nil {
				return v, err
			}
		}
		row = types.AppendField(row, field, v)
	}
	return vector.BytesValue(row), nil
}

// toJSON makes an object of strings. If loose, what looks like a number or a boolean becomes one.
func toJSON(loose bool) builtin.Impl {
	return builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
		text, separator := []byte("{"), ""
		for key, value := range Pairs(args[0]) {
			text, separator = append(jsonb.AppendQuoted(append(text, separator...), key), ": "...), ", "
			switch {
			case value.Null:
				text = append(text, "null"...)
			case loose && value.Text() == "t":
				text = append(text, "true"...)
			case loose && value.Text() == "f":
				text = append(text, "false"...)
			case loose && jsonb.IsNumber(value.Bytes):
				text = append(text, value.Bytes...)
			default:
				text = jsonb.AppendQuoted(text, value.Bytes)
			}
		}
		return site.Result.ParseText(append(text, '}'), nil)
	})
}
