package sessionfuncs

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	pids := builtin.ArrayType(types.Int4)
	builtin.Register(
		builtin.VolatileOf("pg_blocking_pids", pids, blockingPIDs, types.Int4),
		builtin.VolatileOf("pg_isolation_test_session_is_blocked", types.Bool, blockedByAny, types.Int4, pids),
	)
}

func blockingPIDs(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	var pids []vector.Value
	for _, pid := range site.Live().Blockers(int32(args[0].Word)) {
		pids = append(pids, vector.IntValue(int64(pid)))
	}
	return types.List(pids).Value(), nil
}

func blockedByAny(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	blockers := site.Live().Blockers(int32(args[0].Word))
	return vector.BoolValue(slices.ContainsFunc(types.ReadArray(args[1]).Elements, func(pid vector.Value) bool {
		return !pid.Null && slices.Contains(blockers, int32(pid.Word))
	})), nil
}
