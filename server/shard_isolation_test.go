package server_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

var sums = flag.Int("sums", 15, "how many times each reader adds up the balances while transfers run")

// accounts creates t (k, v), with two partitions on shard 0, one on each other shard and a local one. Its v adds up to 0.
func (c *shardCluster) accounts() (keys []int) {
	c.listed()
	c.shards[0].run("CREATE TABLE t_5 (k int, v int)")
	c.run("CREATE FOREIGN TABLE t_5 PARTITION OF t FOR VALUES IN (5) SERVER s0")
	c.run("INSERT INTO t VALUES (0, 0), (1, 0), (2, 0), (5, 0), (9, 0)")
	c.shards[1].run("CREATE TABLE log (n int)")
	c.shards[0].run("CREATE TABLE log (n int)")
	c.run("CREATE FOREIGN TABLE log_0 (n int) SERVER s0 OPTIONS (table_name 'log'); CREATE FOREIGN TABLE log_1 (n int) SERVER s1 OPTIONS (table_name 'log')")
	return []int{0, 1, 2, 5, 9}
}

// attachPeer gives t some partitions, of one row each, on another Tributary.
func (c *shardCluster) attachPeer(keys ...int) {
	peer := newShardCluster(c.t)
	c.run(fmt.Sprintf(`CREATE SERVER peer FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d');
		CREATE USER MAPPING FOR CURRENT_USER SERVER peer`, peer.Config().Port))
	for _, k := range keys {
		peer.run(fmt.Sprintf("CREATE TABLE t_%d AS SELECT %[1]d AS k, 0 AS v", k))
		c.run(fmt.Sprintf("CREATE FOREIGN TABLE t_%d PARTITION OF t FOR VALUES IN (%[1]d) SERVER peer", k))
	}
}

// readers are transactions whose last row is the sum of t.
var readers = []string{
	"SELECT sum(v) FROM t",
	"SET LOCAL append_mode = sync; SELECT sum(v) FROM t",
	"SET LOCAL max_foreign_connections_per_server = 1; SELECT sum(v) FROM t",
	"SELECT sum((SELECT v FROM t WHERE k = n)) FROM unnest('{0,1,2,5,9}'::int[]) n",
	"SELECT a.v + b.v + (SELECT sum(v) FROM t WHERE k IN (0, 2, 5)) FROM t_local a, t_1 b",
	"INSERT INTO log_0 VALUES (1); INSERT INTO log_1 VALUES (1); SELECT sum(v) FROM t",
	"INSERT INTO log_0 VALUES (1); SELECT sum((SELECT v FROM t WHERE k = n)) FROM unnest('{0,1,2,5,9}'::int[]) n",
	"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT sum(v) FROM t",
	"WITH w AS (UPDATE t SET v = v + (SELECT sum(v) FROM t x WHERE x.k > t.k - 10) RETURNING v) SELECT sum(v) FROM w",
	"DECLARE total CURSOR FOR SELECT sum(v) FROM t; SELECT count(*) FROM t_1; FETCH total",
}

// addUp runs readers while three clients, each committing in its own way, run transactions that keep the sum.
func (c *shardCluster) addUp(readers []string, transfer func(*rand.Rand) string) {
	var writers sync.WaitGroup
	var stop atomic.Bool
	var transfers atomic.Int64
	for i, setting := range []string{"foreign_commit_wait = on", "foreign_commit_wait = off", "foreign_commit_parallel = off"} {
		writer, random := c.connect(), rand.New(rand.NewPCG(uint64(i), 0))
		writer.run("SET " + setting)
		writers.Go(func() {
			for ; !stop.Load(); transfers.Add(1) {
				if _, err := writer.try(transfer(random)); err != nil {
					c.t.Error(describeError(err))
					return
				}
			}
		})
	}
	for _, sql := range readers {
		for i, before := 0, transfers.Load(); (i < *sums || transfers.Load() < before+int64(*sums)) && !c.t.Failed(); i++ {
			c.expect(sql, "0")
		}
	}
	stop.Store(true)
	writers.Wait()
	c.await("SELECT count(*) FROM pg_foreign_xacts", "0")
}

func transferAmong(keys []int) func(*rand.Rand) string {
	return func(random *rand.Rand) string {
		from := random.IntN(len(keys) - 1)
		amount, to := 1+random.IntN(100), keys[from+1+random.IntN(len(keys)-1-from)]
		if random.IntN(2) == 0 { // two of these take their locks in the same order, whichever way they name them
			return fmt.Sprintf("UPDATE t SET v = v + CASE k WHEN %d THEN %d ELSE -%[2]d END WHERE k IN (%[1]d, %[3]d)",
				to, amount, keys[from])
		}
		return fmt.Sprintf("UPDATE t SET v = v - %d WHERE k = %d; UPDATE t SET v = v + %[1]d WHERE k = %[3]d", amount, keys[from], to)
	}
}

func testSumsAreWhole(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	keys := c.accounts()
	c.addUp(readers, transferAmong(keys))

	// Another Tributary, with two of the partitions, cannot share a snapshot.
	c.attachPeer(3, 4)
	c.addUp([]string{readers[0], "SELECT sum((SELECT v FROM t WHERE k = n)) FROM generate_series(0, 9) n"}, func(random *rand.Rand) string {
		return fmt.Sprintf("UPDATE t SET v = v - 1 WHERE k = %d; UPDATE t SET v = v + 1 WHERE k = 4", 2+random.IntN(2))
	})

	// One shard's table is read in slices, beside a local one.
	c.run("TRUNCATE t; INSERT INTO t VALUES (9, 0); INSERT INTO t SELECT 2, 0 FROM generate_series(1, 1000)")
	c.addUp([]string{`SET LOCAL min_parallel_table_scan_size = 0; SET LOCAL max_parallel_workers_per_gather = 2;
		SELECT sum(a.v + (random() * 0)::int) + min(b.v) FROM t_2 a, t_local b`},
		func(*rand.Rand) string { return "INSERT INTO t VALUES (2, 1); UPDATE t_local SET v = v - 1" })
}

// A table lock holds each reader back from its snapshot of shard 2, while a transfer commits.
func testReadsMeetCommits(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	c.accounts()
	c.shards[2].run("CREATE TABLE gate ()")
	c.run("CREATE FOREIGN TABLE gate () SERVER s2; ALTER SERVER s2 OPTIONS (pool_size '2')") // too few to export a snapshot
	reader := c.connect()
	for _, before := range []string{"", "INSERT INTO log_0 VALUES (1);"} {
		for _, from := range []int{0, 9} {
			c.shards[2].run("BEGIN; LOCK gate")
			done := make(chan struct{})
			go func() {
				defer close(done)
				reader.expect(before+"SELECT sum(v) FROM (SELECT 0 FROM gate UNION ALL SELECT v FROM t) s (v)", "0")
			}()
			c.shards[2].await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
			c.run(fmt.Sprintf("UPDATE t SET v = v - 1 WHERE k = %d; UPDATE t SET v = v + 1 WHERE k = 2", from))
			c.shards[2].run("COMMIT")
			<-done
		}
	}
}

func testLateServer(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	c.accounts()
	reader := c.connect()
	for _, test := range []struct {
		changed, late string
		fails         bool
	}{
		{"0, 1", "SELECT v FROM t_1", true},
		{"1, 9", "SELECT sum(v) FROM t", true},
		{"0, 1", "INSERT INTO log_1 VALUES (1)", true},
		{"0, 9", "SELECT sum(v) FROM t", false},
		{"1, 2", "SELECT sum(v) FROM t", false},
		{"1", "SELECT v FROM t_1", false},
	} {
		reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT v FROM t_0")
		c.run("UPDATE t SET v = v + 1 WHERE k IN (" + test.changed + ")")
		if test.fails {
			reader.run("SAVEPOINT again")
			reader.fails(test.late, "40001", "concurrent commit")
			reader.fails("ROLLBACK TO again; "+test.late, "40001", "concurrent commit")
		} else {
			reader.run(test.late)
		}
		reader.run("ROLLBACK")
	}
}

func testMovedRows(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	c.listed()
	other := c.connect()
	for sql, fails := range map[string]bool{
		"UPDATE t SET v = v + 10":                              true,
		"UPDATE t SET v = v + (random() * 0)::int WHERE v = 1": true,
		"DELETE FROM t WHERE v = 1":                            true,
		"SELECT * FROM t WHERE v = 1 FOR UPDATE":               true,
		"SELECT * FROM t ORDER BY v LIMIT 1 FOR UPDATE":        true,
		"UPDATE t SET v = v + 10 WHERE v = 2":                  false,
	} {
		for _, to := range []string{"0", "9"} {
			c.run("TRUNCATE t; INSERT INTO t VALUES (1, 1), (1, 2)")
			c.run("BEGIN; UPDATE t SET k = " + to + " WHERE v = 1; UPDATE t SET v = 2 WHERE v = 2")
			wait := other.start(sql)
			c.shards[1].await(awaitingLock, "1")
			c.run("COMMIT")
			if err := wait(); fails != strings.HasPrefix(describeError(err), "40001") || !fails && err != nil {
				t.Errorf("%s, with the row gone to %s: got error %q", sql, to, describeError(err))
			}
		}
	}
}

func testShardDeadlocks(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	c.accounts()
	c.run("ALTER SERVER s2 OPTIONS (pool_size '2')")
	c.shards[1].run("ALTER TABLE log ADD UNIQUE (n) INITIALLY DEFERRED")
	c.run("CREATE FOREIGN TABLE log_again (n int) SERVER s0 OPTIONS (table_name 'log')")
	c.attachPeer(3)
	update := func(k int) string { return fmt.Sprint("UPDATE t SET v = v + 1 WHERE k = ", k) }
	clients := []sqlClient{c.connect(), c.connect(), c.connect()}
	// Each transaction runs its first step, and then all run their second.
	for name, steps := range map[string][][2]string{
		"two shards":     {{update(0), update(1)}, {update(1), update(0)}},
		"a local row":    {{update(0), update(9)}, {update(9), update(0)}},
		"three":          {{update(0), update(1)}, {update(1), update(9)}, {update(9), update(0)}},
		"one shard":      {{update(0), update(5)}, {update(5), update(0)}},
		"a Tributary":    {{update(3), update(1)}, {update(1), update(3)}},
		"the pool":       {{update(2), update(9)}, {update(9), update(2)}},
		"a read":         {{"TRUNCATE log_0", update(9)}, {update(9), "SELECT * FROM log_again"}},
		"a prepared one": {{"INSERT INTO log_1 VALUES (1)", update(0) + "; DELETE FROM log_1"}, {update(0) + "; INSERT INTO log_1 VALUES (1)", "SELECT"}},
	} {
		c.run("DELETE FROM log_1")
		var waits []func() error
		for i, step := range steps {
			clients[i].run("SET deadlock_timeout = 10; BEGIN; " + step[0])
		}
		for i, step := range steps {
			waits = append(waits, clients[i].start(step[1]+"; COMMIT"))
		}
		var errs []error
		for i, wait := range waits {
			errs = append(errs, wait())
			clients[i].run("ROLLBACK")
		}
		all := errors.Join(errs...)
		if all == nil || strings.Count(all.Error(), "SQLSTATE") != 1 || !strings.Contains(all.Error(), "40P01") {
			t.Errorf("%s: got %v, want one deadlock", name, all)
		}
	}

	// A chain of waits outlasts a deadlock beside it, and so has been looked at.
	c.run("BEGIN; " + update(0))
	clients[0].run("BEGIN; " + update(9))
	middle := clients[0].start(update(0) + "; COMMIT")
	last := c.connect().start("SET deadlock_timeout = 10; " + update(9))
	c.shards[0].await(awaitingLock, "1")
	clients[1].run("BEGIN; " + update(1))
	clients[2].run("BEGIN; " + update(5))
	one, other := clients[1].start(update(5)+"; COMMIT"), clients[2].start(update(1)+"; COMMIT")
	c.expectError(errors.Join(one(), other()), "40P01", `on server "s1"`)
	c.run("COMMIT")
	if err := errors.Join(middle(), last()); err != nil {
		t.Error(err)
	}
}

// A row lock holds each writer back on shard 0, while a commit gives it more rows to find in every partition.
func testWritesMeetCommits(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	c.accounts()
	writer := c.connect()
	for _, before := range []string{"", "INSERT INTO log_0 VALUES (1); INSERT INTO log_1 VALUES (1);"} {
		for _, commit := range []string{"INSERT INTO t SELECT k, 1 FROM t WHERE v = 0", "UPDATE t SET v = 1 WHERE v = 0"} {
			for _, sql := range []string{
				"UPDATE t SET v = 2 WHERE v = 1 RETURNING 1",
				"UPDATE t SET v = 2 + (random() * 0)::int WHERE v = 1 RETURNING 1",
				"DELETE FROM t WHERE v = 1 RETURNING 1",
				"MERGE INTO t USING (SELECT) s ON v = 1 WHEN MATCHED THEN UPDATE SET v = 2; SELECT 1 FROM t WHERE v = 2",
				"SELECT 1 FROM t WHERE v = 1 FOR UPDATE",
			} {
				c.run("TRUNCATE t; INSERT INTO t VALUES (0, 1), (0, 0), (1, 0), (2, 0), (5, 0), (9, 0)")
				c.shards[0].run("BEGIN; SELECT FROM t_0 WHERE v = 1 FOR UPDATE")
				done := make(chan string)
				go func() {
					rows, err := writer.try(before + sql)
					done <- rows + describeError(err)
				}()
				c.shards[0].await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
				c.run(commit)
				c.shards[0].run("COMMIT")
				if got := <-done; got != "1" && got != "1 1 1 1 1 1" {
					t.Errorf("%s%s, beside %s: got %q, want 1 row or 6", before, sql, commit, got)
				}
			}
		}
	}
}

// A server that has restarted gives out the ids of its exported snapshots again.
func testLostSnapshot(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.listed()
	c.run("INSERT INTO t VALUES (0, 1); SELECT pg_advisory_lock(1)")
	const holders = wrapperBackends + " AND query LIKE '%pg_export_snapshot%' AND state = 'idle in transaction'"
	startReader := func() (wait func() error) {
		wait = c.connect().start(`SELECT (SELECT v FROM t_0 WHERE v > n ORDER BY v LIMIT 1)
			FROM (SELECT length(pg_advisory_xact_lock_shared(1)::text) AS n OFFSET 0) late`)
		c.shards[0].await("SELECT count(*)"+holders, "1")
		return wait
	}
	restart := func() {
		if err := shards[0].Restart(); err != nil {
			t.Fatal(err)
		}
		c.shards[0] = newSQLClient(t, shards[0].URL("postgres"))
	}
	restart()
	stale := startReader()
	restart()
	fresh := startReader()
	c.run("SELECT pg_advisory_unlock(1)")
	if err := stale(); !strings.Contains(describeError(err), `connection to server "s0" was lost`) || !excusable(describeError(err)[:5]) {
		t.Errorf("across a restart: got %q", describeError(err))
	}
	if err := fresh(); err != nil {
		t.Errorf("after it: %v", err)
	}

	c.run("SELECT pg_advisory_lock(1)")
	orphan := startReader()
	c.shards[0].run("SELECT pg_terminate_backend(pid)" + holders)
	c.shards[0].await("SELECT count(*)"+holders, "0")
	c.run("SELECT pg_advisory_unlock(1)")
	c.expectError(orphan(), "08006", `connection to server "s0" was lost`)
}

// One client adds 1 to each row in turn, each in a commit of its own, so no row can be ahead of one before it.
func testCommitOrder(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards...)
	keys := c.accounts()
	writer := c.connect()
	var writing sync.WaitGroup
	var stop atomic.Bool
	writing.Go(func() {
		for i := 0; !stop.Load(); i++ {
			if _, err := writer.try(fmt.Sprint("UPDATE t SET v = v + 1 WHERE k = ", keys[i%len(keys)])); err != nil {
				t.Error(describeError(err))
				return
			}
		}
	})
	const inOrder = "SELECT max(v) - min(v) <= 1 AND array_agg(v ORDER BY k) = array_agg(v ORDER BY v DESC) FROM t"
	for _, prefix := range []string{"", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;", "INSERT INTO log_0 VALUES (1);"} {
		for i := 0; i < 20**sums && !t.Failed(); i++ {
			c.expect(prefix+inOrder, "t")
		}
	}
	stop.Store(true)
	writing.Wait()
}
