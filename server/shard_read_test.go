package server_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

func testShardPushdown(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1:]...)
	c.listed()
	c.partition("u", "k int, w text", "LIST (k)", "FOR VALUES IN (0)", "FOR VALUES IN (1)", "DEFAULT")
	c.run("CREATE TABLE few (v int)")
	for _, test := range []struct{ rule, sql, remote string }{
		{"filter", "SELECT k FROM t WHERE CASE WHEN k > 0 THEN v END > 1", "WHERE (CASE WHEN"},
		{"filter", "SELECT k FROM t WHERE coalesce(v, k) = ANY ('{1,2}')", "WHERE (COALESCE(v, k) = ANY"},
		{"filter", "SELECT k FROM t WHERE (v, k) > (1, 2)", "t_0 WHERE"},
		{"filter", "SELECT k FROM t WHERE v < date_part('year', now())::int", "WHERE (v < $1::integer)"},
		{"aggregate", "SELECT v % 2, variance(v) FROM t GROUP BY 1", "count(v) FROM public.t_0 GROUP BY (v % 2)"},
		{"aggregate", "SELECT stddev(v::float8) FROM t", "regr_sxx("},
		{"distinct", "SELECT DISTINCT v FROM t", "FROM public.t_0 GROUP BY v"},
		{"distinct", "SELECT count(DISTINCT v) FROM t", "FROM public.t_0 GROUP BY v"},
		{"sort", "SELECT v FROM t_0 ORDER BY v", "ORDER BY t_0.v"},
		{"limit", "SELECT v FROM t ORDER BY v LIMIT 2 OFFSET 3", "LIMIT '5'::bigint"},
		{"limit", "SELECT v FROM t WHERE k = 0 GROUP BY v HAVING count(*) > 1 ORDER BY v LIMIT 2 OFFSET 3", "LIMIT '2'::bigint OFFSET '3'::bigint"},
		{"join", "SELECT w, sum(v) FROM t JOIN u USING (k) GROUP BY w", " INNER JOIN public."},
		{"join", "SELECT v FROM t WHERE NOT EXISTS (SELECT FROM u WHERE u.k = t.k)", "NOT EXISTS (SELECT FROM public.u_0"},
		{"join", "SELECT v, (SELECT count(*) FROM u_0 WHERE u_0.k = t_0.v) FROM t_0", "LEFT JOIN (SELECT "},
		{"join", "SELECT v, (SELECT max(w) FROM u WHERE u.k = t.k) FROM t", "LEFT JOIN (SELECT "},
		{"join", "SELECT v FROM t_0 JOIN (SELECT k FROM u_0 UNION ALL SELECT v FROM t_0) s USING (k)", ") UNION ALL ("},
		{"distinct", "SELECT DISTINCT ON (k) v FROM t_0 ORDER BY k, v", "SELECT DISTINCT ON (t_0.k) "},
		{"window", "SELECT v FROM (SELECT v, rank() OVER (ORDER BY v) FROM t_0) s WHERE rank < 3", "OVER (ORDER BY r1.v"},
		{"keys", "SELECT k FROM t JOIN few USING (v)", "WHERE (v = ANY ($1::integer[]))"},
		{"locks", "SELECT v FROM t WHERE k = 0 ORDER BY v LIMIT 1 FOR UPDATE SKIP LOCKED", "FOR UPDATE SKIP LOCKED"},
		{"write", "UPDATE t SET v = v + 1 WHERE v > 0", "UPDATE public.t_0 SET v = (v + 1) WHERE (v > 0)"},
		{"write", "DELETE FROM t WHERE k = 1 RETURNING v", "DELETE FROM public.t_1 WHERE (k = 1) RETURNING"},
	} {
		for _, disabled := range []string{"", "push_remote_" + test.rule} {
			explained := c.run("SET disabled_rules = '" + disabled + "'; EXPLAIN (VERBOSE) " + test.sql)
			if strings.Contains(explained, test.remote) != (disabled == "") {
				t.Errorf("%s, with %q off, and looking for %q: %s", test.sql, disabled, test.remote, explained)
			}
		}
	}

	if explained := c.run("EXPLAIN SELECT k FROM t_0 WHERE v = (SELECT max(v) FROM few)"); strings.Contains(explained, "t_0, few") {
		t.Errorf("the table of a local subquery is shown as remote: %s", explained)
	}

	c.run("INSERT INTO t SELECT 0, n % 7 FROM generate_series(1, 700) n")
	c.shards[0].run("ANALYZE t_0")
	c.run("ANALYZE t")
	c.reopen()
	if explained := c.run("EXPLAIN SELECT * FROM t_0 WHERE v = 3"); !strings.Contains(explained, "rows=100") {
		t.Errorf("the shard's statistics are not used: %s", explained)
	}
}

func testShardLookups(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.listed()
	c.run("INSERT INTO t SELECT 0, generate_series(1, 9)")
	for v := range 9 {
		c.expect(fmt.Sprintf("SELECT v FROM t WHERE k = 0 AND v > %d ORDER BY v LIMIT %d OFFSET %d", v, 1+v, 8-v), "9")
		c.run(fmt.Sprintf("UPDATE t SET v = %d WHERE k = 0 AND v = %d", -v, v))
	}
	// The pool has needed only one connection, so this view is read on that.
	c.run(`CREATE FOREIGN TABLE prepared (statement text, generic_plans bigint, custom_plans bigint) SERVER s0
		OPTIONS (schema_name 'pg_catalog', table_name 'pg_prepared_statements')`)
	// The first page has its bounds spelled out, as they are not yet known to vary.
	c.expect("SELECT generic_plans + custom_plans FROM prepared WHERE statement LIKE '%t_0%WHERE%' ORDER BY 1", "1 8 9")

	// Nor does a table that is known to be large get a statement for each key.
	c.shards[0].run("INSERT INTO t_0 (k, v) SELECT 0, generate_series(100, 30000); ANALYZE t_0")
	c.run("ANALYZE t")
	for v := 100; v < 105; v++ {
		c.expect(fmt.Sprint("SELECT v + 0 FROM t_0 WHERE v = ", v), fmt.Sprint(v))
	}
	c.expect("SELECT generic_plans + custom_plans FROM prepared WHERE statement LIKE 'SELECT%t_0 WHERE (v = %'", "5")
}

func testShardSnapshot(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1], shards[1])
	shard := c.shards[0]
	c.listed()
	c.run("DROP TABLE t; CREATE TABLE t (k int, v int) PARTITION BY LIST (k)")
	for k := range 2 {
		c.run(fmt.Sprintf("CREATE FOREIGN TABLE t_%d PARTITION OF t FOR VALUES IN (%[1]d) SERVER s0", k))
		c.stall(k, 0)
	}
	shard.run("SELECT pg_advisory_lock(1)")
	wait := c.start("SELECT count(*) FROM t")
	shard.await(awaitingLock, "2")
	shard.expect("SELECT count(*), count(DISTINCT backend_xmin::text)"+wrapperBackends+" AND backend_xmin IS NOT NULL", "3,1")
	shard.run("SELECT pg_advisory_unlock(1)")
	if err := wait(); err != nil {
		t.Fatal(err)
	}

	// The second scan starts after a commit that the first did not see.
	shard.run("DROP VIEW t_1; CREATE TABLE t_1 AS SELECT 1 AS k, 0 AS v; SELECT pg_advisory_lock(1)")
	c.run("SET enable_async_append = off")
	wait = c.start("CREATE TABLE seen AS SELECT * FROM t")
	shard.await(awaitingLock, "1")
	shard.run("UPDATE t_1 SET v = 1")
	shard.run("SELECT pg_advisory_unlock(1)")
	if err := wait(); err != nil {
		t.Fatal(err)
	}
	c.expect("SELECT v FROM seen WHERE k = 1", "0")

	c.run("BEGIN; DECLARE rows CURSOR FOR SELECT v FROM t_1")
	shard.run("UPDATE t_1 SET v = 2")
	c.expect("FETCH ALL FROM rows", "1")
	c.run("COMMIT")
	shard.await("SELECT count(*)"+wrapperBackends+" AND state <> 'idle'", "0")
}

func testShardSlices(t *testing.T, shards []*pgtest.Server) {
	for _, server := range shards[1:] {
		c := newShardCluster(t, server)
		c.listed()
		c.run("INSERT INTO t SELECT 0, generate_series(1, 50000); SET min_parallel_table_scan_size = 1; SET max_parallel_workers_per_gather = 2")
		c.expect("SELECT count(*), sum(v + (random() * 0)::int) FROM t_0", "50000,1250025000")
		if slices := c.shards[0].run("SELECT count(*)" + wrapperBackends + " AND query = 'COMMIT'"); server.Major >= 14 && slices < "2" {
			t.Errorf("%s connections read a slice", slices)
		}
		c.expect("SELECT v > 0 FROM t_0 WHERE random() < 2 LIMIT 1", "t")
		c.shards[0].await("SELECT count(*)"+wrapperBackends+" AND state <> 'idle'", "0")
		_ = c.coordinator.Close()
	}
}

// It measures the heap, and so runs alone.
func TestASlowClientHoldsShardsBack(t *testing.T) {
	c := newShardCluster(t, pgtest.New(t, pgtest.Config{Major: pgtest.Oldest()}), pgtest.New(t, pgtest.Config{Major: pgtest.Newest()}))
	c.partition("t", "k int, v text", "LIST (k)", "FOR VALUES IN (0)", "FOR VALUES IN (1)", "DEFAULT")
	for k, shard := range c.shards { // ten gigabytes each
		shard.run(fmt.Sprintf("DROP TABLE t_%d; CREATE VIEW t_%[1]d AS SELECT %[1]d AS k, repeat('x', 1000) AS v FROM (SELECT generate_series(1, 10000000)) n", k))
	}
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	result := c.PgConn().ExecParams(t.Context(), "SELECT * FROM t", nil, nil, nil, nil)
	for range 200000 {
		if !result.NextRow() {
			t.Fatal(result.Close())
		}
	}
	for _, shard := range c.shards {
		shard.await("SELECT count(*)"+wrapperBackends+" AND wait_event = 'ClientWrite'", "1")
	}
	if grown := heap() - before; grown > 32<<20 {
		t.Errorf("the heap has grown by %d bytes", grown)
	}
	_ = c.PgConn().Conn().Close()
	for _, shard := range c.shards {
		shard.await("SELECT count(*)"+wrapperBackends+" AND state = 'active'", "0")
	}
}

func testShardsOfPostgres(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1:]...)
	plain := newSQLClient(t, shards[0].URL("postgres"))
	plain.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE EXTENSION postgres_fdw")
	script := "CREATE TABLE t (" + shardColumns + ") PARTITION BY HASH (id, big, amount, ratio, word, code, day, at);"
	for i, shard := range c.shards {
		shard.run(fmt.Sprintf("CREATE TABLE t_%d (%s)", i, shardColumns))
		plain.run(fmt.Sprintf(`CREATE SERVER s%d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d', dbname 'postgres', batch_size '500');
			CREATE USER MAPPING FOR CURRENT_USER SERVER s%[1]d OPTIONS (user 'postgres')`, i, shards[1+i].Port))
		script += fmt.Sprintf("CREATE FOREIGN TABLE t_%d PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER %[1]d) SERVER s%[1]d;", i)
	}
	plain.run(script + "INSERT INTO t " + shardRows)
	c.run(script)
	// Writing a row in place checks that it hashes to the partition that holds it.
	c.run("UPDATE t_0 SET id = id + 0; UPDATE t_1 SET id = id + 0")
	c.expect("SELECT * FROM t ORDER BY id", plain.run("SELECT * FROM t ORDER BY id"))
	plain.run("DROP EXTENSION postgres_fdw CASCADE")
}
