package settings

import (
	"math"
	"strings"
)

// inertSettings are PostgreSQL's settings that scripts and dumps set, and that cannot change an answer here.
func inertSettings() []Definition {
	var all []Definition
	add := func(b binding, value, names string) {
		for name := range strings.FieldsSeq(names) {
			all = append(all, Definition{Name: name, Default: value, binding: b,
				Description: "Accepted for compatibility; has no effect."})
		}
	}
	flag := boolean.asText(nil)
	add(flag, "on", `enable_bitmapscan enable_gathermerge enable_incremental_sort enable_indexonlyscan enable_material
		enable_memoize enable_parallel_append enable_parallel_hash enable_presorted_aggregate enable_tidscan
		geqo jit_expressions jit_tuple_deforming parallel_leader_participation
		 escape_string_warning`)
	add(flag, "off", "jit jit_debugging_support jit_dump_bitcode jit_profiling_support")

	cost := fraction(0, math.MaxFloat64).asText(nil)
	threshold := fraction(-1, math.MaxFloat64).asText(nil)
	add(cost, "1", "seq_page_cost")
	add(cost, "4", "random_page_cost")
	add(cost, "0.01", "cpu_tuple_cost")
	add(cost, "0.005", "cpu_index_tuple_cost")
	add(cost, "0.0025", "cpu_operator_cost")
	add(cost, "1000", "parallel_setup_cost")
	add(cost, "0.1", "parallel_tuple_cost")
	add(threshold, "100000", "jit_above_cost")
	add(threshold, "500000", "jit_inline_above_cost jit_optimize_above_cost")
	add(fraction(0, 1).asText(nil), "0", "geqo_seed")
	add(fraction(0, 1).asText(nil), "0.1", "cursor_tuple_fraction")
	add(fraction(1.5, 2).asText(nil), "2", "geqo_selection_bias")

	add(integer(2, math.MaxInt32).asText(nil), "12", "geqo_threshold")
	add(integer(1, 10).asText(nil), "5", "geqo_effort")
	add(integer(0, math.MaxInt32).asText(nil), "0", "geqo_pool_size geqo_generations")
	add(integer(1, math.MaxInt32).asText(nil), "8", "join_collapse_limit from_collapse_limit")
	add(integer(1, 10000).asText(nil), "100", "default_statistics_target")
	add(integer(0, maxWorkers).asText(nil), "2", "max_parallel_maintenance_workers")
	add(blocks(1, math.MaxInt32).asText(nil), "4GB", "effective_cache_size")
	add(blocks(0, math.MaxInt32/3).asText(nil), "512kB", "min_parallel_index_scan_size")
	add(blocks(100, math.MaxInt32/2).asText(nil), "8MB", "temp_buffers")

	add(enum[uint8]("auto", "force_generic_plan", "force_custom_plan").asText(nil), "auto", "plan_cache_mode")
	add(enum[uint8]("partition", "on", "off").asText(nil), "partition", "constraint_exclusion")
	add(enum[uint8]("off", "on", "regress").asText(nil), "off", "debug_parallel_query")
	add(enum[uint8]("content", "document").asText(nil), "content", "xmloption")
	add(only("", "pg_default").asText(nil), "", "default_tablespace")
	add(only("off", "false", "f", "no", "0").asText(nil), "off", "default_with_oids")
	add(flag, "on", "track_activities track_counts")
	add(enum[uint8]("pglz", "lz4").asText(nil), "pglz", "default_toast_compression")
	add(flag, "off", "autovacuum") // storage cleans up by itself
	add(integer(-1, math.MaxInt32).asText(nil), "50", "autovacuum_vacuum_threshold autovacuum_analyze_threshold")
	add(integer(-1, math.MaxInt32).asText(nil), "1000", "autovacuum_vacuum_insert_threshold")
	add(integer(-1, math.MaxInt32).asText(nil), "-1", "autovacuum_vacuum_cost_limit autovacuum_work_mem")
	add(integer(1, math.MaxInt32).asText(nil), "3", "autovacuum_max_workers")
	add(integer(0, math.MaxInt32).asText(nil), "200000000", "autovacuum_freeze_max_age")
	add(integer(0, math.MaxInt32).asText(nil), "400000000", "autovacuum_multixact_freeze_max_age")
	add(fraction(0, 100).asText(nil), "0.2", "autovacuum_vacuum_scale_factor autovacuum_vacuum_insert_scale_factor")
	add(fraction(0, 100).asText(nil), "0.1", "autovacuum_analyze_scale_factor")
	add(blocks(1, math.MaxInt32).asText(nil), "2MB", "max_stack_depth") // depth is limited by counting
	add(only("off", "false").asText(nil), "off", "allow_system_table_mods lo_compat_privileges")
	limit := integer(0, math.MaxInt32).asText(nil)
	add(limit, "60", "autovacuum_naptime")
	add(limit, "200", "vacuum_cost_limit")
	add(limit, "0", "gin_fuzzy_search_limit")
	add(limit, "1", "effective_io_concurrency")
	add(fraction(0, 100).asText(nil), "0", "vacuum_cost_delay")
	add(only("0").asText(nil), "0", "transaction_timeout")
	add(only("heap").asText(nil), "heap", "default_table_access_method")
	add(only("C", "", "POSIX", "C.UTF-8", "C.utf8").asText(nil), "C", "lc_messages lc_monetary lc_numeric lc_time")
	return all
}
