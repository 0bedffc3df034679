package server_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server"
)

// databasesOf makes some more databases on a server, each to be used as a server of its own.
func databasesOf(t *testing.T, host shardServer, names ...string) (servers []shardServer) {
	admin := newSQLClient(t, host.URL("postgres"))
	for _, name := range names {
		admin.run("CREATE DATABASE " + name + " OWNER app")
		servers = append(servers, shardServer{host.Server, strings.TrimSuffix(host.url, "app") + name})
	}
	return servers
}

// moveTo stops the coordinator, and starts one in another directory.
func (c *shardCluster) moveTo(dir string) {
	c.dir = dir
	c.reopen()
}

func (c *shardCluster) refusesToOpen(dir, home, words string) {
	c.t.Helper()
	if db, err := server.Open(server.Config{Dir: dir, Home: home, Settings: c.settings}); err == nil {
		c.t.Fatalf("it opened, and closing gave %v", db.Close())
	} else if !strings.Contains(err.Error(), words) {
		c.t.Fatalf("got %v, want %q", err, words)
	}
}

const everyKindOfTable = `
	CREATE TABLE kinds (id serial PRIMARY KEY, name text UNIQUE); INSERT INTO kinds (name) SELECT 'k' || n FROM generate_series(1, 5000) n;
	DELETE FROM kinds WHERE id % 7 = 0 OR id BETWEEN 2000 AND 4200; SELECT create_reference_table('kinds');
	CREATE TABLE users (tenant int, id serial, email text UNIQUE, kind int REFERENCES kinds, PRIMARY KEY (tenant, id));
	SELECT create_distributed_table('users', 'tenant'); INSERT INTO users (tenant, email, kind) SELECT n % 9, 'u' || n, 1 FROM generate_series(1, 100) n;
	CREATE TABLE notes (body json, tag text UNIQUE); INSERT INTO notes VALUES ('{}', 'a'), (NULL, NULL);
	CREATE TABLE log (day int) PARTITION BY LIST (day); CREATE TABLE log_1 PARTITION OF log FOR VALUES IN (1); INSERT INTO log VALUES (1);
	CREATE UNLOGGED TABLE scratch AS SELECT 1 AS n;
	CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM users JOIN kinds ON kinds.id = kind; CREATE INDEX ON totals (count)`

func TestHome(t *testing.T) {
	t.Parallel()
	host := newLogicalServers(t, pgtest.Newest())[0]
	places := databasesOf(t, host, "east", "west", "other")
	c := newCluster(t, places[:2])
	c.run(everyKindOfTable)
	c.run("ALTER SYSTEM SET work_mem = '7MB'")
	c.run("SELECT lo_create(5)")
	first := c.dir

	// A cluster that cannot move works as before.
	_ = c.coordinator.Close()
	c.refusesToOpen(first, host.url, "large objects")
	c.refusesToOpen(first, "postgres://app:s3cret@[", "URL cannot be read")
	c.refusesToOpen(first, "host=127.0.0.1 password=s3cret", "URL cannot be read")
	c.refusesToOpen(first, host.URL("nowhere"), `database "nowhere" does not exist`)
	c.reopen()
	c.run("SELECT lo_unlink(5)")

	c.home = host.url
	c.reopen()
	const counts = "SELECT (SELECT count(*) FROM notes), (SELECT count(*) FROM log), (TABLE totals), (SELECT count(*) FROM scratch), current_setting('work_mem')"
	c.expect(counts, "2,1,100,1,7MB")
	kinds := c.run("SELECT count(*), sum(id), max(name) FROM kinds")
	c.run("CREATE DATABASE second")
	newSQLClient(t, c.coordinator.URL("second")).run("CREATE TABLE t AS SELECT 7 AS n")
	c.run("CREATE TABLE later (n int); INSERT INTO later VALUES (1), (2); ALTER TABLE later ADD m int DEFAULT 5, DROP n")
	c.run("ALTER SYSTEM SET work_mem = '8MB'")
	newSQLClient(t, places[2].URL("postgres")).run("CREATE TABLE log_2 (day int)")
	c.run(fmt.Sprintf(`CREATE EXTENSION postgres_fdw; CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d');
		CREATE USER MAPPING FOR CURRENT_USER SERVER far; CREATE FOREIGN TABLE log_2 PARTITION OF log FOR VALUES IN (2) SERVER far;
		CREATE TABLE log_3 PARTITION OF log FOR VALUES IN (3); INSERT INTO log VALUES (2), (3); UPDATE log SET day = 3 WHERE day = 1`, host.Port))
	c.run("DELETE FROM log WHERE day = 2; DELETE FROM log_3; INSERT INTO log VALUES (3)")
	c.fails("ALTER TABLE later DROP m", "0A000", "no columns")
	c.fails("SELECT lo_create(5)", "0A000", "home")
	c.fails("CREATE TABLE bare (); INSERT INTO bare DEFAULT VALUES", "0A000", "home")
	c.fails("BEGIN; PREPARE TRANSACTION 'p'", "0A000", "home")
	c.expect("SELECT count(*) FROM get_distribution_commands()", "2")
	newSQLClient(t, host.URL("postgres")).run("ALTER ROLE app SUPERUSER")
	newSQLClient(t, places[2].url).run("CREATE TABLE scratch (n int); CREATE PUBLICATION p FOR TABLE scratch")
	c.fails("CREATE SUBSCRIPTION s CONNECTION '"+places[2].url+"' PUBLICATION p", "0A000", "unlogged")
	c.expect("SELECT count(*) FILTER (WHERE server_name = 'home'), count(*) FROM create_cluster_restore_point('p')", "2,4")
	newSQLClient(t, host.URL("postgres")).run("ALTER ROLE app NOSUPERUSER")
	c.fails("SELECT remove_shard_server('home')", "55006", "home")
	c.reopen()
	c.expect(counts, "2,1,100,1,8MB") // a clean restart keeps the pages

	// A standby waits.
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := server.OpenContext(ctx, server.Config{Dir: t.TempDir(), Home: c.home}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second coordinator got %v", err)
	}

	c.moveTo(t.TempDir())
	c.expect(counts, "2,1,100,0,8MB")
	newSQLClient(t, c.coordinator.URL("second")).expect("TABLE t", "7")
	c.run("DROP DATABASE second WITH (FORCE)") // that client is still connected
	c.expect("SELECT sum(m) FROM later", "10")
	c.expect("SELECT count(*), sum(id), max(name) FROM kinds", kinds)
	c.expect("SELECT id FROM kinds WHERE name = 'k4999'", "4999")
	c.expect("SELECT tenant FROM users WHERE email = 'u10'", "1")
	c.fails("INSERT INTO users (tenant, email) VALUES (5, 'u10')", "23505", "email")
	c.fails("INSERT INTO notes VALUES ('1', 'a')", "23505", "tag")
	c.expect("INSERT INTO users (tenant, email) VALUES (5, 'new') RETURNING id > 100", "t")
	// The copies still know the rows by their IDs.
	c.run("UPDATE kinds SET name = 'first' WHERE id = 1; INSERT INTO kinds (name) VALUES ('last'); DELETE FROM kinds WHERE id = 4999")
	c.expect("SELECT name, count(*) FROM users JOIN kinds ON kinds.id = kind GROUP BY 1", "first,100")
	c.expect("SELECT count(*) FROM users u JOIN kinds k ON k.id >= 4999 WHERE u.tenant = 1 AND u.id = 1", "2")

	// The first directory is now out of date, and a table can leave the home and come back.
	c.moveTo(first)
	c.expect("SELECT name FROM kinds WHERE id = 1", "first")
	c.run("SELECT create_distributed_table('later', 'm'); SELECT create_reference_table('notes'); SELECT undistribute_table('users')")
	c.run("SELECT rebalance_table_shards(shard_transfer_mode => 'block_writes')")
	c.moveTo(t.TempDir())
	c.expect("SELECT (SELECT sum(m) FROM later), (SELECT count(*) FROM notes), (SELECT count(*) FROM users)", "10,2,101")

	_ = c.coordinator.Close()
	c.refusesToOpen(first, "", "has a home")
	c.refusesToOpen(first, places[2].url, "the home is empty")
	stranger := newCluster(t, nil)
	_ = stranger.coordinator.Close()
	c.refusesToOpen(stranger.dir, c.home, "belongs to cluster")
}

// Without a home, a copy of the data directory must not serve what has changed since, nor serve beside its original.
func TestOldCopyOfACoordinator(t *testing.T) {
	t.Parallel()
	c := newCluster(t, databasesOf(t, newShardServers(t, 16)[0], "east", "west"))
	c.run(everyKindOfTable)
	c.run(`CREATE TABLE events (k int, day int) PARTITION BY LIST (day); CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1);
		CREATE TABLE wider (k int); CREATE TABLE moved (k text);
		CREATE TABLE visits (k int, id int GENERATED ALWAYS AS IDENTITY) PARTITION BY LIST (k); CREATE TABLE visits_all PARTITION OF visits DEFAULT;
		SELECT create_distributed_table('visits', 'k');
		SELECT create_distributed_table('events', 'k'), create_distributed_table('wider', 'k'), create_distributed_table('moved', 'k')`)
	original, backup, copied := c.dir, filepath.Join(t.TempDir(), "backup"), filepath.Join(t.TempDir(), "copy")
	c.run(fmt.Sprintf("SELECT tributary_backup('%s')", backup))
	_ = c.coordinator.Close()
	if err := os.CopyFS(copied, os.DirFS(original)); err != nil {
		t.Fatal(err)
	}
	c.reopen()
	c.run(`INSERT INTO users (tenant, email) SELECT n % 9, 'v' || n FROM generate_series(1, 500) n; UPDATE kinds SET name = 'first' WHERE id = 1;
		CREATE TABLE events_2 PARTITION OF events FOR VALUES IN (2); INSERT INTO events VALUES (1, 2); ALTER TABLE wider ADD v int;
		INSERT INTO visits SELECT generate_series(1, 500)`)
	c.run("SELECT split_shard(get_shard_id_for_distribution_column('moved', 'a'), shard_transfer_mode => 'block_writes')")

	beside := &shardCluster{dir: backup, settings: c.settings}
	beside.open(t)
	beside.fails("SELECT count(*) FROM users", "55000", "another coordinator")
	c.expect("SELECT count(*) FROM users", "600")
	_ = beside.coordinator.Close()

	for i, dir := range []string{backup, copied} {
		c.moveTo(dir)
		for _, table := range []string{"events", "wider", "moved"} {
			c.fails("SELECT count(*) FROM "+table, "55000", "older than its shards")
		}
		c.expect(fmt.Sprintf("INSERT INTO users (tenant, email) VALUES (1, 'w%d') RETURNING id", i), fmt.Sprint(601+i))
		c.expect("INSERT INTO visits VALUES (1) RETURNING id", fmt.Sprint(501+i))
		c.fails("INSERT INTO users (tenant, email) VALUES (2, 'v1')", "23505", "email")
		c.expect("SELECT name FROM kinds WHERE id = 1", "first")
	}
	c.moveTo(original)
	c.expect("SELECT (SELECT count(*) FROM events), (SELECT tenant FROM users WHERE email = 'w1'), nextval('users_id_seq')", "1,1,603")
}
