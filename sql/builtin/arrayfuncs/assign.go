package arrayfuncs

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The functions behind assignment to part of an array. They have no name in SQL.
var (
	// SetElement takes the array, the new element and the subscripts.
	SetElement = &builtin.Function{Name: "array_set_element", CalledOnNull: true, Impl: builtin.PerRow(setElement), InPlace: setElementInPlace}
	// SetSlice takes the array, the new elements, and a lower and an upper bound for each dimension.
	SetSlice = &builtin.Function{Name: "array_set_slice", CalledOnNull: true, Impl: builtin.PerRow(setSlice)}
)

// OmittedBound stands for a bound of SetSlice that was left out.
const OmittedBound = math.MinInt64

var errNullSubscript = pgerr.New(pgerr.NullValueNotAllowed, "array subscript in assignment must not be null")

func setElement(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	a, subscripts := builtin.ReadOrEmpty(args[0]), args[2:]
	if slices.ContainsFunc(subscripts, builtin.IsNull) {
		return vector.Null, errNullSubscript
	}
	if len(a.Dimensions) > 0 && len(a.Dimensions) != len(subscripts) {
		return vector.Null, builtin.ErrSubscriptCount
	}
	region := make([]types.Dimension, len(subscripts))
	for i, subscript := range subscripts {
		region[i] = types.Dimension{Length: 1, Lower: int32(subscript.Word)}
	}
	return overwrite(a, region, args[1:2])
}

func setSlice(_ *builtin.Site, args []vector.Value) (_ vector.Value, err error) {
	a, bounds := builtin.ReadOrEmpty(args[0]), args[2:]
	region := slices.Clone(a.Dimensions)
	switch {
	case slices.ContainsFunc(bounds, builtin.IsNull):
		return vector.Null, errNullSubscript
	case args[1].Null:
		return a.Value(), nil
	case len(region) == 0:
		region = make([]types.Dimension, len(bounds)/2)
	case len(region) < len(bounds)/2:
		return vector.Null, builtin.ErrSubscriptCount
	}
	for i := range len(bounds) / 2 {
		ends := [2]int64{int64(region[i].Lower), int64(region[i].Upper())}
		for side := range ends {
			if bound := bounds[2*i+side].Word; bound != OmittedBound {
				ends[side] = bound
			} else if len(a.Elements) == 0 {
				return vector.Null, builtin.ErrSubscript("array slice subscript must provide both boundaries")
			}
		}
		if ends[0] > ends[1] {
			return vector.Null, builtin.ErrSubscript("upper bound cannot be less than lower bound")
		}
		if region[i], err = newDimension(ends[0], ends[1]-ends[0]+1); err != nil {
			return vector.Null, err
		}
	}
	return overwrite(a, region, types.ReadArray(args[1]).Elements)
}

// overwrite puts values in a region of a. Only an array of at most one dimension grows to hold it.
func overwrite(a types.Array, region []types.Dimension, values []vector.Value) (_ vector.Value, err error) {
	if len(a.Dimensions) <= 1 {
		if a, err = grownToHold(a, region); err != nil {
			return vector.Null, err
		}
	}
	offsets := []int{0}
	for i, d := range a.Dimensions {
		if region[i].Lower < d.Lower || region[i].Upper() > d.Upper() {
			return vector.Null, builtin.ErrSubscript("array subscript out of range")
		}
		var inner []int
		for _, offset := range offsets {
			for k := range region[i].Length {
				inner = append(inner, offset*int(d.Length)+int(region[i].Lower-d.Lower+k))
			}
		}
		offsets = inner
	}
	if len(values) < len(offsets) {
		return vector.Null, builtin.ErrSubscript("source array too small")
	}
	for i, offset := range offsets {
		a.Elements[offset] = values[i]
	}
	return a.Value(), nil
}

func grownToHold(a types.Array, region []types.Dimension) (grown types.Array, err error) {
	shape, skipped := slices.Clone(region), int64(0)
	for i, d := range region {
		lower, upper := int64(d.Lower), int64(d.Upper())
		if len(a.Dimensions) > 0 {
			old := a.Dimensions[0]
			lower, upper = min(lower, int64(old.Lower)), max(upper, int64(old.Upper()))
			skipped = int64(old.Lower) - lower
		}
		if shape[i], err = newDimension(lower, upper-lower+1); err != nil {
			return grown, err
		}
	}
	if grown, err = filledArray(shape, vector.Null); err == nil {
		copy(grown.Elements[skipped:], a.Elements)
	}
	return grown, err
}
