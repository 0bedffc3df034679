package syscat

import (
	"strings"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	function("pg_column_size(any) int4", columnSize)
	function("oidvectortypes(oidvector) text", func(c call) (vector.Value, error) {
		return vector.StringValue(strings.Join(convert(types.ReadArray(c.args[0]).Elements, func(id vector.Value) string {
			if name, found := ObjectName(c, types.Regtype, oid(id.Word)); found {
				return name
			}
			return "???"
		}), ", ")), nil
	})
}

// columnSize is that of the type if it has one, and otherwise that of the value before any compression, with a length word.
func columnSize(c call) (vector.Value, error) {
	const lengthWord = 4
	t, v := c.site.Args[0], c.args[0]
	if t.Size > 0 {
		return vector.IntValue(int64(t.Size)), nil
	} else if t.Kind != vector.Bytes {
		v.Bytes = t.AppendBinary(nil, v)
	}
	return vector.IntValue(int64(len(v.Bytes) + lengthWord)), nil
}
