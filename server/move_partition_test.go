package server_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

// tiers has a table whose partition "old" moves. Its one server is the shard server s0, and also the foreign server "archive".
type tiers struct {
	*shardCluster
	there sqlClient
	url   string
}

const (
	moveOut = "SELECT move_partition('old', 'archive')"
	moveIn  = "SELECT move_partition('old')"
)

func TestPartitionMoves(t *testing.T) {
	t.Parallel()
	servers := newLogicalServers(t, 16)
	c := tiers{shardCluster: newCluster(t, servers), url: servers[0].URL("app")}
	c.there = c.shards[0]
	c.run(`CREATE TYPE mood AS ENUM ('sad', 'glad');
		CREATE TABLE event (id int PRIMARY KEY, amount int DEFAULT 0 CHECK (amount > -1000000), mood mood, note text, twice int GENERATED ALWAYS AS (id * 2) STORED)
			PARTITION BY RANGE (id);
		CREATE TABLE old PARTITION OF event FOR VALUES FROM (0) TO (1000000); CREATE TABLE new PARTITION OF event DEFAULT;
		INSERT INTO event (id, mood, note) SELECT n * 50000, 'glad', E'\t\\' || n FROM generate_series(1, 39) n;
		CREATE INDEX ON event (mood); CREATE INDEX ON event USING gin (to_tsvector('english', note));
		CREATE UNIQUE INDEX own ON old (note) WHERE id > 5; ALTER INDEX old_pkey RENAME TO old_key`)
	c.testShardServer()
	c.run(fmt.Sprintf(`CREATE SERVER archive FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d', dbname 'app');
		CREATE USER MAPPING FOR CURRENT_USER SERVER archive OPTIONS (user 'app')`, servers[0].Port))
	const shape = "SELECT indexdef FROM pg_indexes WHERE tablename = 'old' UNION ALL SELECT conname FROM pg_constraint WHERE conrelid = 'old'::regclass ORDER BY 1"
	before := c.run(shape)
	for _, test := range []func(){c.testRefusals, c.testBehaviour, c.testWaits, c.testOldReaders, c.testLoad, c.testDeclared, c.testBackup} {
		test()
		c.expect(shape, before)
		c.expect("SELECT count(*), sum(amount) FROM event", "39,0")
		c.there.await("SELECT tablename FROM pg_tables WHERE schemaname !~ '^(pg_|inf)|_owner$'", "")
	}
}

func (c tiers) testShardServer() {
	const rows = "SELECT md5(string_agg(e::text, '' ORDER BY id)) FROM event e"
	before := c.run(rows)
	c.run("SELECT move_partition('old', 's0', 'Cold')")
	c.there.expect(`SELECT count(*) FROM "Cold".old`, "19")
	c.expect(rows, before)
	c.expect("SELECT srvname, fdwname FROM pg_foreign_table JOIN pg_foreign_server s ON s.oid = ftserver JOIN pg_foreign_data_wrapper w ON w.oid = srvfdw", "s0,postgres_fdw")
	c.fails("SELECT remove_shard_server('s0')", "2BP01", `partition "old"`)
	c.run(moveIn)
	c.expect(rows, before)
}

func (c tiers) testRefusals() {
	for _, bad := range []struct{ setUp, sql, code, words, undo string }{
		{"", "SELECT move_partition('event', 'archive')", "42809", "partitioned table", ""},
		{"", "SELECT move_partition('own', 'archive')", "42809", "not a partition", ""},
		{"", "SELECT move_partition('old', 'nope')", "42704", "nope", ""},
		{"", moveOut + " FROM event", "25001", "partition", ""},
		{"CREATE TABLE child (id int REFERENCES event)", moveOut, "0A000", "foreign key", "DROP TABLE child"},
		{"ALTER TABLE old ADD CONSTRAINT late UNIQUE (note) DEFERRABLE", moveOut, "0A000", "late", "ALTER TABLE old DROP CONSTRAINT late"},
		{"CREATE POLICY p ON old USING (true)", moveOut, "0A000", "row-level security", "DROP POLICY p ON old"},
		{"CREATE ROLE clerk; GRANT SELECT (id) ON event TO clerk", moveOut, "0A000", "clerk", "DROP OWNED BY clerk"},
		{moveOut, "SELECT move_partition('old', 's0')", "0A000", "one server to another", moveIn},
		{moveOut, moveIn + ", move_partition('old', 'archive')", "55006", "this statement", ""},
	} {
		c.run(bad.setUp + ";")
		c.fails(bad.sql, bad.code, bad.words)
		c.run(bad.undo + ";")
	}
	c.there.await("SELECT to_regclass('old') IS NULL", "t")
	c.there.run("CREATE TABLE old AS SELECT 1 AS mine")
	c.fails(moveOut, "42P07", "target_schema")
	c.there.expect("DROP TABLE old", "")

	c.run(moveOut)
	for _, bad := range []struct{ setUp, words, undo string }{
		{"ALTER TABLE old ADD extra int", `column "extra"`, "ALTER TABLE old DROP extra"},
		{"CREATE VIEW v AS TABLE old", "view", "DROP VIEW v"},
	} {
		c.there.run(bad.setUp)
		c.fails(moveIn, "0A000", bad.words)
		c.there.run(bad.undo)
	}
	c.run(moveIn)
}

// testBehaviour gives the same statements the same answers in both places.
func (c tiers) testBehaviour() {
	c.run(`CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.note := coalesce(new.note, tg_table_name); RETURN new; END';
		CREATE TRIGGER stamp BEFORE INSERT ON event FOR EACH ROW EXECUTE FUNCTION stamp()`)
	for _, move := range []string{moveOut, moveIn} {
		c.run(move)
		c.run(move) // which has nothing to do
		c.expect("INSERT INTO event (id, mood) VALUES (7, 'sad') RETURNING *", "7,0,sad,old,14")
		c.fails("INSERT INTO event (id, note) VALUES (7, 'other')", "23505", "old_key")
		c.fails("INSERT INTO event (id) VALUES (8)", "23505", "own")
		c.fails("UPDATE event SET amount = -2000000", "23514", "event_amount_check")
		c.expect("INSERT INTO event (id, note) VALUES (7, '') ON CONFLICT (id) DO UPDATE SET amount = 3 RETURNING amount", "3")
		c.expect("SELECT min(mood), max(mood) FROM event", "sad,glad")
		c.expect("DELETE FROM event WHERE mood = 'sad' RETURNING tableoid::regclass", "old")
	}
	c.run("DROP FUNCTION stamp CASCADE")
}

// stall starts a move, and returns once it holds the partition's writers and is waiting for its server.
func (c tiers) stall(move string) (resume func() error) {
	blocker := newSQLClient(c.t, c.url)
	if move == moveOut { // as for the name of an index
		blocker.run("BEGIN; CREATE TABLE own ()")
	} else {
		blocker.run("BEGIN; LOCK TABLE old IN ROW SHARE MODE")
	}
	c.there.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "0")
	wait := c.connect().start(move)
	c.there.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
	return func() error { blocker.run("ROLLBACK"); return wait() }
}

func (c tiers) succeeds(waits ...func() error) {
	c.t.Helper()
	for _, wait := range waits {
		if err := wait(); err != nil {
			c.t.Fatal(describeError(err))
		}
	}
}

func (c tiers) testWaits() {
	for _, move := range []string{moveOut, moveIn} {
		resume := c.stall(move)
		c.expect("SELECT count(*) FROM event", "39")
		c.run("INSERT INTO event (id) VALUES (3000000); UPDATE event SET amount = 0 WHERE id >= 1000000; DELETE FROM event WHERE id = 3000000")
		c.run("SELECT pg_cancel_backend(pid) FROM pg_stat_progress_move")
		c.await("SELECT count(*) FROM pg_stat_progress_move", "0")
		c.expectError(resume(), "57014", "")

		resume = c.stall(move)
		first := c.there.run("SELECT max(pid) FROM pg_locks WHERE NOT granted")
		c.run("BEGIN; LOCK TABLE event; COMMIT") // the move makes way, and starts again
		c.there.await("SELECT count(*) FROM pg_locks WHERE NOT granted AND pid <> "+first, "1")
		insert := c.connect().start("INSERT INTO event (id) VALUES (3000000), (3) ON CONFLICT (id) DO NOTHING")
		update := c.connect().start("UPDATE event SET amount = amount + 1 WHERE id = 50000")
		mover := c.connect().start("UPDATE event SET id = 4 WHERE id = 1950000")
		c.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "3")
		c.succeeds(resume, insert, update, mover)
		c.expect("SELECT id, amount FROM old WHERE id <= 50000 ORDER BY 1", "3,0 4,0 50000,1")
		c.run("DELETE FROM event WHERE id IN (3, 3000000); UPDATE event SET id = 1950000 WHERE id = 4; UPDATE event SET amount = 0")
	}
}

func (c tiers) testOldReaders() {
	const query = "SELECT sum(amount) FROM event WHERE id < 1000000"
	for _, move := range []string{moveOut, moveIn} {
		repeatable, changer, cursor := c.connect(), c.connect(), c.connect()
		repeatable.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM event")
		changer.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
		cursor.run("BEGIN; DECLARE early CURSOR FOR " + query)
		c.run(move)
		c.run("UPDATE event SET amount = 5 WHERE id = 50000")
		repeatable.expect(query, "0")
		repeatable.fails("INSERT INTO event (id) VALUES (3)", "40001", "move")
		repeatable.run("ROLLBACK")
		changer.fails("COMMENT ON COLUMN old.id IS 'stale'; COMMIT", "40001", "move")
		cursor.expect("FETCH early", "0")
		cursor.expect(query, "5")
		cursor.run("COMMIT")
		c.run("UPDATE event SET amount = 0")
	}
}

func (c tiers) testLoad() {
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
	work(func(s sqlClient) {
		s.expect(fmt.Sprintf("UPDATE event SET amount = amount - 1 WHERE id = %d; UPDATE event SET amount = amount + 1 WHERE id = %d",
			50000*(1+rand.IntN(19)), 50000*(20+rand.IntN(20))), "")
	})
	work(func(s sqlClient) {
		s.expect("INSERT INTO event (id, amount) VALUES (3, 9), (3000000, -9)", "")
		s.expect("DELETE FROM event WHERE id IN (3, 3000000) RETURNING 1", "1 1")
	})
	work(func(s sqlClient) { s.expect("SELECT sum(amount), count(*) % 2 FROM event", "0,1") })
	defer clients.Wait()
	defer stop.Store(true)
	for range 3 {
		c.run(moveOut)
		c.run(moveIn)
	}
}

// testDeclared brings in a table that its user has made on the server.
func (c tiers) testDeclared() {
	c.there.run(`SET ROLE app; CREATE TABLE theirs (label text UNIQUE, k bigint CHECK (k > 0)); CREATE INDEX by_length ON theirs (length(label));
		INSERT INTO theirs VALUES ('a', 1), ('b', 2); RESET ROLE`)
	c.run(`CREATE TABLE listed (k int, label text) PARTITION BY LIST (k); CREATE INDEX ON listed (k);
		CREATE FOREIGN TABLE some_keys PARTITION OF listed FOR VALUES IN (1, 2) SERVER archive OPTIONS (table_name 'theirs')`)
	c.run("SELECT move_partition('some_keys')")
	c.expect("SELECT * FROM listed ORDER BY 1", "1,a 2,b")
	c.expect("SELECT indexname FROM pg_indexes WHERE tablename = 'some_keys' ORDER BY 1", "by_length some_keys_k_idx theirs_label_key")
	c.fails("INSERT INTO listed VALUES (1, 'b')", "23505", "theirs_label_key")
}

// testBackup starts a coordinator that knows the partition's table only as unfinished. It must leave that alone.
func (c tiers) testBackup() {
	old := &shardCluster{dir: filepath.Join(c.t.TempDir(), "backup"), settings: c.settings}
	resume := c.stall(moveOut)
	c.run("SELECT tributary_backup($1)", old.dir)
	c.succeeds(resume)
	old.open(c.t)
	old.run(moveIn) // which has nothing to do, but settles what it can
	c.there.expect("SELECT count(*) FROM old", "19")
	c.run(moveIn)
}
