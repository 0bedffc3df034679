package conformance

const tables = `CREATE TABLE t AS SELECT g AS id, nullif(g * 7 % 101, 3) AS k, g % 64 / 4::float8 AS x, nullif('s' || g % 13, 's5') AS s FROM generate_series(1, 5000) g;
	CREATE TABLE u AS SELECT * FROM t WHERE id % 40 = 0`

// shardTables are on the shard, which is both of the foreign servers of sharded.
const shardTables = `CREATE TABLE f1 AS SELECT g AS id, nullif(g * 7 % 101, 3) AS k, g % 64 / 4::float8 AS x, nullif('s' || g % 13, 's5') AS s FROM generate_series(100, 499) g;
	CREATE TABLE f2 AS SELECT id + 400 AS id, k, x, s FROM f1 WHERE id < 130;
	CREATE TABLE f3 (LIKE f1)`

const sharded = `CREATE TABLE f (LIKE t) PARTITION BY RANGE (id);
	CREATE TABLE f0 PARTITION OF f FOR VALUES FROM (0) TO (100);
	INSERT INTO f0 SELECT * FROM t WHERE id < 100;
	CREATE FOREIGN TABLE f1 PARTITION OF f FOR VALUES FROM (100) TO (500) SERVER s1;
	CREATE FOREIGN TABLE f2 PARTITION OF f FOR VALUES FROM (500) TO (900) SERVER s2;
	CREATE FOREIGN TABLE f3 PARTITION OF f FOR VALUES FROM (900) TO (999) SERVER s2`

// queries have one right answer, but for its order where they ask for none.
var queries = []string{
	"SELECT * FROM t WHERE k < 50",
	"SELECT * FROM t WHERE id < 0 ORDER BY id",
	"SELECT * FROM t ORDER BY s DESC, k NULLS FIRST, id",
	"SELECT * FROM t ORDER BY x, id LIMIT 7 OFFSET 2",
	"SELECT DISTINCT k, s FROM t",
	"SELECT count(*), sum(x), min(s) FROM t",
	"SELECT s, count(*), sum(k) FROM t GROUP BY s HAVING count(*) > 384",
	"SELECT t.id, u.id FROM t JOIN u ON t.k = u.k AND t.x < u.x",
	"SELECT t.id, u.id FROM t FULL JOIN u ON t.id = u.id + 1 AND t.s = u.s",
	"SELECT id FROM u WHERE NOT EXISTS (SELECT FROM t WHERE t.k = u.id)",
	"SELECT k FROM t UNION ALL SELECT id FROM u",
	"SELECT id, rank() OVER (PARTITION BY s ORDER BY k) FROM u",
}

// harderQueries are tried only where an addition changes their plan.
var harderQueries = []string{
	"SELECT count(*), sum(a.k), max(b.s) FROM t a JOIN t b ON a.id = b.id + 1 AND a.x <= b.x + 1",
	"SELECT u.s, count(*), count(t.k), sum(t.id), min(t.s) FROM t JOIN u ON t.k = u.k GROUP BY u.s",
	"SELECT count(*), sum(t.id) FROM t JOIN u ON t.k = u.id + 1000",
	"SELECT count(*), count(u.id) FROM t LEFT JOIN u ON t.s = u.s AND t.k = u.k AND u.x > 3",
	"SELECT count(*) FROM t WHERE k IN (SELECT k FROM u WHERE x > 9) AND NOT EXISTS (SELECT FROM u WHERE u.id = t.id)",
	"SELECT a.id, c.id FROM u a JOIN t b ON a.id = b.id JOIN u c ON c.k = b.k LEFT JOIN u d ON d.id = c.id + 40 WHERE d.s IS DISTINCT FROM 's1'",
	"SELECT * FROM f",
	"SELECT count(s) FROM (SELECT coalesce(s, '') AS s FROM f LIMIT 150) q",
	"SELECT u.s, count(*), sum(f.id) FROM f JOIN u ON f.k = u.k GROUP BY u.s",
	"SELECT low, (SELECT count(*) FROM (SELECT FROM f WHERE id >= low OFFSET 0) q WHERE random() < 2) FROM (VALUES (50), (510), (2000)) v(low)",
	"WITH w AS MATERIALIZED (SELECT id, k FROM f) SELECT * FROM w UNION ALL SELECT id, k FROM f2 UNION ALL SELECT a.id, b.k FROM w a JOIN w b USING (id)",
}

var strategies = []string{
	"SET max_parallel_workers_per_gather = 0; SET batch_size = 2048; RESET work_mem; RESET defer_foreign_snapshots",
	"SET max_parallel_workers_per_gather = 0; SET batch_size = 1; SET work_mem = '64kB'; SET defer_foreign_snapshots = on",
	"SET max_parallel_workers_per_gather = 7; SET batch_size = 100; SET work_mem = '64kB'; RESET defer_foreign_snapshots; SET min_parallel_table_scan_size = 0",
}
