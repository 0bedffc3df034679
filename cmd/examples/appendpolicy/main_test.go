package main

import (
	"testing"

	"example.com/tributary-examples/internal/try"

	"github.com/tributarydb/tributary/server/testbed/conformance"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	if err := conformance.Check(t.Context(), extensions, ""); err != nil {
		t.Fatal(err)
	}
}

func TestItStartsNoMoreThanItNeeds(t *testing.T) {
	t.Parallel()
	db := try.Open(t, extensions)
	db.AddServers("near", "far")
	db.Expect(`CREATE TABLE part AS SELECT generate_series(1, 100) n; SET append_policy = fastest_first; SET fastest_first.patience = 1000;
		CREATE FOREIGN TABLE t1 (n int) SERVER near OPTIONS (table_name 'part');
		CREATE FOREIGN TABLE t2 (n int) SERVER far OPTIONS (table_name 'part')`)
	db.Expect("SELECT count(*) FROM (SELECT * FROM t1 UNION ALL SELECT * FROM t2 LIMIT 150) q", "150")
	db.ExpectPlan("EXPLAIN ANALYZE SELECT * FROM t1 UNION ALL SELECT * FROM t2 LIMIT 10", "Policy: fastest_first", "Children Started: 1")
}
