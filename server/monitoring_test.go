package server_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/server"
)

func watchWaits(c *shardCluster, _ []shardServer) {
	holder, waiter := c.connect(), c.connect()
	held, waiting := holder.run("SELECT pg_backend_pid()"), waiter.run("SELECT pg_backend_pid()")
	server := c.run("SELECT shard_server_of('accounts', 1)")
	shard, event := c.shards[server[1]-'0'], "SELECT wait_event_type, wait_event, pg_blocking_pids(pid) FROM pg_stat_activity WHERE pid = "+waiting

	holder.run("BEGIN; UPDATE accounts SET balance = balance WHERE id = 1")
	wait := waiter.start("BEGIN; UPDATE accounts SET balance = balance WHERE id = 1")
	c.await(event, "Lock,transactionid,{"+held+"}")
	c.expect("SELECT w.pid, h.pid FROM pg_locks w JOIN pg_locks h USING (locktype, transactionid) WHERE h.granted AND NOT w.granted", waiting+","+held)
	c.expect("SELECT server_name, remote_pid, wait_event FROM pg_foreign_activity WHERE pid = "+waiting,
		server+","+shard.run("SELECT pid FROM pg_stat_activity WHERE application_name = 'tributary pid="+waiting+"'")+",transactionid")
	holder.run("COMMIT")
	if err := wait(); err != nil {
		c.t.Fatal(err)
	}
	waiter.run("COMMIT")
	shard.expect("SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE '%pid=%'", "0")

	// A wait for a local row looks the same.
	c.run("CREATE TABLE here AS SELECT 1 AS n")
	holder.run("BEGIN; UPDATE here SET n = 2")
	wait = waiter.start("UPDATE here SET n = 3")
	c.await("SELECT w.pid, h.pid FROM pg_locks w JOIN pg_locks h USING (locktype, transactionid) WHERE h.granted AND NOT w.granted", waiting+","+held)
	holder.run("COMMIT")
	if err := wait(); err != nil {
		c.t.Fatal(err)
	}
	c.expect(`SELECT age(datfrozenxid) < 9, mxid_age(datminmxid), age(relfrozenxid) < 9 FROM pg_database, pg_class WHERE relname = 'here' LIMIT 1`, "t,0,t")

	// The holder is no client of ours, and the waiter is in no transaction.
	shard.run("BEGIN; LOCK " + c.run(`SELECT remote_table FROM pg_shards
		WHERE table_name = 'accounts'::regclass AND shard_id = get_shard_id_for_distribution_column('accounts', 1)`))
	wait = waiter.start("SELECT balance FROM accounts WHERE id = 1")
	c.await(event, "Lock,relation,{0}")
	c.expect("SELECT pid, relation::regclass, mode FROM pg_locks WHERE NOT granted", waiting+",accounts,AccessShareLock")
	shard.expect("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'tributary pid="+waiting+"'", "1")
	shard.run("COMMIT")
	if err := wait(); err != nil {
		c.t.Fatal(err)
	}
}

func countOnShards(c *shardCluster, _ []shardServer) {
	c.run("CREATE EXTENSION pg_stat_statements; CREATE TABLE counted (id int PRIMARY KEY, n int); SELECT create_distributed_table('counted', 'id')")
	c.run("INSERT INTO counted SELECT generate_series(1, 9); UPDATE counted SET n = 1 WHERE id < 4; DELETE FROM counted WHERE id = 9")
	for id := range 3 {
		c.run("SELECT n FROM counted WHERE id = $1", fmt.Sprint(id))
	}
	c.expect("SELECT calls, rows, shard_round_trips, shard_rows FROM pg_stat_statements WHERE query = 'SELECT n FROM counted WHERE id = $1'", "3,2,3,2")
	c.expect("SELECT count(*) FROM pg_stat_statements WHERE query LIKE '%s3cret%'", "0")
	c.run("SELECT postgres_fdw_disconnect_all()") // a process reports its counts as it ends
	const counts = "SELECT n_tup_ins, n_tup_upd, n_tup_del, n_live_tup, idx_scan >= 3 FROM pg_stat_user_tables WHERE relname = 'counted'"
	c.await(counts, "9,3,1,8,t")
	c.run("SELECT pg_stat_reset()")
	c.expect(counts, "0,0,0,8,f")
}

func watchServerDown(c *shardCluster, servers []shardServer) {
	const health = "SELECT server_name, state, shards, bytes > 0, balance > 0, last_error IS NULL FROM pg_stat_shard_servers"
	c.expect(health, "s0,up,4,t,t,t s1,up,3,t,t,t")
	alive := c.run("SELECT min(id) FROM accounts WHERE shard_server_of('accounts', id) = 's0'")
	if err := servers[1].Crash(); err != nil {
		c.t.Fatal(err)
	}
	c.expect(health, "s0,up,4,t,NULL,t s1,down,3,NULL,NULL,f")
	c.expect("SELECT pg_table_size('accounts'), pg_table_size('till') IS NULL", "NULL,f")
	c.expect("SELECT seq_scan, n_live_tup, n_tup_upd > 0 FROM pg_stat_user_tables WHERE relname = 'accounts'", "NULL,NULL,t")
	metrics, err := c.coordinator.ClusterMetrics(c.t.Context())
	for name, want := range map[string]float64{"s0": 1, "s1": 0} {
		if !slices.ContainsFunc(metrics, func(m server.ClusterMetric) bool {
			return m.Name == "shard_server_up" && m.Labels["server"] == name && m.Value == want
		}) {
			c.t.Errorf("shard_server_up is not %v for %s: %v, %v", want, name, metrics, err)
		}
	}

	// A snapshot is of use without a server that is not read.
	name, importer := c.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT pg_export_snapshot()"), c.connect()
	importer.expect("BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '"+name+"'; SELECT id FROM accounts WHERE id = "+alive, alive)
	importer.fails("TABLE accounts", "0A000", "does not cover")
	c.fails("TABLE accounts", "08", `"s1"`)
}

func TestStatementStatistics(t *testing.T) {
	t.Parallel()
	db := openServer(t, map[string]string{"pg_stat_statements.max": "100"})
	c := newSQLClient(t, db.URL("postgres"))
	c.run(`CREATE EXTENSION pg_stat_statements; CREATE TABLE t (a int);
		CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql AS 'BEGIN DELETE FROM t WHERE a = 1; END'`)
	c.run("SELECT pg_stat_statements_reset()")
	c.run("INSERT INTO t VALUES (1), (2); CREATE ROLE r PASSWORD 'hush'; PREPARE p AS SELECT a FROM t; EXECUTE p; EXECUTE p")
	c.run("insert into T values(-3),(4)")
	c.run("UPDATE t SET a = $1 WHERE a > 1 RETURNING a", "7")
	c.fails("SELECT 1 / 0", "22012", "")
	c.run("SET pg_stat_statements.track = 'all'; SELECT f(); SET pg_stat_statements.track = 'none'")
	for query, want := range map[string]string{
		"INSERT INTO t VALUES ($1), ($2)": "2,4,t", "CREATE ROLE r PASSWORD $1": "1,0,t", "PREPARE p AS SELECT a FROM t": "2,4,t",
		"UPDATE t SET a = $1 WHERE a > $2 RETURNING a": "1,2,t", "DELETE FROM t WHERE a = $1": "1,1,f", "SELECT $1 / $2": "",
	} {
		c.expect("SELECT calls, rows, toplevel FROM pg_stat_statements WHERE query = $1", want, query)
	}
	c.expect("SELECT bool_and(0 < min_exec_time AND min_exec_time <= mean_exec_time AND mean_exec_time <= max_exec_time) FROM pg_stat_statements", "t")

	c.run("RESET pg_stat_statements.track; SET ROLE r; SELECT 'mine'")
	c.expect("SELECT DISTINCT query, queryid FROM pg_stat_statements WHERE userid <> 'r'::regrole", "<insufficient privilege>,NULL")
	c.expect("SELECT calls FROM pg_stat_statements WHERE query = 'SELECT $1'", "1")
	c.fails("SELECT pg_stat_statements_reset()", "42501", "")
	c.run("RESET ROLE; SELECT pg_stat_statements_reset(userid => 'r'::regrole)")
	c.expect("SELECT count(*) > 0, count(*) FILTER (WHERE userid = 'r'::regrole) FROM pg_stat_statements", "t,0")

	for i := range 120 {
		c.run(fmt.Sprintf("SELECT 1 AS c%d; SELECT 2 AS often", i))
	}
	c.expect("SELECT count(*) <= 100, max(calls), (SELECT dealloc > 0 FROM pg_stat_statements_info) FROM pg_stat_statements", "t,120,t")
}
