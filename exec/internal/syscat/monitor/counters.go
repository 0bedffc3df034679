package monitor

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/catalogs"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func now() int64 { return datetime.FromTime(time.Now()) }

func ownCounts(s syscat.Session) *counters.Database {
	r := s.Readings()
	if r.Own == nil {
		server, _, _ := s.Counters()
		r.Own = server.Read(s.Names().Database, now(), true)
	}
	return r.Own
}

func timeValue(at int64) vector.Value { return vector.Value{Word: at, Null: at == 0} }

// scanCount is a figure of the scans of a relation, here and on the shards.
func scanCount(s syscat.Session, id types.OID, count counters.Count) vector.Value {
	there := countsOnShards(s, id)
	if there == nil {
		return vector.Null
	}
	return vector.IntValue(ownCounts(s).Relations[id][count] + there.Scans[count])
}

func init() {
	get := func(signature string, body func(syscat.Session, types.OID) vector.Value) {
		sessionFunction("pg_stat_get_"+signature, func(s syscat.Session, c syscat.Call) vector.Value { return body(s, c.OID(0)) })
	}
	inTransaction := func(s syscat.Session, id types.OID, count counters.Count) vector.Value {
		_, own, _ := s.Counters()
		return vector.IntValue(own.InTransaction(id)[count])
	}
	for prefix, read := range map[string]func(syscat.Session, types.OID, counters.Count) vector.Value{"": scanCount, "xact_": inTransaction} {
		get(prefix+"numscans(oid) int8", func(s syscat.Session, id types.OID) vector.Value { return read(s, id, counters.Scans) })
		get(prefix+"tuples_returned(oid) int8", func(s syscat.Session, id types.OID) vector.Value { return read(s, id, counters.Returned) })
		// An index scan fetches each row that it returns, and no other scan fetches any.
		get(prefix+"tuples_fetched(oid) int8", func(s syscat.Session, id types.OID) vector.Value {
			if catalog.Get[*catalog.Index](s.Names().Catalog, id) == nil {
				return vector.IntValue(0)
			}
			return read(s, id, counters.Returned)
		})
	}
	for called, count := range map[string]counters.Count{
		"tuples_inserted": counters.Inserted, "tuples_updated": counters.Updated, "tuples_deleted": counters.Deleted,
		"vacuum_count": counters.Vacuums, "analyze_count": counters.Analyzes,
	} {
		get(called+"(oid) int8", func(s syscat.Session, id types.OID) vector.Value {
			return vector.IntValue(ownCounts(s).Relations[id][count])
		})
		if count < counters.Vacuums {
			get("xact_"+called+"(oid) int8", func(s syscat.Session, id types.OID) vector.Value { return inTransaction(s, id, count) })
		}
	}
	for called, count := range map[string]counters.Count{
		"lastscan": counters.LastScan, "last_vacuum_time": counters.LastVacuum, "last_analyze_time": counters.LastAnalyze,
	} {
		get(called+"(oid) timestamptz", func(s syscat.Session, id types.OID) vector.Value { return timeValue(ownCounts(s).Relations[id][count]) })
	}
	get("live_tuples(oid) int8", func(s syscat.Session, id types.OID) vector.Value {
		version, there := s.Names().Catalog, countsOnShards(s, id)
		if table := catalog.Get[*catalog.Table](version, id); table != nil && table.IsDistributed() && there != nil {
			return vector.IntValue(there.Live)
		} else if !catalogs.IsRelation(version.Object(id)) || table != nil && table.IsDistributed() {
			return vector.Null
		}
		return vector.IntValue(catalogs.LiveRows(s, version, version.Object(id)))
	})
	get("dead_tuples(oid) int8", func(s syscat.Session, id types.OID) vector.Value {
		if there := countsOnShards(s, id); there != nil {
			return vector.IntValue(there.Dead)
		}
		return vector.Null
	})
	sessionFunction("pg_stat_clear_snapshot() void volatile", func(s syscat.Session, _ syscat.Call) vector.Value {
		*s.Readings() = syscat.Readings{}
		return vector.Value{}
	})
	syscat.DefineFunction("pg_stat_reset() void volatile", func(c syscat.Call) (vector.Value, error) {
		return vector.Value{}, resetCounts(c.Live(), "pg_stat_reset", 0)
	})
	syscat.DefineFunction("pg_stat_reset_single_table_counters(oid) void volatile", func(c syscat.Call) (vector.Value, error) {
		return vector.Value{}, resetCounts(c.Live(), "pg_stat_reset_single_table_counters", cmp.Or(c.OID(0), math.MaxUint32))
	})
}

func requireSuperuser(s syscat.Session, function string) error {
	if s.Names().IsSuperuser() {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for function %s", function)
}

// resetCounts takes 0 for all of the database. The shards' own counts are not ours to reset, so they are remembered.
func resetCounts(s syscat.Session, function string, relation types.OID) error {
	if err := requireSuperuser(s, function); err != nil {
		return err
	}
	baseline := map[string]counters.Relation{}
	for _, part := range askShards(s) {
		if part.counts != nil && (relation == 0 || relation == part.of) {
			baseline[part.key] = part.counts.Scans
		}
	}
	server, _, _ := s.Counters()
	server.Reset(s.Names().Database, relation, now(), baseline)
	*s.Readings() = syscat.Readings{}
	return nil
}

func init() {
	read := func(s syscat.Session, c syscat.Call) *counters.Database {
		server, _, _ := s.Counters()
		return server.Read(c.OID(0), now(), false)
	}
	for called, total := range map[string]counters.Total{
		"xact_commit": counters.Commits, "xact_rollback": counters.Rollbacks, "tuples_returned": counters.TuplesReturned,
		"tuples_fetched": counters.TuplesFetched, "tuples_inserted": counters.TuplesInserted, "tuples_updated": counters.TuplesUpdated,
		"tuples_deleted": counters.TuplesDeleted, "temp_files": counters.TempFiles, "temp_bytes": counters.TempBytes,
		"deadlocks": counters.Deadlocks, "sessions": counters.Sessions, "sessions_killed": counters.SessionsKilled,
	} {
		sessionFunction("pg_stat_get_db_"+called+"(oid) int8", func(s syscat.Session, c syscat.Call) vector.Value { return vector.IntValue(read(s, c).Totals[total]) })
	}
	for called, total := range map[string]counters.Total{
		"session_time": counters.SessionTime, "active_time": counters.ActiveTime, "idle_in_transaction_time": counters.IdleInTransactionTime,
	} {
		sessionFunction("pg_stat_get_db_"+called+"(oid) float8", func(s syscat.Session, c syscat.Call) vector.Value {
			return vector.FloatValue(float64(read(s, c).Totals[total]) / 1000)
		})
	}
	sessionFunction("pg_stat_get_db_stat_reset_time(oid) timestamptz", func(s syscat.Session, c syscat.Call) vector.Value { return timeValue(read(s, c).Reset) })
}

func milliseconds(d time.Duration) vector.Value {
	return vector.FloatValue(float64(d) / float64(time.Millisecond))
}

// These count what does not happen here, or blocks, which storage does not have.
func init() {
	each := func(value vector.Value, names, signature string) {
		for called := range strings.FieldsSeq(names) {
			syscat.DefineConstant(value, "pg_stat_get_"+called+signature)
		}
	}
	for called := range strings.FieldsSeq("tuples_hot_updated tuples_newpage_updated blocks_fetched blocks_hit") {
		each(vector.IntValue(0), called+" xact_"+called, "(oid) int8")
	}
	each(vector.IntValue(0), "mod_since_analyze ins_since_vacuum autovacuum_count autoanalyze_count db_blocks_fetched db_blocks_hit db_conflict_all", "(oid) int8")
	each(vector.Null, "last_autovacuum_time last_autoanalyze_time", "(oid) timestamptz")
	each(vector.Null, "function_calls", "(oid) int8")
	each(vector.Null, "function_total_time function_self_time", "(oid) float8")
	syscat.DefineFunction("mxid_age(xid) int4", multiXactAge)
	// A run's counts are flushed as it ends.
	syscat.DefineConstant(vector.Value{}, "pg_stat_force_next_flush() void volatile")
}

// The server is never a standby.
func init() {
	syscat.DefineConstant(vector.BoolValue(false), "pg_is_in_recovery() bool")
	syscat.DefineConstant(vector.Null, "pg_last_xact_replay_timestamp() timestamptz volatile")
	for _, signature := range []string{"pg_is_wal_replay_paused() bool", "pg_get_wal_replay_pause_state() text"} {
		syscat.DefineFunction(signature+" volatile", func(syscat.Call) (vector.Value, error) {
			return vector.Null, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "recovery is not in progress").
				WithHint("Recovery control functions can only be executed during recovery.")
		})
	}
}
