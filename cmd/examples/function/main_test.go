package main

import (
	"testing"

	"example.com/tributary-examples/internal/try"
)

func TestFunctions(t *testing.T) {
	db := try.Open(t, extensions)
	db.Expect("SELECT popcount(255), popcount(-1), popcount(NULL)", "8|64|")
	db.Expect("CREATE TABLE t AS SELECT n % 2 AS k, 2 ^ (n % 4) AS x FROM generate_series(1, 200000) n")
	db.Expect("SELECT k, round(geomean(x)::numeric, 6) FROM t GROUP BY k ORDER BY k", "0|2.000000", "1|4.000000")
	db.Expect("SELECT round(geomean(x)::numeric, 6), geomean(x) FILTER (WHERE k > 1) FROM t", "2.828427|")
	db.Expect("SELECT geomean(x - 1) FROM t", "ERROR 2201E")
}
