package server_test

import (
	"fmt"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// Scans that start in the middle of a statement must agree with the others about each commit.
func TestLateReadsOfShards(t *testing.T) {
	t.Parallel()
	shards := []*pgtest.Server{pgtest.New(t, pgtest.Config{}), pgtest.New(t, pgtest.Config{Major: pgtest.Oldest()})}
	shards = append(shards, shards[0])
	t.Run("scans that lock", func(t *testing.T) { testLateLocks(t, newShardCluster(t, shards[:2]...)) })
	t.Run("stable functions", func(t *testing.T) { testStableFunctions(t, newShardCluster(t, shards[:2]...)) })
	t.Run("under load", func(t *testing.T) {
		c := newShardCluster(t, shards...)
		keys := c.accounts()
		c.run(`CREATE FUNCTION part(int) RETURNS bigint STABLE LANGUAGE plpgsql AS $$BEGIN RETURN (SELECT sum(v) FROM t WHERE k = $1); END$$`)
		readers := []string{
			"SELECT sum(part(n)) FROM generate_series(0, 9) n",
			"SELECT part(9) + part(0) + part(1) + part(2) + part(5)",
			"SELECT v + part(0) + part(1) + part(2) + part(5) FROM t_local",
			"SELECT sum(v) + part(0) FROM t WHERE k > 0",
			"INSERT INTO log_0 VALUES (1); SELECT sum(part(k)) FROM t",
		}
		for _, sql := range readers { // it learns which servers the function needs
			c.expect(sql, "0")
		}
		c.addUp(readers, transferAmong(keys))
	})
}

// A row lock holds each statement back on shard 0, while a commit gives it more rows to find in every partition.
func testLateLocks(t *testing.T, c *shardCluster) {
	c.listed()
	c.run("CREATE TABLE wanted AS SELECT 1 AS n; ANALYZE wanted")
	client := c.connect()
	const locking = "SELECT 1 FROM t WHERE v = (SELECT n FROM wanted) FOR UPDATE"
	for _, commit := range []string{"INSERT INTO t SELECT k, 1 FROM t WHERE v = 0", "UPDATE t SET v = 1 WHERE v = 0"} {
		for _, test := range []struct {
			sql   string
			args  []string
			fails bool
		}{
			{sql: locking},
			{sql: "SELECT $1::int FROM t JOIN wanted ON v = n FOR UPDATE OF t", args: []string{"1"}},
			{sql: "UPDATE t SET v = 2 WHERE v = (SELECT n FROM wanted) RETURNING 1"},
			{sql: "DELETE FROM t USING wanted WHERE v = n RETURNING 1"},
			{sql: "DECLARE c CURSOR FOR " + locking + "; FETCH ALL c", fails: true},
		} {
			c.run("TRUNCATE t; INSERT INTO t VALUES (0, 1), (0, 0), (1, 0), (9, 0)")
			c.shards[0].run("BEGIN; SELECT FROM t_0 WHERE v = 1 FOR UPDATE")
			done := make(chan string)
			go func() {
				rows, err := client.try(test.sql, test.args...)
				done <- rows + fmt.Sprintf("%.5s", describeError(err))
			}()
			c.shards[0].await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
			c.run(commit)
			c.shards[0].run("COMMIT")
			if got := <-done; got != "1" && got != "1 1 1 1" && (!test.fails || got != "40001") {
				t.Errorf("%s, beside %s: got %q, want 1 row or 4", test.sql, commit, got)
			}
		}
	}
}

// Each statement is held back between two reads, while a commit adds to every partition.
func testStableFunctions(t *testing.T, c *shardCluster) {
	c.listed()
	c.run(`CREATE FUNCTION total() RETURNS bigint STABLE LANGUAGE plpgsql AS $$BEGIN RETURN (SELECT sum(v) FROM t); END$$;
		CREATE FUNCTION part(int) RETURNS bigint STABLE LANGUAGE sql AS 'SELECT sum(v) FROM t WHERE k = $1';
		CREATE FUNCTION nested() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT 1; SELECT part(0) + part(1)';
		CREATE FUNCTION pause(n bigint) RETURNS bigint LANGUAGE plpgsql AS $$BEGIN PERFORM pg_advisory_xact_lock(1); RETURN n; END$$;
		INSERT INTO t VALUES (0, 0), (1, 0), (9, 0)`)
	reader := c.connect()
	run := func(sql string) string {
		c.run("UPDATE t SET v = 0; SELECT pg_advisory_lock(1)")
		done := make(chan string)
		go func() {
			rows, err := reader.try(sql)
			done <- rows + fmt.Sprintf("%.5s", describeError(err))
		}()
		c.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
		c.run("UPDATE t SET v = 1")
		c.run("SELECT pg_advisory_unlock(1)")
		return <-done
	}
	for _, test := range []struct{ sql, first string }{
		{"SELECT pause(total()), total()", "0,0"},
		{"SELECT pause(sum(v)), total() FROM t", "0,0"},
		{"SELECT pause(part(0)), part(1)", "40001"},
		{"SELECT pause(v), nested() FROM t_local", "40001"},
	} {
		if got := run(test.sql); got != test.first {
			t.Errorf("%s: got %q, want %q", test.sql, got, test.first)
		}
		if got := run(test.sql); got != "0,0" {
			t.Errorf("%s, run again: got %q", test.sql, got)
		}
	}
}
