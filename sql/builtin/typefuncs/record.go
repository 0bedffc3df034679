package typefuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	builtin.Register(builtin.Comparisons("record_", types.Record, types.Record)...)
	builtin.Register(
		builtin.Scalar("record_image_eq", types.Bool, builtin.PerRow(sameImage), types.Record, types.Record),
		builtin.Scalar("record_is_null", types.Bool, allFields(true), types.Record).NotStrict().NeverFails(),
		builtin.Scalar("record_is_not_null", types.Bool, allFields(false), types.Record).NotStrict().NeverFails(),
	)
}

// allFields tests whether every field of a row is NULL, or whether none is.
func allFields(null bool) builtin.Impl {
	return builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
		if args[0].Null {
			return vector.BoolValue(null), nil
		}
		for _, v := range site.Args[0].FieldsOf(args[0]) {
			if v.Null != null {
				return vector.BoolValue(false), nil
			}
		}
		return vector.BoolValue(true), nil
	})
}

func sameImage(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	return vector.BoolValue(site.Args[0].SameImage(args[0], site.Args[1], args[1])), nil
}
