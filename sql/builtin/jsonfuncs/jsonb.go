package jsonfuncs

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the casts and the operators that only jsonb has.

func init() {
	t, text, texts, boolean := types.JSONB, types.Text, builtin.ArrayType(types.Text), types.Bool
	builtin.Register(builtin.Comparisons("jsonb_", t, t)...)
	builtin.Register(
		builtin.CastOf("", types.JSON, t, builtin.Assignment, builtin.PerRow(builtin.ParseAsResult)).WithCost(200),
		builtin.CastOf("", t, types.JSON, builtin.Assignment, builtin.MapBytes(func(dst, v []byte) []byte { return jsonb.Value(v).AppendText(dst) })).NeverFails().WithCost(200),
		builtin.Scalar("jsonb_contains", boolean, containment(0), t, t).WithOp("@>").RunsOnShards().NeverFails().WithCost(40),
		builtin.Scalar("jsonb_contained", boolean, containment(1), t, t).WithOp("<@").RunsOnShards().NeverFails().WithCost(40),
		builtin.Scalar("jsonb_exists", boolean, builtin.PerRow(hasKey), t, text).WithOp("?").RunsOnShards().NeverFails().WithCost(15),
		builtin.Scalar("jsonb_exists_any", boolean, hasKeys(true), t, texts).WithOp("?|").RunsOnShards().NeverFails().WithCost(15),
		builtin.Scalar("jsonb_exists_all", boolean, hasKeys(false), t, texts).WithOp("?&").RunsOnShards().NeverFails().WithCost(15),
		builtin.Scalar("jsonb_concat", t, changing(concatDocuments), t, t).WithOp("||").RunsOnShards().NeverFails().WithCost(100),
		builtin.Scalar("jsonb_delete", t, changing(deleteKeys), t, text).WithOp("-").RunsOnShards().WithCost(100),
		builtin.Scalar("jsonb_delete", t, changing(deleteIndex), t, types.Int4).WithOp("-").RunsOnShards().WithCost(100),
		builtin.Scalar("", t, changing(deleteListedKeys), t, texts).WithOp("-").RunsOnShards().WithCost(100),
		builtin.Scalar("jsonb_delete_path", t, editing(jsonb.Delete, jsonb.Delete), t, texts).WithOp("#-").RunsOnShards().WithCost(100),
		builtin.Scalar("jsonb_strip_nulls", t, builtin.MapBytes(func(dst, v []byte) []byte { return append(dst, jsonb.Value(v).WithoutNulls()...) }), t).RunsOnShards().NeverFails().WithCost(100),
		builtin.Scalar("jsonb_pretty", text, builtin.TextInto(appendPretty), t).NeverFails().WithCost(100),
	)
	for _, to := range (builtin.Types{boolean, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric}) {
		builtin.Register(builtin.CastOf(to.Name, t, to, builtin.Explicit, scalarOfJSONB))
	}
	set := builtin.Scalar("jsonb_set", t, editing(jsonb.Replace, jsonb.ReplaceOrAdd), t, texts, t, boolean).RunsOnShards().WithCost(100)
	builtin.Register(set, builtin.Scalar(set.Name, t, editing(jsonb.ReplaceOrAdd, jsonb.ReplaceOrAdd), t, texts, t).RunsOnShards().WithCost(100))
	builtin.RegisterOptional(builtin.Scalar("jsonb_set_lax", t, setLeniently, t, texts, t, boolean, text).NotStrict().WithCost(100), 3)
	builtin.RegisterOptional(builtin.Scalar("jsonb_insert", t, editing(jsonb.InsertBefore, jsonb.InsertAfter), t, texts, t, boolean).RunsOnShards().WithCost(100), 3)
}

// setLeniently is jsonb_set, with a choice of what to do if the new value is NULL.
func setLeniently(site *builtin.Site) builtin.Kernel {
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		switch {
		case args[0].Null || args[1].Null || len(args) > 3 && args[3].Null:
			return vector.Null, nil
		case len(args) > 4 && args[4].Null:
			return vector.Null, errNullTreatment
		}
		edit := jsonb.Edit{Action: jsonb.ReplaceOrAdd, New: args[2].Bytes}
		if builtin.WordOr(args, 3, 1) == 0 {
			edit.Action = jsonb.Replace
		}
		switch treatment := builtin.TextOr(args, 4, "use_json_null"); {
		case !args[2].Null:
		case treatment == "use_json_null":
			edit.New = jsonb.NewNull()
		case treatment == "delete_key":
			edit.Action = jsonb.Delete
		case treatment == "return_target":
			return args[0], nil
		case treatment == "raise_exception":
			return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "JSON value must not be null")
		default:
			return vector.Null, errNullTreatment
		}
		var err error
		if edit.Path, err = flatElements(args[1]); err != nil {
			return vector.Null, err
		}
		changed, err := edit.Apply(args[0].Bytes)
		return vector.BytesValue(changed), err
	})(site)
}

var errNullTreatment = pgerr.New(pgerr.InvalidParameterValue,
	`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)

// scalarOfJSONB casts to a boolean, or to a number by way of numeric.
func scalarOfJSONB(site *builtin.Site) builtin.Kernel {
	read := builtin.TryValues(func(arg vector.Value) (vector.Value, error) {
		v, wantsBool := jsonb.Value(arg.Bytes), site.Result.Is(types.Bool)
		switch kind := v.Kind(); {
		case kind == jsonb.Bool && wantsBool:
			return vector.BoolValue(v.True()), nil
		case kind == jsonb.Number && !wantsBool:
			return v.Decimal(), nil
		}
		found := strings.Replace(v.Kind().String(), "number", "numeric", 1)
		return vector.Null, errJSONArgument("cannot cast jsonb %s to type %s", found, site.Result.SQLName)
	})(site)
	cast := builtin.FindCast(types.Numeric, site.Result)
	if cast == nil {
		return read
	}
	convert := cast.Impl(&builtin.Site{Args: cast.Args, Result: site.Result, Session: site.Session})
	numbers := []*vector.Vector{vector.New(vector.Decimal)}
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		numbers[0].Reset(out.Len())
		if err := read(numbers[0], args, rows); err != nil {
			return err
		}
		return convert(out, numbers, rows)
	}
}

func appendPretty(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	v := jsonb.Value(args[0].Bytes)
	dst, err := site.Grow(dst, int64(len(v))+indentation(v, 1))
	if err != nil {
		return nil, err
	}
	return v.AppendPretty(dst), nil
}

// indentation counts the spaces that AppendPretty puts before a value's members, which deep nesting makes most of the text.
func indentation(v jsonb.Value, depth int64) (spaces int64) {
	if v.Kind().Scalar() {
		return 0
	}
	for m := range v.Members() {
		spaces += 4*depth + indentation(m.Value, depth+1)
	}
	return spaces
}

// containment tests whether argument whole contains the other.
func containment(whole int) builtin.Impl {
	return builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
		ctx := site.Session.Context()
		found := jsonb.Value(args[whole].Bytes).Contains(ctx, args[1-whole].Bytes)
		if ctx.Err() != nil {
			return vector.Null, context.Cause(ctx)
		}
		return vector.BoolValue(found), nil
	})
}

func hasKey(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	return vector.BoolValue(jsonb.Value(args[0].Bytes).Has(args[1].Bytes)), nil
}

// hasKeys tests for some of the keys in an array, or for all.
func hasKeys(some bool) builtin.Impl {
	return builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
		for key := range types.Elements(args[1]) {
			if err := site.Interrupted(); err != nil {
				return vector.Null, err
			} else if !key.Null && jsonb.Value(args[0].Bytes).Has(key.Bytes) == some {
				return vector.BoolValue(some), nil
			}
		}
		return vector.BoolValue(!some), nil
	})
}

// changing is the Impl of a function from a document, and further arguments, to a document.
func changing(change func(jsonb.Value, []vector.Value) (jsonb.Value, error)) builtin.Impl {
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		v, err := change(args[0].Bytes, args[1:])
		return vector.BytesValue(v), err
	})
}

func concatDocuments(v jsonb.Value, args []vector.Value) (jsonb.Value, error) {
	return jsonb.Concat(v, args[0].Bytes), nil
}

var errDeleteFromScalar = errJSONArgument("cannot delete from scalar")

func deleteKeys(v jsonb.Value, keys []vector.Value) (jsonb.Value, error) {
	if v.Kind().Scalar() {
		return nil, errDeleteFromScalar
	}
	unwanted := map[string]bool{}
	for _, key := range keys {
		if !key.Null {
			unwanted[key.Text()] = true
		}
	}
	return jsonb.Build(v.Kind(), slices.DeleteFunc(slices.Collect(v.Members()), func(m jsonb.Member[jsonb.Value]) bool {
		if v.Kind() == jsonb.Object {
			return unwanted[string(m.Key)]
		} else if m.Value.Kind() != jsonb.String {
			return false
		}
		text, _ := m.Value.AppendUnquoted(nil) // cannot fail
		return unwanted[string(text)]
	})), nil
}

func deleteListedKeys(v jsonb.Value, args []vector.Value) (jsonb.Value, error) {
	keys, err := flatElements(args[0])
	if err != nil {
		return nil, err
	}
	return deleteKeys(v, keys)
}

func flatElements(array vector.Value) ([]vector.Value, error) {
	a := types.ReadArray(array)
	if len(a.Dimensions) > 1 {
		return nil, builtin.ErrSubscriptCount
	}
	return a.Elements, nil
}

func deleteIndex(v jsonb.Value, args []vector.Value) (jsonb.Value, error) {
	switch {
	case v.Kind().Scalar():
		return nil, errDeleteFromScalar
	case v.Kind() == jsonb.Object:
		return nil, errJSONArgument("cannot delete from object using integer index")
	}
	return jsonb.Edit{Action: jsonb.Delete, Path: []vector.Value{{Bytes: strconv.AppendInt(nil, args[0].Word, 10)}}}.Apply(v)
}

// editing takes a path, maybe a new value, and maybe a flag that chooses between two actions.
func editing(plain, flagged jsonb.Action) builtin.Impl {
	return changing(func(v jsonb.Value, args []vector.Value) (_ jsonb.Value, err error) {
		edit := jsonb.Edit{Action: plain}
		if edit.Path, err = flatElements(args[0]); err != nil {
			return nil, err
		}
		if len(args) > 1 {
			edit.New = args[1].Bytes
		}
		if builtin.WordOr(args, 2, 0) != 0 {
			edit.Action = flagged
		}
		return edit.Apply(v)
	})
}

// SetJSONBPart is behind assignment to subscripts of jsonb, and has no name in SQL.
// It takes the document, the new part, whether a NULL document becomes an array, and the subscripts as text.
var SetJSONBPart = &builtin.Function{Name: "jsonb_set_element", Result: types.JSONB, CalledOnNull: true, Impl: builtin.PerRow(setJSONBPart)}

func setJSONBPart(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	v, subscripts := jsonb.Value(args[0].Bytes), args[3:]
	switch {
	case slices.ContainsFunc(subscripts, builtin.IsNull):
		return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "jsonb subscript in assignment must not be null")
	case args[0].Null && args[2].True():
		v = jsonb.Build(jsonb.Array, nil)
	case args[0].Null:
		v = jsonb.Build(jsonb.Object, nil)
	}
	v, err := jsonb.Assign(v, subscripts, args[1].Bytes)
	return vector.BytesValue(v), err
}
