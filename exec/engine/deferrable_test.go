package engine

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// This is the read-only anomaly: a report that saw the deposit and not the withdrawal would fit no serial order.
func TestADeferrableTransactionWaitsForASafeSnapshot(t *testing.T) {
	server := startServer(t, vfs.NewMem())
	withdrawal, deposit, report := server.connect(), server.connect(), server.connect()
	deposit.run("CREATE TABLE x AS SELECT 0 AS n; CREATE TABLE y AS TABLE x; CREATE VIEW t AS TABLE x UNION ALL TABLE y")
	withdrawal.run("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE t")
	deposit.run("BEGIN ISOLATION LEVEL SERIALIZABLE; UPDATE y SET n = 20; COMMIT")
	deposit.run("BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY; TABLE t") // it is not waited for
	report.run("BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY DEFERRABLE")
	finish := report.block("TABLE t")
	withdrawal.run("UPDATE x SET n = -11; COMMIT")
	if err := finish(); err != nil {
		t.Fatal(err)
	}
	report.expect("SELECT sum(n), current_setting('transaction_isolation') FROM t", "9|serializable")
	report.run("COMMIT")
}
