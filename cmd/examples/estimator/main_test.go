package main

import (
	"testing"

	"example.com/tributary-examples/internal/try"

	"github.com/tributarydb/tributary/server/testbed/conformance"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	if err := conformance.Check(t.Context(), extensions(), "SET feedback.error = 1000"); err != nil {
		t.Fatal(err)
	}
}

func TestTheNextPlanHasTheTrueCount(t *testing.T) {
	t.Parallel()
	db := try.Open(t, extensions())
	db.Expect("CREATE TABLE t AS SELECT n % 10 AS a, n % 10 AS b FROM generate_series(1, 1000) n; SET estimator = feedback")
	const query = "EXPLAIN (ANALYZE, ESTIMATES) SELECT * FROM t WHERE a = 1 AND b = 1"
	db.ExpectPlan(query, "Estimated Rows: 10\n", "True Rows: 100")
	db.ExpectPlan(query, "Estimated Rows: 100\n", "Q-Error: 1.00")
}
