package engine

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// This is the read-only anomaly: a report that saw the deposit and not the withdrawal would fit no serial order.
func TestADeferrableTransactionWaitsForASafeSnapshot(t *testing.T) {
	server := startServer(t, vfs.NewMem())
	withdrawal, deposit, report := server.connect(), server.connect(), server.connect()
	deposit.run("CREATE TABLE t AS VALUES ('x', 0), ('y', 0)")
	withdrawal.run("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE t")
	deposit.run("BEGIN ISOLATION LEVEL SERIALIZABLE; UPDATE t SET column2 = 20 WHERE column1 = 'y'; COMMIT")
	deposit.run("BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY; TABLE t") // it is not waited for
	report.run("BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY DEFERRABLE")
	finish := report.block("TABLE t")
	withdrawal.run("UPDATE t SET column2 = -11 WHERE column1 = 'x'; COMMIT")
	if err := finish(); err != nil {
		t.Fatal(err)
	}
	report.expect("SELECT sum(column2), current_setting('transaction_isolation') FROM t", "9|serializable")
	report.run("COMMIT")
}
