package engine

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/txn"
)

// Sweeps must take out of a pack only the rows that no snapshot needs.
func TestAnInvertedIndexFindsWhatAScanDoes(t *testing.T) {
	server, r := startServer(t, vfs.NewMem()), rand.New(rand.NewPCG(1, 0))
	writer, old := server.connect(), server.connect()
	writer.run("CREATE TABLE t (id serial, tags int[]); CREATE INDEX ON t USING gin (tags); SET enable_seqscan = off")
	old.run("SET enable_seqscan = off; BEGIN ISOLATION LEVEL REPEATABLE READ")
	for range 150 {
		tag, id := r.IntN(8), r.IntN(150)
		writer.run("%s", []string{
			fmt.Sprintf("INSERT INTO t (tags) SELECT ARRAY[%d, g %% 8] FROM generate_series(0, %d) g", tag, r.IntN(12)),
			fmt.Sprintf("UPDATE t SET tags = ARRAY[tags[2], %d] WHERE id BETWEEN %d AND %[2]d + 20", tag, id),
			fmt.Sprintf("DELETE FROM t WHERE id BETWEEN %d AND %[1]d + 3", id),
			fmt.Sprintf("BEGIN; UPDATE t SET tags = '{%d}' WHERE id < %d; ROLLBACK", tag, id),
			"VACUUM t",
		}[r.IntN(5)])
		if r.IntN(20) == 0 {
			old.run("COMMIT; BEGIN ISOLATION LEVEL REPEATABLE READ")
		}
		const query = "SELECT count(*), sum(id) FROM t WHERE %s @> '{%d}'"
		for _, c := range []*testSession{writer, old} {
			c.expect(fmt.Sprintf(query, "tags", tag), c.run(query, "(tags || -1)", tag)...)
		}
	}
	expectNoDamage(t, server)
}

func expectNoDamage(t *testing.T, server *testServer) {
	reader := server.txns.Begin(&txn.Owner{})
	defer reader.Rollback()
	for object := range server.committed.Load().Catalog.All() {
		if table, ok := object.(*catalog.Table); ok {
			if damage := server.checkTable(t.Context(), table, reader.Snapshot()); damage != nil {
				t.Error(damage)
			}
		}
	}
}

// A text search trusts the postings of a row only if its terms have never changed.
func TestAnExactSearchFindsWhatAScanDoes(t *testing.T) {
	server, r := startServer(t, vfs.NewMem()), rand.New(rand.NewPCG(2, 0))
	writer, old, pending := server.connect(), server.connect(), server.connect()
	writer.run("CREATE TABLE t (id serial PRIMARY KEY, body text, live bool DEFAULT true); SET enable_seqscan = off")
	const create = "DROP INDEX IF EXISTS words; CREATE INDEX words ON t USING gin (to_tsvector('simple', body)) WHERE live"
	writer.run(create)
	old.run("SET enable_seqscan = off; BEGIN ISOLATION LEVEL REPEATABLE READ")
	for range 200 {
		word, id := r.IntN(6), r.IntN(120)
		some := fmt.Sprintf(" WHERE id BETWEEN %d AND %d", id, id+5)
		writer.run("%s", []string{
			fmt.Sprintf("INSERT INTO t (body) SELECT 'w%d w' || g %% 6 FROM generate_series(0, %d) g", word, r.IntN(12)),
			fmt.Sprintf("INSERT INTO t VALUES (-%d, 'w%d') ON CONFLICT (id) DO UPDATE SET body = excluded.body", id%9, word),
			fmt.Sprintf("UPDATE t SET body = 'w%d'", word) + some,
			fmt.Sprintf("UPDATE t SET id = id WHERE live AND to_tsvector('simple', body) @@ 'w%d'", word),
			"UPDATE t SET body = NULL" + some,
			"UPDATE t SET live = NOT live" + some,
			"DELETE FROM t" + some,
			"VACUUM t",
		}[r.IntN(8)])
		if r.IntN(20) == 0 { // the index is built beside a snapshot that sees other states
			old.run("COMMIT; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
			writer.run("UPDATE t SET body = CASE WHEN body IS NULL THEN 'w1' END%s; %s", some, create)
		}
		pending.run("BEGIN; UPDATE t SET body = 'w%d' WHERE id = %d", word, r.IntN(120))
		const query = "SELECT count(*), sum(id) FROM t WHERE live AND id %% 7 <> 0 AND to_tsvector('simple', %s) @@ 'w%d %s'"
		more := []string{"", "& w1", "| w2", "& w:*", "& !w3", "<-> w4", "& w5:A", "& w:* & w0"}[r.IntN(8)]
		for _, c := range []*testSession{writer, old} {
			c.expect(fmt.Sprintf(query, "body", word, more), c.run(query, "body || ' '", word, more)...)
		}
		pending.run("ROLLBACK")
	}
}

// The table spans several extents, and has pages that are dense in some terms and sparse in others.
func TestWidePacksFindWhatAScanDoes(t *testing.T) {
	for pageRows, rows := range map[string]int{"4": 400, "64": 4500} {
		t.Run(pageRows, func(t *testing.T) {
			t.Parallel()
			server, r := startServer(t, vfs.NewMem()), rand.New(rand.NewPCG(3, 0))
			server.stop()
			server.pageRows, server.versionMemory = pageRows, "1MB"
			server.start()
			c := server.connect()
			const insert = "INSERT INTO t (tags) SELECT ARRAY[(g %% 9 / 8), 2 + g %% 3, 5 + g %% 7, 12 + g %% 151] FROM generate_series(1, %d) g"
			c.run("CREATE TABLE t (id serial, tags int[]); SET enable_seqscan = off;"+insert+"; CREATE INDEX i ON t USING gin (tags)", rows)
			for range 40 {
				id := r.IntN(rows)
				c.run("%s", []string{
					fmt.Sprintf(insert, 1+r.IntN(rows/20)),
					fmt.Sprintf("UPDATE t SET tags[%d] = %d WHERE id %% 97 = %d", 1+r.IntN(4), r.IntN(14), id%97),
					fmt.Sprintf("DELETE FROM t WHERE id BETWEEN %d AND %[1]d + 9 OR id %% 89 = %[1]d %% 89", id),
					"VACUUM t", "VACUUM t", "REINDEX INDEX i",
				}[r.IntN(6)])
				for _, operator := range []string{"@>", "&&"} {
					const query = "SELECT count(*), sum(id) FROM t WHERE %s %s '{%d, %d}'"
					a, b := r.IntN(5), r.IntN(16)
					c.expect(fmt.Sprintf(query, "tags", operator, a, b), c.run(query, "(tags || -1)", operator, a, b)...)
				}
			}
			expectNoDamage(t, server)
		})
	}
}
