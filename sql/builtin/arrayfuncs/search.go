package arrayfuncs

import (
	"slices"
	"sort"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that compare the elements of arrays.

func init() {
	array, list, item := types.AnyArray, types.AnyCompatibleArray, types.AnyCompatible
	builtin.Register(
		builtin.Scalar("width_bucket", types.Int4, builtin.PerRow(bucketAmong), item, list).WithCost(50),
		// These three fail only for an element type without equality, which no row's value decides.
		builtin.Scalar("arraycontains", types.Bool, matchElements(0, false), array, array).WithOp("@>").RunsOnShards().NeverFails().WithCost(50),
		builtin.Scalar("arraycontained", types.Bool, matchElements(1, false), array, array).WithOp("<@").RunsOnShards().NeverFails().WithCost(50),
		builtin.Scalar("arrayoverlap", types.Bool, matchElements(1, true), array, array).WithOp("&&").RunsOnShards().NeverFails().WithCost(50),
		builtin.Scalar("array_positions", builtin.ArrayType(types.Int4), searching(positionsIn), list, item).NotStrict().WithCost(50),
		builtin.Scalar("array_remove", list, searching(removeElements), list, item).RunsOnShards().NotStrict().WithCost(50),
		builtin.Scalar("array_replace", list, searching(replaceElements), list, item, item).NotStrict().WithCost(50),
	)
	builtin.RegisterOptional(builtin.Scalar("array_position", types.Int4, searching(positionIn), list, item, types.Int4).RunsOnShards().NotStrict().WithCost(50), 2)
}

// withElementOrder is the Impl of a function that needs the order of the elements of its first argument.
func withElementOrder(newFunc func(types.Ordered) builtin.RowFunc) builtin.Impl {
	return func(site *builtin.Site) builtin.Kernel {
		element := site.Args[0].Element()
		if order := element.Order(); order != nil {
			return builtin.PerRow(newFunc(order))(site)
		}
		return func(*vector.Vector, []*vector.Vector, []int32) error {
			return pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", element)
		}
	}
}

// matchElements tests whether argument whole holds all the elements of the other, or with some, any of them.
func matchElements(whole int, some bool) builtin.Impl {
	return withElementOrder(func(order types.Ordered) builtin.RowFunc {
		var held, sought []vector.Value
		return func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
			held, sought = slices.DeleteFunc(types.AppendElements(held[:0], args[whole]), builtin.IsNull), types.AppendElements(sought[:0], args[1-whole])
			const fewSought = 4 // for which a sort would cost more than it saves
			if len(sought) > fewSought {
				slices.SortFunc(held, order.Compare)
			}
			for _, v := range sought {
				found := false
				if !v.Null && len(sought) > fewSought {
					_, found = slices.BinarySearchFunc(held, v, order.Compare)
				} else if !v.Null {
					found = slices.ContainsFunc(held, func(own vector.Value) bool { return order.Compare(own, v) == 0 })
				}
				if found == some {
					return vector.BoolValue(some), nil
				}
			}
			return vector.BoolValue(!some), nil
		}
	})
}

// searching is the Impl of a function that looks in an array for its second argument, which may be NULL.
func searching(f func(site *builtin.Site, a types.Array, sought func(vector.Value) bool, args []vector.Value) (vector.Value, error)) builtin.Impl {
	return withElementOrder(func(order types.Ordered) builtin.RowFunc {
		return func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			if args[0].Null {
				return vector.Null, nil
			}
			return f(site, types.ReadArray(args[0]), func(v vector.Value) bool {
				return v.Null == args[1].Null && (v.Null || order.Compare(v, args[1]) == 0)
			}, args)
		}
	})
}

var errSearchDimensions = pgerr.Unsupported("searching for elements in multidimensional arrays")

func positionIn(_ *builtin.Site, a types.Array, sought func(vector.Value) bool, args []vector.Value) (vector.Value, error) {
	if len(a.Dimensions) > 1 {
		return vector.Null, errSearchDimensions
	}
	for i, v := range a.Elements {
		if len(args) > 2 && args[2].Null {
			return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "initial position must not be null")
		}
		if at := int64(a.Dimensions[0].Lower) + int64(i); at >= builtin.WordOr(args, 2, at) && sought(v) {
			return vector.IntValue(at), nil
		}
	}
	return vector.Null, nil
}

func positionsIn(_ *builtin.Site, a types.Array, sought func(vector.Value) bool, _ []vector.Value) (vector.Value, error) {
	if len(a.Dimensions) > 1 {
		return vector.Null, errSearchDimensions
	}
	var found []vector.Value
	for i, v := range a.Elements {
		if sought(v) {
			found = append(found, vector.IntValue(int64(a.Dimensions[0].Lower)+int64(i)))
		}
	}
	return types.List(found).Value(), nil
}

func removeElements(_ *builtin.Site, a types.Array, sought func(vector.Value) bool, _ []vector.Value) (vector.Value, error) {
	if len(a.Dimensions) > 1 {
		return vector.Null, pgerr.Unsupported("removing elements from multidimensional arrays")
	}
	if a.Elements = slices.DeleteFunc(a.Elements, sought); len(a.Elements) > 0 {
		a.Dimensions[0].Length = int32(len(a.Elements))
	}
	return a.Value(), nil
}

func replaceElements(site *builtin.Site, a types.Array, sought func(vector.Value) bool, args []vector.Value) (vector.Value, error) {
	added := 0
	for i, v := range a.Elements {
		if sought(v) {
			a.Elements[i], added = args[2], added+len(args[2].Bytes)
		}
	}
	if added > vector.MaxBytes {
		return vector.Null, builtin.ErrTooLong
	}
	return pack(site, a)
}

// bucketAmong counts the thresholds, which are in ascending order, that a value has reached.
func bucketAmong(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	a, order := types.ReadArray(args[1]), site.Args[0].Order()
	switch {
	case len(a.Dimensions) > 1:
		return vector.Null, builtin.ErrSubscript("thresholds must be one-dimensional array")
	case slices.ContainsFunc(a.Elements, builtin.IsNull):
		return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "thresholds array must not contain NULLs")
	case order == nil:
		return vector.Null, pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", site.Args[0])
	}
	return vector.IntValue(int64(sort.Search(len(a.Elements), func(i int) bool { return order.Compare(args[0], a.Elements[i]) < 0 }))), nil
}
