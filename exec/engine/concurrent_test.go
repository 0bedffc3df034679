package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// race runs the transactions that next makes on several sessions at once, each until it commits.
// Meanwhile other sessions repeat the watched statements, which must give the lines that they map to.
func (s *testServer) race(seed uint64, each int, next func(r *rand.Rand) string, watched map[string][]string) {
	var writers, watchers sync.WaitGroup
	var done atomic.Bool
	for sql, want := range watched {
		c := s.connect()
		watchers.Go(func() {
			for last := false; !last; {
				last = done.Load()
				if got, err := c.query(sql); err != nil || !slices.Equal(got, want) {
					s.t.Errorf("%s: got %q, %v; want %q", sql, got, err, want)
					return
				}
			}
		})
	}
	for i := range uint64(racers) {
		c, r := s.connect(), rand.New(rand.NewPCG(seed, i))
		c.run("SET synchronous_commit = %v; SET enable_seqscan = %v", i%2 == 0, i < 2)
		writers.Go(func() {
			for range each {
				sql := next(r)
				_, err := c.query(sql)
				for pgerr.Is(err, pgerr.SerializationFailure) || pgerr.Is(err, pgerr.DeadlockDetected) {
					_, err = c.query("ROLLBACK; " + sql)
				}
				if err != nil {
					s.t.Errorf("%s: %v", sql, err)
					return
				}
			}
		})
	}
	writers.Wait()
	done.Store(true)
	watchers.Wait()
}

const racers = 4

func TestConcurrentTransfersKeepTheTotal(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		const each = 60
		s := startServer(t, vfs.NewMem())
		s.connect().run(`CREATE TABLE account (id int PRIMARY KEY, balance int, note text); CREATE INDEX ON account (balance);
			INSERT INTO account SELECT g, 0, '' FROM generate_series(0, 19) g;
			CREATE TABLE tally (id int PRIMARY KEY, n int); INSERT INTO tally VALUES (-1, 0)`)
		const total = "SELECT count(*), sum(balance) FROM account WHERE balance > -1000000"
		s.race(seed, each, func(r *rand.Rand) string {
			return fmt.Sprintf(`BEGIN ISOLATION LEVEL %s;
				UPDATE account SET balance = balance - %[2]d, note = repeat('x', %[2]d * 300) WHERE id = %[3]d;
				SAVEPOINT s; DELETE FROM account WHERE id = %[4]d; ROLLBACK TO s;
				UPDATE account SET balance = balance + %[2]d WHERE id = %[4]d;
				INSERT INTO tally VALUES (%[5]d, 1) ON CONFLICT (id) DO UPDATE SET n = tally.n + 1;
				WITH gone AS (DELETE FROM tally WHERE id = %[6]d RETURNING n)
				INSERT INTO tally SELECT -1, n FROM gone ON CONFLICT (id) DO UPDATE SET n = tally.n + excluded.n;
				COMMIT`,
				[]string{"READ COMMITTED", "READ COMMITTED", "REPEATABLE READ"}[r.IntN(3)], r.IntN(4), r.IntN(20), r.IntN(20), r.IntN(3), r.IntN(6))
		}, map[string][]string{
			"VACUUM":                                               nil,
			"SET enable_seqscan = off; " + total:                   {"20|0"},
			"SET enable_indexscan = off; " + total:                 {"20|0"},
			"SELECT id FROM tally GROUP BY id HAVING count(*) > 1": nil,
		})
		s.stop()
		s.start()
		c := s.connect()
		c.expect(total, "20|0")
		c.expect("SELECT sum(n) FROM tally", fmt.Sprint(racers*each))
	})
}

// Each transaction takes a doctor off call only if another is on, and takes a seat only if none is taken.
func TestSerializableKeepsInvariantsAcrossRows(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		s := startServer(t, vfs.NewMem())
		s.connect().run(`CREATE TABLE doctor (id int PRIMARY KEY, on_call bool); INSERT INTO doctor VALUES (0, true), (1, true);
			CREATE TABLE seat (number int); CREATE INDEX ON seat (number)`)
		s.race(seed, 150, func(r *rand.Rand) string {
			return "BEGIN ISOLATION LEVEL SERIALIZABLE;" + fmt.Sprintf([]string{
				"UPDATE doctor SET on_call = false WHERE id = %d AND (SELECT on_call FROM doctor WHERE id = 1 - %[1]d)",
				"UPDATE doctor SET on_call = true WHERE id = %d",
				"INSERT INTO seat SELECT %d WHERE NOT EXISTS (SELECT FROM seat WHERE number = %[1]d)",
				"DELETE FROM seat WHERE number = %d",
			}[r.IntN(4)], r.IntN(2)) + "; SELECT count(*) FROM generate_series(1, 5000); COMMIT"
		}, map[string][]string{
			"VACUUM": nil,
			"SELECT count(*) > 0 FROM doctor WHERE on_call":               {"t"},
			"SELECT number FROM seat GROUP BY number HAVING count(*) > 1": nil,
		})
	})
}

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
