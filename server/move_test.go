package server_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// newLogicalServers starts shard servers whose changes can be followed.
func newLogicalServers(t *testing.T, majors ...int) (servers []shardServer) {
	for _, major := range majors {
		pg := pgtest.New(t, pgtest.Config{Major: major, Settings: map[string]string{"jit": "off", "wal_level": "logical"}})
		admin := newSQLClient(t, pg.URL("postgres"))
		admin.run("CREATE ROLE app LOGIN REPLICATION")
		admin.run("CREATE DATABASE app OWNER app")
		servers = append(servers, shardServer{pg, fmt.Sprintf("postgres://app@127.0.0.1:%d/app", pg.Port)})
	}
	return servers
}

// moveCluster has accounts whose balances add up to 0, and to what a ledger without a key says.
type moveCluster struct {
	*shardCluster
	servers []shardServer
}

func TestMoves(t *testing.T) {
	t.Parallel()
	servers := newLogicalServers(t, 16, pgtest.Newest())
	c := moveCluster{newCluster(t, servers), servers}
	c.run(`CREATE TYPE mood AS ENUM ('sad', 'glad');
		CREATE TABLE account (id int PRIMARY KEY, balance int CHECK (balance > -1000000), moods mood[], essay text);
		CREATE TABLE ledger (id int, delta int, note json); CREATE INDEX ON ledger (id);
		INSERT INTO account SELECT n, 0, '{glad}', CASE WHEN n % 8 = 0 THEN (SELECT string_agg(md5(n || '.' || k), '') FROM generate_series(1, 300) k) END
			FROM generate_series(1, 40) n;
		SELECT create_distributed_table('account', 'id'), create_distributed_table('ledger', 'id');
		CREATE FUNCTION total() RETURNS bigint STABLE LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT sum(balance) FROM account); END'`)
	essays := c.run("SELECT md5(string_agg(essay, '' ORDER BY id)) FROM account")
	for _, test := range []struct {
		name string
		run  func(moveCluster)
	}{
		{"refusals", testMoveRefusals}, {"load", testMovesUnderLoad}, {"old readers", testOldReaders}, {"interruptions", testInterruptedMoves},
		{"old backup", testBackupDuringMove}, {"DDL", testMoveMakesWay}, {"DDL during a copy", testCopyMakesWay},
	} {
		t.Log(test.name)
		test.run(c)
		c.expectSettled()
		c.expect("SELECT md5(string_agg(essay, '' ORDER BY id)) FROM account", essays)
	}
}

// moveAway spells a move of the shard that has an account to the other server.
func moveAway(account int, more string) string {
	return fmt.Sprintf(`SELECT move_shard(get_shard_id_for_distribution_column('account', %d),
		CASE shard_server_of('account', %[1]d) WHEN 's0' THEN 's1' ELSE 's0' END%s)`, account, more)
}

// expectSettled checks the books, and that the servers have the shards of the map and nothing else.
func (c moveCluster) expectSettled() {
	c.t.Helper()
	c.expect("SELECT count(*), sum(balance) FROM account", "40,0")
	c.expect("SELECT id FROM account a WHERE balance <> (SELECT coalesce(sum(delta), 0) FROM ledger l WHERE l.id = a.id)", "")
	for i, shard := range c.shards {
		shard.await("SELECT count(*) FROM pg_tables WHERE schemaname ~ '^tributary.*[0-9]$'", c.run("SELECT count(*) FROM pg_shards WHERE server_name = $1", fmt.Sprint("s", i)))
		shard.await("SELECT slot_name FROM pg_replication_slots UNION ALL SELECT pubname FROM pg_publication", "")
	}
}

func testMoveRefusals(c moveCluster) {
	for _, bad := range []struct{ sql, code, words string }{
		{"SELECT move_shard(99, 's0')", "42704", "shard 99"},
		{"SELECT move_shard(1, 'nope')", "42704", "nope"},
		{"SELECT move_shard(1, NULL)", "22004", "target_server"},
		{"SELECT move_shard(1, 's1', 'fast')", "22023", "shard_transfer_mode"},
		{"SELECT rebalance_table_shards(threshold => 2)", "22023", "threshold"},
		{"SELECT rebalance_table_shards('pg_class')", "42809", "not a distributed table"},
		{"SELECT 1; SELECT move_shard(1, 's1')", "25001", "transaction block"},
		{"SELECT move_shard(1, 's1') FROM account", "25001", "distributed table"},
	} {
		c.fails(bad.sql, bad.code, bad.words)
	}
	c.shards[0].run("ALTER ROLE app NOREPLICATION")
	c.fails("SELECT drain_shard_server('s0')", "55000", "block_writes")
	c.run("SELECT drain_shard_server('s0', shard_transfer_mode => 'block_writes')")
	c.shards[0].run("ALTER ROLE app REPLICATION")
	c.fails("SELECT drain_shard_server('s1')", "55000", "no other shard server")

	// A drained server gets no shards until it is named.
	c.expect("SELECT * FROM get_rebalance_table_shards_plan()", "")
	c.run("SELECT move_shard(1, 's0')")
	c.expect("SELECT DISTINCT sourcename, targetname FROM get_rebalance_table_shards_plan(threshold => 0)", "s1,s0")
	c.expect("SELECT * FROM get_rebalance_table_shards_plan(excluded_shard_list => '{2,3,4}')", "")
	c.run("SELECT rebalance_table_shards('account')")
	c.expect("SELECT shards FROM pg_shard_servers", "2 2")
}

func testMovesUnderLoad(c moveCluster) {
	var stop atomic.Bool
	var clients sync.WaitGroup
	work := func(step func(sqlClient)) {
		session := c.connect()
		clients.Go(func() {
			for !stop.Load() && !c.t.Failed() {
				step(session)
			}
		})
	}
	for own := 100; own < 102; own++ { // the rows that a writer moves between shards are its own
		work(func(s sqlClient) {
			from := 1 + rand.IntN(39)
			to, other := from+1+rand.IntN(40-from), 1+rand.IntN(40)
			s.expect(fmt.Sprintf(`UPDATE account SET balance = balance - 5 WHERE id = %d; UPDATE account SET balance = balance + 5 WHERE id = %d;
				INSERT INTO ledger VALUES (%[1]d, -4, '{"a": "\t"}'), (%[2]d, 5, NULL), (%[1]d, %[4]d, NULL), (%[1]d, %[4]d, NULL);
				UPDATE ledger SET delta = -5 WHERE id = %[1]d AND delta = -4;
				UPDATE ledger SET id = %[3]d WHERE id = %[1]d AND delta = %[4]d; DELETE FROM ledger WHERE id = %[3]d AND delta = %[4]d`, from, to, other, own), "")
		})
	}
	work(func(s sqlClient) {
		s.expect("SELECT count(*), sum(balance) FROM account", "40,0")
		s.expect("SELECT total()", "0")
		s.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT 1")
		s.expect("SELECT sum(balance) FROM account", "0")
		s.expect("SELECT coalesce(sum(delta), 0) FROM ledger", "0")
		s.run("COMMIT")
	})
	defer clients.Wait()
	defer stop.Store(true)
	for _, sql := range []string{moveAway(8, ""), moveAway(8, ""), moveAway(3, ", 'block_writes'"), "SELECT split_shard(2, 's0')"} {
		c.run(sql)
	}
	own := c.run("SELECT isolate_tenant_to_new_shard('account', 16, 'CASCADE')")
	c.expect("SELECT isolate_tenant_to_new_shard('ledger', 16)", own)
	c.expect("SELECT rows FROM pg_shards WHERE table_name = 'account'::regclass AND shard_id = "+own, "1")
	c.run(moveAway(16, ""))
	c.expect("SELECT id FROM account WHERE id IN (15, 16, 17) ORDER BY 1", "15 16 17")
}

func (c moveCluster) transfer(from, to int) {
	c.run(fmt.Sprintf(`UPDATE account SET balance = balance + CASE id WHEN %d THEN -1 ELSE 1 END WHERE id IN (%[1]d, %d);
		INSERT INTO ledger VALUES (%[1]d, -1), (%[2]d, 1)`, from, to))
}

func testOldReaders(c moveCluster) {
	const query = "SELECT balance FROM account WHERE id = 1"
	before := c.run(query)
	repeatable, cursor := c.connect(), c.connect()
	repeatable.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	cursor.run("BEGIN; DECLARE old CURSOR FOR " + query)
	c.run(moveAway(1, ""))
	c.transfer(1, 2)
	repeatable.expect(query, before)
	repeatable.expect("SELECT count(*), sum(balance) FROM account", "40,0")
	repeatable.fails("UPDATE account SET balance = 0 WHERE id = 1", "40001", "move of a shard")
	repeatable.run("ROLLBACK")
	cursor.expect("FETCH old", before)
	n, _ := strconv.Atoi(before)
	cursor.expect(query, fmt.Sprint(n-1))
	cursor.run("COMMIT")
}

// testInterruptedMoves stops a move that has copied its rows, and waits for a writer.
func testInterruptedMoves(c moveCluster) {
	crash := func(i int) {
		if err := c.servers[i].Crash(); err != nil {
			c.t.Fatal(err)
		} else if err := c.servers[i].Restart(); err != nil {
			c.t.Fatal(err)
		}
		c.shards[i] = newSQLClient(c.t, c.servers[i].URL("app"))
	}
	home := c.run("SELECT shard_server_of('account', 1)")
	for _, test := range []struct {
		interrupt func()
		code      string
	}{
		{func() { c.run("SELECT pg_cancel_backend(pid) FROM pg_stat_progress_move") }, "57014"},
		{func() { crash(0) }, "08"},
		{func() { crash(1) }, "08"},
	} {
		writer := c.connect()
		writer.run("BEGIN; DELETE FROM account WHERE false")
		wait := c.connect().start(moveAway(1, ""))
		c.await("SELECT phase, tuples_copied > 0 FROM pg_stat_progress_move", "waiting for transactions,t")
		c.transfer(1, 2)
		test.interrupt()
		writer.run("ROLLBACK")
		c.expectError(wait(), test.code, "")
		c.expect("SELECT shard_server_of('account', 1)", home)
		c.expectSettled()
	}
}

// testBackupDuringMove starts a coordinator whose map is from before the switch. It must not take the one copy that is left for a leftover.
func testBackupDuringMove(c moveCluster) {
	old := &shardCluster{dir: filepath.Join(c.t.TempDir(), "backup"), settings: c.settings}
	writer := c.connect()
	writer.run("BEGIN; DELETE FROM account WHERE false")
	wait := c.connect().start(moveAway(1, ""))
	c.await("SELECT phase FROM pg_stat_progress_move", "waiting for transactions")
	c.run("SELECT tributary_backup($1)", old.dir)
	writer.run("ROLLBACK")
	if err := wait(); err != nil {
		c.t.Fatal(err)
	}
	c.expectSettled()
	accounts := c.run("SELECT count(*) FROM account")
	_ = c.coordinator.Close()
	old.open(c.t)
	old.fails("SELECT * FROM account", "55000", "older than its shards")
	_, _ = old.try("SELECT rebalance_table_shards(max_shard_moves => 0)") // which settles what it can, or is refused
	_ = old.coordinator.Close()
	c.open(c.t)
	c.expect("SELECT count(*) FROM account", accounts)
}

// testMoveMakesWay has a move's slot wait for a transaction, and be cancelled. The next time, that transaction comes to wait for the move's lock.
func testMoveMakesWay(c moveCluster) {
	writer := c.connect()
	writer.run("BEGIN; UPDATE account SET balance = balance WHERE id = 1")
	wait := c.connect().start(moveAway(1, ""))
	c.await("SELECT phase FROM pg_stat_progress_move", "waiting for a snapshot")
	c.run("SELECT pg_cancel_backend(pid) FROM pg_stat_progress_move")
	c.expectError(wait(), "57014", "")
	c.expectSettled()

	wait = c.connect().start(moveAway(1, ""))
	c.await("SELECT phase FROM pg_stat_progress_move", "waiting for a snapshot")
	writer.run("ALTER TABLE ledger ADD extra int DEFAULT 3; COMMIT")
	if err := wait(); err != nil {
		c.t.Fatal(err)
	}
	c.expect("SELECT DISTINCT extra FROM ledger", "3")
}

// testCopyMakesWay stalls a move as it makes the new copy. A command that every read would queue behind must not wait for that.
func testCopyMakesWay(c moveCluster) {
	target, _ := strconv.Atoi(c.run("SELECT (shard_server_of('account', 1) = 's0')::int"))
	blocker := newSQLClient(c.t, c.servers[target].URL("app"))
	blocker.run("BEGIN; LOCK TABLE pg_constraint IN SHARE MODE")
	wait := c.connect().start(moveAway(1, ""))
	c.shards[target].await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
	c.run("BEGIN; SET LOCAL lock_timeout = '10s'; LOCK TABLE account; COMMIT")
	blocker.run("ROLLBACK")
	if err := wait(); err != nil {
		c.t.Fatal(err)
	}
	c.expect("SELECT shard_server_of('account', 1)", fmt.Sprint("s", target))
}
