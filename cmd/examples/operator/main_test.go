package main

import (
	"testing"

	"example.com/tributary-examples/internal/try"

	"github.com/tributarydb/tributary/server/testbed/conformance"
)

func TestConformance(t *testing.T) {
	if err := conformance.CheckRule(t.Context(), streamDistinct, "SELECT DISTINCT x * 2, s FROM t"); err != nil {
		t.Fatal(err)
	}
}

func TestItYieldsBeforeItsInputEnds(t *testing.T) {
	const query = "SELECT DISTINCT n % 3 FROM generate_series(1, 1e15::int8) n LIMIT 3"
	db := try.Open(t, extensions)
	db.Expect(query, "1", "2", "0")
	db.Expect("EXPLAIN (COSTS OFF) "+query, "Limit", "  ->  Custom Scan (Streaming Distinct)", "        ->  Function Scan on n", "              ->  Result")
}
