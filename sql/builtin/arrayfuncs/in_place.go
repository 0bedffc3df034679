package arrayfuncs

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the InPlace forms of functions. They leave errors and changes of shape to the ordinary forms.

// canGrow reports whether a is a list with room for more elements at its end.
func canGrow(a *types.ExpandedArray, more int64) bool {
	if len(a.Dimensions) != 1 {
		return false
	}
	_, err := newDimension(int64(a.Dimensions[0].Lower), int64(a.Dimensions[0].Length)+more)
	return err == nil
}

func appendInPlace(a *types.ExpandedArray, args []vector.Value) bool {
	if !canGrow(a, 1) {
		return false
	}
	a.Append(args[0])
	return true
}

func concatInPlace(a *types.ExpandedArray, args []vector.Value) bool {
	if args[0].Null {
		return true
	}
	dimensions, items := types.ReadShape(args[0])
	if len(dimensions) != 1 || !canGrow(a, int64(dimensions[0].Length)) {
		return len(dimensions) == 0
	}
	for v := range types.Items(items) {
		a.Append(v)
	}
	return true
}

func setElementInPlace(a *types.ExpandedArray, args []vector.Value) bool {
	value, subscripts := args[0], args[1:]
	if offset, found := types.ElementOffset(a.Dimensions, subscripts); found {
		a.Replace(offset, value)
		return true
	}
	if len(subscripts) != 1 || subscripts[0].Null || len(a.Dimensions) != 1 {
		return false
	}
	more := subscripts[0].Word - int64(a.Dimensions[0].Upper())
	if more < 1 || !canGrow(a, more) {
		return false
	}
	for range more - 1 {
		a.Append(vector.Null)
	}
	a.Append(value)
	return true
}
