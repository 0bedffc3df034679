package server_test

import (
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

const preparedCount = "SELECT count(*) FROM pg_prepared_xacts"

func testTwoPhaseCommit(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0], shards[1], pgtest.New(t, pgtest.Config{Settings: map[string]string{"max_prepared_transactions": "0"}}))
	c.listed()
	for _, shard := range c.shards[:2] {
		shard.run("CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE check_violation; END$$")
	}
	c.shards[0].run("CREATE CONSTRAINT TRIGGER late AFTER INSERT ON t_0 INITIALLY DEFERRED FOR EACH ROW WHEN (new.v < 0) EXECUTE FUNCTION refuse()")
	c.shards[1].run("CREATE CONSTRAINT TRIGGER late AFTER INSERT ON t_1 INITIALLY DEFERRED FOR EACH ROW WHEN (new.v < 0) EXECUTE FUNCTION refuse()")
	c.fails("INSERT INTO t VALUES (0, -1), (1, 1), (9, 1)", "23514", `"s0"`)
	c.fails("INSERT INTO t VALUES (0, 1), (1, -1), (9, 1)", "23514", `"s1"`)
	c.fails("INSERT INTO t VALUES (0, 1), (2, 1)", "55000", "Raise max_prepared_transactions")
	c.expect("SELECT count(*) FROM t", "0")

	// A lone writer is not prepared, and nor is a reader.
	c.run("INSERT INTO t VALUES (2, 1)")
	c.run("BEGIN ISOLATION LEVEL REPEATABLE READ; INSERT INTO t SELECT n, v FROM t, (VALUES (0), (1), (9)) s(n); COMMIT")
	c.expect("SELECT k FROM t ORDER BY k", "0 1 2 9")
	for _, shard := range c.shards {
		shard.expect(preparedCount, "0")
	}
}

// Shard 0 crashes once it has prepared, while a deferred trigger holds shard 1 back from doing so.
func testCommitRecovery(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[:2]...)
	c.listed()
	gate := c.shards[1]
	gate.run(`CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
			$$BEGIN PERFORM pg_advisory_xact_lock_shared(1); ASSERT new.v > 0; RETURN NULL; END$$;
		CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON t_1 INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold()`)
	c.shards[0].run("BEGIN; PREPARE TRANSACTION 'not ours'")
	crashDuring := func(sql string) error {
		gate.run("SELECT pg_advisory_lock(1)")
		wait := c.start(sql)
		c.shards[0].await(preparedCount, "2")
		c.shards[0].await("SELECT count(*)"+wrapperBackends+" AND state <> 'idle'", "0")
		if err := shards[0].Crash(); err != nil {
			t.Fatal(err)
		}
		gate.run("SELECT pg_advisory_unlock(1)")
		return wait()
	}
	recovers := func(want string) {
		t.Helper()
		if err := shards[0].Restart(); err != nil {
			t.Fatal(err)
		}
		c.shards[0] = newSQLClient(t, shards[0].URL("postgres"))
		c.shards[0].await("SELECT gid FROM pg_prepared_xacts", "not ours")
		c.expect("SELECT k, v FROM t ORDER BY v, k", want)
	}
	reopen := func() {
		if err := c.coordinator.Close(); err != nil {
			t.Fatal(err)
		}
		c.open(t)
	}

	c.expectError(crashDuring("INSERT INTO t VALUES (0, 0), (1, 0), (9, 0)"), "P0004", `"s1"`)
	reopen()
	recovers("")

	if err := crashDuring("INSERT INTO t VALUES (0, 1), (1, 1), (9, 1)"); err != nil {
		t.Fatal(err)
	}
	recovers("0,1 1,1 9,1")

	if err := crashDuring("INSERT INTO t VALUES (0, 2), (1, 2)"); err != nil {
		t.Fatal(err)
	}
	reopen()
	c.fails("DROP SERVER s0 CASCADE", "55006", "s0")
	c.fails("DROP USER MAPPING FOR CURRENT_USER SERVER s0", "55006", "s0")
	c.fails("DROP SERVER s1 CASCADE", "55006", "s1") // it has committed, but the decision still names it
	recovers("0,1 1,1 9,1 0,2 1,2")
	pollUntil(t, "the decision to be forgotten", func() bool {
		_, err := c.try("DROP SERVER s0 CASCADE")
		return err == nil
	})
	c.shards[0].run("ROLLBACK PREPARED 'not ours'")
}
