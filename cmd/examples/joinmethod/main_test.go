package main

import (
	"testing"

	"example.com/tributary-examples/internal/try"

	"github.com/tributarydb/tributary/server/testbed/conformance"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	if err := conformance.Check(t.Context(), extensions, "SET radix.min_rows = 0; SET radix.bits = 2"); err != nil {
		t.Fatal(err)
	}
}

func TestItHasWorkersFiltersAndSpills(t *testing.T) {
	t.Parallel()
	db := try.Open(t, extensions)
	db.Expect(`CREATE TABLE t AS SELECT generate_series(1, 20000) n; SET radix.min_rows = 0; SET radix.bits = 1;
		SET work_mem = '64kB'; SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 2`)
	const query = "SELECT count(*) FROM t a JOIN t b ON a.n = b.n * 2"
	db.Expect(query, "10000")
	db.ExpectPlan("EXPLAIN ANALYZE "+query, "Parallel Hash Join", "Method: radix", "Partitions: 2", "Spilled Bytes", "Join Key Filters")
}
