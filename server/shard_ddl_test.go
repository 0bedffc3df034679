package server_test

import (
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
