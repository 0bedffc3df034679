// Package hstore is the extension hstore: sets of keys, each with a value that is text or NULL.
// It is not offered as API.
package hstore

import (
	"bytes"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	extension.Register(extension.Extension{
		OID: 9030, Name: "hstore", Version: "1.8", Comment: "sets of keys with their values",
		Functions: slices.Concat(comparisons(), operators(), conversions()),
		Absent:    []string{"hstore_cmp", "hstore_hash", "hstore_hash_extended", "hstore_version_diag"},
		OperatorClasses: []index.Class{
			{Name: "btree_hstore_ops", Method: "btree", Type: Type, Default: true},
			{Name: "hash_hstore_ops", Method: "hash", Type: Type, Default: true},
			{Name: "gin_hstore_ops", Method: "gin", Type: Type, Default: true, Support: indexSupport()},
			{Name: "gist_hstore_ops", Method: "gist", Type: Type, Default: true, Support: indexSupport()},
		},
	})
}

// comparisons gives the order odd operators, since it means nothing but serves for sorting.
func comparisons() []builtin.Function {
	all := builtin.Comparisons("hstore_", Type, Type)
	for i, f := range all {
		if f.Compare != builtin.Equal && f.Compare != builtin.NotEqual {
			all[i].Op, all[i].Compare, all[i].Infallible = "#"+f.Op+"#", 0, true
		}
	}
	return all
}

func operators() []builtin.Function {
	text, texts := types.Text, builtin.ArrayType(types.Text)
	binary := func(name, op string, result, right types.Type, f func(h, other vector.Value) vector.Value) builtin.Function {
		return builtin.Scalar(name, result, builtin.MapPairs(f), Type, right).WithOp(op).NeverFails().WithCost(20)
	}
	test := func(name, op string, right types.Type, holds func(h, other vector.Value) bool) builtin.Function {
		return binary(name, op, types.Bool, right, func(h, other vector.Value) vector.Value { return vector.BoolValue(holds(h, other)) })
	}
	fetch := binary("fetchval", "->", text, text, func(h, key vector.Value) vector.Value {
		value, _ := lookUp(h, key.Bytes)
		return value
	})
	subscript := fetch.Alias("hstore_subscript")
	subscript.Subscripts, subscript.SetsPart = true, new(builtin.Scalar("hstore_assign", Type, builtin.PerRow(assign), Type, text, text).NotStrict())
	exist := test("exist", "?", text, func(h, key vector.Value) bool {
		_, found := lookUp(h, key.Bytes)
		return found
	})
	defined := test("defined", "", text, func(h, key vector.Value) bool {
		value, _ := lookUp(h, key.Bytes)
		return !value.Null
	})
	return []builtin.Function{
		fetch, subscript, exist, exist.Alias("isexists"), defined, defined.Alias("isdefined"),
		test("exists_any", "?|", texts, func(h, keys vector.Value) bool { return someKey(h, keys, true) }),
		test("exists_all", "?&", texts, func(h, keys vector.Value) bool { return !someKey(h, keys, false) }),
		test("hs_contains", "@>", Type, contains),
		test("hs_contained", "<@", Type, func(a, b vector.Value) bool { return contains(b, a) }),
		binary("hs_concat", "||", Type, Type, func(a, b vector.Value) vector.Value { return build(append(list(b), list(a)...)) }),
		builtin.Scalar("slice_array", texts, builtin.PerRow(valuesAt), Type, texts).WithOp("->").WithCost(20),
		binary("slice", "", Type, texts, func(h, keys vector.Value) vector.Value { return filterByKeys(h, keys, true) }),
		binary("delete", "-", Type, texts, func(h, keys vector.Value) vector.Value { return filterByKeys(h, keys, false) }),
		binary("delete", "-", Type, text, func(h, key vector.Value) vector.Value {
			return build(slices.DeleteFunc(list(h), func(p pair) bool { return bytes.Equal(p.key, key.Bytes) }))
		}),
		binary("delete", "-", Type, Type, func(h, other vector.Value) vector.Value {
			return build(slices.DeleteFunc(list(h), sorted(list(other)).has))
		}),
	}
}

func lookUp(h vector.Value, wanted []byte) (_ vector.Value, found bool) {
	for key, value := range Pairs(h) {
		if bytes.Equal(key, wanted) {
			return value, true
		}
	}
	return vector.Null, false
}

// sorted is the pairs of an hstore, for many look-ups.
type sorted []pair

func (s sorted) get(key []byte) (_ vector.Value, found bool) {
	i, found := slices.BinarySearchFunc(s, key, func(p pair, key []byte) int { return compareKeys(p.key, key) })
	if !found {
		return vector.Null, false
	}
	return s[i].value, true
}

func (s sorted) has(p pair) bool {
	value, found := s.get(p.key)
	return found && value.Null == p.value.Null && bytes.Equal(value.Bytes, p.value.Bytes)
}

func contains(h, part vector.Value) bool {
	pairs := sorted(list(h))
	return !slices.ContainsFunc(list(part), func(p pair) bool { return !pairs.has(p) })
}

// someKey reports whether any of an array of keys is present, or whether any is absent. NULLs do not count.
func someKey(h, keys vector.Value, present bool) bool {
	pairs := sorted(list(h))
	for key := range types.Elements(keys) {
		if _, found := pairs.get(key.Bytes); !key.Null && found == present {
			return true
		}
	}
	return false
}

func filterByKeys(h, keys vector.Value, keep bool) vector.Value {
	named := map[string]bool{}
	for key := range types.Elements(keys) {
		named[key.Text()] = named[key.Text()] || !key.Null
	}
	return build(slices.DeleteFunc(list(h), func(p pair) bool { return named[string(p.key)] != keep }))
}

func valuesAt(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	pairs, array, size := sorted(list(args[0])), types.ReadArray(args[1]), int64(0)
	for i, key := range array.Elements {
		if !key.Null {
			array.Elements[i], _ = pairs.get(key.Bytes)
			size += int64(len(array.Elements[i].Bytes))
		}
	}
	if size > vector.MaxBytes { // one long value may be asked for many times
		return vector.Null, builtin.ErrTooLong
	} else if err := site.Session.Reserve(size); err != nil {
		return vector.Null, err
	}
	return array.Value(), nil
}

func assign(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	if args[1].Null {
		return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "hstore subscript in assignment must not be null")
	}
	pairs := []pair{{args[1].Bytes, args[2]}}
	if !args[0].Null {
		pairs = append(pairs, list(args[0])...)
	}
	return build(pairs), nil
}
