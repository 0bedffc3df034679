package builtin

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	for _, key := range []Types{{types.Int8}, {types.Int4, types.Int4}} {
		for _, mode := range []string{"", "_shared"} {
			held := AdvisoryLock{Shared: mode != ""}
			register(volatileRow("pg_advisory_unlock"+mode, types.Bool, held.release, key...))
			for _, scope := range []string{"", "_xact"} {
				held.Transaction = scope != ""
				register(
					volatileRow("pg_advisory"+scope+"_lock"+mode, types.Void, held.acquire, key...),
					volatileRow("pg_try_advisory"+scope+"_lock"+mode, types.Bool, held.acquire, key...),
				)
			}
		}
	}
	register(volatileRow("pg_advisory_unlock_all", types.Void, func(site *Site, _ []vector.Value) (vector.Value, error) {
		site.Session.ReleaseAllAdvisory()
		return vector.Value{}, nil
	}))
}

func (l AdvisoryLock) withKey(args []vector.Value) AdvisoryLock {
	l.Key, l.Pair = args[0].Word, len(args) == 2
	if l.Pair {
		l.Key = l.Key<<32 | int64(uint32(args[1].Word))
	}
	return l
}

// acquire waits, unless its result can tell of failure.
func (l AdvisoryLock) acquire(site *Site, args []vector.Value) (vector.Value, error) {
	acquired, err := site.Session.AcquireAdvisory(l.withKey(args), site.Result.Is(types.Void))
	return vector.BoolValue(acquired), err
}

func (l AdvisoryLock) release(site *Site, args []vector.Value) (vector.Value, error) {
	return vector.BoolValue(site.Session.ReleaseAdvisory(l.withKey(args))), nil
}
