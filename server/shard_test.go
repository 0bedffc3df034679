package server_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// unlikeUs are settings that must not reach any answer.
var unlikeUs = map[string]string{
	"timezone": "Asia/Kolkata", "datestyle": "German", "intervalstyle": "iso_8601", "extra_float_digits": "-5", "bytea_output": "escape",
}

func TestShards(t *testing.T) {
	t.Parallel()
	shards := []*pgtest.Server{
		pgtest.New(t, pgtest.Config{}), pgtest.New(t, pgtest.Config{Major: pgtest.Oldest(), Settings: unlikeUs}),
		pgtest.New(t, pgtest.Config{Major: pgtest.Newest()}),
	}
	for _, test := range []struct {
		name string
		run  func(*testing.T, []*pgtest.Server)
	}{
		{"answers equal a plain table's", testShardAnswers},
		{"odd names and literals", testShardQuoting},
		{"arrays and JSON", testShardDocuments},
		{"all are asked at once", testShardsAtOnce},
		{"cancel", testShardCancel},
		{"transactions", testShardTransactions},
		{"another Tributary", testTributaryShard},
		{"failures", testShardFailures},
		{"a writer waits", testShardWriterWaits},
		{"row locks", testShardRowLocks},
		{"the clock", testShardClock},
		{"keys", testShardKeys},
		{"bulk inserts", testShardBulk},
		{"what is pushed down", testShardPushdown},
		{"nested queries", testShardNesting},
		{"functions that depend on the session or the version", testShardFunctions},
		{"lookups are prepared once", testShardLookups},
		{"one snapshot for a server", testShardSnapshot},
		{"a lost snapshot", testLostSnapshot},
		{"slices", testShardSlices},
		{"import", testShardImport},
		{"the pool", testShardPool},
		{"connections for a server", testConnectionsPerServer},
		{"TLS", testShardTLS},
		{"altering", testShardAlter},
		{"filled by postgres_fdw", testShardsOfPostgres},
		{"two-phase commit", testTwoPhaseCommit},
		{"recovery of a commit", testCommitRecovery},
		{"reads wait for a commit", testReadsMeetCommits},
		{"sums are never torn", testSumsAreWhole},
		{"commits are seen in order", testCommitOrder},
		{"late at REPEATABLE READ", testLateServer},
		{"commit settings", testCommitSettings},
		{"in doubt", testInDoubt},
		{"deadlocks", testShardDeadlocks},
		{"moved rows", testMovedRows},
		{"writes find all of a commit or none", testWritesMeetCommits},
		{"released savepoints", testReleasedSavepoints},
		{"routines", testShardRoutines},
		{"policies", testShardPolicies},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, shards) })
	}
	for _, pg := range shards {
		newSQLClient(t, pg.URL("postgres")).await("SELECT count(*)"+wrapperBackends, "0")
	}
	pollUntil(t, "the goroutines of the wrapper and the resolver to end", func() bool {
		var stacks bytes.Buffer
		_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
		return !strings.Contains(stacks.String(), "fdw/postgres.") && !strings.Contains(stacks.String(), "runResolver")
	})
}

const (
	shardColumns = "id int, big bigint, amount numeric(10,2), ratio float8, small real, word text, code char(3), tag varchar(5), " +
		"flag bool, day date, at timestamptz, raw bytea"
	shardRows = `SELECT n, n::bigint * 3000000000, CASE WHEN n % 11 <> 0 THEN n / 7.0 END,
		CASE n % 500 WHEN 1 THEN 'NaN' WHEN 2 THEN '-Infinity' ELSE n / 8.0 END::float8, (n % 16 / 4.0)::real,
		CASE n % 7 WHEN 0 THEN 'apple' WHEN 1 THEN 'Banana' WHEN 2 THEN 'élan' WHEN 3 THEN '' WHEN 4 THEN '_x' WHEN 5 THEN 'Zoo' END,
		(n % 3)::text, 'T' || (n % 5)::text, CASE WHEN n % 13 <> 0 THEN n % 2 = 0 END, date '2020-01-01' + n,
		timestamptz '2020-01-01 00:00+00' + n * interval '1 hour', '\x00ff'::bytea FROM generate_series(1, 4000) n`
)

var shardQueries = []string{
	"SELECT * FROM t ORDER BY id",
	"SELECT count(*) FROM t",
	"SELECT count(amount), sum(id), sum(big), sum(amount), avg(id), avg(big), avg(amount), sum(small), avg(small), max(ratio), min(ratio) FROM t",
	"SELECT min(word), max(word), min(day), max(at), max(code), bool_and(flag), bool_or(flag), count(DISTINCT word), stddev(id) FROM t",
	"SELECT count(*), sum(id), avg(amount), max(word) FROM t WHERE big < 0",
	"SELECT count(*), sum(id) FROM t WHERE id IS NULL AND id = 1",
	"SELECT 1 FROM t HAVING true",
	"SELECT 1 FROM (SELECT count(*) FROM t WHERE id = 5) s",
	"SELECT word, count(*), sum(amount) FILTER (WHERE flag), avg(id) FROM t GROUP BY word ORDER BY word",
	"SELECT id % 4, upper(word), tag, count(*) FROM t GROUP BY 1, 2, 3 HAVING count(*) > 28 ORDER BY 1, 2, 3",
	"SELECT id, sum(amount) FROM t GROUP BY id ORDER BY 2 DESC NULLS LAST, 1 LIMIT 3",
	"SELECT DISTINCT code, flag FROM t ORDER BY 1, 2",
	"SELECT id FROM t ORDER BY word, amount DESC, id LIMIT 7 OFFSET 1100",
	"SELECT big AS id FROM t WHERE id BETWEEN 10 AND 20 ORDER BY -id LIMIT 4",
	"SELECT word FROM t WHERE id < 20 ORDER BY word NULLS FIRST FETCH FIRST 3 ROWS WITH TIES",
	"SELECT count(*) FROM (SELECT FROM t LIMIT 1234) s",
	"SELECT count(*) FROM t WHERE word < 'a'",
	"SELECT count(*) FROM t WHERE word IN ('apple', 'zoo', '') AND tag = 'T1' AND code = '1'",
	"SELECT count(*) FROM t WHERE upper(word) = 'éLAN' OR word ILIKE 'ÉLAN' OR word ~ '^[A-Z]o'",
	"SELECT count(*) FROM t WHERE CASE WHEN flag THEN 'a' ELSE 'B' END < 'Z' AND greatest(word, 'b') = 'b'",
	"SELECT count(*) FROM t WHERE CASE word WHEN 'Zoo' THEN 1 WHEN '' THEN 2 ELSE id END < 3 AND nullif(tag, 'T0') IS NOT NULL",
	"SELECT count(*) FROM t WHERE coalesce(amount, -1) < 0 AND flag IS NOT TRUE AND word IS DISTINCT FROM 'Zoo'",
	"SELECT count(*) FROM t WHERE ratio = 'NaN' OR ratio < -1e300 OR small = 0.25 OR raw <> '\\x00ff'",
	"SELECT count(*) FROM t WHERE at < '2020-02-01 05:00+02' AND at::date <> day AND at < now() AND extract(hour FROM at) = 3",
	"SELECT count(*) FROM t WHERE day + 1 > '2021-01-01' AND id::text LIKE '%7' AND substr(word, 1, 1) || tag <> 'aT2'",
	"SELECT id FROM t WHERE amount = (SELECT max(amount) FROM t)",
	"SELECT n, (SELECT word FROM t WHERE id = n * 900) FROM generate_series(1, 5) n",
	"SELECT count(*), sum(b.id) FROM t a JOIN t b ON a.id = b.id + 999",
	"SELECT id FROM t WHERE id = 1500 UNION ALL SELECT id FROM t WHERE id = 3999 ORDER BY 1",
}

func testShardAnswers(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	plain := newSQLClient(t, shards[0].URL("postgres"))
	plain.run("CREATE TABLE t (" + shardColumns + "); INSERT INTO t " + shardRows)
	hash := func(remainder int) string { return fmt.Sprintf("FOR VALUES WITH (MODULUS 4, REMAINDER %d)", remainder) }
	for _, layout := range [][]string{
		{"RANGE (id)", "FOR VALUES FROM (MINVALUE) TO (1000)", "FOR VALUES FROM (1000) TO (2000)", "FOR VALUES FROM (3000) TO (MAXVALUE)", "DEFAULT"},
		{"LIST (tag)", "FOR VALUES IN ('T0')", "FOR VALUES IN ('T1', NULL)", "DEFAULT", "FOR VALUES IN ('T2')"},
		{"HASH (id)", hash(0), hash(1), hash(2), hash(3)},
	} {
		c.partition("t", shardColumns, layout[0], layout[1:]...)
		// A build without ICU refuses this, and keeps our collation.
		_, _ = c.shards[2].try(`ALTER TABLE t_2 ALTER word TYPE text COLLATE "en-x-icu"`)
		c.run("INSERT INTO t " + shardRows)
		for _, setting := range []string{"RESET ALL", "SET enable_async_append = off; SET enable_partitionwise_aggregate = off", "BEGIN ISOLATION LEVEL REPEATABLE READ"} {
			c.run("RESET ALL")
			c.run(setting)
			for _, sql := range shardQueries {
				c.expect(sql, plain.run(sql))
			}
			const parameterized = "SELECT id FROM t WHERE word = $1 AND id > $2::int + 1 ORDER BY id LIMIT $3"
			c.expect(parameterized, plain.run(parameterized, "élan", "995", "4"), "élan", "995", "4")
		}
		c.run("COMMIT")

		// Each row is where PostgreSQL would have put it.
		plain.run("CREATE TABLE routed (" + shardColumns + ") PARTITION BY " + layout[0])
		for i, bound := range layout[1:] {
			plain.run(fmt.Sprintf("CREATE TABLE routed_%d PARTITION OF routed %s", i, bound))
		}
		plain.run("INSERT INTO routed SELECT * FROM t")
		for i, shard := range c.shards {
			shard.expect(fmt.Sprintf("SELECT count(*), sum(id) FROM t_%d", i),
				plain.run(fmt.Sprintf("SELECT count(*), sum(id) FROM routed_%d", i)))
		}

		explained := c.run("EXPLAIN (VERBOSE) SELECT avg(id) FROM t WHERE flag")
		if strings.Count(explained, "sum(id)") < len(shards) || strings.Count(explained, "WHERE flag") != len(shards) {
			t.Errorf("the filter and the aggregate are not pushed to every shard: %s", explained)
		}
		psql := exec.CommandContext(t.Context(), filepath.Join(shards[0].Bin, "psql"),
			"-XAtc", "SELECT sum(id) FROM t", c.coordinator.URL("postgres"))
		if out, err := psql.CombinedOutput(); string(out) != "8002000\n" {
			t.Errorf("psql printed %q: %v", out, err)
		}
		c.run("DROP TABLE t")
		plain.run("DROP TABLE routed")
		for i, shard := range c.shards {
			shard.run(fmt.Sprintf("DROP TABLE t_%d", i))
		}
	}
}

func testShardQuoting(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1])
	c.shards[0].run(`CREATE SCHEMA "a ""b"; CREATE TABLE "a ""b"."x;--'" (extra int DEFAULT 5, "$1" text, "select" int, count int)`)
	c.run(`CREATE FOREIGN TABLE odd ("select" int, w text OPTIONS (column_name '$1'), count int) SERVER s0
		OPTIONS (schema_name 'a "b', table_name 'x;--''')`)
	for i, word := range []string{`'`, `\`, `\'); DROP TABLE odd; --`, "$1", "a\nb", `"`, "%_", "日本"} {
		number, literal := strconv.Itoa(i), "'"+strings.ReplaceAll(word, "'", "''")+"'"
		c.run("INSERT INTO odd VALUES ($1, $2, -$1::int)", number, word)
		c.expect(`SELECT "select" FROM odd WHERE w = `+literal, number)
		c.expect(`SELECT "select" FROM odd WHERE w = `+literal+" AND count <= $1", number, "0")
		c.expect(`SELECT w FROM odd WHERE w = $1`, word, word)
	}
	c.expect("SELECT count(*) FROM odd GROUP BY count ORDER BY odd.count LIMIT 1", "1")
	c.shards[0].expect(`SELECT sum(extra) FROM "a ""b"."x;--'"`, "40")
}

func testShardsAtOnce(t *testing.T, shards []*pgtest.Server) {
	const blocked, fastRows = 8, 20000
	c := newShardCluster(t, append(slices.Repeat(shards[:1], blocked), shards[1])...)
	c.listed()
	for i := range blocked {
		c.stall(i, 0)
	}
	c.run(fmt.Sprintf("INSERT INTO t SELECT %d, generate_series(1, %d)", blocked, fastRows))
	gate := c.shards[0]
	gate.run("SELECT pg_advisory_lock(1)")
	result := c.PgConn().ExecParams(t.Context(), "SELECT k, v FROM t", nil, nil, nil, nil)
	if !result.NextRow() || string(result.Values()[0]) != strconv.Itoa(blocked) {
		t.Fatalf("the first row is %q", result.Values())
	}
	gate.await("SELECT count(*)"+wrapperBackends+" AND wait_event = 'advisory'", strconv.Itoa(blocked))
	gate.run("SELECT pg_advisory_unlock(1)")
	if tag, err := result.Close(); err != nil || tag.RowsAffected() != blocked+fastRows {
		t.Fatalf("got %v, %v", tag, err)
	}
}

func testShardCancel(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[:2]...)
	c.listed()
	c.stall(0, 0)
	c.run("INSERT INTO t VALUES (1, 7)")
	gate := c.shards[0]
	gate.run("SELECT pg_advisory_lock(1)")
	const running = "SELECT count(*)" + wrapperBackends + " AND wait_event = 'advisory'"
	for _, begin := range []string{"BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ"} {
		c.run(begin)
		c.expect("SELECT v FROM t LIMIT 1", "7")
		gate.await(running, "0")
		wait := c.start("SELECT sum(v) FROM t")
		gate.await(running, "1")
		if err := c.PgConn().CancelRequest(t.Context()); err != nil {
			t.Fatal(err)
		}
		c.expectError(wait(), "57014", "user request")
		gate.await(running, "0")
		c.run("ROLLBACK")
	}
	c.fails("SET statement_timeout = 50; SELECT * FROM t", "57014", "statement timeout")
	gate.await(running, "0")

	leaver := newSQLClient(t, c.coordinator.URL("postgres"))
	wait := leaver.start("SELECT sum(v) FROM t")
	gate.await(running, "1")
	_ = leaver.PgConn().Conn().Close()
	gate.await(running, "0")
	_ = wait()

	gate.run("SELECT pg_advisory_unlock(1)")
	c.expect("SELECT count(*) FROM t", "2")
}

func testShardTransactions(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[:2]...)
	c.listed()
	c.shards[0].run("ALTER TABLE t_0 ADD CHECK (v > 0)")
	c.run("BEGIN; INSERT INTO t VALUES (0, 1); SAVEPOINT a; INSERT INTO t VALUES (0, 2), (1, 2), (9, 2)")
	c.expect("SELECT count(*) FROM t", "4")
	c.fails("INSERT INTO t VALUES (1, 3), (0, -3)", "23514", `"s0"`)
	c.run("ROLLBACK TO a; INSERT INTO t VALUES (1, 4); COMMIT")
	c.expect("SELECT k, v FROM t ORDER BY v", "0,1 1,4")

	// A statement does not read what it writes, however much that is.
	c.run("BEGIN; INSERT INTO t SELECT n % 2, n FROM generate_series(3, 5000) n")
	c.run("SET enable_async_append = off; INSERT INTO t SELECT 1 - k, v FROM t; COMMIT")
	c.run("INSERT INTO t SELECT 1 - k, v FROM t")
	c.expect("SELECT count(*) FROM t", "20000")

	if _, err := c.PgConn().CopyFrom(t.Context(), strings.NewReader("0\t1\n1\t\\N\n2\t3\n"), "COPY t FROM STDIN"); err != nil {
		t.Fatal(err)
	}
	c.expect("SELECT count(*), count(v) FROM t", "20003,20002")

	// The operators of a cached plan serve one transaction after another.
	for range 3 {
		c.run("BEGIN")
		c.run("INSERT INTO t VALUES (1, -1)")
		c.run("INSERT INTO t SELECT k, v FROM t WHERE v < 0")
		c.run("WITH found AS (SELECT k, v FROM t WHERE v < 0) INSERT INTO t SELECT k, (SELECT max(v) FROM t WHERE v = f.v) FROM found f")
		c.run("COMMIT")
	}
	c.expect("SELECT count(*) FROM t WHERE v < 0", "84")
}

func testTributaryShard(t *testing.T, _ []*pgtest.Server) {
	c := newShardCluster(t)
	c.run("CREATE DATABASE other")
	other := newSQLClient(t, c.coordinator.URL("other"))
	other.run("CREATE TABLE remote (id int, word varchar(9), amount int)")
	c.run(`CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname 'other'); CREATE USER MAPPING FOR PUBLIC SERVER self;
		CREATE TABLE t (id int, word text, amount numeric) PARTITION BY RANGE (id); CREATE TABLE near PARTITION OF t DEFAULT;
		CREATE FOREIGN TABLE remote PARTITION OF t FOR VALUES FROM (0) TO (3000) SERVER self`)
	c.run("BEGIN; INSERT INTO t SELECT n, 'w' || (n % 2)::text, n FROM generate_series(1, 4000) n")
	c.expect("SELECT word, count(*), sum(amount) FROM t WHERE amount > 2 AND word = 'w1' GROUP BY word", "w1,1999,3999999")
	c.run("COMMIT")
	c.expect("SELECT id FROM t WHERE id < 100 ORDER BY word DESC, id LIMIT 2", "1 3")
	other.expect("SELECT count(*) FROM remote", "2999")
	c.expect("UPDATE t SET amount = 0 WHERE id = 5 RETURNING word", "w1")
	c.expect("SELECT amount FROM t WHERE id = 5 FOR UPDATE", "0")
	c.expect("UPDATE t SET id = id + 5000 WHERE id IN (20, 21) RETURNING id", "5020 5021")
	c.run("UPDATE t SET amount = -1 FROM generate_series(1, 2) n WHERE id = n")
	c.expect("SELECT id FROM t WHERE amount < 0 ORDER BY id LIMIT 1 FOR UPDATE", "1")
	other.run("CREATE UNIQUE INDEX ON remote (id)")
	c.expect("INSERT INTO t VALUES (2), (20) ON CONFLICT (id) DO UPDATE SET amount = t.amount * 2 RETURNING amount", "-2 NULL")
	c.run("DELETE FROM t WHERE id > 10")
	c.expect("SELECT count(*) FROM remote a JOIN (SELECT * FROM remote OFFSET 0) b USING (id)", "10")
}

func testShardFailures(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[:2]...)
	c.listed()
	c.stall(0, 20000)
	c.run("INSERT INTO t VALUES (1, 1), (2, 2)")
	gate := c.shards[0]
	gate.run("SELECT pg_advisory_lock(1)")
	inMidResult := func(fail func()) error {
		result := c.PgConn().ExecParams(t.Context(), "SELECT k, v FROM t", nil, nil, nil, nil)
		if !result.NextRow() {
			t.Fatal("no rows came")
		}
		gate.await("SELECT count(*)"+wrapperBackends+" AND wait_event = 'advisory'", "1")
		fail()
		_, err := result.Close()
		return err
	}
	c.expectError(inMidResult(func() { gate.run("SELECT pg_terminate_backend(pid)" + wrapperBackends) }), "57P01", `server "s0"`)
	c.expectError(inMidResult(func() { _ = shards[0].Crash() }), "08006", `server "s0"`)

	c.fails("SELECT count(*) FROM t", "08001", `server "s0"`)
	c.fails("INSERT INTO t VALUES (1, 5), (2, 5), (0, 5)", "08001", `server "s0"`)
	c.expect("SELECT sum(v) FROM t WHERE k > 0", "3")
	c.expect("SELECT sum(v) FROM t WHERE k = $1", "1", "1")
	for _, pg := range shards[:2] {
		if err := pg.Restart(); err != nil {
			t.Fatal(err)
		}
	}
	c.expect("SELECT count(*) FROM t", "20003")
}
