package arrayfuncs

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	add := func(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
		return types.AppendItem(dst, args[0]), nil
	}
	builtin.Register(
		builtin.Collecting("array_agg", types.AnyArray, add, listItems, types.AnyNonArray).RunsOnShards().NeverFails(),
		builtin.Collecting("array_agg", types.AnyArray, add, stackItems, types.AnyArray).RunsOnShards(),
	)
}

func listItems(site *builtin.Site, items []byte) (vector.Value, error) {
	values, err := site.Collect(nil, types.Items(items), len(items))
	return types.List(values).Value(), err
}

func stackItems(_ *builtin.Site, items []byte) (vector.Value, error) {
	parts := slices.Collect(types.Items(items))
	if slices.ContainsFunc(parts, builtin.IsNull) {
		return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays")
	}
	if cardinality(parts[0]).Word == 0 {
		return vector.Null, builtin.ErrSubscript("cannot accumulate empty arrays")
	}
	stacked, err := types.Stack(parts)
	if pgerr.Is(err, pgerr.ArraySubscriptError) {
		err = builtin.ErrSubscript("cannot accumulate arrays of different dimensionality")
	}
	return stacked.Value(), err
}
