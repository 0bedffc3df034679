package sessionfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	for _, key := range []builtin.Types{{types.Int8}, {types.Int4, types.Int4}} {
		for _, mode := range []string{"", "_shared"} {
			held := advisoryLock{Shared: mode != ""}
			builtin.Register(builtin.VolatileOf("pg_advisory_unlock"+mode, types.Bool, held.release, key...))
			for _, scope := range []string{"", "_xact"} {
				held.Transaction = scope != ""
				builtin.Register(
					builtin.VolatileOf("pg_advisory"+scope+"_lock"+mode, types.Void, held.acquire, key...),
					builtin.VolatileOf("pg_try_advisory"+scope+"_lock"+mode, types.Bool, held.acquire, key...),
				)
			}
		}
	}
	builtin.Register(builtin.VolatileOf("pg_advisory_unlock_all", types.Void, func(site *builtin.Site, _ []vector.Value) (vector.Value, error) {
		site.Live().AdvisoryLocks().ReleaseAll()
		return vector.Value{}, nil
	}))
}

// advisoryLock is the way that a function holds a lock. Its key comes from each call's arguments.
type advisoryLock builtin.AdvisoryLock

func (l advisoryLock) withKey(args []vector.Value) builtin.AdvisoryLock {
	l.Key, l.Pair = args[0].Word, len(args) == 2
	if l.Pair {
		l.Key = l.Key<<32 | int64(uint32(args[1].Word))
	}
	return builtin.AdvisoryLock(l)
}

// acquire waits, unless its result can tell of failure.
func (l advisoryLock) acquire(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	acquired, err := site.Live().AdvisoryLocks().Acquire(l.withKey(args), site.Result.Is(types.Void))
	return vector.BoolValue(acquired), err
}

func (l advisoryLock) release(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	return vector.BoolValue(site.Live().AdvisoryLocks().Release(l.withKey(args))), nil
}
