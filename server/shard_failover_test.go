package server_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

const awaitingStandby = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"

func noError(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(describeError(err))
	}
}

// pauseCommit starts a transaction, and returns once shard 0 has prepared it. Shard 1 must hold commits.
func (c *shardCluster) pauseCommit(sql string) (resume func() error) {
	c.shards[1].run("SELECT pg_advisory_lock(1)")
	wait := c.connect().start(sql)
	c.shards[0].await(preparedCount, "1")
	c.shards[0].await("SELECT count(*)"+wrapperBackends+" AND state = 'active'", "0")
	return func() error {
		c.shards[1].run("SELECT pg_advisory_unlock(1)")
		return wait()
	}
}

func TestShardFailover(t *testing.T) {
	t.Parallel()
	other := pgtest.New(t, pgtest.Config{})
	start := func(t *testing.T) (*shardCluster, *pgtest.Server) {
		primary := pgtest.New(t, pgtest.Config{})
		c := newShardCluster(t, primary, other)
		c.listed()
		c.holdCommits(1)
		return c, primary
	}

	// Each standby gets the PREPARE and not the outcome.
	t.Run("promoted standby", func(t *testing.T) {
		c, primary := start(t)
		for _, test := range []struct {
			v       int
			restart bool
			want    string
		}{{1, false, "3,3"}, {-1, false, "3,3"}, {10, true, "6,33"}, {-10, true, "6,33"}} {
			standby := pgtest.NewStandby(t, primary)
			resume := c.pauseCommit(fmt.Sprintf("INSERT INTO t VALUES (0, %d), (1, %[1]d), (9, %[1]d)", test.v))
			c.shards[0].await("SELECT replay_lsn >= pg_current_wal_flush_lsn() FROM pg_stat_replication", "t")
			noError(t, standby.Crash())
			if err := resume(); (err == nil) != (test.v > 0) {
				t.Fatalf("committing %d: %v", test.v, err)
			}
			c.expect("SELECT count(*) FROM pg_foreign_xacts", "0")
			c.run("INSERT INTO t VALUES (1, 1000), (9, 1000)") // the watermark passes it
			noError(t, standby.Replace(primary))
			primary, c.shards[0] = standby, newSQLClient(t, standby.URL("postgres"))
			if test.restart { // the resolver finds it, with no reader's help
				c.reopen()
				c.shards[0].await(preparedCount, "0")
			}
			c.expect("SELECT count(*), sum(v) FROM t WHERE v < 1000", test.want)
			c.shards[0].expect(preparedCount, "0")
		}
	})

	t.Run("synchronous standby that is down", func(t *testing.T) {
		c, _ := start(t)
		requireStandby := func(names string) {
			c.shards[0].run("ALTER SYSTEM SET synchronous_standby_names = '" + names + "'")
			c.shards[0].run("SELECT pg_reload_conf()")
			c.shards[0].await("SHOW synchronous_standby_names", names)
		}
		// The checkpointer tells the others when to wait, some time after the reload.
		stall := func() {
			requireStandby("absent")
			c.shards[0].run("CHECKPOINT")
		}
		client := c.connect()
		cancelAtWait := func(sql string) func() error {
			wait := client.start(sql)
			c.shards[0].await(awaitingStandby, "1")
			noError(t, client.PgConn().CancelRequest(t.Context()))
			return wait
		}
		stall()
		c.expectError(cancelAtWait("INSERT INTO t VALUES (0, 1)")(), "08007", "synchronous standby")
		c.expect("SELECT count(*) FROM t", "1")

		// A PREPARE that the standby may lack is rolled back.
		wait := cancelAtWait("INSERT INTO t VALUES (0, 2), (1, 2)")
		c.shards[0].await(awaitingStandby+" AND query NOT LIKE 'PREPARE%'", "1")
		requireStandby("")
		c.expectError(wait(), "57014", "")
		c.expect("SELECT count(*) FROM t", "1")

		// Whoever has seen a commit here waits for it there.
		resume := c.pauseCommit("INSERT INTO t VALUES (0, 4), (1, 4), (9, 4)")
		stall()
		var work sync.WaitGroup
		c.shards[1].run("SELECT pg_advisory_unlock(1)")
		c.await("SELECT count(*) FROM t_local", "1")
		for _, sql := range []string{
			"SELECT v FROM t_0 WHERE v = 4", "UPDATE t_0 SET v = v WHERE v = 4 RETURNING v",
			"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT v FROM t_0 WHERE v = 4",
		} {
			reader := c.connect()
			work.Go(func() { reader.expect(sql, "4") })
		}
		const readers = "SELECT count(*) FROM pg_stat_activity WHERE query ~ 'v = [4]' AND state = 'active'"
		pollUntil(t, "the readers to start", func() bool { return t.Failed() || c.run(readers) == "3" })
		requireStandby("")
		work.Wait()
		noError(t, resume())
		c.run("DELETE FROM t WHERE v = 4")

		// The second phase is left to wait, and stays owed meanwhile.
		c.run("ALTER SERVER s0 OPTIONS (stall_timeout '1')")
		resume = c.pauseCommit("INSERT INTO t VALUES (0, 3), (1, 3)")
		stall()
		noError(t, resume())
		c.await("SELECT status, last_error LIKE '%busy%' FROM pg_foreign_xacts", "committing,t")
		c.shards[0].expect(awaitingStandby, "1")
		requireStandby("")
		c.await("SELECT count(*) FROM pg_foreign_xacts", "0")
		c.expect("SELECT count(*) FROM t", "3")
	})

	t.Run("a commit that is owed", func(t *testing.T) {
		c, primary := start(t)
		resume := c.pauseCommit("INSERT INTO t VALUES (0, 1), (1, 1)")
		noError(t, primary.Crash(), resume())
		c.shards[1].run("CREATE TABLE t_0 (k int, v int)")
		c.run(fmt.Sprintf("ALTER SERVER s0 OPTIONS (SET port '%d')", other.Port))
		c.fails("SELECT count(*) FROM t", "55000", "another system")
		c.reopen()
		c.fails("SELECT count(*) FROM t", "55000", "another system")

		// It is still delivered after it has been given up, even through a new server.
		c.run("SELECT pg_remove_foreign_xact(identifier) FROM pg_foreign_xacts WHERE server_name = 's0'")
		c.await("SELECT count(*) FROM pg_foreign_xacts", "0")
		c.run("DROP SERVER s0 CASCADE")
		noError(t, primary.Restart())
		c.run(fmt.Sprintf(`CREATE SERVER back FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d');
			CREATE USER MAPPING FOR CURRENT_USER SERVER back;
			CREATE FOREIGN TABLE t_0 PARTITION OF t FOR VALUES IN (0) SERVER back`, primary.Port))
		c.expect("SELECT count(*) FROM t", "2")
	})

	t.Run("restored backup", func(t *testing.T) {
		c, primary := start(t)
		c.run("INSERT INTO t VALUES (0, 1), (1, 1)")
		backup := filepath.Join(t.TempDir(), "backup")
		c.run("SELECT tributary_backup($1)", backup)
		resume := c.pauseCommit("INSERT INTO t VALUES (0, 2), (1, 2)")
		noError(t, primary.Crash(), resume(), c.coordinator.Close(), primary.Restart())
		c.dir, c.shards[0] = backup, newSQLClient(t, primary.URL("postgres"))
		c.open(t)
		c.fails("SELECT count(*) FROM t", "55000", "is not known")
		c.expect("SELECT server_name, status FROM pg_foreign_xacts", "s0,unknown")
		id := c.run("SELECT identifier FROM pg_foreign_xacts")
		c.fails("SELECT pg_remove_foreign_xact('"+id+"')", "55000", "is not known")
		c.shards[0].run("COMMIT PREPARED '" + id + "'")
		c.expect("SELECT count(*) FROM t", "4")
		c.await("SELECT count(*) FROM pg_foreign_xacts", "0")
	})

	// Format 1 kept no history, and its ids have no ordinal.
	t.Run("ids of format 1", func(t *testing.T) {
		c, primary := start(t)
		resume := c.pauseCommit("INSERT INTO t VALUES (0, 1), (1, 1)")
		old := c.shards[0].run(`SELECT regexp_replace(gid, '^(tributary_[^_]+)_\d+_[^_]+', '\1_OLDRUN') FROM pg_prepared_xacts`)
		noError(t, resume())
		leave := func() { c.shards[0].run("BEGIN; INSERT INTO t_0 VALUES (0, 2); PREPARE TRANSACTION '" + old + "'") }
		leave()
		c.reopen()
		c.shards[0].await(preparedCount, "0")
		c.expect("SELECT count(*) FROM t", "2")

		noError(t, c.coordinator.Close())
		leave()
		standby := pgtest.NewStandby(t, primary)
		noError(t, standby.Crash(), standby.Replace(primary))
		c.open(t)
		c.fails("SELECT count(*) FROM t", "55000", old)
		newSQLClient(t, standby.URL("postgres")).expect(preparedCount, "1")
	})
}

func TestShardCommitFailures(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t, pgtest.Config{})
	c := newShardCluster(t, pg, pg)
	c.listed()
	c.run("INSERT INTO t VALUES (0, 1); ALTER SERVER s0 OPTIONS (application_name 'locker')")
	gate := c.holdCommits(1)
	loseLock := func() {
		const lockers = " FROM pg_stat_activity WHERE application_name LIKE 'locker pid=%'"
		gate.run("SELECT pg_terminate_backend(pid)" + lockers)
		gate.await("SELECT count(*)"+lockers, "0")
	}
	for _, begin := range []string{"BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ", "BEGIN; SET LOCAL foreign_twophase_commit = disabled"} {
		for _, write := range []string{"", "INSERT INTO t VALUES (9, 2)", "INSERT INTO t VALUES (1, 2)", "INSERT INTO t VALUES (1, 2), (9, 2)"} {
			c.run(begin + "; SELECT FROM t WHERE k = 0 FOR SHARE;" + write)
			loseLock()
			c.fails("COMMIT", "", `server "s0" was lost`)
			c.expect("SELECT count(*) FROM t", "1")
		}
		// The lock goes while another shard is at its deferred work.
		for _, write := range []string{"INSERT INTO t VALUES (1, 2)", "INSERT INTO t VALUES (1, 2), (9, 2)"} {
			gate.run("SELECT pg_advisory_lock(1)")
			c.run(begin + "; SELECT FROM t WHERE k = 0 FOR UPDATE;" + write)
			wait := c.start("COMMIT")
			gate.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
			loseLock()
			gate.run("SELECT pg_advisory_unlock(1)")
			c.expectError(wait(), "", `server "s0" was lost`)
			c.expect("SELECT count(*) FROM t", "1")
		}
	}

	// A cancel is reported only if it has stopped the commit.
	gate.run(`CREATE OR REPLACE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN
			PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL;
		EXCEPTION WHEN query_canceled THEN IF new.v < 0 THEN RAISE; END IF; RETURN NULL; END$$;
		SELECT pg_advisory_lock(1)`)
	for v, want := range map[string]string{"-5": "0", "5": "1"} {
		wait := c.start("INSERT INTO t VALUES (1, " + v + ")")
		gate.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
		noError(t, c.PgConn().CancelRequest(t.Context()))
		// The trigger swallows one cancel, but a shard that is slow may be sent another.
		if err := wait(); want == "0" || err != nil {
			c.expectError(err, "57014", "")
			want = "0"
		}
		c.expect("SELECT count(*) FROM t WHERE v = "+v, want)
	}
}

// A cancel request that reaches a shard while it syncs its commit is raised afterwards, when it logs the slow statement.
func TestTimeoutDuringSlowCommit(t *testing.T) {
	t.Parallel()
	c := newShardCluster(t, pgtest.New(t, pgtest.Config{Settings: map[string]string{
		"fsync": "on", "commit_delay": "100000", "commit_siblings": "0", "log_min_duration_statement": "1",
	}}))
	c.listed()
	c.run("INSERT INTO t VALUES (0, 0)")
	c.run("SET statement_timeout = 30")
	for v := 1; v <= 3; v++ {
		_, err := c.try(fmt.Sprintf("INSERT INTO t VALUES (0, %d)", v))
		if found := c.shards[0].run(fmt.Sprint("SELECT count(*) FROM t_0 WHERE v = ", v)); (found == "1") != (err == nil) {
			t.Errorf("%s rows committed, and the error is %q", found, describeError(err))
		}
	}
}
