package server_test

import (
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// The answers are those of a plain table.
func testShardRoutines(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[:2]...)
	c.listed()
	c.run(`INSERT INTO t VALUES (0, 1), (0, 2), (1, 4), (9, 8);
		CREATE FUNCTION total() RETURNS bigint STABLE LANGUAGE plpgsql AS $$BEGIN RETURN (SELECT sum(v) FROM t); END$$;
		CREATE FUNCTION latest() RETURNS bigint LANGUAGE plpgsql AS $$BEGIN RETURN (SELECT sum(v) FROM t); END$$;
		CREATE FUNCTION bump(n int) RETURNS int LANGUAGE sql AS 'UPDATE t SET v = v + 100 WHERE v = n; SELECT n';
		CREATE FUNCTION careful() RETURNS int LANGUAGE plpgsql AS
			$$BEGIN RETURN (SELECT sum(v) / 0 FROM t); EXCEPTION WHEN division_by_zero THEN RETURN 0; END$$;
		CREATE FUNCTION once() RETURNS trigger LANGUAGE plpgsql AS
			$$BEGIN RETURN CASE WHEN NOT EXISTS (SELECT FROM t WHERE v = new.v) THEN new END; END$$;
		CREATE TRIGGER once BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION once()`)
	const values = "; SELECT v FROM t ORDER BY v"
	for _, begin := range []string{"BEGIN;", "BEGIN; UPDATE t SET v = v WHERE k <> 0;", "BEGIN ISOLATION LEVEL REPEATABLE READ;"} {
		for sql, want := range map[string]string{
			"UPDATE t SET v = total()" + values:                      "15 15 15 15",
			"UPDATE t SET v = latest()" + values:                     "15 29 56 108",
			"UPDATE t SET v = careful() WHERE k = 0" + values:        "0 0 4 8",
			"INSERT INTO t SELECT 0, 50 FROM t WHERE k = 0" + values: "1 2 4 8 50",
		} {
			c.expect(begin+sql, want)
			c.run("ROLLBACK")
		}
		for sql, code := range map[string]string{
			"UPDATE t SET v = bump(v) WHERE k = 1":      "27000",
			"DELETE FROM t WHERE k = 1 AND bump(v) > 0": "27000",
		} {
			c.fails(begin+sql, code, "")
			c.run("ROLLBACK")
		}
	}
	c.expect("SELECT bump(1), total() FROM generate_series(1, 2)", "1,15 1,15")

	// A stable function's query is whole, though a commit has come since its caller began.
	reader := c.connect()
	c.run("SELECT pg_advisory_lock(1)")
	done := make(chan struct{})
	go func() {
		defer close(done)
		reader.expect("SELECT total() + length(x) FROM (SELECT pg_advisory_xact_lock(1)::text OFFSET 0) s (x)", "115")
	}()
	c.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
	c.run("UPDATE t SET v = v + 1 WHERE k = 1; UPDATE t SET v = v - 1 WHERE k = 9")
	c.run("SELECT pg_advisory_unlock(1)")
	<-done
}

// Each savepoint that a shard keeps open holds a lock there, and it has room for only some thousands.
func testReleasedSavepoints(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.listed()
	c.run(`BEGIN; INSERT INTO t VALUES (0, 0); SAVEPOINT a;
		DO $$BEGIN FOR i IN 1..100 LOOP
			BEGIN INSERT INTO t VALUES (0, i); PERFORM 1 / (i % 10); EXCEPTION WHEN division_by_zero THEN END;
		END LOOP; END$$`)
	c.shards[0].expect("SELECT count(*) < 5 FROM pg_locks WHERE locktype = 'transactionid'", "t")
	const total = "; SELECT sum(v) FROM t"
	c.expect("SAVEPOINT b; INSERT INTO t VALUES (0, 1); SAVEPOINT c; INSERT INTO t VALUES (0, 2); RELEASE c; INSERT INTO t VALUES (0, 4)"+total, "4507")
	c.expect("ROLLBACK TO b"+total, "4500")
	c.expect("INSERT INTO t VALUES (0, 8); RELEASE b; SAVEPOINT d; INSERT INTO t VALUES (0, 16); ROLLBACK TO d"+total, "4508")
	c.expect("ROLLBACK TO a; INSERT INTO t VALUES (0, 32); COMMIT"+total, "32")
}
