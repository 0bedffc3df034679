package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// TestShardFidelity has shards that do more than store rows, or hold them in another way than we do.
func TestShardFidelity(t *testing.T) {
	t.Parallel()
	shards := []*pgtest.Server{pgtest.New(t, pgtest.Config{Major: pgtest.Oldest()}), pgtest.New(t, pgtest.Config{Major: pgtest.Newest()})}
	for name, test := range map[string]func(*testing.T, []*pgtest.Server){
		"skipped rows": testSkippedRows, "altered rows": testAlteredRows, "foreign keys there": testShardsOwnKeys,
		"constraints": testShardConstraints, "changed columns": testShardColumns, "unreachable when attached": testUncheckedShard,
		"added columns": testAddedShardColumns, "converted columns": testConvertedShardColumns, "renames": testShardRenames,
		"changed types": testChangedShardTypes, "restore setting": testChecksWhileRestoring, "made later": testShardMadeLater, "altered keys": testAlteredPartitionKeys,
		"only changed rows are locked": testOnlyChangedRowsLocked, "encodings": testShardEncodings, "infinite intervals": testInfiniteIntervals,
		"column grants": testWritesUnderColumnGrants,
	} {
		t.Run(name, func(t *testing.T) { test(t, shards) })
	}
}

func (c sqlClient) expectTag(sql, want string) {
	c.t.Helper()
	if tag, err := c.Exec(c.t.Context(), sql); err != nil || tag.String() != want {
		c.t.Errorf("%s\n got: %s %s\nwant: %s", sql, tag, describeError(err), want)
	}
}

// notSent is a condition that holds, and keeps a write from being sent whole.
const notSent = "random() < 2"

func testSkippedRows(t *testing.T, shards []*pgtest.Server) {
	for i := range shards {
		c := newShardCluster(t, shards[i], shards[1-i])
		c.listed()
		c.run("INSERT INTO t VALUES (0, 1), (0, 2), (0, 3), (0, 4)")
		c.shards[0].run(`CREATE FUNCTION spare() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN IF coalesce(OLD.v, NEW.v) % 2 = 1 THEN RETURN NULL; END IF; RETURN coalesce(NEW, OLD); END';
			CREATE TRIGGER spare BEFORE INSERT OR UPDATE OR DELETE ON t_0 FOR EACH ROW EXECUTE FUNCTION spare()`)
		for sql, want := range map[string][2]string{
			"DELETE FROM t WHERE " + notSent:                                               {"DELETE 2", "0,1 0,3"},
			"DELETE FROM t WHERE " + notSent + " RETURNING v":                              {"DELETE 2", "0,1 0,3"},
			"UPDATE t SET v = v + 10 WHERE " + notSent:                                     {"UPDATE 2", "0,1 0,3 0,12 0,14"},
			"UPDATE t SET v = -v WHERE random() < 2 RETURNING v":                           {"UPDATE 2", "0,-4 0,-2 0,1 0,3"},
			"UPDATE t SET k = 1":                                                           {"UPDATE 2", "0,1 1,2 0,3 1,4"},
			"UPDATE t SET k = 9":                                                           {"UPDATE 2", "0,1 9,2 0,3 9,4"},
			"INSERT INTO t VALUES (0, 5), (0, 6)":                                          {"INSERT 0 1", "0,1 0,2 0,3 0,4 0,6"},
			"INSERT INTO t SELECT 0, v + 4 FROM t RETURNING v":                             {"INSERT 0 2", "0,1 0,2 0,3 0,4 0,6 0,8"},
			"INSERT INTO t SELECT 0, 1 FROM generate_series(1, 500)":                       {"INSERT 0 0", "0,1 0,2 0,3 0,4"},
			"MERGE INTO t USING generate_series(1, 2) g ON v = g WHEN MATCHED THEN DELETE": {"MERGE 1", "0,1 0,3 0,4"},
			"WITH gone AS (DELETE FROM t RETURNING v) INSERT INTO t SELECT 9, v FROM gone": {"INSERT 0 2", "0,1 9,2 0,3 9,4"},
		} {
			c.run("BEGIN")
			c.expectTag(sql, want[0])
			c.expect("SELECT * FROM t ORDER BY v -- after "+sql, want[1])
			c.run("ROLLBACK")
		}
		c.run("INSERT INTO t VALUES (1, 7)")
		c.fails("UPDATE t SET k = 0 WHERE k = 1", "27000", "passed over")
		c.expect("SELECT k FROM t WHERE v = 7", "1")

		c.shards[1].run(`DROP ROLE IF EXISTS limited; CREATE ROLE limited LOGIN; GRANT USAGE ON SCHEMA public TO limited; GRANT ALL ON t_1 TO limited;
			ALTER TABLE t_1 ENABLE ROW LEVEL SECURITY; CREATE POLICY sees ON t_1 FOR SELECT USING (true); CREATE POLICY locks ON t_1 FOR UPDATE USING (true)`)
		c.run("ALTER USER MAPPING FOR CURRENT_USER SERVER s1 OPTIONS (ADD user 'limited')")
		c.expectTag("DELETE FROM t WHERE k = 1 AND "+notSent, "DELETE 0")
		c.expectTag("UPDATE t SET k = 9 WHERE k = 1", "UPDATE 0")
		c.expect("SELECT k FROM t WHERE v = 7", "1")
	}
}

func testAlteredRows(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	c.partition("t", "k int, v int, n numeric", "LIST (k)", "FOR VALUES IN (0)", "FOR VALUES IN (1)", "DEFAULT")
	c.shards[0].run(`CREATE UNIQUE INDEX ON t_0 (k, v); CREATE FUNCTION twice() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n = NEW.n * 2; RETURN NEW; END';
		CREATE TRIGGER twice BEFORE INSERT OR UPDATE ON t_0 FOR EACH ROW EXECUTE FUNCTION twice()`)
	c.shards[1].run("ALTER TABLE t_1 ALTER n TYPE numeric(5, 1)")
	c.run("INSERT INTO t VALUES (0, 1, 1), (1, 1, 1), (2, 1, 1)")
	c.expect("UPDATE t SET n = 1.25 WHERE "+notSent+" RETURNING n", "2.50 1.3 1.25")
	c.expect("UPDATE t SET k = 0, v = 2 WHERE k = 2 RETURNING n", "2.50")
	c.expect("INSERT INTO t SELECT 0, 3, n FROM t WHERE k = 1 RETURNING n", "2.6")
	c.expect("INSERT INTO t VALUES (0, 4, 1) ON CONFLICT DO NOTHING RETURNING n", "2")
	c.expect("INSERT INTO t VALUES (0, 4, 1), (0, 5, 3) ON CONFLICT (k, v) DO UPDATE SET n = 5 RETURNING n", "10 6")
	c.run("CREATE VIEW small AS SELECT * FROM t WHERE n < 100 WITH CHECK OPTION")
	c.fails("UPDATE small SET n = 60 WHERE k = 0 AND "+notSent, "44000", "")
}

func testShardsOwnKeys(t *testing.T, shards []*pgtest.Server) {
	for i := range shards {
		c := newShardCluster(t, shards[i])
		c.partition("t", "k int, v int, parent int", "LIST (k)", "FOR VALUES IN (0)", "DEFAULT")
		c.shards[0].run("ALTER TABLE t_0 ADD UNIQUE (v)")
		// Each row refers to the one before. There are more than one request deletes.
		const chain = "TRUNCATE t; INSERT INTO t SELECT 0, g, nullif(g - 1, 0) FROM generate_series(1, %d) g"
		refer := func(actions string, rows int) {
			c.run(fmt.Sprintf(chain, rows))
			c.shards[0].run("ALTER TABLE t_0 DROP CONSTRAINT IF EXISTS up, ADD CONSTRAINT up FOREIGN KEY (parent) REFERENCES t_0 (v) " + actions)
		}
		c.shards[0].run("CREATE INDEX ON t_0 (parent)")
		for _, actions := range []string{"", "ON DELETE SET NULL", "ON DELETE CASCADE"} {
			refer(actions, 600)
			c.expectTag("DELETE FROM t WHERE "+notSent, "DELETE 600")
			c.expect("SELECT count(*) FROM t", "0")
		}
		refer("ON DELETE CASCADE", 30000)
		c.fails("UPDATE t SET k = 1", "27000", "already modified")
		c.expectTag("DELETE FROM t WHERE "+notSent, "DELETE 30000")
		refer("ON DELETE SET NULL ON UPDATE CASCADE", 30000)
		c.fails("DELETE FROM t WHERE "+notSent, "27000", "already modified")
		c.fails("UPDATE t SET v = -v WHERE v < 3 AND "+notSent, "27000", "already modified")
		c.expect("SELECT count(*), min(v), max(k) FROM t", "30000,1,0")
	}
}

func testOnlyChangedRowsLocked(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	c.listed()
	c.run("INSERT INTO t SELECT n % 2, n FROM generate_series(1, 40) n")
	other := c.connect()
	const claim = "WITH c AS (SELECT v FROM t WHERE v > 0 ORDER BY v LIMIT 5 FOR UPDATE SKIP LOCKED) UPDATE t SET v = -t.v FROM c WHERE t.v = c.v"
	for _, sql := range []string{
		claim,
		"UPDATE t SET v = -v WHERE v IN (SELECT v FROM t ORDER BY v LIMIT 5 FOR UPDATE SKIP LOCKED)",
		"UPDATE t SET v = -v WHERE v + random() * 0 <= 5",
		"DELETE FROM t USING generate_series(1, 5) g WHERE v <= g",
		"MERGE INTO t USING generate_series(1, 30) g ON v = g WHEN MATCHED AND v <= 5 THEN DELETE",
		"WITH c AS (SELECT v FROM t ORDER BY v FOR UPDATE) SELECT * FROM c LIMIT 5",
	} {
		c.run("BEGIN; " + sql)
		other.expect("SELECT count(*) FROM (SELECT FROM t FOR UPDATE SKIP LOCKED) free -- after "+sql, "35")
		c.run("ROLLBACK")
	}
	c.run(`INSERT INTO t VALUES (9, 41), (9, 42);
		CREATE FUNCTION first_free(part int) RETURNS int LANGUAGE sql AS 'SELECT v FROM t WHERE k = part ORDER BY v LIMIT 3 FOR UPDATE'`)
	for _, sql := range []string{
		"DO 'DECLARE i int; BEGIN SELECT v INTO i FROM t ORDER BY v FOR UPDATE SKIP LOCKED; END'",
		"DO 'DECLARE i int; BEGIN SELECT v INTO i FROM t WHERE k = 1 ORDER BY v FOR UPDATE SKIP LOCKED; END'",
		"DO 'DECLARE i int; BEGIN SELECT v INTO i FROM (SELECT v FROM t WHERE k = 9 FOR UPDATE) s; END'",
		"SELECT first_free(0)",
	} {
		c.run("BEGIN; " + sql)
		other.expect("SELECT count(*) FROM (SELECT FROM t FOR UPDATE SKIP LOCKED) free -- after "+sql, "41")
		c.run("ROLLBACK")
	}
	c.run("DELETE FROM t WHERE k = 9")
	if plan := c.run("EXPLAIN (VERBOSE) " + claim); !strings.Contains(plan, "= ANY") {
		t.Errorf("the claimed keys are not sent: %s", plan)
	}
	c.run("BEGIN; " + claim)
	other.expect("WITH claimed AS ("+strings.Replace(claim, "LIMIT 5", "LIMIT $1", 1)+" RETURNING t.v) SELECT min(v), max(v) FROM claimed", "-8,-6", "3")
	c.run("COMMIT")

	// A row that changes between the scan and the lock is changed once, from its newest version.
	c.run("BEGIN; UPDATE t SET v = 100 WHERE v = 10")
	wait := other.start("UPDATE t SET v = v + 1 FROM (VALUES (0), (0)) s (k) WHERE t.k = s.k AND v >= 10")
	c.shards[0].await(awaitingLock, "1")
	c.run("COMMIT")
	if err := wait(); err != nil {
		t.Fatal(describeError(err))
	}
	c.expect("SELECT max(v), count(*) FILTER (WHERE v % 2 = 1) FROM t WHERE k = 0", "101,16")
}

func testWritesUnderColumnGrants(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.partition("t", "k int, v int, secret text NOT NULL CHECK (secret <> '')", "LIST (k)", "FOR VALUES IN (0)", "DEFAULT")
	c.run("INSERT INTO t VALUES (0, 1, 'a'), (0, 2, 'b'), (0, 3, 'c'), (1, 1, 'd')")
	c.shards[0].run(`DROP ROLE IF EXISTS narrow; CREATE ROLE narrow LOGIN; GRANT USAGE ON SCHEMA public TO narrow;
		GRANT SELECT (k, v, ctid, tableoid), UPDATE (v), DELETE ON t_0 TO narrow`)
	c.run("ALTER USER MAPPING FOR CURRENT_USER SERVER s0 OPTIONS (ADD user 'narrow')")
	c.expectTag("UPDATE t SET v = v + 10 + floor(random())", "UPDATE 4")
	c.expectTag("UPDATE t SET v = v WHERE "+notSent, "UPDATE 4")
	c.expectTag("DELETE FROM t USING generate_series(13, 14) g WHERE v = g", "DELETE 1")
	c.shards[0].expect("SELECT v, secret FROM t_0 ORDER BY v", "11,a 12,b")
	c.expect("SELECT v, secret FROM t_local", "11,d")
}

func testShardEncodings(t *testing.T, shards []*pgtest.Server) {
	for _, encoding := range []string{"SQL_ASCII", "LATIN1"} {
		c := newShardCluster(t, shards[0])
		database := strings.ToLower(encoding)
		c.shards[0].run(fmt.Sprintf("CREATE DATABASE %s TEMPLATE template0 ENCODING '%s' LOCALE 'C'", database, encoding))
		newSQLClient(t, shards[0].URL(database)+"&client_encoding=UTF8").run("CREATE TABLE far (s text); INSERT INTO far VALUES ('é'), ('ab'), ('éa'), ('z')")
		c.run(fmt.Sprintf(`ALTER SERVER s0 OPTIONS (ADD dbname '%s'); CREATE FOREIGN TABLE far (s text) SERVER s0;
			CREATE TABLE near AS VALUES ('é'), ('ab'), ('éa'), ('z'); ALTER TABLE near RENAME column1 TO s`, database))
		for _, condition := range []string{
			"length(s) = 2", "octet_length(s) = 2", "s LIKE '_'", "s ~ '^.a$'", "md5(s) = md5('é')", "left(s, 1) = 'é'", "strpos(s, 'a') = 2",
			"s::varchar(1) = 'é'", "ascii(s) = 233", "reverse(s) = 'aé'", "lpad(s, 2) = ' é'", "s > 'z'", "s || 'a' IN ('éa', 'za')",
			"s = '€'", "s <> '€'", "s < 'é€'", "s IN ('€', 'é')", "s NOT IN ('€', 'é', 'ab', '→')", "s = ANY ('{€,z}')", "s::char(2) IS DISTINCT FROM '€'",
			"s IN (SELECT s || '€' FROM near UNION ALL SELECT 'é')", "s IN (SELECT translate(s, 'z', '€') FROM near)", "s >= (SELECT 'a€') AND s <> (SELECT 'é')",
		} {
			query := "SELECT string_agg(s, ' ' ORDER BY s) FROM %s WHERE " + condition
			c.expect(strings.Replace(query, "%s", "far", 1), c.run(strings.Replace(query, "%s", "near", 1)))
		}
		c.expect("SELECT max(length(s)), sum(octet_length(s)) FROM far", "2,8")
		c.expect("DELETE FROM far WHERE length(s) = 2 RETURNING s", "ab éa")
		if plan := c.run("EXPLAIN (VERBOSE) SELECT * FROM far WHERE s = 'é'"); !strings.Contains(plan, "WHERE") {
			t.Errorf("equality is not sent: %s", plan)
		}
	}
}

func testInfiniteIntervals(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1])
	c.shards[0].run("CREATE TABLE far (i interval, list interval[]); INSERT INTO far VALUES ('1 day', '{1 day}')")
	c.run("CREATE FOREIGN TABLE far (i interval, list interval[]) SERVER s0")
	c.expect("SELECT * FROM far", `1 day,{"1 day"}`)
	if pgtest.Newest() < 17 {
		return
	}
	c.shards[0].run("INSERT INTO far VALUES ('infinity', '{NULL,-infinity}')")
	for _, output := range []string{"i", "list", "max(i)"} {
		c.fails("SELECT "+output+" FROM far", "0A000", "infinite interval")
	}
}
