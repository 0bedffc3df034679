package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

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

// Rows move between partitions, and parents come and go under their children.
func TestConcurrentKeysStayWhole(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		s := startServer(t, vfs.NewMem())
		s.connect().run(`CREATE TABLE parent (id int PRIMARY KEY, twin int UNIQUE);
			CREATE TABLE child (parent int REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE); CREATE INDEX ON child (parent);
			CREATE TABLE mover (id int, side int) PARTITION BY LIST (side); CREATE INDEX ON mover (id);
			CREATE TABLE here PARTITION OF mover FOR VALUES IN (0); CREATE TABLE there PARTITION OF mover FOR VALUES IN (1);
			INSERT INTO mover SELECT g, 0 FROM generate_series(0, 11) g`)
		s.race(seed, 200, func(r *rand.Rand) string {
			return "BEGIN ISOLATION LEVEL " + []string{"READ COMMITTED;", "REPEATABLE READ;"}[r.IntN(2)] + fmt.Sprintf([]string{
				"INSERT INTO parent VALUES (%d, (%[1]d + 1) %% 3) ON CONFLICT DO NOTHING",
				"INSERT INTO child SELECT id FROM parent WHERE id = %d FOR KEY SHARE",
				"DELETE FROM parent WHERE id = %d",
				"UPDATE mover SET side = 1 - side WHERE id %% 4 = %d",
			}[r.IntN(4)], r.IntN(4)) + "; SELECT count(*) FROM generate_series(1, 2000); COMMIT"
		}, map[string][]string{
			"VACUUM parent": nil,
			"SELECT FROM child WHERE NOT EXISTS (SELECT FROM parent WHERE id = parent)":   nil,
			"SELECT FROM parent GROUP BY twin HAVING count(*) > 1":                        nil,
			"SET enable_seqscan = off; SELECT count(*), sum(id) FROM mover WHERE id >= 0": {"12|66"},
		})
	})
}
