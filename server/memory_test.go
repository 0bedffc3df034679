package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/server"
)

func statementBytes(db *server.Server) float64 {
	for _, m := range db.Metrics() {
		if m.Name == "statement_bytes" {
			return m.Value
		}
	}
	return -1
}

func TestWhatCanSpillDoesNotReachTheLimit(t *testing.T) {
	t.Parallel()
	c := newSQLClient(t, openServer(t, map[string]string{"max_statement_memory": "2MB"}).URL("postgres"))
	const many = " FROM generate_series(1, 300000) g"
	c.run(`CREATE FUNCTION in_sql() RETURNS SETOF int LANGUAGE sql AS 'SELECT random()::int` + many + `';
		CREATE FUNCTION by_query() RETURNS SETOF int LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT g` + many + `; END';
		CREATE FUNCTION counted() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO parent SELECT count(*) FROM n; RETURN NULL; END';
		CREATE TABLE parent (a int PRIMARY KEY); INSERT INTO parent VALUES (1); CREATE TABLE child (a int REFERENCES parent DEFERRABLE);
		CREATE TABLE watched (a int); CREATE TRIGGER t AFTER INSERT ON watched REFERENCING NEW TABLE n EXECUTE FUNCTION counted()`)
	c.expect("SELECT max(n) FROM (SELECT count(*) OVER () + g AS n"+many+") s", "600000")
	c.expect("SELECT (SELECT count(*) FROM in_sql()) + (SELECT count(*) FROM by_query())", "600000")
	c.run("INSERT INTO watched SELECT 1" + many)
	c.expect("SELECT max(a) FROM parent", "300000")
	c.fails("SET CONSTRAINTS ALL DEFERRED; INSERT INTO child SELECT 1 + g / 30000 FROM generate_series(1, 30000) g", "23503", "child_a_fkey")
}

func TestEveryHolderIsCharged(t *testing.T) {
	db := openServer(t, map[string]string{"max_statement_memory": "2MB"})
	c := newSQLClient(t, db.URL("postgres"))
	c.run(`CREATE TABLE parent (a int PRIMARY KEY); INSERT INTO parent VALUES (1); CREATE TABLE child (a int REFERENCES parent DEFERRABLE)`)
	const many = " FROM generate_series(1, 1000000) g"
	for name, sql := range map[string]string{
		"a window's results":  "SELECT max(s) FROM (SELECT string_agg(repeat('a', 1000), '') OVER () s FROM generate_series(1, 1500) g) s",
		"NOT IN":              "SELECT 1 WHERE random()::int NOT IN (SELECT g" + many + ")",
		"NOT IN, of rows":     "SELECT 1 WHERE (random()::int, 1) NOT IN (SELECT g, g" + many + ")",
		"ARRAY":               "SELECT ARRAY(SELECT g" + many + ")",
		"a join's inner side": "SELECT count(*)" + many + ", generate_series(1, 1000000) h WHERE g + h < 0",
		"one key's rows":      "SELECT count(*)" + many + " JOIN generate_series(1, 1000000) h ON g / 9999999 = h / 9999999 AND g + h < 0",
		"a recursive UNION":   "WITH RECURSIVE r AS (SELECT g" + many + " UNION SELECT g FROM r) SELECT count(*) FROM r",
		"string_agg":          "SELECT string_agg(g::text, ',')" + many,
		"array_agg":           "SELECT array_agg(g)" + many,
		"json_agg":            "SELECT json_agg(g)" + many,
		"an ordered set":      "SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY g)" + many,
		"a built-in's set":    "SELECT count(*) FROM string_to_table(repeat('a,', 100000), ',')",
		"one value":           "SELECT repeat('x', 5000000)",
	} {
		_, err := c.try(sql)
		if got := describeError(err); !strings.HasPrefix(got, "53200") || !strings.Contains(got, "max_statement_memory") {
			t.Errorf("%s: got error %q", name, got)
		}
		if held := statementBytes(db); held != 0 {
			t.Fatalf("%s: %v bytes are still charged", name, held)
		}
	}
	// Each step gives back what it took.
	c.run(`BEGIN; DO 'BEGIN FOR i IN 1..20 LOOP
		INSERT INTO child SELECT 1 FROM generate_series(1, 2000);
		BEGIN INSERT INTO child SELECT 1 + 0 / (3000 - g) FROM generate_series(1, 3000) g; EXCEPTION WHEN division_by_zero THEN END;
		PERFORM 1 WHERE random()::int NOT IN (SELECT generate_series(2, 5000));
	END LOOP; END'`)
	if held := statementBytes(db); held != 0 {
		t.Errorf("%v bytes are still charged", held)
	}
}

// Each works on several times the limit.
func TestHoldersSpillWithinTheLimit(t *testing.T) {
	db := openServer(t, map[string]string{"max_statement_memory": "2MB", "work_mem": "1GB"})
	c := newSQLClient(t, db.URL("postgres"))
	const rows = "SELECT g, nullif(g::text, '7') AS s FROM generate_series(1, 300000) g"
	c.expect("WITH c AS MATERIALIZED ("+rows+") SELECT count(a.s), sum(b.s::int - a.g) FROM c a JOIN c b USING (g)", "299999,0")
	c.expect("WITH RECURSIVE r AS ("+rows+" UNION ALL SELECT g + 300000, s FROM r WHERE g <= 600000) SELECT count(s), max(g) FROM r", "899997,900000")
	c.expect(rows+" ORDER BY -g OFFSET 299999", "1,1")
	c.run("DECLARE c SCROLL CURSOR WITH HOLD FOR " + rows)
	c.expect("FETCH LAST c", "300000,300000")
	c.expect("MOVE ABSOLUTE 204802 c; FETCH BACKWARD 3 c", "204801,204801 204800,204800 204799,204799")
	c.expect("FETCH ABSOLUTE 7 c", "7,NULL")
	if got := c.run("FETCH ALL c"); !strings.HasPrefix(got, "8,8 ") || !strings.HasSuffix(got, " 300000,300000") {
		t.Errorf("the rest is %.20s and so on", got)
	}
	c.run("CLOSE c")
	if statementBytes(db) != 0 {
		t.Errorf("%v bytes are still charged", statementBytes(db))
	}
}

// Each holder is within work_mem, and together they would pass the limit.
func TestManyHoldersShareTheLimit(t *testing.T) {
	db := openServer(t, map[string]string{
		"max_statement_memory":            "16MB",
		"work_mem":                        "2MB",
		"max_parallel_workers":            "16",
		"max_parallel_workers_per_gather": "15",
	})
	c := newSQLClient(t, db.URL("postgres"))
	c.run("CREATE TABLE t AS SELECT g, md5(g::text) AS s FROM generate_series(1, 400000) g")
	c.expect("SELECT count(*) FROM (SELECT s, count(*) FROM t GROUP BY s) x", "400000")
	c.expect("SELECT count(*) FROM t a JOIN t b USING (s)", "400000")
	c.expect("SELECT g FROM t ORDER BY s OFFSET 399999", "40691")
	var joins string
	for i := range 16 {
		c.run(fmt.Sprintf("DECLARE c%d CURSOR WITH HOLD FOR SELECT * FROM t WHERE g <= 50000", i))
		joins += fmt.Sprintf(" JOIN (SELECT s FROM t WHERE g <= 30000) t%d USING (s)", i)
	}
	c.run("CLOSE ALL")
	c.expect("SELECT count(*) FROM t"+joins, "30000")
	if statementBytes(db) != 0 {
		t.Errorf("%v bytes are still charged", statementBytes(db))
	}
}

func TestWindowHoldsFewPartitionsOfLongValues(t *testing.T) {
	db := openServer(t, map[string]string{"max_statement_memory": "16MB"})
	c := newSQLClient(t, db.URL("postgres"))
	c.run("CREATE TABLE t (id int, s text)")
	for range 10 {
		c.run("INSERT INTO t SELECT g, repeat('x', 50000) FROM generate_series(1, 100) g")
	}
	c.expect("SELECT sum(length(s)), sum(n) FROM (SELECT s, count(*) OVER (PARTITION BY id) AS n FROM t) x", "50000000,10000")
}

func TestRowsOfNoColumnsSpill(t *testing.T) {
	db := openServer(t, map[string]string{"work_mem": "64kB", "statement_timeout": "30s"})
	c := newSQLClient(t, db.URL("postgres"))
	const rows = "SELECT FROM generate_series(1, 1000003) g WHERE g % 7 <> g % 5"
	c.expect("WITH c AS ("+rows+") SELECT (SELECT count(*) FROM c), (SELECT count(*) FROM c)", "857144,857144")
}

func TestWhatCanSpillDoesSoOnACrowdedServer(t *testing.T) {
	db := openServer(t, map[string]string{"max_server_memory": "128MB", "shared_buffers": "16MB", "work_mem": "1GB"})
	c := newSQLClient(t, db.URL("postgres"))
	c.run(`CREATE TABLE t (id int, s text);
		CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER pass AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION pass()`)
	// Each transaction's events are within its work_mem, and together they are more than the server has.
	var writers []sqlClient
	for range 6 {
		w := newSQLClient(t, db.URL("postgres"))
		w.run("BEGIN; INSERT INTO t SELECT g, repeat('x', 5000) FROM generate_series(1, 5000) g")
		writers = append(writers, w)
	}
	c.expect("SELECT count(s) FROM (SELECT repeat('x', 200) || g AS s FROM generate_series(1, 200000) g ORDER BY 1 OFFSET 1) x", "199999")
	for _, w := range writers {
		w.run("COMMIT")
	}
	c.expect("SELECT count(*) FROM t", "30000")
}

func TestTheSessionThatHoldsTheMostGivesWay(t *testing.T) {
	db := openServer(t, map[string]string{
		"max_server_memory":    "200MB",
		"shared_buffers":       "16MB",
		"max_statement_memory": "1GB",
		"work_mem":             "1GB",
	})
	connect := func() sqlClient { return newSQLClient(t, db.URL("postgres")) }
	c, locker := connect(), connect()
	locker.run("SELECT pg_advisory_lock(1)")
	waiter := connect().start("SELECT pg_advisory_lock(1)")
	sleeper := connect().start("SELECT pg_sleep(1000)")
	c.await("SELECT count(*) FROM pg_stat_activity WHERE state = 'active'", "3")

	c.fails("SELECT count(*) FROM generate_series(1, 1000000000) g, generate_series(1, 1000000000) h WHERE g + h < 0", "53200", "max_server_memory")
	// No holding counts a variable, and these are too small to be announced.
	c.run("CREATE FUNCTION deep(s text) RETURNS int LANGUAGE plpgsql AS $$BEGIN RETURN deep(s || 'x'); END$$")
	c.fails("SELECT deep(repeat('x', 1000000))", "53200", "run the longest")

	idle := connect()
	for i := range 30 {
		idle.run(fmt.Sprintf("DECLARE c%d CURSOR WITH HOLD FOR SELECT repeat('x', 1000) || g FROM generate_series(1, 4000) g", i))
	}
	c.expect("SELECT octet_length(repeat('x', 90000000 + 0 * random()::int))", "90000000")
	if _, err := idle.try("SELECT 1"); err == nil {
		t.Error("the idle session has kept its cursors")
	}

	locker.run("SELECT pg_advisory_unlock(1), pg_cancel_backend(pid) FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(1000)'")
	if err := waiter(); err != nil {
		t.Errorf("waiting for a lock: %v", err)
	}
	c.expectError(sleeper(), "57014", "user request")
}

func TestMessageWithoutRoomIsSkipped(t *testing.T) {
	c := newSQLClient(t, openServer(t, map[string]string{"max_statement_memory": "8MB"}).URL("postgres"))
	c.run("CREATE TABLE t (s text)")
	huge := strings.Repeat("x", 10_000_000)
	for name, send := range map[string]func() error{
		"a query":     func() error { _, err := c.try("SELECT 1 -- " + huge); return err },
		"a parameter": func() error { _, err := c.try("SELECT $1::text IS NULL", huge); return err },
		"a COPY line": func() error {
			_, err := c.PgConn().CopyFrom(t.Context(), strings.NewReader(huge), "COPY t FROM STDIN")
			return err
		},
	} {
		if got := describeError(send()); !strings.HasPrefix(got, "53200") {
			t.Errorf("%s: got error %q", name, got)
		}
		c.expect("SELECT length($1)", "1000000", huge[:1_000_000])
	}
}
