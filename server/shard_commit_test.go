package server_test

import (
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

const preparedCount = "SELECT count(*) FROM pg_prepared_xacts"

func testTwoPhaseCommit(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0], shards[1],
		pgtest.New(t, pgtest.Config{Settings: map[string]string{"max_prepared_transactions": "0"}}))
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
	gate := c.holdCommits(1)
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

	c.expectError(crashDuring("INSERT INTO t VALUES (0, 0), (1, 0), (9, 0)"), "P0004", `"s1"`)
	c.reopen()
	recovers("")

	if err := crashDuring("INSERT INTO t VALUES (0, 1), (1, 1), (9, 1)"); err != nil {
		t.Fatal(err)
	}
	recovers("0,1 1,1 9,1")

	if err := crashDuring("INSERT INTO t VALUES (0, 2), (1, 2)"); err != nil {
		t.Fatal(err)
	}
	c.reopen()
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

func testCommitSettings(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	c.listed()
	gate := c.holdCommits(2)
	for i := range 2 {
		c.shards[i].run(fmt.Sprintf("ALTER TABLE t_%d ADD UNIQUE (v) INITIALLY DEFERRED", i))
	}
	for _, twice := range []string{"(0, 1)", "(1, 1)", "(2, 0)"} {
		_, err := c.try("INSERT INTO t VALUES (0, 1), (1, 1), (2, 1), (9, 1), " + twice)
		c.expectError(err, "", `"s`+twice[1:2]+`"`)
		c.expect("SELECT count(*) FROM t", "0")
	}

	// Whichever way it is acknowledged, a commit is there for the next read of any one shard.
	reader, v := c.connect(), 0
	for _, setting := range []string{"foreign_commit_wait = off", "foreign_commit_parallel = off", "foreign_twophase_commit = disabled"} {
		c.run("RESET ALL; SET " + setting)
		for range 20 {
			v++
			c.run(fmt.Sprintf("INSERT INTO t VALUES (0, %d), (1, %[1]d), (9, %[1]d)", v))
			reader.expect(fmt.Sprint("SELECT count(*) FROM t WHERE k = ", v%2), strconv.Itoa(v))
		}
	}
	c.fails("INSERT INTO t VALUES (0, 100), (2, 0), (9, 100)", "P0004", `"s2"`)
	c.expect("SELECT k FROM t WHERE v = 100", "0") // which is what "disabled" means
	c.await("SELECT count(*) FROM pg_foreign_xacts", "0")

	c.run("RESET ALL; SET foreign_commit_wait = off")
	c.run("INSERT INTO t VALUES (0, 101), (1, 101)")
	if err := c.coordinator.Close(); err != nil {
		t.Fatal(err)
	}
	c.shards[0].expect(preparedCount, "0")

	// With room for one commit, the second waits for it.
	c.settings["max_prepared_foreign_transactions"] = "2"
	c.open(t)
	gate.run("SELECT pg_advisory_lock(1)")
	first, second := c.connect().start("INSERT INTO t VALUES (0, 201), (2, 201)"), c.connect()
	c.shards[0].await(preparedCount, "1")
	c.expect("SELECT server_name, status, in_doubt FROM pg_foreign_xacts ORDER BY 1", "s0,preparing,f s2,preparing,f")
	second.run("BEGIN; INSERT INTO t VALUES (0, 202), (1, 202)")
	wait := second.start("COMMIT")
	c.await("SELECT count(*) FROM pg_stat_activity WHERE query = 'COMMIT' AND state = 'active'", "1")
	c.shards[1].expect(preparedCount, "0")
	gate.run("SELECT pg_advisory_unlock(1)")
	if err := errors.Join(first(), wait()); err != nil {
		t.Fatal(err)
	}
	c.expect("SELECT count(*) FROM t WHERE v > 200", "4")

	// It does not wait for ever behind commits that a shard has stalled.
	gate.run("SELECT pg_advisory_lock(1)")
	var stalled []func() error
	for v := 301; v <= 303; v++ {
		stalled = append(stalled, c.connect().start(fmt.Sprintf("INSERT INTO t VALUES (0, %d), (2, %[1]d)", v)))
	}
	c.shards[0].await(preparedCount, "3")
	second.run("INSERT INTO t VALUES (0, 304), (1, 304)")
	gate.run("SELECT pg_advisory_unlock(1)")
	if err := errors.Join(stalled[0](), stalled[1](), stalled[2]()); err != nil {
		t.Fatal(err)
	}
	c.expect("SELECT count(*) FROM t WHERE v > 300", "8")
}

// Shard 0 is down when it should hear of a commit.
func testInDoubt(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	c.listed()
	gate := c.holdCommits(1)
	missCommit := func() (id string) {
		gate.run("SELECT pg_advisory_lock(1)")
		wait := c.start("INSERT INTO t VALUES (0, 1), (1, 1), (2, 1), (9, 1)")
		c.shards[0].await(preparedCount, "1")
		c.shards[0].await("SELECT count(*)"+wrapperBackends+" AND state <> 'idle'", "0")
		err := shards[0].Crash()
		gate.run("SELECT pg_advisory_unlock(1)")
		if err = errors.Join(err, wait()); err != nil {
			t.Fatal(err)
		}
		c.expect(`SELECT server_name, status, in_doubt, last_error LIKE '%"s0"%' FROM pg_foreign_xacts`, "s0,committing,t,t")
		return c.run("SELECT identifier FROM pg_foreign_xacts")
	}
	restart := func() {
		if err := shards[0].Restart(); err != nil {
			t.Fatal(err)
		}
		c.shards[0] = newSQLClient(t, shards[0].URL("postgres"))
	}
	id := missCommit()
	c.fails("SELECT pg_resolve_foreign_xact('"+id+"')", "08001", `"s0"`)
	c.run("CREATE ROLE plain; SET ROLE plain")
	c.fails("SELECT pg_resolve_foreign_xact('"+id+"')", "42501", "")
	c.fails("SELECT pg_remove_foreign_xact('"+id+"')", "42501", "")
	c.run("RESET ROLE")
	c.fails("SELECT pg_resolve_foreign_xact('other')", "42704", "does not exist")
	c.fails("SELECT count(*) FROM t", "08001", `"s0"`)
	c.run("UPDATE t SET v = 2 WHERE k > 0")
	c.expect("SELECT sum(v) FROM t WHERE k > 0", "6")
	restart()
	c.expect("SELECT count(*) FROM t WHERE k = 0", "1")

	c.expect("SELECT pg_remove_foreign_xact('"+missCommit()+"')", "t")
	c.expect("SELECT count(*) FROM pg_foreign_xacts", "0")
	c.run("DROP SERVER s0 CASCADE")
	restart()
	c.shards[0].run("ROLLBACK PREPARED '" + c.shards[0].run("SELECT gid FROM pg_prepared_xacts") + "'")
}
