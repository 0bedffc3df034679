package builtin

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// These let a coordinator name the rows of this server, when it is a shard.
func init() {
	for _, t := range (Types{types.OIDType, types.TID}) {
		register(scalar(t.Name+"send", types.Bytea, perRowWith(func() rowFunc {
			var buffer []byte
			return func(_ *Site, args []vector.Value) (vector.Value, error) {
				buffer = t.AppendBinary(buffer[:0], args[0])
				return vector.Value{Bytes: buffer}, nil
			}
		}), t))
	}
	// A row keeps its id for life, so its newest version is where it always was.
	newest := func(_ *Site, args []vector.Value) (vector.Value, error) { return args[1], nil }
	register(scalar("currtid2", types.TID, perRow(newest), types.Text, types.TID).withVolatility(Stable))
}
