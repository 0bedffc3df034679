package engine

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/storage"
)

const indexStates = "SELECT indexrelid::regclass, indisvalid, indisready FROM pg_index WHERE indrelid = 't'::regclass ORDER BY indexrelid"

func expectEnd(t *testing.T, finish func() error, want pgerr.Code) {
	t.Helper()
	if err := finish(); (err == nil) != (want == "") || err != nil && !pgerr.Is(err, want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

// await repeats a query until it gives the rows that another session is bound to bring about.
func (c *testSession) await(sql string, want ...string) {
	c.t.Helper()
	for !slices.Equal(c.run("%s", sql), want) {
		runtime.Gosched()
	}
}

func (c *testSession) expectPlan(sql, part string, present bool) {
	c.t.Helper()
	if plan := strings.Join(c.run("EXPLAIN %s", sql), "\n"); strings.Contains(plan, part) != present {
		c.t.Fatalf("%s: looked for %q in\n%s", sql, part, plan)
	}
}

func TestConcurrentBuildWaitsOnlyForOlderWriters(t *testing.T) {
	s, older, builder := twoSessions(t)
	newer, reader := s.connect(), s.connect()
	newer.run("SET enable_seqscan = off; PREPARE put(int, int) AS INSERT INTO t VALUES ($1, $2); EXECUTE put(3, 30)")
	reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SET enable_seqscan = off; SELECT * FROM t")
	older.run("BEGIN; UPDATE t SET v = k WHERE k < 3")
	finish := builder.block("CREATE UNIQUE INDEX CONCURRENTLY by_v ON t (v)")

	newer.expect(indexStates, "t_pkey|t|t", "by_v|f|t")
	newer.expect("SELECT relid::regclass, index_relid::regclass, command, phase, lockers_total, lockers_done FROM pg_stat_progress_create_index",
		"t|by_v|CREATE INDEX CONCURRENTLY|waiting for writers before build|1|0")
	newer.expectPlan("SELECT k FROM t WHERE v = 30", "by_v", false)
	newer.expectError("INSERT INTO t VALUES (9, 9) ON CONFLICT (v) DO NOTHING", pgerr.InvalidColumnReference)
	newer.run("BEGIN; EXECUTE put(4, 40); UPDATE t SET v = 31 WHERE k = 3")
	older.run("INSERT INTO t VALUES (5, 50); COMMIT")
	expectEnd(t, finish, "")

	newer.run("COMMIT")
	newer.expectPlan("SELECT k FROM t WHERE v = 30", "by_v", true)
	newer.expect("SELECT k FROM t WHERE v > 0 ORDER BY v", "1", "2", "3", "4", "5")
	newer.expectError("EXECUTE put(6, 40)", pgerr.UniqueViolation)
	reader.expect("SELECT k FROM t WHERE v = 30", "3")
	newer.expect("SELECT count(*) FROM pg_stat_progress_create_index", "0")
}

func TestConcurrentBuildFindsTheDuplicateOfAnOlderWriter(t *testing.T) {
	_, older, builder := twoSessions(t)
	older.run("UPDATE t SET v = k")
	older.run("BEGIN; INSERT INTO t VALUES (3, 1)")
	finish := builder.block("CREATE UNIQUE INDEX CONCURRENTLY by_v ON t (v)")
	older.run("COMMIT")
	expectEnd(t, finish, pgerr.UniqueViolation)
	older.expect(indexStates, "t_pkey|t|t", "by_v|f|f")
}

func TestConcurrentBuildIsPartOfDeadlocksAndCanBeStopped(t *testing.T) {
	s, older, builder := twoSessions(t)
	older.run("BEGIN; DELETE FROM t WHERE k = 1")
	builder.run("SET deadlock_timeout = '1h'")
	finish := builder.block("CREATE INDEX CONCURRENTLY first ON t (v)")
	older.expectError("LOCK TABLE t", pgerr.DeadlockDetected)
	expectEnd(t, finish, "")

	older.run("ROLLBACK; BEGIN; DELETE FROM t WHERE k = 1")
	finish = builder.block("CREATE INDEX CONCURRENTLY second ON t (v)")
	builder.session.Stop(errCanceled)
	expectEnd(t, finish, pgerr.QueryCanceled)
	finish = builder.block("DROP INDEX CONCURRENTLY first")
	builder.session.Stop(errCanceled)
	expectEnd(t, finish, pgerr.QueryCanceled)

	s.stop()
	s.start()
	c := s.connect()
	c.expect(indexStates, "t_pkey|t|t", "first|f|t", "second|f|f")
	c.run("INSERT INTO t VALUES (3, 30)")
	c.run("DROP INDEX CONCURRENTLY first")
	c.run("REINDEX INDEX CONCURRENTLY second")
	c.expect(indexStates, "t_pkey|t|t", "second|t|t")
	c.expect("SET enable_seqscan = off; SELECT k FROM t WHERE v = 30", "3")
}

func TestConcurrentBuildWaitsForAWriterThatPrepares(t *testing.T) {
	_, older, builder := twoSessions(t)
	older.run("UPDATE t SET v = k")
	older.run("BEGIN; INSERT INTO t VALUES (3, 1)")
	finish := builder.block("CREATE UNIQUE INDEX CONCURRENTLY by_v ON t (v)")
	older.run("PREPARE TRANSACTION 'p'")
	older.await("SELECT phase, lockers_done FROM pg_stat_progress_create_index", "waiting for writers before build|1")
	older.run("COMMIT PREPARED 'p'")
	expectEnd(t, finish, pgerr.UniqueViolation)
}

func TestConcurrentReindexKeepsTheOldEntriesForOlderReaders(t *testing.T) {
	s, writer, builder := twoSessions(t)
	reader := s.connect()
	writer.run("UPDATE t SET v = k; ALTER TABLE t ADD CONSTRAINT by_v UNIQUE (v) DEFERRABLE")
	reader.run("BEGIN; SET enable_seqscan = off; DECLARE c CURSOR FOR SELECT k FROM t WHERE v > 0 ORDER BY v")
	finish := builder.block("REINDEX INDEX CONCURRENTLY by_v")
	writer.expect(indexStates, "t_pkey|t|t", "by_v|t|t", "by_v_ccold|f|t")
	writer.run("UPDATE t SET v = 3 - v") // both copies are deferrable
	writer.expectError("INSERT INTO t VALUES (3, 1)", pgerr.UniqueViolation)
	reader.expect("FETCH ALL c", "1", "2")
	reader.run("COMMIT")
	expectEnd(t, finish, "")
	reader.expect(indexStates, "t_pkey|t|t", "by_v|t|t")
	s.stop()
	s.start()
	s.connect().expect("SET enable_seqscan = off; SELECT k FROM t WHERE v > 0 ORDER BY v", "2", "1")
}

func TestConcurrentRefreshTouchesOnlyRowsThatDiffer(t *testing.T) {
	_, a, reader := twoSessions(t)
	a.run("CREATE MATERIALIZED VIEW m AS TABLE t; CREATE UNIQUE INDEX ON m (k); UPDATE t SET v = 5 WHERE k = 2")
	heap := a.session.Store().Heap(storage.ID(catalog.Find[*catalog.Table](a.session.Names().Catalog, a.session.Names().Schema("public").OID, "m").Storage))
	before := heap.Changes()
	a.run("BEGIN; REFRESH MATERIALIZED VIEW CONCURRENTLY m")
	reader.expect("SELECT * FROM m ORDER BY k", "1|0", "2|0")
	a.run("COMMIT")
	reader.expect("SELECT * FROM m ORDER BY k", "1|0", "2|5")
	if changes := heap.Changes() - before; changes != 2 {
		t.Fatalf("%d changes, want one delete and one insert", changes)
	}
}

func TestConcurrentDetachLetsOlderTransactionsFinish(t *testing.T) {
	s, older, detacher := twoSessions(t)
	newer := s.connect()
	older.run(`CREATE TABLE p (k int) PARTITION BY LIST (k); CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1);
		CREATE TABLE p2 PARTITION OF p FOR VALUES IN (2); INSERT INTO p VALUES (1), (2)`)
	older.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM p")
	finish := detacher.block("ALTER TABLE p DETACH PARTITION p1 CONCURRENTLY")
	older.expect("INSERT INTO p VALUES (1); SELECT k FROM p ORDER BY k", "1", "1", "2")
	newer.expect("INSERT INTO p VALUES (2); INSERT INTO p1 VALUES (1); SELECT k FROM p", "2", "2")
	newer.expectError("INSERT INTO p VALUES (1)", pgerr.CheckViolation)
	newer.expectError("INSERT INTO p1 VALUES (3)", pgerr.CheckViolation)
	detacher.session.Stop(errCanceled)
	expectEnd(t, finish, pgerr.QueryCanceled)

	newer.expect("SELECT inhrelid::regclass FROM pg_inherits WHERE inhdetachpending", "p1")
	newer.expectError("ALTER TABLE p DETACH PARTITION p2 CONCURRENTLY", pgerr.ObjectNotInPrerequisiteState)
	finish = detacher.block("ALTER TABLE p DETACH PARTITION p1 FINALIZE")
	older.run("COMMIT")
	expectEnd(t, finish, "")
	newer.expect("TRUNCATE p; SELECT count(*) FROM p1", "3")
	newer.expect("SELECT inhrelid::regclass FROM pg_inherits", "p2")
}

// pipedCopy is a client whose COPY data comes when the test sends it.
type pipedCopy struct {
	*testSession
	data io.Reader
}

func (c pipedCopy) CopyIn(bool, int) (io.Reader, error) { return c.data, nil }

func TestOthersSeeTheProgressOfCopy(t *testing.T) {
	_, watcher, worker := twoSessions(t)
	watcher.run("CREATE TABLE u (k int); CREATE ROLE stranger")
	data, send := io.Pipe()
	worker.session.client = pipedCopy{worker, data}
	finish := worker.background("COPY u FROM STDIN WHERE k = 1 AND random() < 0.01")
	if _, err := io.WriteString(send, strings.Repeat("1\n2\n", 1<<18)); err != nil {
		t.Fatal(err)
	}
	const report = "SELECT relid::regclass, command, type, bytes_processed, tuples_processed > 0, tuples_excluded > 0 FROM pg_stat_progress_copy"
	watcher.await(report, "u|COPY FROM|PIPE|1048576|t|t")
	watcher.expect("BEGIN; SET LOCAL ROLE stranger; "+report+"; COMMIT", "NULL|NULL|NULL|NULL|NULL|NULL")
	_ = send.Close()
	expectEnd(t, finish, "")
	watcher.expect(report)
}

func TestConcurrentBuildWaitsForTheOutcomeOfAClash(t *testing.T) {
	for end, want := range map[string]pgerr.Code{"ROLLBACK": "", "COMMIT": pgerr.UniqueViolation} {
		s, older, builder := twoSessions(t)
		newer := s.connect()
		older.run("UPDATE t SET v = k")
		older.run("BEGIN; LOCK t IN ROW EXCLUSIVE MODE")
		finish := builder.block("CREATE UNIQUE INDEX CONCURRENTLY ON t (v)")
		newer.run("BEGIN; INSERT INTO t VALUES (3, 2)") // the index is still empty
		older.run("COMMIT")
		older.await("SELECT phase, cardinality(pg_blocking_pids(pid)) FROM pg_stat_progress_create_index", "building index: scanning table|1")
		newer.run("%s", end)
		expectEnd(t, finish, want)
	}
}

func (c *testSession) background(sql string) (finish func() error) {
	done := make(chan error, 1)
	go func() {
		_, err := c.query(sql)
		done <- err
	}()
	return func() error { return <-done }
}

func TestVacuumWaitsBehindAConcurrentCommand(t *testing.T) {
	server := startServer(t, vfs.NewMem())
	writer, dropper, vacuumer := server.connect(), server.connect(), server.connect()
	writer.run("CREATE TABLE t AS SELECT 1 AS k; CREATE INDEX t_k ON t (k)")
	writer.run("BEGIN; UPDATE t SET k = 0")
	dropped := dropper.block("DROP INDEX CONCURRENTLY t_k")
	vacuumed := vacuumer.block("VACUUM t")
	writer.run("COMMIT")
	if err := errors.Join(dropped(), vacuumed()); err != nil {
		t.Error(err)
	}
}
