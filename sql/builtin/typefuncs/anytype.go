package typefuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that take a value of any type, and do not read it.

func init() {
	builtin.Register(
		builtin.Scalar("pg_typeof", types.Regtype, builtin.PerRow(typeOfArgument), types.Any).WithVolatility(builtin.Stable).NotStrict().NeverFails(),
		builtin.Scalar("num_nulls", types.Int4, countNulls(true), types.Any).WithVariadic().NotStrict().NeverFails(),
		builtin.Scalar("num_nonnulls", types.Int4, countNulls(false), types.Any).WithVariadic().NotStrict().NeverFails(),
	)
}

func typeOfArgument(site *builtin.Site, _ []vector.Value) (vector.Value, error) {
	return vector.IntValue(int64(site.Args[0].ID())), nil
}

func countNulls(null bool) builtin.Impl {
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (count vector.Value, _ error) {
		for _, arg := range args {
			count.Word += vector.BoolWord(arg.Null == null)
		}
		return count, nil
	})
}
