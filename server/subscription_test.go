package server_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// replica is a server that subscribes to a PostgreSQL, which is also its one shard server.
type replica struct {
	*shardCluster
	pg     shardServer
	source sqlClient
}

func TestSubscriptions(t *testing.T) {
	t.Parallel()
	servers := newLogicalServers(t, pgtest.Newest())
	r := &replica{shardCluster: newCluster(t, servers), pg: servers[0], source: newSQLClient(t, servers[0].URL("postgres"))}
	r.source.run(`CREATE SCHEMA "Shop"; CREATE TYPE "Shop".mood AS ENUM ('sad', 'glad'); CREATE DOMAIN code AS varchar(5);
		CREATE TABLE account (id int PRIMARY KEY, balance int NOT NULL);
		CREATE TABLE "Shop".item (id serial, shop int, code code, mood "Shop".mood, tags text[], doc json, essay text, at timestamptz, codes code[] DEFAULT '{a}', PRIMARY KEY (shop, id));
		CREATE TABLE note (k int, doc json); ALTER TABLE note REPLICA IDENTITY FULL;
		CREATE TABLE secret (id int PRIMARY KEY, shown text, hidden text);
		INSERT INTO account SELECT n, 0 FROM generate_series(1, 50) n; INSERT INTO secret VALUES (1, 'a', 'x'), (-1, 'b', 'y');
		INSERT INTO "Shop".item (shop, code, mood, tags) VALUES (1, 'a', 'sad', '{"x\\y", NULL}');
		CREATE TABLE hollow (); CREATE PUBLICATION hollow FOR TABLE hollow;
		CREATE PUBLICATION app FOR TABLE account, "Shop".item, note, secret (id, shown) WHERE (id > 0)`)
	create := fmt.Sprintf("CREATE SUBSCRIPTION app CONNECTION 'host=127.0.0.1 port=%d dbname = ''postgres''' PUBLICATION ", r.pg.Port)
	for _, bad := range []struct{ sql, code, words string }{
		{create + "app", "42P01", "create_tables"},
		{create + "hollow", "0A000", "no columns"},
		{create + "nope", "42704", "nope"},
		{create + "app WITH (binary)", "0A000", "binary"},
		{create + "app WITH (fast)", "42601", "fast"},
		{create + "app WITH (connect = false, enabled)", "42601", "mutually exclusive"},
		{"SELECT 1; " + create + "app", "25001", "transaction block"},
		{"CREATE SUBSCRIPTION app CONNECTION 'host' PUBLICATION app", "42601", "connection string"},
		{"ALTER SUBSCRIPTION app ENABLE", "42704", "does not exist"},
	} {
		r.fails(bad.sql, bad.code, bad.words)
	}
	r.run(create + "app WITH (create_tables, enabled = false)")
	r.run("SELECT create_distributed_table('account', 'id'), create_distributed_table('note', 'k'); ALTER SUBSCRIPTION app ENABLE")

	r.testUnderLoad()
	r.testChanges()
	r.testStops()
	r.testReplacedTable()

	r.run(`CREATE SEQUENCE "Shop".item_id_seq`)
	r.expect("SELECT refresh_subscription_sequences('app')", "1")
	r.expect(`SELECT nextval('"Shop".item_id_seq')`, r.source.run(`SELECT nextval('"Shop".item_id_seq')`))
	r.expect("SELECT * FROM secret", "1,a")
	r.run("CREATE DATABASE other")
	newSQLClient(t, r.coordinator.URL("other")).fails("DROP DATABASE postgres", "55006", "subscription")
	r.testOptions()
	r.run("ALTER SUBSCRIPTION app RENAME TO old")
	r.run("DROP SUBSCRIPTION old")
	r.source.await("SELECT slot_name FROM pg_replication_slots", "")
	r.reopen()
	r.expect("SELECT subname FROM pg_subscription", "")
}

// testOptions has an owner lose the right to connect without a password.
func (r *replica) testOptions() {
	const options = "SELECT subsynccommit, subpasswordrequired FROM pg_subscription"
	r.expect(options, "off,t")
	r.run("CREATE ROLE keeper SUPERUSER; ALTER SUBSCRIPTION app OWNER TO keeper; ALTER ROLE keeper NOSUPERUSER")
	r.run(fmt.Sprintf("ALTER SUBSCRIPTION app CONNECTION 'host=127.0.0.1 port=%d user=postgres'", r.pg.Port))
	r.fails("SELECT refresh_subscription_sequences('app')", "2F003", "password is required")
	r.run(fmt.Sprintf("ALTER SUBSCRIPTION app CONNECTION 'host=127.0.0.1 port=%d user=postgres password=unasked'", r.pg.Port))
	r.fails("SELECT refresh_subscription_sequences('app')", "2F003", "did not ask")
	r.run("ALTER SUBSCRIPTION app SET (password_required = false, synchronous_commit = local)")
	r.expect(options, "local,f")
	r.expect("SELECT refresh_subscription_sequences('app')", "1")
}

// awaitSame waits until some tables are as on the source.
func (r *replica) awaitSame(tables ...string) {
	r.t.Helper()
	for _, table := range tables {
		query := fmt.Sprintf(`SELECT md5(string_agg(t::text, '' ORDER BY t::text COLLATE "C")) FROM %s t`, table)
		want := r.source.run(query)
		r.run("SET TimeZone = UTC")
		pollUntil(r.t, table+" to be as on the source", func() bool {
			if failure := r.run("SELECT last_error FROM pg_stat_subscription"); strings.Contains(failure, "internal") {
				r.t.Fatal(failure)
			}
			return r.run(query) == want
		})
	}
}

// testUnderLoad has transfers go on through the first copy, a new table's copy, and a restart of either side.
func (r *replica) testUnderLoad() {
	r.source.run("CREATE TABLE ledger (delta int)")
	during := func(work func()) {
		var stop atomic.Bool
		var writer sync.WaitGroup
		source := newSQLClient(r.t, r.pg.URL("postgres"))
		writer.Go(func() {
			for !stop.Load() {
				source.expect(fmt.Sprintf(`UPDATE account SET balance = balance + 1 WHERE id = %d; INSERT INTO note VALUES (1, '1');
					INSERT INTO ledger VALUES (1); SELECT FROM pg_sleep(0.001)`, 1+rand.IntN(50)), "")
			}
		})
		defer writer.Wait()
		defer stop.Store(true)
		work()
	}
	// watch reads until the totals have moved a few times, and expects them to agree at every read.
	watch := func(table string) {
		seen := map[string]bool{}
		pollUntil(r.t, "changes", func() bool {
			sum, count, _ := strings.Cut(r.run("SELECT coalesce(sum(balance), 0), (SELECT count(*) FROM "+table+") FROM account"), ",")
			if seen[count] = true; sum != count && count != "0" {
				r.t.Fatalf("the balances add up to %s, and %s has %s rows", sum, table, count)
			}
			return len(seen) > 3
		})
	}
	during(func() {
		watch("note")
		r.reopen()
		watch("note")
		r.source.run("ALTER PUBLICATION app ADD TABLE ledger")
		r.await("SELECT last_error LIKE '%ledger is published%REFRESH PUBLICATION%' FROM pg_stat_subscription", "t")
		r.run("ALTER SUBSCRIPTION app REFRESH PUBLICATION WITH (create_tables)")
		watch("ledger")
	})
	r.source.run("CHECKPOINT")
	if err := errors.Join(r.pg.Crash(), r.pg.Restart()); err != nil {
		r.t.Fatal(err)
	}
	r.source = newSQLClient(r.t, r.pg.URL("postgres"))
	r.source.run("INSERT INTO ledger VALUES (0)")
	r.awaitSame("ledger", "account", "note")
	r.expect("SELECT DISTINCT srsubstate FROM pg_subscription_rel", "r")
}

func (r *replica) testChanges() {
	r.run(`CREATE UNIQUE INDEX ON "Shop".item (code)`)
	for _, sql := range []string{
		`INSERT INTO "Shop".item (shop, code, mood, tags, doc, essay, at)
			SELECT n % 3, n, 'glad', ARRAY[E'"\t\\', ''], '{"a": "\n"}', E'\\N\r\n', now() FROM generate_series(1, 40) n;
		UPDATE "Shop".item SET essay = (SELECT string_agg(md5(k::text), '') FROM generate_series(1, 300) k) WHERE id = 5`,
		`UPDATE "Shop".item SET mood = NULL, tags = tags || 'NULL'::text; UPDATE "Shop".item SET shop = 7 WHERE id < 8; DELETE FROM "Shop".item WHERE id > 22`,
		// Two rows trade the values of a unique column, amid a run that could be made at once.
		`UPDATE "Shop".item SET doc = '2' WHERE id > 5; UPDATE "Shop".item SET code = 'x' WHERE code = '10';
		UPDATE "Shop".item SET code = '10' WHERE code = '11'; UPDATE "Shop".item SET code = '11' WHERE code = 'x'`,
		`DELETE FROM account WHERE id > 30; INSERT INTO account SELECT n, 7 FROM generate_series(40, 60) n; UPDATE account SET balance = 8 WHERE id > 45; DELETE FROM account WHERE id > 55`,
		`TRUNCATE note; INSERT INTO note VALUES (1, '1'), (1, '1'), (1, '1'), (2, NULL), (3, '1.0');
		UPDATE note SET k = 4 WHERE ctid = '(0,1)'; DELETE FROM note WHERE ctid = '(0,2)' OR k = 2; UPDATE note SET doc = '[]' WHERE k = 3`,
	} {
		r.source.run(sql)
		r.awaitSame(`"Shop".item`, "account", "note")
	}
}

// testStops expects what comes before a bad change to be applied, and nothing after it until that has been dealt with.
func (r *replica) testStops() {
	r.source.run("INSERT INTO account VALUES (100, 0)")
	r.source.run("ALTER TABLE account ADD extra int; INSERT INTO account VALUES (101, 0, 1)")
	r.source.run("INSERT INTO account VALUES (102, 0, 2)")
	r.await(`SELECT last_error LIKE '%ADD COLUMN extra%' AND lag > '0' FROM pg_stat_subscription`, "t")
	r.expect("SELECT id FROM account WHERE id >= 100", "100")
	r.run("ALTER TABLE account ADD extra int")
	r.awaitSame("account")

	r.run("DELETE FROM account WHERE id = 100; ALTER SUBSCRIPTION app SET (disable_on_error)")
	r.source.run("DELETE FROM account WHERE id = 100")
	r.source.run("DELETE FROM account WHERE id = 101")
	r.await("SELECT subenabled FROM pg_subscription", "f")
	position := r.run("SELECT substring(last_error FROM 'id = 100.*committed at (.*)') FROM pg_stat_subscription")
	r.run("ALTER SUBSCRIPTION app SKIP (lsn = '" + position + "'); ALTER SUBSCRIPTION app ENABLE")
	r.awaitSame("account")
	r.await("SELECT last_error, lag FROM pg_stat_subscription", "NULL,00:00:00")
}

// testReplacedTable has a migration fill a new table, and then give it the name of the old. The one that is made here again has an array of a domain.
func (r *replica) testReplacedTable() {
	r.run("ALTER SUBSCRIPTION app SET (disable_on_error = false)")
	r.source.run(`CREATE TABLE next (codes code[]); ALTER PUBLICATION app ADD TABLE next; INSERT INTO next VALUES ('{a}');
		DROP TABLE ledger; ALTER TABLE next RENAME TO ledger`)
	r.await(`SELECT last_error LIKE '%"ledger" while it was named "public.next"%' FROM pg_stat_subscription`, "t")
	r.run("DROP TABLE ledger; CREATE DOMAIN code AS varchar(5); CREATE TABLE ledger (codes code[]); ALTER SUBSCRIPTION app REFRESH PUBLICATION")
	r.awaitSame("ledger")
	r.source.run("INSERT INTO ledger VALUES ('{b}')")
	r.awaitSame("ledger")

	r.source.run("DROP TABLE ledger; CREATE TABLE ledger (codes code[]); ALTER PUBLICATION app ADD TABLE ledger; INSERT INTO ledger VALUES ('{c}')")
	r.await(`SELECT last_error LIKE '%has replaced table "ledger"%' FROM pg_stat_subscription`, "t")
	r.run("DROP TABLE ledger; CREATE TABLE ledger (codes code[]); ALTER SUBSCRIPTION app REFRESH PUBLICATION")
	r.source.run("INSERT INTO ledger VALUES ('{d}')")
	r.awaitSame("ledger")
}
