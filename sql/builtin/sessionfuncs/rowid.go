package sessionfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// These let a coordinator name the rows of this server, when it is a shard.
func init() {
	for _, t := range (builtin.Types{types.OIDType, types.TID}) {
		builtin.Register(builtin.Scalar(t.Name+"send", types.Bytea, builtin.PerRowWith(func() builtin.RowFunc {
			var buffer []byte
			return func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
				buffer = t.AppendBinary(buffer[:0], args[0])
				return vector.Value{Bytes: buffer}, nil
			}
		}), t))
	}
	// A row keeps its id for life, so its newest version is where it always was.
	newest := func(_ *builtin.Site, args []vector.Value) (vector.Value, error) { return args[1], nil }
	builtin.Register(builtin.Scalar("currtid2", types.TID, builtin.PerRow(newest), types.Text, types.TID).WithVolatility(builtin.Stable))
}
