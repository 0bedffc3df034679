package catalogs

import (
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineFunction("pg_column_size(any) int4", columnSize)
	syscat.DefineFunction("oidvectortypes(oidvector) text", func(c syscat.Call) (vector.Value, error) {
		return vector.StringValue(strings.Join(syscat.Convert(types.ReadArray(c.Args[0]).Elements, func(id vector.Value) string {
			if name, found := ObjectName(c, types.Regtype, types.OID(id.Word)); found {
				return name
			}
			return "???"
		}), ", ")), nil
	})
}

// columnSize is that of the type if it has one, and otherwise that of the value before any compression, with a length word.
func columnSize(c syscat.Call) (vector.Value, error) {
	const lengthWord = 4
	t, v := c.Site.Args[0], c.Args[0]
	if t.Size > 0 {
		return vector.IntValue(int64(t.Size)), nil
	} else if t.Kind != vector.Bytes {
		v.Bytes = t.AppendBinary(nil, v)
	}
	return vector.IntValue(int64(len(v.Bytes) + lengthWord)), nil
}
