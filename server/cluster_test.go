package server_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

func TestCluster(t *testing.T) {
	t.Parallel()
	servers := newShardServers(t, 16, pgtest.Newest())
	c := newCluster(t, servers)
	remoteColumns := func() (names string) {
		for _, shard := range c.shards {
			names += shard.run(`SELECT table_schema, table_name, column_name FROM information_schema.columns
				WHERE table_schema LIKE 'tributary%' ORDER BY 1, 2, 3`)
		}
		return names
	}

	// A call that is refused leaves nothing behind.
	c.run("CREATE TABLE t (k int, v text UNIQUE, j json); INSERT INTO t VALUES (NULL, 'a')")
	before := remoteColumns()
	for _, bad := range []struct{ call, code, words string }{
		{"create_distributed_table('t', 'nope')", "42703", "nope"},
		{"create_distributed_table('t', 'j')", "0A000", "json"},
		{"create_distributed_table('t', 'k')", "23502", "distribution column"},
		{"create_distributed_table('t', 'v', shard_count => 0)", "22023", "shard_count"},
		{"create_distributed_table('t', 'v', 'range')", "0A000", "range"},
		{"create_distributed_table('t', NULL)", "22004", "distribution_column"},
		{"undistribute_table('t')", "55000", "not distributed"},
		{"add_shard_server('again', '" + servers[0].url + "')", "42710", "same database"},
		{"add_shard_server('self', '" + c.coordinator.URL("postgres") + "')", "55000", "this very database"},
		{"add_shard_server('other', 'nonsense')", "22023", "invalid URL"},
	} {
		c.fails("SELECT "+bad.call, bad.code, bad.words)
	}
	c.expect("SELECT v FROM t", "a")
	expectSameText(t, "the shards after refused calls", remoteColumns(), before)

	// So does DDL that is rolled back.
	c.run("UPDATE t SET k = 1; SELECT create_distributed_table('t', 'k')")
	c.fails("SELECT remove_shard_server('s0')", "2BP01", "holds shards")
	before = remoteColumns()
	c.run("BEGIN; ALTER TABLE t ADD extra int; ALTER TABLE t RENAME v TO w; ROLLBACK")
	expectSameText(t, "the shards after a rollback", remoteColumns(), before)

	// Of those who claim a global key on different shards, one wins.
	const clients, keys = 4, 25
	var wins atomic.Int32
	var group sync.WaitGroup
	for k := range clients {
		session := c.connect()
		group.Go(func() {
			for v := range keys {
				if outcome := session.outcome(fmt.Sprintf("INSERT INTO t VALUES (%d, 'key %d')", k, v)); outcome == "" {
					wins.Add(1)
				} else if outcome != "error 23505" {
					t.Error(outcome)
				}
			}
		})
	}
	if group.Wait(); wins.Load() != keys {
		t.Errorf("%d inserts of %d keys succeeded", wins.Load(), keys)
	}

	// New copies of a reference table get the transaction's rows once.
	c.run("CREATE TABLE r (id int PRIMARY KEY); SELECT create_reference_table('r')")
	c.run("INSERT INTO r VALUES (1); SELECT undistribute_table('r'); SELECT create_reference_table('r')")
	c.expect("SELECT count(*) FROM t, r WHERE v = 'a'", "1")

	c.run("CREATE TABLE counted (k int); SET LOCAL citus.shard_count = 3; SELECT create_distributed_table('counted', 'k')")
	c.expect("SELECT count(*) FROM pg_shards WHERE table_name = 'counted'::regclass", "3")

	// A server's login can be changed, but not taken away.
	c.run("ALTER USER MAPPING FOR PUBLIC SERVER s0 OPTIONS (SET user 'nobody')")
	c.fails("SELECT count(*) FROM t", "08001", "s0")
	c.run("ALTER USER MAPPING FOR PUBLIC SERVER s0 OPTIONS (SET user 'app', SET password 'newer')")
	c.fails("DROP USER MAPPING FOR PUBLIC SERVER s0", "42809", "shard server")
	c.fails("CREATE USER MAPPING FOR CURRENT_USER SERVER s0", "42809", "shard server")

	// The rows and the keys outlast a restart, and come back whole.
	c.reopen()
	c.fails("INSERT INTO t VALUES (9, 'key 3')", "23505", "t_v_key")
	c.run("SELECT undistribute_table('t')")
	c.expect("SELECT count(*), count(DISTINCT v) FROM t", "26,26")
}
