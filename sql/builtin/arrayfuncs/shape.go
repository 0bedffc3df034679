package arrayfuncs

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that measure, build and cut arrays without looking at their elements.

func init() {
	array, int4, ints := types.AnyArray, types.Int4, builtin.ArrayType(types.Int4)
	list, item := types.AnyCompatibleArray, types.AnyCompatible
	elements := builtin.TableOf("unnest", types.AnyElement, unnest, array).RunsOnShards().NeverFails()
	elements.Elements = true
	builtin.Register(builtin.Comparisons("array_", array, array)...)
	builtin.Register(
		builtin.Scalar("array_length", int4, measureDimension(func(d types.Dimension) int32 { return d.Length }), array, int4).RunsOnShards().NeverFails().OfShape(),
		builtin.Scalar("array_lower", int4, measureDimension(func(d types.Dimension) int32 { return d.Lower }), array, int4).RunsOnShards().NeverFails().OfShape(),
		builtin.Scalar("array_upper", int4, measureDimension(types.Dimension.Upper), array, int4).RunsOnShards().NeverFails().OfShape(),
		builtin.Scalar("array_ndims", int4, builtin.MapValues(countDimensions), array).RunsOnShards().NeverFails().OfShape(),
		builtin.Scalar("array_dims", types.Text, builtin.TextInto(appendDimensions), array).NeverFails().OfShape(),
		builtin.Scalar("cardinality", int4, builtin.MapValues(cardinality), array).RunsOnShards().NeverFails().OfShape(),
		builtin.Scalar("array_append", list, builtin.PerRow(extendArray(0)), list, item).WithOp("||").RunsOnShards().NotStrict().WithCost(50).WithInPlace(appendInPlace),
		builtin.Scalar("array_prepend", list, builtin.PerRow(extendArray(1)), item, list).WithOp("||").RunsOnShards().NotStrict().WithCost(50),
		builtin.Scalar("array_cat", list, builtin.PerRow(concatArrays), list, list).WithOp("||").RunsOnShards().NotStrict().WithCost(50).WithInPlace(concatInPlace),
		builtin.Scalar("trim_array", array, builtin.PerRow(trimArray), array, int4).WithCost(50),
		elements,
	)
	builtin.RegisterOptional(builtin.Scalar("array_fill", array, builtin.PerRow(fillArray), types.AnyElement, ints, ints).NotStrict().WithCost(50), 2)
	builtin.RegisterOptional(builtin.TableOf("generate_subscripts", int4, subscriptsOf, array, int4, types.Bool).RunsOnShards().NeverFails(), 2)
}

// dimensionOf returns dimension n, counted from 1, if the array has it.
func dimensionOf(array vector.Value, n int64) (types.Dimension, bool) {
	dimensions, _ := types.ReadShape(array)
	if n < 1 || n > int64(len(dimensions)) {
		return types.Dimension{}, false
	}
	return dimensions[n-1], true
}

func measureDimension(measure func(types.Dimension) int32) builtin.Impl {
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		d, found := dimensionOf(args[0], args[1].Word)
		return vector.Value{Word: int64(measure(d)), Null: !found}, nil
	})
}

func countDimensions(array vector.Value) vector.Value {
	dimensions, _ := types.ReadShape(array)
	return vector.Value{Word: int64(len(dimensions)), Null: len(dimensions) == 0}
}

func cardinality(array vector.Value) vector.Value {
	dimensions, _ := types.ReadShape(array)
	n := min(len(dimensions), 1)
	for _, d := range dimensions {
		n *= int(d.Length)
	}
	return vector.IntValue(int64(n))
}

func appendDimensions(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
	dimensions, _ := types.ReadShape(args[0])
	if len(dimensions) == 0 {
		return nil, builtin.ErrNullResult
	}
	return types.AppendBounds(dst, dimensions), nil
}

// maxElements bounds the arrays that a few small arguments can ask for.
const maxElements = 1 << 22

var errArrayTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", maxElements)

// newDimension checks that the subscripts from lower on stay in range.
func newDimension(lower, length int64) (types.Dimension, error) {
	switch {
	case length < 0 || length > maxElements:
		return types.Dimension{}, errArrayTooLarge
	case lower+length > math.MaxInt32:
		return types.Dimension{}, pgerr.New(pgerr.ProgramLimitExceeded, "array lower bound is too large: %d", lower)
	}
	return types.Dimension{Length: int32(length), Lower: int32(lower)}, nil
}

// pack returns the value of an array whose elements may share their bytes, and so take far more once packed.
func pack(site *builtin.Site, a types.Array) (vector.Value, error) {
	var size int64
	for _, v := range a.Elements {
		size += int64(len(v.Bytes))
	}
	if err := site.Session.Reserve(2 * size); err != nil { // it grows by being copied
		return vector.Null, err
	}
	return a.Value(), nil
}

// filledArray returns an array that holds one value everywhere.
func filledArray(dimensions []types.Dimension, v vector.Value) (types.Array, error) {
	n := min(len(dimensions), 1)
	for _, d := range dimensions {
		if n *= int(d.Length); n > maxElements || n*len(v.Bytes) > vector.MaxBytes {
			return types.Array{}, errArrayTooLarge
		}
	}
	return types.Array{Dimensions: dimensions, Elements: slices.Repeat([]vector.Value{v}, n)}, nil
}

// lengthened returns elements in the shape of a, with more of them along the first dimension.
func lengthened(a types.Array, more int32, elements ...[]vector.Value) (_ vector.Value, err error) {
	a.Dimensions[0], err = newDimension(int64(a.Dimensions[0].Lower), int64(a.Dimensions[0].Length)+int64(more))
	a.Elements = slices.Concat(elements...)
	return a.Value(), err
}

// extendArray adds an element on the side where it stands. The array is the argument at.
func extendArray(at int) builtin.RowFunc {
	return func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		switch a := builtin.ReadOrEmpty(args[at]); len(a.Dimensions) {
		case 0:
			return types.List(args[1-at : 2-at]).Value(), nil
		case 1:
			return lengthened(a, 1, args[:at], a.Elements, args[at+1:])
		}
		return vector.Null, pgerr.New(pgerr.DataException, "argument must be empty or one-dimensional array")
	}
}

func concatArrays(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	a, b := builtin.ReadOrEmpty(args[0]), builtin.ReadOrEmpty(args[1])
	switch {
	case args[1].Null || len(b.Elements) == 0 && !args[0].Null:
		return args[0], nil
	case len(a.Elements) == 0:
		return args[1], nil
	case slices.Equal(a.Dimensions[1:], b.Dimensions[1:]):
		return lengthened(a, b.Dimensions[0].Length, a.Elements, b.Elements)
	case slices.Equal(a.Dimensions[1:], b.Dimensions):
		return lengthened(a, 1, a.Elements, b.Elements)
	case slices.Equal(a.Dimensions, b.Dimensions[1:]):
		return lengthened(b, 1, a.Elements, b.Elements)
	}
	return vector.Null, builtin.ErrSubscript("cannot concatenate incompatible arrays")
}

func trimArray(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	a := types.ReadArray(args[0])
	first, _ := dimensionOf(args[0], 1)
	kept := int64(first.Length) - args[1].Word
	if kept < 0 || args[1].Word < 0 {
		return vector.Null, builtin.ErrSubscript("number of elements to trim must be between 0 and %d", first.Length)
	}
	if kept == 0 {
		return types.Array{}.Value(), nil
	}
	for i := range a.Dimensions {
		a.Dimensions[i].Lower = 1
	}
	a.Dimensions[0].Length, a.Elements = int32(kept), a.Elements[:len(a.Elements)/int(first.Length)*int(kept)]
	return a.Value(), nil
}

func fillArray(site *builtin.Site, args []vector.Value) (_ vector.Value, err error) {
	var lists [2][]vector.Value // lengths and lower bounds
	for i, arg := range args[1:] {
		a := builtin.ReadOrEmpty(arg)
		switch lists[i] = a.Elements; {
		case arg.Null:
			return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
		case len(a.Dimensions) > 1 || len(lists[i]) != len(lists[0]):
			return vector.Null, builtin.ErrSubscriptCount
		case slices.ContainsFunc(a.Elements, builtin.IsNull):
			return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "dimension values cannot be null")
		case len(a.Elements) > types.MaxDimensions:
			return vector.Null, types.ErrDimensions(len(a.Elements))
		}
	}
	dimensions := make([]types.Dimension, len(lists[0]))
	for i, length := range lists[0] {
		if dimensions[i], err = newDimension(builtin.WordOr(lists[1], i, 1), length.Word); err != nil {
			return vector.Null, err
		}
	}
	a, err := filledArray(dimensions, args[0])
	if err != nil {
		return vector.Null, err
	}
	return pack(site, a)
}

func unnest(dst []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	return site.Collect(dst, types.Elements(args[0]), len(args[0].Bytes))
}

func subscriptsOf(dst []vector.Value, _ *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	d, _ := dimensionOf(args[0], args[1].Word)
	for i := range d.Length {
		dst = append(dst, vector.IntValue(int64(d.Lower+i)))
	}
	if builtin.WordOr(args, 2, 0) != 0 {
		slices.Reverse(dst)
	}
	return dst, nil
}
