package monitor

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension/pgstatstatements"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The columns of pg_stat_statements are PostgreSQL's, and then two of ours. Those of planning, and from blocks to JIT, are always 0.
const (
	statementKeys = "userid oid, dbid oid, toplevel bool, queryid int8, query text"
	planColumns   = "plans int8, total_plan_time float8, min_plan_time float8, max_plan_time float8, mean_plan_time float8, stddev_plan_time float8"
	callColumns   = "calls int8, total_exec_time float8, min_exec_time float8, max_exec_time float8, mean_exec_time float8, stddev_exec_time float8, rows int8"
	blockColumns  = "shared_blks_hit int8, shared_blks_read int8, shared_blks_dirtied int8, shared_blks_written int8, local_blks_hit int8, " +
		"local_blks_read int8, local_blks_dirtied int8, local_blks_written int8, temp_blks_read int8, temp_blks_written int8, blk_read_time float8, " +
		"blk_write_time float8, temp_blk_read_time float8, temp_blk_write_time float8, wal_records int8, wal_fpi int8, wal_bytes numeric, " +
		"jit_functions int8, jit_generation_time float8, jit_inlining_count int8, jit_inlining_time float8, jit_optimization_count int8, " +
		"jit_optimization_time float8, jit_emission_count int8, jit_emission_time float8"
	shardColumns = "shard_round_trips int8, shard_rows int8"
)

func init() {
	member := func(signature, columns string, body func(syscat.Call) ([]vector.Value, error)) {
		syscat.Declare(signature, func(f *builtin.Function) {
			f.Extension = pgstatstatements.Name
			syscat.ReturnRows(f, columns, body)
		})
	}
	member("pg_stat_statements(bool) record volatile", strings.Join([]string{statementKeys, planColumns, callColumns, blockColumns, shardColumns}, ", "), trackedStatements)
	member("pg_stat_statements_info() record volatile", "dealloc int8, stats_reset timestamptz", func(c syscat.Call) ([]vector.Value, error) {
		_, _, statements := c.Live().Counters()
		evictions, reset := statements.Info()
		return []vector.Value{vector.IntValue(evictions), timeValue(reset)}, nil
	})
	syscat.Declare("pg_stat_statements_reset(oid?, oid?, int8?) void volatile", func(f *builtin.Function) {
		f.Extension = pgstatstatements.Name
		f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			c := syscat.NewCall(site, slices.Concat(args, make([]vector.Value, 3)))
			err := requireSuperuser(c.Live(), "pg_stat_statements_reset")
			if _, _, statements := c.Live().Counters(); err == nil {
				statements.Reset(c.OID(0), c.OID(1), uint64(c.Args[2].Word), now())
			}
			return vector.Value{}, err
		})
	})
}

func zeros(columns string) []vector.Value {
	return syscat.Convert(syscat.FieldsOf(columns), func(f types.Field) vector.Value {
		zero, _ := f.Type.ParseText([]byte("0"), &types.Format{}) // they are numbers
		return zero
	})
}

func trackedStatements(c syscat.Call) (values []vector.Value, _ error) {
	_, _, statements := c.Live().Counters()
	names, noPlans, noBlocks := c.Names(), zeros(planColumns), zeros(blockColumns)
	readsAll := names.Inherits(catalog.ReadAllStats)
	for _, st := range statements.All() {
		sum := st.Summary()
		if sum.Calls == 0 {
			continue
		}
		id, text := vector.IntValue(int64(st.ID)), vector.StringValue(st.Text)
		if !readsAll && st.User != names.Role {
			id, text = vector.Null, vector.StringValue("<insufficient privilege>")
		}
		if !c.Args[0].True() {
			text = vector.Null
		}
		values = append(values, syscat.OIDValue(st.User), syscat.OIDValue(st.Database), vector.BoolValue(st.TopLevel), id, text)
		values = append(append(values, noPlans...), vector.IntValue(sum.Calls), milliseconds(sum.Time), milliseconds(sum.Shortest),
			milliseconds(sum.Longest), milliseconds(sum.Mean), milliseconds(sum.Deviation), vector.IntValue(sum.Rows))
		values = append(append(values, noBlocks...), vector.IntValue(sum.RoundTrips), vector.IntValue(sum.ShardRows))
	}
	return values, nil
}
