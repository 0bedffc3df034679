package syscat

import (
	"math"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Activity is not counted, so these answer as PostgreSQL's do while track_counts is off.
func init() {
	each := func(value vector.Value, names, signature string) {
		for called := range strings.FieldsSeq(names) {
			constant(value, "pg_stat_get_"+called+signature)
		}
	}
	const ofRelations = `numscans tuples_returned tuples_fetched tuples_inserted tuples_updated tuples_deleted tuples_hot_updated
		tuples_newpage_updated blocks_fetched blocks_hit`
	for called := range strings.FieldsSeq(ofRelations) {
		each(vector.IntValue(0), called+" xact_"+called, "(oid) int8")
	}
	each(vector.IntValue(0), `dead_tuples mod_since_analyze ins_since_vacuum vacuum_count autovacuum_count analyze_count autoanalyze_count
		db_xact_commit db_xact_rollback db_blocks_fetched db_blocks_hit db_tuples_returned db_tuples_fetched db_tuples_inserted
		db_tuples_updated db_tuples_deleted db_conflict_all db_deadlocks db_temp_files db_temp_bytes`, "(oid) int8")
	each(vector.Null, "lastscan last_vacuum_time last_autovacuum_time last_analyze_time last_autoanalyze_time db_stat_reset_time", "(oid) timestamptz")
	each(vector.Null, "function_calls", "(oid) int8")
	each(vector.Null, "function_total_time function_self_time", "(oid) float8")
	// There are no multixacts, and the catalogs show the invalid one, whose age is the greatest.
	constant(vector.IntValue(math.MaxInt32), "mxid_age(xid) int4")
	constant(vector.Value{}, "pg_stat_clear_snapshot() void volatile", "pg_stat_force_next_flush() void volatile", "pg_stat_reset() void volatile")
}

// The server is never a standby.
func init() {
	constant(vector.BoolValue(false), "pg_is_in_recovery() bool")
	constant(vector.Null, "pg_last_xact_replay_timestamp() timestamptz volatile")
	for _, signature := range []string{"pg_is_wal_replay_paused() bool", "pg_get_wal_replay_pause_state() text"} {
		function(signature+" volatile", func(call) (vector.Value, error) {
			return vector.Null, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "recovery is not in progress").
				WithHint("Recovery control functions can only be executed during recovery.")
		})
	}
}
