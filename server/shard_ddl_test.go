package server_test

import (
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

func testShardConstraints(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.shards[0].run(`CREATE TABLE rest (k int, v int); INSERT INTO rest VALUES (1, NULL), (2, -1);
		CREATE TABLE loose (k int, v int); INSERT INTO loose VALUES (5, 1), (6, 1)`)
	c.run(`CREATE DOMAIN amount AS int; CREATE TABLE t (k int, v amount) PARTITION BY LIST (k); CREATE FOREIGN TABLE rest PARTITION OF t DEFAULT SERVER s0;
		CREATE FOREIGN TABLE later PARTITION OF t FOR VALUES IN (9) SERVER s0; CREATE FOREIGN TABLE loose (k int, v amount) SERVER s0;
		CREATE TABLE base (k int CHECK (k < 6), v amount); CREATE TABLE hashed (k int, v amount) PARTITION BY HASH (k)`)
	for sql, code := range map[string]string{
		"ALTER TABLE t ALTER v SET NOT NULL":                                                                          "23502",
		"ALTER FOREIGN TABLE rest ALTER v SET NOT NULL":                                                               "23502",
		"ALTER DOMAIN amount SET NOT NULL":                                                                            "23502",
		"ALTER DOMAIN amount ADD CHECK (VALUE > 0)":                                                                   "23514",
		"ALTER TABLE t ADD CHECK (v > 0)":                                                                             "23514",
		"CREATE TABLE two PARTITION OF t FOR VALUES IN (2)":                                                           "23514",
		"ALTER TABLE t ATTACH PARTITION loose FOR VALUES IN (5)":                                                      "23514",
		"ALTER FOREIGN TABLE later OPTIONS (table_name 'loose')":                                                      "23514",
		"ALTER TABLE t ADD CONSTRAINT c CHECK (v > 0) NOT VALID; ALTER TABLE t VALIDATE CONSTRAINT c":                 "23514",
		"ALTER FOREIGN TABLE loose ADD CHECK (v > 1); ALTER TABLE t ATTACH PARTITION loose FOR VALUES IN (5, 6)":      "23514",
		"ALTER FOREIGN TABLE loose ADD CONSTRAINT base_k_check CHECK (k < 6); ALTER FOREIGN TABLE loose INHERIT base": "23514",
		"CREATE FOREIGN TABLE child () INHERITS (base) SERVER s0 OPTIONS (table_name 'loose')":                        "23514",
		"CREATE FOREIGN TABLE five PARTITION OF t FOR VALUES IN (5) SERVER s0 OPTIONS (table_name 'loose')":           "23514",
		"ALTER TABLE hashed ATTACH PARTITION loose FOR VALUES WITH (MODULUS 64, REMAINDER 0)":                         "23514",
	} {
		if _, err := c.try(sql); describeError(err)[:min(5, len(describeError(err)))] != code {
			t.Errorf("%s: got %q, want %s", sql, describeError(err), code)
		}
	}
	c.run(`BEGIN; UPDATE t SET v = 1 WHERE k < 3; ALTER TABLE t ALTER v SET NOT NULL, ADD CHECK (v > 0); CREATE TABLE three PARTITION OF t FOR VALUES IN (3); COMMIT`)
	c.expect("SELECT count(*) FROM t WHERE k < 4", "2")
}

func testShardColumns(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.listed()
	c.run("INSERT INTO t VALUES (1, 250); ALTER TABLE t ALTER v TYPE bigint USING v / 10; INSERT INTO t VALUES (0, 25)")
	c.fails("ALTER TABLE t ALTER v TYPE numeric USING v / 100.0", "42809", `"t_0"`)
	c.run("ALTER TABLE t ALTER v TYPE text; ALTER TABLE t ALTER v TYPE numeric USING v::numeric")
	c.expect("SELECT DISTINCT v FROM t", "25")

	c.shards[0].run("ALTER TABLE t_0 ADD w int")
	c.fails("ALTER TABLE t ADD w int DEFAULT 7", "42809", "default")
	c.fails("ALTER TABLE t ADD w int NOT NULL DEFAULT 7", "42809", "default")
	c.shards[0].run("UPDATE t_0 SET w = 7")
	c.run("ALTER TABLE t ADD w int NOT NULL DEFAULT 7; ALTER TABLE t ADD x int NOT NULL DEFAULT 7")
	c.shards[0].run("ALTER TABLE t_0 ADD x int")
	pollUntil(t, "the new column to be checked", func() bool { _, err := c.try("SELECT x FROM t WHERE k = 1"); return err != nil })
	c.fails("SELECT x FROM t", "23502", `"t_0"`)
	c.run("UPDATE t_0 SET x = 7")
	c.expect("SELECT DISTINCT w, x FROM t", "7,7")
}

func testUncheckedShard(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.shards[0].run("CREATE TABLE t_0 (k int, v int); INSERT INTO t_0 VALUES (0, 0), (1, 1)")
	c.run(`ALTER SERVER s0 OPTIONS (ADD dbname 'absent'); CREATE TABLE t (k int, v int) PARTITION BY LIST (k);
		CREATE FOREIGN TABLE t_0 PARTITION OF t FOR VALUES IN (0) SERVER s0; CREATE TABLE t_1 PARTITION OF t DEFAULT`)
	c.expect("SELECT count(*) FROM t WHERE k = 2", "0")
	c.fails("ALTER TABLE t ALTER v SET NOT NULL", "08001", `"s0"`)

	// A restore needs no shard.
	c.run(`SET check_function_bodies = off; CREATE TABLE restored (k int NOT NULL) PARTITION BY LIST (k); CREATE FOREIGN TABLE part (k int NOT NULL) SERVER s0;
		ALTER TABLE ONLY restored ATTACH PARTITION part DEFAULT; CREATE TABLE near PARTITION OF restored FOR VALUES IN (1);
		ALTER TABLE ONLY restored ADD PRIMARY KEY (k); RESET check_function_bodies`)

	c.run("ALTER SERVER s0 OPTIONS (DROP dbname)")
	c.reopen()
	c.fails("SELECT count(*) FROM t WHERE k = 1", "23514", `"t_0"`)
	c.run("DELETE FROM t_0 WHERE k = 1")
	c.expect("SELECT count(*) FROM t", "1")
}

func testAddedShardColumns(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.partition("t", "k int, b bool, at timestamptz", "LIST (k)", "FOR VALUES IN (0)", "DEFAULT")
	c.run("INSERT INTO t VALUES (0, true, '2000-01-01'), (1, true, '2000-01-01'); ALTER TABLE t DROP b, DROP at; CREATE DOMAIN flag AS bool DEFAULT false")
	for _, column := range []string{
		"b bool", "b bool DEFAULT false", "b flag", "b int DEFAULT 1", "b bool GENERATED ALWAYS AS (k = 0) STORED", "at timestamptz DEFAULT now()",
	} {
		c.fails("ALTER TABLE t ADD "+column, "42809", `"t_0"`)
	}

	// Columns that the shard has been given first.
	const columns = "ADD b bool DEFAULT false, ADD j json DEFAULT '{}', ADD r float8 DEFAULT random(), ADD g int GENERATED ALWAYS AS (k + 5) STORED, ADD n int"
	c.shards[0].run("ALTER TABLE t_0 DROP b, " + columns)
	c.fails("ALTER TABLE t ADD g int GENERATED ALWAYS AS (k + 6) STORED", "42809", `"t_0"`)
	c.run("ALTER TABLE t " + columns)
	c.expect("SELECT b, j, r < 1, g, n IS NULL FROM t ORDER BY k", "f,{},t,5,t f,{},t,6,t")
}

func testConvertedShardColumns(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1])
	c.partition("t", "k int, v int, s text, f float8, b bool", "LIST (k)", "FOR VALUES IN (0)", "DEFAULT")
	c.run(`CREATE DOMAIN small AS int CHECK (VALUE < 10); CREATE DOMAIN given AS int NOT NULL;
		INSERT INTO t VALUES (0, 25, 'ab', 0.1::float8 + 0.2, true), (0, NULL, NULL, NULL, false), (1, 1, 'a', 1, true)`)
	for change, code := range map[string]string{
		"v TYPE small": "23514", "v TYPE given": "23502", "v TYPE numeric(1, 0)": "22003", "s TYPE varchar(1)": "22001", "s TYPE int USING s::int": "22P02",
		"s TYPE varchar(1) USING s::varchar(1)": "42809", "f TYPE numeric": "42809", "f TYPE int": "42809", "b TYPE text": "42809", "b TYPE bool USING NOT b": "42809",
	} {
		c.fails("ALTER TABLE t ALTER "+change, code, "")
	}
	c.shards[0].run("ALTER TABLE t_0 ALTER f TYPE numeric")
	c.run("ALTER TABLE t ALTER f TYPE numeric, ALTER v TYPE numeric(3, 1), ALTER s TYPE varchar(2)")
	c.expect("SELECT v, s, f FROM t WHERE b ORDER BY k", "25.0,ab,0.3 1.0,a,1")
}

func testShardRenames(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.partition("t", "k int, a int, b int", "LIST (k)", "FOR VALUES IN (0)", "DEFAULT")
	c.run("INSERT INTO t VALUES (0, 1, 2), (1, 1, 2); ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME x TO b")
	c.expect("SELECT a, b FROM t", "2,1 2,1")
	c.run("ALTER TABLE t RENAME a TO old")
	c.run("ALTER TABLE t RENAME b TO a")
	c.fails("ALTER TABLE t ADD b int", "42809", `"t_0"`)

	c.shards[0].run("ALTER TABLE t_0 RENAME a TO c; ALTER TABLE t_0 ADD z int")
	c.run("ALTER TABLE t RENAME a TO c")
	c.fails("ALTER TABLE t RENAME c TO z", "42809", "which remote column")
	c.expect("SELECT c, old FROM t", "1,2 1,2")
	c.run("ALTER TABLE t DROP old; ALTER TABLE t RENAME c TO b")
	c.expect("SELECT b FROM t", "1 1")

	c.shards[0].run("CREATE TABLE other (LIKE t_0); ALTER TABLE t_0 RENAME TO part")
	for _, sql := range []string{
		"ALTER TABLE t_0 RENAME TO part", "ALTER TABLE part RENAME TO other", "ALTER SCHEMA public RENAME TO app; SET search_path = app",
		"CREATE SCHEMA aside; ALTER TABLE other SET SCHEMA aside",
	} {
		c.run(sql)
		c.expect("SELECT b FROM t -- after "+sql, "1 1")
	}
}

func testChangedShardTypes(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	const definitions = "CREATE TYPE mood AS ENUM ('sad', 'glad', 'unused'); CREATE TYPE pair AS (x int, y int)"
	c.shards[0].run(definitions)
	c.run(definitions)
	c.partition("t", "k int, m mood, ms mood[], p pair", "LIST (k)", "FOR VALUES IN (0)", "DEFAULT")
	c.run("INSERT INTO t SELECT k, 'sad', '{glad}', '(1,2)' FROM generate_series(0, 1) k; ALTER TYPE mood RENAME VALUE 'unused' TO 'spare'")
	for _, sql := range []string{
		"ALTER TYPE mood RENAME VALUE 'sad' TO 'x'", "ALTER TYPE mood RENAME VALUE 'glad' TO 'sad'", "ALTER TYPE pair DROP ATTRIBUTE y",
	} {
		c.fails(sql, "42809", "cannot")
		c.shards[0].run(sql)
		c.run(sql)
	}
	c.expect("SELECT m, ms, p FROM t", "x,{sad},(1) x,{sad},(1)")
}

func testChecksWhileRestoring(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.listed()
	c.run("INSERT INTO t VALUES (0, NULL), (0, -1); CREATE DOMAIN amount AS int; ALTER TABLE t ALTER v TYPE amount; SET check_function_bodies = off")
	c.fails("ALTER TABLE t ALTER v TYPE int USING v * 2", "42809", `"t_0"`)
	c.fails("CREATE FOREIGN TABLE five PARTITION OF t FOR VALUES IN (5) SERVER s0 OPTIONS (table_name 't_0')", "23514", `"five"`)
	for sql, code := range map[string]string{
		"ALTER TABLE t ALTER v SET NOT NULL": "23502", "ALTER TABLE t ADD CHECK (v > 0)": "23514",
		"ALTER DOMAIN amount ADD CHECK (VALUE > 0)": "23514", "ALTER TABLE t ADD UNIQUE (k)": "42809",
	} {
		c.fails(sql, code, "")

		// With the shard out of reach, the check is left to the first query.
		c.run("BEGIN; ALTER SERVER s0 OPTIONS (ADD dbname 'absent'); " + sql + "; ALTER SERVER s0 OPTIONS (DROP dbname)")
		c.fails("SELECT count(*) FROM t", code, `"t_0"`)
		c.run("ROLLBACK")
	}
	c.run("ALTER SERVER s0 OPTIONS (ADD dbname 'absent')")
	c.fails("ALTER TABLE t ALTER v TYPE int USING v * 2", "08001", `"s0"`)
}

func testShardMadeLater(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.run(`CREATE TABLE t (k int) PARTITION BY LIST (k); CREATE TABLE t_1 PARTITION OF t DEFAULT;
		CREATE FOREIGN TABLE t_0 PARTITION OF t FOR VALUES IN (0) SERVER s0`)
	c.expect("SELECT count(*) FROM t WHERE k = 1", "0")
	c.shards[0].run("CREATE TABLE t_0 AS SELECT 1 AS k")
	c.run("CREATE ROLE reader; GRANT SELECT ON t TO reader; SET ROLE reader")
	c.fails("SELECT count(*) FROM t WHERE k = 1", "23514", `"t_0"`)
	c.run("RESET ROLE")
	c.fails("SELECT count(*) FROM t WHERE k = 1", "23514", `"t_0"`)
}

func testAlteredPartitionKeys(t *testing.T, shards []*pgtest.Server) {
	for i := range shards {
		c := newShardCluster(t, shards[i])
		c.partition("t", "v int, k text", "LIST (k)", "FOR VALUES IN ('a', 'b')", "DEFAULT")
		c.run("INSERT INTO t VALUES (1, 'a'), (2, 'z')")
		c.shards[0].run(`CREATE UNIQUE INDEX ON t_0 (k, v); CREATE FUNCTION rekey() RETURNS trigger LANGUAGE plpgsql AS
			$$BEGIN NEW.k = CASE WHEN NEW.v < 0 THEN 'c' ELSE 'b' END; RETURN NEW; END$$;
			CREATE TRIGGER rekey BEFORE INSERT OR UPDATE ON t_0 FOR EACH ROW EXECUTE FUNCTION rekey()`)
		for _, sql := range []string{
			"INSERT INTO t VALUES (-1, 'a')", "INSERT INTO t_0 VALUES (-1, 'a')", "INSERT INTO t VALUES (-1, 'a') ON CONFLICT DO NOTHING",
			"INSERT INTO t SELECT g, 'a' FROM generate_series(-1, 25000) g", "UPDATE t SET v = -1", "UPDATE t SET v = -1 WHERE " + notSent,
			"UPDATE t SET k = 'a', v = -1 WHERE k = 'z'", "MERGE INTO t USING (SELECT 1 n) s ON v = n WHEN MATCHED THEN UPDATE SET v = -1",
		} {
			c.fails(sql, "23514", `"t_0"`)
			if !strings.HasPrefix(sql, "MERGE") {
				c.fails(sql+" RETURNING k", "23514", `"t_0"`)
			}
		}
		c.run("INSERT INTO t SELECT g, 'a' FROM generate_series(3, 300) g; UPDATE t SET v = v + 1000")
		c.expect("SELECT k, count(*) FROM t GROUP BY k ORDER BY k", "b,299 z,1")
	}
}
