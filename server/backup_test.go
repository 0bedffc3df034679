package server_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

const bank = `CREATE TABLE accounts (id int PRIMARY KEY, balance int); CREATE TABLE "Fees" (total int); CREATE TABLE till (total int);
	CREATE TABLE entries (id serial UNIQUE, account int REFERENCES accounts, day int); CREATE TABLE apart (k text, day int) PARTITION BY LIST (day);
	CREATE TABLE apart_all PARTITION OF apart DEFAULT;
	SELECT create_distributed_table('accounts', 'id'), create_reference_table('"Fees"'), create_distributed_table('entries', 'account'),
		create_distributed_table('apart', 'k', colocate_with => 'none', shard_count => 3);
	INSERT INTO accounts SELECT g, 0 FROM generate_series(1, 20) g; INSERT INTO "Fees" VALUES (0); INSERT INTO till VALUES (0);
	INSERT INTO apart VALUES ('a', 1)`

// audit gives soundBank at every moment between transfers.
const (
	audit = `SELECT count(*), sum(balance) + (TABLE "Fees") + (TABLE till), (SELECT count(*) FROM entries) = (TABLE till), (TABLE till) > 0,
		(SELECT count(*) FROM apart) FROM accounts`
	soundBank = "20,0,t,t,1"
)

// transfer keeps committing on both servers and here, from the time that it returns until stop.
func (c *shardCluster) transfer() (stop func()) {
	var stopping atomic.Bool
	var clients sync.WaitGroup
	before := c.run("TABLE till")
	for _, level := range []string{"READ COMMITTED", "SERIALIZABLE"} {
		client := c.connect()
		clients.Go(func() {
			for !stopping.Load() {
				from := 1 + rand.IntN(10)
				_, err := client.try(fmt.Sprintf(`BEGIN ISOLATION LEVEL %s; UPDATE till SET total = total + 1; UPDATE "Fees" SET total = total + 1;
					UPDATE accounts SET balance = balance - 5 WHERE id = %d; UPDATE accounts SET balance = balance + 3 WHERE id = %d;
					INSERT INTO entries (account) VALUES (%[2]d); COMMIT`, level, from, from+10))
				if err != nil {
					client.expectError(err, "40001", "")
					_, _ = client.try("ROLLBACK")
				}
			}
		})
	}
	c.await("SELECT total > "+before+" FROM till", "t")
	stop = func() { stopping.Store(true); clients.Wait() }
	c.t.Cleanup(stop)
	return stop
}

// The steps share two servers, since starting them is most of the cost.
func TestOperatingACluster(t *testing.T) {
	t.Parallel()
	servers := newShardServers(t, 16, 16)
	c := newCluster(t, servers)
	c.run(bank)
	for _, step := range []struct {
		name string
		run  func(*shardCluster, []shardServer)
	}{
		{"import", importSnapshots}, {"dump", dumpAndRestore}, {"waits", watchWaits}, {"statistics", countOnShards},
		{"restore point", recoverToPoint}, {"server down", watchServerDown},
	} {
		step.run(c, servers)
		t.Log(step.name, "has ended")
	}
}

func importSnapshots(c *shardCluster, _ []shardServer) {
	exporter, importer := c.connect(), c.connect()
	stop := c.transfer()
	defer stop()
	const state = "SELECT string_agg(balance::text, ' ' ORDER BY id) FROM accounts"
	for _, level := range []string{"REPEATABLE READ", "SERIALIZABLE READ ONLY DEFERRABLE"} {
		name := exporter.run("BEGIN ISOLATION LEVEL " + level + "; SELECT pg_export_snapshot()")
		want := exporter.run(state)
		pollUntil(c.t, "a later commit", func() bool { return c.run(state) != want })
		importer.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '" + name + "'")
		exporter.run("COMMIT")
		importer.expect(state, want)
		importer.expect(audit, soundBank)
		importer.run("COMMIT")
	}
	name := exporter.run("BEGIN; SELECT pg_export_snapshot()")
	importer.fails("BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '"+name+"'; TABLE accounts", "0A000", "does not cover")
	importer.run("ROLLBACK")
	exporter.run("COMMIT")
}

func dumpAndRestore(c *shardCluster, servers []shardServer) {
	run, url, archive := tools{c.t, servers[0].Bin}, c.coordinator.URL("postgres"), filepath.Join(c.t.TempDir(), "dump")
	stop := c.transfer()
	plain := run.dump(url)
	run.run("", "pg_dump", "--format=directory", "--jobs=3", "--serializable-deferrable", "--no-sync", "--file", archive, url)
	stop()
	newSQLClient(c.t, run.newDatabase(servers[0].URL, "one", plain)).expect(audit, soundBank)

	var others []shardServer
	for i, s := range servers {
		c.shards[i].run("CREATE DATABASE second OWNER app")
		others = append(others, shardServer{s.Server, strings.TrimSuffix(s.url, "app") + "second"})
	}
	restored := run.newDatabase(c.coordinator.URL, "restored", addShardServers(others))
	run.run("", "pg_restore", "--section=pre-data", "--dbname", restored, archive)
	run.psql(restored, run.run("", "psql", "-XAtc", "SELECT get_distribution_commands()", url))
	run.run("", "pg_restore", "--section=data", "--section=post-data", "--jobs=2", "--dbname", restored, archive)
	const layout = `SELECT table_name, kind, distribution_column, shard_count, min(table_name::text) OVER (PARTITION BY colocation_id)
		FROM pg_distributed_tables ORDER BY table_name::text`
	again := newSQLClient(c.t, restored)
	again.expect(audit, soundBank)
	again.expect(layout, c.run(layout))
	again.run(`DROP TABLE entries, accounts, apart, "Fees"; SELECT remove_shard_server('s0'), remove_shard_server('s1')`)
}

func recoverToPoint(c *shardCluster, servers []shardServer) {
	dir := filepath.Join(c.t.TempDir(), "point")
	create := "SELECT server_name FROM create_cluster_restore_point('it''s noon', '" + dir + "')"
	c.fails(create, "55000", "GRANT EXECUTE")
	var backups []*pgtest.Server
	for i, s := range servers {
		c.shards[i].run("GRANT EXECUTE ON FUNCTION pg_create_restore_point TO app")
		// The slot keeps the WAL, in place of an archive.
		c.shards[i].run("SELECT pg_create_physical_replication_slot('archive', true)")
		backups = append(backups, pgtest.NewBaseBackup(c.t, s.Server))
	}
	c.shards[0].run("GRANT EXECUTE ON FUNCTION pg_switch_wal TO app")
	stop := c.transfer()
	c.expect(create, "s0 s1")
	stop()
	c.transfer()()
	c.run("DROP TABLE apart")
	if err := c.coordinator.Close(); err != nil {
		c.t.Fatal(err)
	}
	for i, backup := range backups {
		if err := backup.Recover(servers[i].Server, "it's noon"); err != nil {
			c.t.Fatal(err)
		}
		servers[i].Server, c.shards[i] = backup, newSQLClient(c.t, backup.URL("app"))
		c.shards[i].expect("SELECT count(*) FROM pg_prepared_xacts", "0")
	}
	c.dir = dir
	c.open(c.t)
	c.expect(audit, soundBank)
	c.transfer()()
	c.expect(audit, soundBank)
}
