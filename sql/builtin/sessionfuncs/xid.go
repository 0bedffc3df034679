package sessionfuncs

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	builtin.Register(builtin.Comparisons("xid8", types.XID8, types.XID8)...)
	low := builtin.MapValues(func(v vector.Value) vector.Value { return vector.IntValue(v.Word & math.MaxUint32) })
	builtin.Register(builtin.CastOf("xid", types.XID8, types.XID, builtin.Explicit, low))
	// An xid wraps around, and so has no order.
	for suffix, other := range map[string]types.Type{"": types.XID, "int4": types.Int4} {
		same := func(a, b vector.Value) bool { return uint32(a.Word) == uint32(b.Word) }
		differs := func(a, b vector.Value) bool { return !same(a, b) }
		equal := builtin.Scalar("xideq"+suffix, types.Bool, builtin.TestPairs(same), types.XID, other).WithOp("=").NeverFails()
		if suffix == "" {
			equal.Compare = builtin.Equal
		}
		builtin.Register(equal, builtin.Scalar("xidneq"+suffix, types.Bool, builtin.TestPairs(differs), types.XID, other).WithOp("<>").NeverFails())
	}
	registerSnapshotFunctions("pg_", types.PgSnapshot, types.XID8)
	registerSnapshotFunctions("txid_", types.TxidSnapshot, types.Int8)
}

func registerSnapshotFunctions(prefix string, snapshot, id types.Type) {
	xmin := func(v vector.Value) vector.Value { return vector.IntValue(types.ReadSnapshot(v).Xmin) }
	xmax := func(v vector.Value) vector.Value { return vector.IntValue(types.ReadSnapshot(v).Xmax) }
	builtin.Register(
		builtin.Scalar(prefix+"snapshot_xmin", id, builtin.MapValues(xmin), snapshot),
		builtin.Scalar(prefix+"snapshot_xmax", id, builtin.MapValues(xmax), snapshot),
		builtin.TableOf(prefix+"snapshot_xip", id, inProgress, snapshot),
		builtin.Scalar(prefix+"visible_in_snapshot", types.Bool, builtin.TestPairs(visibleIn), id, snapshot),
	)
}

func inProgress(dst []vector.Value, _ *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	for _, id := range types.ReadSnapshot(args[0]).InProgress {
		dst = append(dst, vector.IntValue(id))
	}
	return dst, nil
}

func visibleIn(id, snapshot vector.Value) bool {
	s := types.ReadSnapshot(snapshot)
	return id.Word >= 0 && id.Word < s.Xmax && !slices.Contains(s.InProgress, id.Word)
}
