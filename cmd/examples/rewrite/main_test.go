package main

import (
	"testing"

	"example.com/tributary-examples/internal/try"

	"github.com/tributarydb/tributary/server/testbed/conformance"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	if err := conformance.Check(t.Context(), extensions, "SET group_below_join.reduction = 1"); err != nil {
		t.Fatal(err)
	}
}

func TestItGroupsTheLargerSide(t *testing.T) {
	t.Parallel()
	db := try.Open(t, extensions)
	db.Expect(`CREATE TABLE orders AS SELECT n % 10 AS customer, n AS total FROM generate_series(1, 1000) n;
		CREATE TABLE customers AS SELECT n AS id, n % 2 AS region FROM generate_series(1, 4) n`)
	const query = "SELECT region, count(*), sum(total) FROM orders JOIN customers ON id = customer GROUP BY region ORDER BY region"
	db.Expect(query, "0|200|99600", "1|200|99400")
	db.ExpectPlan("EXPLAIN (RULES) "+query, "After group_below_join:", "Group Key: orders.customer")
}
