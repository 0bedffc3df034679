package server_test

import (
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

func testShardDocuments(t *testing.T, shards []*pgtest.Server) {
	const columns = "id int, body jsonb, source json, words text[], grid numeric[]"
	c := newShardCluster(t, shards[1:]...)
	c.partition("t", columns, "LIST (id)", "FOR VALUES IN (0)", "FOR VALUES IN (1)", "DEFAULT")
	c.run("CREATE TABLE plain (" + columns + ")")
	c.run(`INSERT INTO plain SELECT n % 3, jsonb_build_object('word', word, 'n', nullif(n, 4) / 4.0), ('{"n":  ' || n || '}')::json,
		ARRAY[word, NULL, 'a,"b'], array_fill(n / 3.0, '{2,1}', '{0,5}') FROM unnest('{apple,Banana,élan,_x,Zoo,""}'::text[]) WITH ORDINALITY u(word, n)`)
	c.run("INSERT INTO t SELECT * FROM plain")
	for _, query := range []string{
		"SELECT *, to_json(r) FROM $t r ORDER BY body",
		"SELECT body->>'word', source->'n', words || 'x'::text FROM $t WHERE body @> '{\"n\": 0.25}' OR words && '{Zoo}' ORDER BY 1",
		"SELECT min(words), max(grid), max(body->>'word'), count(DISTINCT body), jsonb_agg(body->'n' ORDER BY grid) FROM $t",
	} {
		c.expect(strings.ReplaceAll(query, "$t", "t"), c.run(strings.ReplaceAll(query, "$t", "plain")))
	}
	// A shard would order the strings within jsonb by its own collation.
	for query, pushed := range map[string]bool{
		"SELECT id FROM t WHERE id = 0 AND body ? 'n'":        true,
		"SELECT id FROM t WHERE id = 0 AND body < '[]'":       false,
		"SELECT id FROM t WHERE id = 0 AND body::int = 1":     false,
		"SELECT id FROM t WHERE id = 0 ORDER BY body LIMIT 1": false,
	} {
		_, remote, found := strings.Cut(c.run("EXPLAIN (VERBOSE) "+query), "Remote SQL:")
		if _, clauses, _ := strings.Cut(remote, " FROM "); !found || strings.Contains(clauses, "body") != pushed {
			t.Errorf("%s: pushed should be %v, but the shard is sent %s", query, pushed, remote)
		}
	}
}
