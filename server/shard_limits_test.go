package server_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// What a shard's owner does or forbids must change no answer.
func TestShardsUnderTheirOwners(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t, pgtest.Config{})
	for _, test := range []struct {
		name string
		run  func(*testing.T, *shardCluster)
	}{
		{"lock_timeout", testShardLockTimeout},
		{"rewrites", testShardRewrites},
		{"a connection limit", testShardConnectionLimit},
		{"grants on columns", testShardColumnGrants},
		{"timeouts", testShardTimeouts},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, newShardCluster(t, pg, pg)) })
	}
}

const inSlices = "SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 2;"

// logInAs has both servers reached as a new role.
func (c *shardCluster) logInAs(role, attributes string) {
	c.shards[0].run(fmt.Sprintf("CREATE ROLE %s LOGIN %s; GRANT USAGE ON SCHEMA public TO %[1]s", role, attributes))
	for i := range c.shards {
		c.run(fmt.Sprintf("ALTER USER MAPPING FOR CURRENT_USER SERVER s%d OPTIONS (user '%s')", i, role))
	}
}

func testShardLockTimeout(_ *testing.T, c *shardCluster) {
	c.listed()
	c.run("INSERT INTO t VALUES (0, 1); " + inSlices + "SET lock_timeout = 10")
	owner := c.shards[0]
	for lock, statements := range map[string][]string{
		"SELECT FROM t_0 FOR UPDATE": {"UPDATE t SET v = 2", "DELETE FROM t WHERE v > random()", "SELECT FROM t FOR SHARE", "SELECT FROM t ORDER BY v LIMIT 1 FOR UPDATE"},
		"LOCK t_0":                   {"SELECT count(*) FROM t", "SELECT * FROM t_0", "TABLE t_0 UNION ALL TABLE t_0", "INSERT INTO t VALUES (0, 2)", "TRUNCATE t", "ANALYZE t_0"},
	} {
		owner.run("BEGIN; " + lock)
		for _, sql := range statements {
			for _, begin := range []string{"", "BEGIN ISOLATION LEVEL REPEATABLE READ;"} {
				c.fails(begin+sql, "55P03", "lock timeout")
				c.run("ROLLBACK")
			}
		}
		owner.run("ROLLBACK")
	}

	// It follows the setting through a transaction and its savepoints.
	owner.run("BEGIN; SELECT FROM t_0 FOR UPDATE")
	c.run("RESET lock_timeout; BEGIN; INSERT INTO t VALUES (0, 5); SET lock_timeout = 10; SAVEPOINT a")
	for range 2 {
		c.fails("UPDATE t SET v = 2", "55P03", "lock timeout")
		c.run("ROLLBACK TO a")
	}
	c.run("INSERT INTO t VALUES (0, 6); SET lock_timeout = 0")
	owner.run("CREATE VIEW patience AS SELECT current_setting('lock_timeout') AS v; COMMIT")
	c.expect("CREATE FOREIGN TABLE patience (v text) SERVER s0; TABLE patience", "0")
	c.run("ROLLBACK")
}

func testShardRewrites(t *testing.T, c *shardCluster) {
	owner := c.shards[0]
	owner.run(`CREATE TABLE whole (v int) PARTITION BY LIST (v); CREATE TABLE part PARTITION OF whole DEFAULT; CREATE INDEX i ON part (v);
		CREATE VIEW seen AS TABLE whole; INSERT INTO whole SELECT generate_series(1, 1000); CREATE TABLE other ()`)
	c.run("IMPORT FOREIGN SCHEMA public LIMIT TO (whole, part, seen, other) FROM SERVER s0 INTO public;" + inSlices)
	const reload = "TRUNCATE part; INSERT INTO part SELECT generate_series(1, 1000)"
	const retype = "ALTER TABLE whole ADD w float8 DEFAULT random(); ALTER TABLE whole DROP w"
	watcher, locker := newSQLClient(t, owner.Config().ConnString()), c.connect()

	// A statement waits for a rewrite that is under way.
	for _, rewrite := range []string{reload, retype} {
		for _, sql := range []string{"SELECT count(*) FROM (SELECT FROM other UNION ALL SELECT FROM part) s", "SELECT count(v + random()) FROM part"} {
			owner.run("BEGIN; " + rewrite)
			var reader sync.WaitGroup
			reader.Go(func() { c.expect(sql, "1000") })
			watcher.await(awaitingLock, "1")
			owner.run("COMMIT")
			reader.Wait()
		}
	}

	// One that comes between the snapshot and the scan is an error.
	for _, rewrite := range []string{reload, retype, "VACUUM FULL part", "CLUSTER part USING i"} {
		for _, table := range []string{"part", "whole", "seen"} {
			locker.run("SELECT pg_advisory_lock(1)")
			wait := c.start(`SELECT (SELECT count(*) FROM ` + table + ` WHERE v > n)
				FROM (SELECT length(pg_advisory_xact_lock_shared(1)::text) AS n OFFSET 0) late`)
			locker.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
			owner.run(rewrite)
			locker.run("SELECT pg_advisory_unlock(1)")
			c.expectError(wait(), "40001", "concurrent rewrite")
		}
		for _, sql := range []string{"SELECT count(*) FROM whole", "DELETE FROM part"} {
			c.run("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE other")
			owner.run(rewrite)
			c.fails(sql, "40001", "concurrent rewrite")
			c.run("ROLLBACK")
		}
	}

	// A transaction's own is not, and nor is other DDL.
	c.run("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE other")
	owner.run("ALTER TABLE whole ADD later int; CREATE INDEX ON part (v)")
	c.expect("TRUNCATE part; INSERT INTO part VALUES (1); SELECT count(*) FROM seen", "1")
	c.run("ROLLBACK")
}

func testShardConnectionLimit(_ *testing.T, c *shardCluster) {
	c.logInAs("limited", "CONNECTION LIMIT 5")
	c.run("CREATE TABLE t (k int, v int) PARTITION BY LIST (k); CREATE TABLE spread (k int, v int) PARTITION BY LIST (k)")
	for k := range 8 {
		c.shards[0].run(fmt.Sprintf(`CREATE TABLE t_%d AS SELECT %[1]d AS k, generate_series(1, 10000) AS v; GRANT ALL ON t_%[1]d TO limited`, k))
		c.run(fmt.Sprintf(`CREATE FOREIGN TABLE t_%d PARTITION OF t FOR VALUES IN (%[1]d) SERVER s0;
			CREATE SERVER own%[1]d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%[2]d');
			CREATE USER MAPPING FOR CURRENT_USER SERVER own%[1]d OPTIONS (user 'limited');
			CREATE FOREIGN TABLE spread_%[1]d PARTITION OF spread FOR VALUES IN (%[1]d) SERVER own%[1]d OPTIONS (table_name 't_%[1]d')`,
			k, c.shards[0].Config().Port))
	}
	const rows = "SELECT count(v + random()) FROM "
	c.expect(rows+"t", "80000")
	c.expect(rows+"spread", "80000")
	var clients sync.WaitGroup
	for range 6 {
		client := c.connect()
		clients.Go(func() {
			client.expect(rows+"t", "80000")
			client.expect("SELECT k FROM t ORDER BY v, k LIMIT 8", "0 1 2 3 4 5 6 7")
			client.expect("UPDATE t SET v = v WHERE v = 1", "")
		})
	}
	clients.Wait()

	c.shards[0].run("ALTER ROLE limited CONNECTION LIMIT 1")
	c.run("SELECT postgres_fdw_disconnect_all(); ALTER SERVER s1 OPTIONS (connect_timeout '1')")
	c.expect(rows+"t", "80000")
	c.run("CREATE FOREIGN TABLE again (k int) SERVER s1 OPTIONS (table_name 't_0')")
	c.fails("INSERT INTO t VALUES (0, 0); TABLE again", "08001", "too many connections")
}

func testShardColumnGrants(_ *testing.T, c *shardCluster) {
	c.logInAs("narrow", "")
	c.shards[0].run("CREATE TABLE wide AS SELECT generate_series(1, 1000) AS v, 0 AS secret; GRANT SELECT (v) ON wide TO narrow")
	c.shards[0].run("REVOKE ALL ON pg_prepared_xacts FROM PUBLIC; REVOKE ALL ON FUNCTION pg_control_system FROM PUBLIC")
	defer c.shards[0].run("GRANT SELECT ON pg_prepared_xacts TO PUBLIC")
	c.run("CREATE FOREIGN TABLE wide (v int) SERVER s0;" + inSlices)
	c.expect("SELECT count(v + random()) FROM wide", "1000")
	c.expect("SELECT count(*) FROM (TABLE wide UNION ALL TABLE wide) s", "2000")
}

func testShardTimeouts(_ *testing.T, c *shardCluster) {
	c.logInAs("hurried", "")
	c.shards[0].run(`CREATE VIEW long AS SELECT generate_series(1, 20000) AS v, repeat('x', 1000) AS pad; GRANT SELECT ON long TO hurried;
		ALTER ROLE hurried SET statement_timeout = 500; ALTER ROLE hurried SET idle_in_transaction_session_timeout = 500`)
	c.run(`CREATE FOREIGN TABLE long (v int, pad text) SERVER s0;
		BEGIN; DECLARE paused CURSOR FOR TABLE long; DECLARE later CURSOR FOR TABLE long; FETCH paused`)
	c.shards[0].run("SELECT pg_sleep(0.7)")
	for _, cursor := range []string{"paused", "later"} {
		c.expect("MOVE 19998 IN "+cursor+"; FETCH "+cursor, map[string]string{"paused": "20000,", "later": "19999,"}[cursor]+strings.Repeat("x", 1000))
	}
	c.run("COMMIT")

	// One that the foreign server asks for still holds.
	c.shards[0].run("CREATE VIEW slow AS SELECT FROM pg_sleep(60); GRANT SELECT ON slow TO hurried")
	c.run("CREATE FOREIGN TABLE slow () SERVER s1; ALTER SERVER s1 OPTIONS (options '-c statement_timeout=300')")
	c.fails("TABLE slow", "57014", "statement timeout")
}
