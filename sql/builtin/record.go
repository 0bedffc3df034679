package builtin

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	register(comparisons("record_", types.Record, types.Record)...)
	register(
		scalar("record_is_null", types.Bool, allFields(true), types.Record).calledOnNull(),
		scalar("record_is_not_null", types.Bool, allFields(false), types.Record).calledOnNull(),
	)
}

// allFields tests whether every field of a row is NULL, or whether none is.
func allFields(null bool) Impl {
	return mapValues(func(row vector.Value) vector.Value {
		for _, v := range types.FieldsOf(row) {
			if v.Null != null {
				return vector.BoolValue(false)
			}
		}
		return vector.BoolValue(null || !row.Null)
	})
}
