// Package intarray is the extension of that name, which treats arrays of integers as sets and lists.
// It is not offered as API.
package intarray

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

var array = builtin.ArrayType(types.Int4)

func init() {
	elements := index.Find("gin", "array_ops", array).Support
	extension.Register(extension.Extension{
		OID: 9120, Name: "intarray", Version: "1.5", Comment: "sets and lists of integers, as arrays without NULLs",
		Functions: append(setFunctions(), listFunctions()...),
		Absent:    []string{"boolop", "rboolop", "querytree"},
		OperatorClasses: []index.Class{
			{Name: "gin__int_ops", Method: "gin", Type: array, Support: elements},
			{Name: "gist__int_ops", Method: "gist", Type: array, Default: true, Support: elements},
			{Name: "gist__intbig_ops", Method: "gist", Type: array, Support: elements},
		},
	})
}

func read(v vector.Value) (list []int64, _ error) {
	for element := range types.Elements(v) {
		if element.Null {
			return nil, pgerr.New(pgerr.NullValueNotAllowed, "array must not contain nulls")
		}
		list = append(list, element.Word)
	}
	return list, nil
}

func write(list []int64) vector.Value {
	return shaped(list, []types.Dimension{{Length: int32(len(list)), Lower: 1}})
}

func shaped(list []int64, dimensions []types.Dimension) vector.Value {
	a := types.Array{Dimensions: dimensions, Elements: make([]vector.Value, len(list))}
	for i, n := range list {
		a.Elements[i] = vector.IntValue(n)
	}
	return a.Value()
}

// rewrite is write for a function that edits its argument, which keeps its shape if it keeps its length, and otherwise its lower bound.
func rewrite(old vector.Value, list []int64) vector.Value {
	dimensions, _ := types.ReadShape(old)
	length := int32(1)
	for _, d := range dimensions {
		length *= d.Length
	}
	if dimensions = slices.Clone(dimensions); int(length) != len(list) {
		for i := range dimensions {
			dimensions[i].Length = 1
		}
		if len(list) > 0 {
			dimensions[0].Length = int32(len(list))
		}
	}
	return shaped(list, dimensions)
}

// function declares one whose first argument is an array, which it is given as a list of its own.
func function(name string, result types.Type, f func(list []int64, args []vector.Value) (vector.Value, error), others ...types.Type) builtin.Function {
	return builtin.Scalar(name, result, builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
		const bytesPerStored = 16 // a word in the list, and a value in the result
		if err := site.Session.Reserve(bytesPerStored * int64(len(args[0].Bytes)+len(args[len(args)-1].Bytes))); err != nil {
			return vector.Null, err
		}
		list, err := read(args[0])
		if err != nil {
			return vector.Null, err
		}
		return f(list, args)
	}), append(builtin.Types{array}, others...)...).WithCost(20)
}

func asSet(list []int64) []int64 {
	slices.Sort(list)
	return slices.Compact(list)
}

// filter returns the members of one set that are, or are not, in another.
func filter(a, b []int64, in bool) []int64 {
	return slices.DeleteFunc(a, func(n int64) bool { _, found := slices.BinarySearch(b, n); return found != in })
}

func setFunctions() []builtin.Function {
	ofSets := func(name, op string, result types.Type, f func(a, b []int64) vector.Value) builtin.Function {
		return function(name, result, func(a []int64, args []vector.Value) (vector.Value, error) {
			b, err := read(args[1])
			return f(asSet(a), asSet(b)), err
		}, array).WithOp(op)
	}
	return []builtin.Function{
		ofSets("_int_contains", "@>", types.Bool, func(a, b []int64) vector.Value { return vector.BoolValue(len(filter(b, a, false)) == 0) }),
		ofSets("_int_contained", "<@", types.Bool, func(a, b []int64) vector.Value { return vector.BoolValue(len(filter(a, b, false)) == 0) }),
		ofSets("_int_overlap", "&&", types.Bool, func(a, b []int64) vector.Value { return vector.BoolValue(len(filter(a, b, true)) > 0) }),
		ofSets("_int_union", "|", array, func(a, b []int64) vector.Value { return write(asSet(append(a, b...))) }),
		ofSets("_int_inter", "&", array, func(a, b []int64) vector.Value { return write(filter(a, b, true)) }),
		ofSets("intset_subtract", "-", array, func(a, b []int64) vector.Value { return write(filter(a, b, false)) }),
		function("intset_union_elem", array, func(a []int64, args []vector.Value) (vector.Value, error) {
			return write(asSet(append(a, args[1].Word))), nil
		}, types.Int4).WithOp("|"),
		builtin.Scalar("intset", array, builtin.TryValues(func(n vector.Value) (vector.Value, error) { return write([]int64{n.Word}), nil }), types.Int4),
	}
}

func listFunctions() []builtin.Function {
	return []builtin.Function{
		builtin.Scalar("icount", types.Int4, builtin.TryValues(count), array).WithOp("#"),
		function("sort", array, sorting("asc")), function("sort_asc", array, sorting("asc")), function("sort_desc", array, sorting("desc")),
		function("sort", array, func(a []int64, args []vector.Value) (vector.Value, error) { return sorting(args[1].Text())(a, args) }, types.Text),
		function("uniq", array, func(a []int64, args []vector.Value) (vector.Value, error) {
			return rewrite(args[0], slices.Compact(a)), nil
		}),
		function("idx", types.Int4, func(a []int64, args []vector.Value) (vector.Value, error) {
			return vector.IntValue(int64(slices.Index(a, args[1].Word) + 1)), nil
		}, types.Int4).WithOp("#"),
		function("subarray", array, subarray, types.Int4), function("subarray", array, subarray, types.Int4, types.Int4),
		function("intarray_push_elem", array, func(a []int64, args []vector.Value) (vector.Value, error) {
			return write(append(a, args[1].Word)), nil
		}, types.Int4).WithOp("+"),
		function("intarray_push_array", array, func(a []int64, args []vector.Value) (vector.Value, error) {
			b, err := read(args[1])
			return write(append(a, b...)), err
		}, array).WithOp("+"),
		function("intarray_del_elem", array, func(a []int64, args []vector.Value) (vector.Value, error) {
			return rewrite(args[0], slices.DeleteFunc(a, func(n int64) bool { return n == args[1].Word })), nil
		}, types.Int4).WithOp("-"),
	}
}

func count(v vector.Value) (vector.Value, error) {
	var n int64
	for range types.Elements(v) {
		n++
	}
	return vector.IntValue(n), nil
}

func sorting(direction string) func([]int64, []vector.Value) (vector.Value, error) {
	return func(list []int64, args []vector.Value) (vector.Value, error) {
		switch slices.Sort(list); {
		case strings.EqualFold(direction, "desc"):
			slices.Reverse(list)
		case !strings.EqualFold(direction, "asc") && len(list) > 1:
			return vector.Null, pgerr.New(pgerr.InvalidParameterValue, `second parameter must be "ASC" or "DESC"`)
		}
		return rewrite(args[0], list), nil
	}
}

// subarray counts a negative start from the end. A negative length is how many to leave off the end, and 0 is all.
func subarray(list []int64, args []vector.Value) (vector.Value, error) {
	size, start, length := int64(len(list)), args[1].Word, builtin.WordOr(args, 2, 0)
	if start > 0 {
		start--
	} else if start < 0 {
		start += size
	}
	end := start + length
	if length <= 0 {
		end = size + length
	}
	if start, end = max(start, 0), min(end, size); start >= end {
		return write(nil), nil
	}
	return write(list[start:end]), nil
}
