package server_test

import (
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

const awaitingLock = "SELECT count(*)" + wrapperBackends + " AND wait_event_type = 'Lock'"

func testShardWriterWaits(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1:]...)
	c.listed()
	other := newSQLClient(t, c.coordinator.URL("postgres"))
	for sql, want := range map[string]string{
		"UPDATE t SET v = v + 10":                                                                "0,12 1,11 2,11",
		"UPDATE t SET v = v + 10 + (random() * 0)::int":                                          "0,12 1,11 2,11",
		"UPDATE t SET k = k + 1, v = v * 10":                                                     "1,20 2,10 3,10",
		"DELETE FROM t WHERE v = 1":                                                              "0,2",
		"DELETE FROM t USING generate_series(0, 1) n WHERE v = n":                                "0,2",
		"MERGE INTO t USING (VALUES (0)) s (k) ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = -v": "0,-2 1,1 2,1",
		"INSERT INTO t SELECT 9, v FROM t ORDER BY k LIMIT 1 FOR UPDATE":                         "0,2 1,1 2,1 9,2",
		"INSERT INTO t SELECT 9, k FROM t WHERE v = 1 ORDER BY k LIMIT 1 FOR UPDATE":             "0,2 1,1 2,1 9,1",
	} {
		c.run("TRUNCATE t; INSERT INTO t VALUES (0, 1), (1, 1), (2, 1)")
		c.run("BEGIN; UPDATE t SET v = 2 WHERE k = 0")
		wait := other.start(sql)
		c.shards[0].await(awaitingLock, "1")
		c.run("COMMIT")
		if err := wait(); err != nil {
			t.Errorf("%s: %s", sql, describeError(err))
		}
		c.expect("SELECT * FROM t ORDER BY k -- after "+sql, want)
	}

	c.run("TRUNCATE t; INSERT INTO t VALUES (0, 1), (1, 1), (2, 1)")
	other.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM t")
	c.run("UPDATE t SET v = 5")
	other.fails("SELECT * FROM t ORDER BY k LIMIT 1 FOR UPDATE", "40001", `"s0"`)
}

func testShardClock(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1:]...)
	c.partition("stamped", "k int, at timestamptz, shown text", "LIST (k)",
		"FOR VALUES IN (0)", "FOR VALUES IN (1)", "FOR VALUES IN (2)", "DEFAULT")
	c.run("INSERT INTO stamped VALUES (0), (0)")
	const stamp = "UPDATE stamped SET at = clock_timestamp()"
	if plan := c.run("EXPLAIN (VERBOSE) " + stamp); !strings.Contains(plan, "SET at = ") {
		t.Errorf("not sent whole: %s", plan)
	}

	// The clock goes on while the statement waits.
	c.run("BEGIN; UPDATE stamped SET shown = ''")
	wait := c.connect().start(stamp)
	c.shards[0].await(awaitingLock, "1")
	waiting := c.run("SELECT clock_timestamp()")
	c.run("SELECT pg_sleep(0.25); COMMIT")
	if err := wait(); err != nil {
		t.Fatal(describeError(err))
	}
	c.expect("SELECT count(*) FROM stamped WHERE at BETWEEN $1 AND clock_timestamp()", "2", waiting)

	c.run("UPDATE stamped SET at = '2020-01-02 03:04:05.5Z'; PREPARE spell AS UPDATE stamped SET shown = at::text")
	for _, step := range [][2]string{
		{"SET TimeZone = 'UTC'", "2020-01-02 03:04:05.5+00"},
		{"SET TimeZone = 'Asia/Tokyo'", "2020-01-02 12:04:05.5+09"},
		{"SET TimeZone = 'UTC'; SET DateStyle = German", "02.01.2020 03:04:05.5 UTC"},
	} {
		c.run(step[0] + "; EXECUTE spell")
		c.expect("SELECT DISTINCT shown FROM stamped", step[1])
	}
}

func testShardRowLocks(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1:]...)
	c.listed()
	c.run("INSERT INTO t SELECT n % 3, n FROM generate_series(1, 30) n")
	c.fails("SELECT ctid FROM t", "0A000", "ctid")
	const unlocked = "SELECT count(*) FROM (SELECT FROM t_0 FOR UPDATE SKIP LOCKED) free"
	for sql, want := range map[string]string{
		"SELECT v FROM t WHERE k = 0 ORDER BY v LIMIT 2 FOR UPDATE":                 "8",
		"SELECT v FROM t ORDER BY v LIMIT 4 FOR SHARE":                              "9",
		"SELECT v FROM t WHERE v + random() * 0 < 10 FOR UPDATE":                    "7",
		"SELECT v FROM t JOIN generate_series(1, 2) n ON v < n * 2 FOR UPDATE OF t": "9",
	} {
		c.run("BEGIN; " + sql)
		c.shards[0].expect(unlocked+" -- after "+sql, want)
		c.run("COMMIT")
		c.shards[0].expect(unlocked, "10")
	}

	// A row is found again though it was updated, and its old version was due for removal, between the scan and the lock.
	c.run("BEGIN; DECLARE rows CURSOR FOR SELECT v FROM t WHERE k < 2 ORDER BY v FOR UPDATE")
	c.expect("FETCH 1 FROM rows", "1")
	c.shards[0].run("UPDATE t_0 SET v = 100 WHERE v = 3; UPDATE t_0 SET v = 101 WHERE v = 100")
	c.shards[0].run("VACUUM t_0")
	c.expect("FETCH 2 FROM rows", "101 4")
	c.run("UPDATE t SET v = 0; COMMIT")
	c.expect("SELECT max(v) FROM t", "0")
	c.fails("BEGIN; UPDATE t SET v = 1; PREPARE TRANSACTION 'x'", "0A000", "")
}

func testShardKeys(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1:]...)
	c.listed()
	c.fails("INSERT INTO t VALUES (0, 1) ON CONFLICT (k, v) DO NOTHING", "42P10", `"s0"`)
	c.shards[0].run("CREATE UNIQUE INDEX ON t_0 (v, k)")
	c.run("INSERT INTO t VALUES (0, 1)")
	c.expect("INSERT INTO t VALUES (0, 1), (0, 2) ON CONFLICT (k, v) DO UPDATE SET v = 7 RETURNING v", "7 2")
	c.fails("INSERT INTO t VALUES (9, 1) ON CONFLICT (k, v) DO NOTHING", "42P10", "no unique")

	const remedy = "CREATE UNIQUE INDEX ON public.t_1 (k, v)"
	c.fails("ALTER TABLE t ADD PRIMARY KEY (k, v)", "42809", remedy)
	c.shards[1].run(remedy)
	c.run("ALTER TABLE t ADD PRIMARY KEY (k, v)")
	c.fails("INSERT INTO t VALUES (1, 1), (1, 1)", "23505", `"s1"`)
	c.fails("CREATE TABLE child (k int, v int, FOREIGN KEY (k, v) REFERENCES t)", "42809", "foreign key")
	c.shards[0].run("CREATE TABLE t_5 (k int, v int)")
	c.fails("CREATE FOREIGN TABLE t_5 PARTITION OF t FOR VALUES IN (5) SERVER s0", "42809", "CREATE UNIQUE INDEX ON public.t_5 (k, v)")
}

func testShardBulk(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	c.listed()
	c.shards[0].run(`CREATE TABLE seen (command text); CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
		'BEGIN INSERT INTO public.seen VALUES (left(current_query(), 4)); RETURN NULL; END';
		CREATE TRIGGER note AFTER INSERT ON t_0 EXECUTE FUNCTION note()`)
	// COPY would refuse the view, and after the ALTER it would take integers for floats.
	c.shards[1].run("ALTER TABLE t_1 RENAME TO base; CREATE VIEW t_1 AS SELECT * FROM base")
	for range 2 {
		c.run("INSERT INTO t SELECT n % 4, n FROM generate_series(1, 100000) n")
		c.shards[2].run("ALTER TABLE t_2 ALTER v TYPE real")
	}
	c.shards[0].expect("SELECT DISTINCT command FROM seen", "COPY")
	c.expect("SELECT count(*), sum(v) FROM t", "200000,10000100000")
	c.shards[0].run("ALTER TABLE t_0 ADD CHECK (v > 0)")
	c.fails("INSERT INTO t SELECT n % 4, 90000 - n FROM generate_series(1, 100000) n", "23514", `"s0"`)
	c.expect("SELECT count(*) FROM t", "200000")

	c.shards[0].run(`CREATE FUNCTION halve() RETURNS trigger LANGUAGE plpgsql AS
		'BEGIN IF NEW.v % 2 = 1 THEN RETURN NULL; END IF; NEW.v = NEW.v / 2; RETURN NEW; END';
		CREATE TRIGGER halve BEFORE INSERT ON t_0 FOR EACH ROW EXECUTE FUNCTION halve()`)
	c.expect("INSERT INTO t VALUES (0, 8), (1, 8), (0, 7), (3, 8), (0, 6) RETURNING *", "0,4 1,8 3,8 0,3")
}
