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
