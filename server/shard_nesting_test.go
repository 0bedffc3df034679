package server_test

import (
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// mirrored returns a coordinator whose foreign tables have the names that they have on its one shard, which can so be asked for the right answers.
func mirrored(t *testing.T, shard *pgtest.Server) *shardCluster {
	c := newShardCluster(t, shard)
	c.shards[0].run(`SET TimeZone = UTC; SET DateStyle = 'ISO, MDY'; SET extra_float_digits = 1;
		CREATE TABLE a (id int, k int, s text COLLATE "C", at timestamptz); CREATE TABLE b (k int, v int);
		INSERT INTO a SELECT n, nullif(n % 5, 0), chr(65 + n % 3 * 16), '2020-01-01Z'::timestamptz + n * interval '7 hours' FROM generate_series(1, 20) n;
		INSERT INTO b SELECT nullif(n % 4, 0), n FROM generate_series(1, 12) n`)
	c.run("SET TimeZone = UTC; IMPORT FOREIGN SCHEMA public FROM SERVER s0 INTO public")
	return c
}

// expectSent checks a query's answer, and that the server is sent one statement, which has some words.
func (c *shardCluster) expectSent(sql, words string) {
	c.t.Helper()
	c.expect(sql, c.shards[0].run(sql))
	explained := c.run("EXPLAIN (VERBOSE) " + sql)
	if _, sent, _ := strings.Cut(explained, "Remote SQL:"); strings.Contains(sent, "Remote SQL:") || !strings.Contains(sent, words) {
		c.t.Errorf("%s\nis not one statement with %q: %s", sql, words, explained)
	}
}

func testShardNesting(t *testing.T, shards []*pgtest.Server) {
	for _, shard := range shards[1:] {
		c := mirrored(t, shard)
		for _, test := range [][2]string{
			{"SELECT id FROM (SELECT * FROM a ORDER BY s DESC, id LIMIT 7) x WHERE k > 1", ") s1 WHERE"},
			{"SELECT id FROM (SELECT * FROM a ORDER BY id DESC LIMIT 7) x LIMIT 2 OFFSET 1", ") s1 ORDER BY"},
			{"SELECT s, sum(id) FROM (SELECT * FROM a ORDER BY id LIMIT 7) x GROUP BY s ORDER BY s", ") s1 GROUP BY"},
			{"SELECT n, count(*) FROM (SELECT count(*) n FROM a GROUP BY k, s) x GROUP BY n ORDER BY n", ") s1 GROUP BY"},
			{"SELECT count(*) FROM (SELECT max(id) m FROM a) x WHERE m > 3", ") s1 WHERE"},
			{"SELECT k > 1 AND id > 3, count(*) FROM a GROUP BY 1 ORDER BY 1", ") s1 GROUP BY"},
			{"SELECT id, (SELECT count(*) FROM b WHERE b.k = a.k) FROM a ORDER BY id", "LEFT JOIN (SELECT"},
			{"SELECT id FROM a WHERE id > (SELECT avg(v) FROM b WHERE b.k = a.k) ORDER BY id", "JOIN (SELECT"},
			{"SELECT id, one FROM a LEFT JOIN (SELECT v, coalesce(k, 1) one FROM b) x ON v = id ORDER BY id", "LEFT JOIN (SELECT"},
			{"SELECT id, v FROM (SELECT * FROM a WHERE k = 1) x FULL JOIN (SELECT * FROM b WHERE k = 2) y ON v = id ORDER BY 1, 2", "FULL JOIN (SELECT"},
			{"SELECT id FROM a WHERE id IN (SELECT max(v) FROM b GROUP BY k) ORDER BY id", "GROUP BY"},
			{"SELECT id FROM a WHERE NOT EXISTS (SELECT FROM (SELECT v FROM b ORDER BY v LIMIT 9) x WHERE v = id) ORDER BY id", "NOT EXISTS (SELECT FROM (SELECT"},
			{"SELECT id, w FROM a JOIN (SELECT v, 'b' w FROM b UNION ALL SELECT k, s FROM a) x ON v = id ORDER BY 1, 2", "UNION ALL"},
			{"SELECT DISTINCT ON (s, k) id FROM a ORDER BY k, s, id DESC", "DISTINCT ON"},
			{"SELECT id FROM (SELECT DISTINCT ON (s) * FROM a ORDER BY s, id) x WHERE id > 1", ") s1 WHERE"},
			{"SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY s ORDER BY id DESC) n FROM a) x WHERE n <= 2 ORDER BY id", "PARTITION BY"},
			{"SELECT k, rank() OVER (ORDER BY sum(id)), lag(max(s)) OVER (ORDER BY k) FROM a GROUP BY k ORDER BY k LIMIT 4", "lag("},
			{"SELECT sum(id) FILTER (WHERE k > 1) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) FROM a ORDER BY id LIMIT 9", "EXCLUDE"},
			{"SELECT id FROM (SELECT id, row_number() OVER () n FROM (SELECT id FROM a ORDER BY id DESC) x) y WHERE n = 2", "OVER ()"},
			{"SELECT count(*) FROM (SELECT gen_random_uuid() u FROM a) x WHERE u::text = u::text", "gen_random_uuid"},
		} {
			c.expectSent(test[0], test[1])
		}
	}
}

func testShardFunctions(t *testing.T, shards []*pgtest.Server) {
	for _, shard := range shards[1:] {
		c := mirrored(t, shard)
		// Version 13 answers these in another way, or not at all.
		for _, condition := range []string{`(s || E'\n') ~ '(?n)\W'`, `s ~ '[[:word:]]'`, `s ~ '[\D]'`, `substring(s || E'\n' FROM '(?n)\W') = E'\n'`} {
			c.expect("SELECT count(*) FROM a WHERE "+condition, "20")
		}
		const days = "SELECT date_trunc('day', at)::text, count(*) FROM a WHERE at + interval '1 day' < now() AND at::date > '2020-01-02' GROUP BY 1 ORDER BY 1"
		c.expectSent(days, "GROUP BY")
		for _, setting := range []string{"SET TimeZone = 'Asia/Tokyo'", "SET TimeZone = UTC; SET DateStyle = German"} {
			c.expect(setting+"; "+days, c.shards[0].run(setting+"; "+days))
		}
		// random needs the session's seed.
		const drawn = "SELECT setseed(0.5); SELECT id FROM a WHERE random() < 0.5"
		c.expect(drawn, c.run(drawn))
	}
}
