package engine

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
)

func twoSessions(t *testing.T) (s *testServer, a, b *testSession) {
	s = startServer(t, vfs.NewMem())
	a, b = s.connect(), s.connect()
	a.run("CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0), (2, 0)")
	return s, a, b
}

func TestSerializableRefusesWriteSkew(t *testing.T) {
	for _, read := range []string{"SELECT sum(v) FROM t", "SET enable_seqscan = off; SELECT v FROM t WHERE k IN (1, 2)"} {
		_, a, b := twoSessions(t)
		a.run("BEGIN ISOLATION LEVEL SERIALIZABLE; %s; UPDATE t SET v = 1 WHERE k = 1", read)
		b.run("BEGIN ISOLATION LEVEL SERIALIZABLE; %s; UPDATE t SET v = 1 WHERE k = 2", read)
		a.run("COMMIT")
		b.expectError("COMMIT", pgerr.SerializationFailure)
		b.expect("SELECT sum(v) FROM t", "1")
	}
}

func TestRecheckUpdatesAJoinedRowOnce(t *testing.T) {
	_, a, b := twoSessions(t)
	a.run("BEGIN; UPDATE t SET v = 10")
	finish := b.block("UPDATE t SET v = v + 1 FROM (VALUES (1), (1), (1)) twin (k) WHERE t.k = twin.k")
	a.run("COMMIT")
	if err := finish(); err != nil {
		t.Fatal(err)
	}
	a.expect("SELECT v FROM t WHERE k = 1", "11")
}

func TestUniqueIndexSeesDuplicatesNewerThanTheSnapshot(t *testing.T) {
	_, a, b := twoSessions(t)
	a.run("UPDATE t SET v = k")
	a.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	b.run("INSERT INTO t VALUES (3, 7), (4, 7)")
	_, err := a.query("CREATE UNIQUE INDEX ON t (v)")
	if !pgerr.Is(err, pgerr.UniqueViolation) || pgerr.From(err).Detail != "Key (v)=(7) is duplicated." {
		t.Fatalf("got %v", err)
	}
}

func TestWaiterLearnsWhatARecoveredTransactionDid(t *testing.T) {
	for _, c := range []struct {
		prepared, waiter string
		want             pgerr.Code
	}{
		{"UPDATE p SET k = 2", "UPDATE p SET v = v + 1", pgerr.SerializationFailure},
		{"UPDATE t SET k = 3 WHERE k = 1", "INSERT INTO child VALUES (1)", pgerr.ForeignKeyViolation},
	} {
		s, a, _ := twoSessions(t)
		a.run(`CREATE TABLE child (k int REFERENCES t); CREATE TABLE p (k int, v int) PARTITION BY LIST (k);
			CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1); CREATE TABLE p2 PARTITION OF p DEFAULT; INSERT INTO p VALUES (1, 0)`)
		a.run("BEGIN; %s; PREPARE TRANSACTION 'p'", c.prepared)
		s.stop()
		s.start()
		finish := s.connect().block(c.waiter)
		s.connect().run("COMMIT PREPARED 'p'")
		if err := finish(); !pgerr.Is(err, c.want) {
			t.Errorf("%s after %s: got %v, want %s", c.waiter, c.prepared, err, c.want)
		}
	}
}

func TestFoldKeepsTheDefaultOfRowsOlderThanAColumn(t *testing.T) {
	_, a, _ := twoSessions(t)
	a.run("ALTER TABLE t ADD COLUMN x int DEFAULT 7; INSERT INTO t VALUES (3, 0, 8)")
	a.run("VACUUM t")
	a.expect("SELECT x FROM t ORDER BY k", "7", "7", "8")
}

func TestRecoveredTransactionStillRefusesWriteSkew(t *testing.T) {
	s, a, _ := twoSessions(t)
	const skew = "BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT sum(v) FROM t; UPDATE t SET v = 1 WHERE k = "
	a.run(skew + "1; PREPARE TRANSACTION 'p'")
	s.stop()
	s.start()
	a = s.connect()
	a.expectError(skew+"2; COMMIT", pgerr.SerializationFailure)
	a.run("ROLLBACK")
	a.run("COMMIT PREPARED 'p'")
	a.run(skew + "2; COMMIT")
}
