package server_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// routes has, for statements of shopSchema, the strategies of their foreign scans, the most round trips, and the most rows.
var routes = []struct {
	sql, strategies string
	trips, rows     int
}{
	{"SELECT * FROM users WHERE email = 'u7'", "Route", 1, 1},
	{"SELECT (SELECT count(*) FROM users WHERE tenant = 1), EXISTS (SELECT FROM orders JOIN kinds k ON k.id = kind WHERE tenant = 1)", "Route", 1, 1},
	{"SELECT max(spent(tenant, id)) FROM users WHERE tenant = 1 AND spent(tenant, score) > 0", "Route", 1, 1},
	{"SELECT id, spent(tenant, score) FROM users WHERE tenant = 1", "Route", 1, 6},
	{"SELECT count(*) FROM unnest(ARRAY[2, 2]) t JOIN orders ON tenant = t", "Route", 1, 1},
	{"SELECT json_build_object('day', (at AT TIME ZONE 'UTC')::date, 'n', count(*)) FROM stock WHERE tenant = 1 GROUP BY (at AT TIME ZONE 'UTC')::date", "Route", 1, 3},
	{"SELECT count(*) FROM stock WHERE tenant = 1 AND (at AT TIME ZONE 'Asia/Tokyo')::date = '2021-03-14'", "Route", 1, 1},
	{"UPDATE stock SET count = count + 1 WHERE tenant = 1", "Route", 1, 0},
	{"UPDATE stock SET count = 0 WHERE (tenant, id) IN (SELECT tenant, id FROM stock WHERE tenant = 1 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)", "Route", 1, 0},
	{"SELECT DISTINCT ON (kind) visitor FROM visits ORDER BY kind, visitor DESC", "Pull", 2, 12},
	{"UPDATE stock SET count = 0 WHERE tenant = 1 AND id IN (SELECT id FROM stock WHERE tenant = 1 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)", "Route", 1, 0},
	{"MERGE INTO stock s USING (VALUES (1, 9)) v (t, id) ON (s.tenant, s.id) = (t, v.id) WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (t, v.id, 0)", "Route", 1, 0},
	{"SELECT count(DISTINCT tenant), count(*) FROM orders", "Pull", 2, 2},
	{"SELECT k.weight, count(*) FROM orders o JOIN users u ON (u.tenant, u.id) = (o.tenant, buyer) JOIN kinds k ON k.id = kind GROUP BY 1", "Push", 2, 6},
	{"SELECT count(*) FROM visits JOIN orders o ON page = total WHERE o.tenant = 1 AND o.id = 3", "Pull Send", 8, 51},
	{"SELECT k.id, count(v.visitor) FROM kinds k LEFT JOIN visits v ON v.kind = k.id GROUP BY 1", "Send", 8, 12},
	{"SELECT count(*) FROM kinds k WHERE NOT EXISTS (SELECT FROM visits WHERE kind = k.id)", "Send", 8, 12},
	{joinToLargeReference, "Send", 8, 2},
	{"SELECT * FROM (SELECT visitor, row_number() OVER (PARTITION BY kind ORDER BY page) n FROM visits) v WHERE n <= 2", "Push", 2, 24},
	{"SELECT visitor FROM kinds k, LATERAL (SELECT visitor FROM visits WHERE kind = k.id ORDER BY page LIMIT 2) v", "Push", 6, 24},
	{"SELECT o.id FROM users u, LATERAL (SELECT id FROM orders WHERE tenant = u.tenant ORDER BY id DESC LIMIT 1) o WHERE u.id = 1", "Push", 24, 8},
	{"SELECT visitor FROM visits ORDER BY page FETCH FIRST 1 ROW WITH TIES", "Pull", 2, 50},
	{"SELECT visitor, count(*) OVER () FROM visits ORDER BY visitor LIMIT 5", "Pull", 8, 12},
	{"SELECT visitor, label FROM visits LEFT JOIN labels USING (kind) ORDER BY visitor LIMIT 5", "Pull", 2, 10},
	{"SELECT visitor, label FROM visits JOIN labels USING (kind) ORDER BY visitor LIMIT 5", "Send", 6, 10},
	{"SELECT count(DISTINCT kind), count(DISTINCT page), sum(visitor) FROM visits", "Pull", 10, 214},
	{"SELECT percentile_disc(0.9) WITHIN GROUP (ORDER BY page) FROM visits", "Push", 2, 200},
	{"SELECT n, count(page) FROM generate_series(0, 9) n LEFT JOIN visits ON visitor / 1000 = n GROUP BY 1", "Send", 6, 12},
	{"SELECT n, count(page) FROM generate_series(0, 9) n LEFT JOIN visits ON page BETWEEN n AND n + 5 GROUP BY 1", "Send", 6, 20},
	{"SELECT n, count(*) FROM visits, unnest(ARRAY[kind, kind + 1]) n GROUP BY 1", "Push", 2, 14},
	{"WITH v AS (SELECT * FROM visits WHERE visitor > 3) SELECT count(*), (SELECT max(page) FROM v) FROM v", "Pull", 8, 4},
	{"SELECT count(*) FROM visits WHERE kind NOT IN (SELECT kind FROM labels)", "Send", 6, 2},
	{"SELECT count(*) FROM visits v WHERE visitor = (SELECT max(visitor) FROM visits WHERE kind = v.kind)", "Pull Send", 8, 18},
	{"SELECT buyer, count(*) FROM orders WHERE tenant = (SELECT tenant FROM users WHERE email = 'u7') GROUP BY 1 ORDER BY 2, 1 LIMIT 2", "Route", 1, 2},
	{"SELECT EXISTS (SELECT FROM visits)", "Pull", 6, 2},
	{"SELECT page, count(*) FROM visits GROUP BY 1 ORDER BY 1 LIMIT 3", "Pull", 2, 6},
	{"SELECT visitor / 1000, count(DISTINCT kind) FROM visits GROUP BY 1", "Pull", 2, 72},
	{"WITH next AS (SELECT id FROM stock WHERE tenant = 1 ORDER BY id LIMIT 2 FOR UPDATE SKIP LOCKED), " +
		"gone AS (DELETE FROM stock USING next WHERE tenant = 1 AND stock.id = next.id RETURNING count) SELECT sum(count) FROM gone", "Route", 1, 2},
	{"DELETE FROM users WHERE tenant = 1", "Route", 3, 6},
}

const joinToLargeReference = "SELECT count(*), sum(b.kind) FROM visits a JOIN visits b USING (visitor) JOIN pages p ON p.id = a.page WHERE p.topic = 7"

var (
	strategyLine = regexp.MustCompile(`Strategy: (\w+)`)
	trafficLines = regexp.MustCompile(`Shard Round Trips: (\d+)\s+Shard Rows: (\d+)`)
)

func TestRouting(t *testing.T) {
	t.Parallel()
	servers := newShardServers(t, 16, pgtest.Newest())
	c := newCluster(t, servers)
	c.run(shopSchema + `CREATE TABLE visits AS SELECT n AS visitor, n % 100 AS page, n % 6 AS kind FROM generate_series(1, 5000) n;
		CREATE TABLE labels AS SELECT n AS kind, 'x' AS label FROM generate_series(1, 3) n;
		CREATE TABLE pages (id int PRIMARY KEY, topic int); INSERT INTO pages SELECT n, n % 20 FROM generate_series(0, 11999) n; SELECT create_reference_table('pages');
		SELECT create_reference_table('kinds'); SELECT create_distributed_table('users', 'tenant'); SELECT create_distributed_table('orders', 'tenant');
		SELECT create_distributed_table('stock', 'tenant'); SELECT create_distributed_table('visits', 'visitor')`)
	c.run("ANALYZE")
	for _, route := range routes {
		var text string
		for range 2 { // the first fills the caches
			c.run("BEGIN")
			text = c.run("EXPLAIN (ANALYZE, VERBOSE) " + route.sql)
			c.run("ROLLBACK")
		}
		var strategies []string
		for _, match := range strategyLine.FindAllStringSubmatch(text, -1) {
			strategies = append(strategies, match[1])
		}
		slices.Sort(strategies)
		var trips, rows int
		_, err := fmt.Sscan(strings.Join(trafficLines.FindStringSubmatch(text)[1:], " "), &trips, &rows)
		if err != nil || strings.Join(slices.Compact(strategies), " ") != route.strategies || trips > route.trips || rows > route.rows {
			t.Errorf("%s\nwant %s, %d round trips and %d rows:\n%s", route.sql, route.strategies, route.trips, route.rows, text)
		}
	}
	checkWhatIsSent(c)
	checkLoneWrites(c)

	// With one server down, the statements that need only the other go on.
	const tenantOn = "SELECT min(n) FROM generate_series(0, 7) n WHERE shard_server_of('stock', n::text) = $1"
	up, down := c.run(tenantOn, "s0"), c.run(tenantOn, "s1")
	if err := servers[1].Crash(); err != nil {
		t.Fatal(err)
	}
	for _, route := range routes {
		if sql := strings.NewReplacer("tenant = 1", "tenant = "+up, "(1, 9)", "("+up+", 9)").Replace(route.sql); route.strategies == "Route" && strings.Contains(route.sql, "1") {
			c.run(sql)
		}
	}
	c.run("INSERT INTO users VALUES (" + up + ", 50, 'new', 1); INSERT INTO orders VALUES (" + up + ", 50, 50, 1, 1)")
	c.fails("SELECT * FROM stock WHERE tenant = "+down, "08001", "s1")

	// A write is not lost, nor made twice, on a connection that has died in the pool.
	if err := servers[0].Crash(); err != nil {
		t.Fatal(err)
	} else if err := servers[0].Restart(); err != nil {
		t.Fatal(err)
	}
	c.run("INSERT INTO stock VALUES (" + up + ", 77, 1)")
	c.expect("UPDATE stock SET count = count + 1 WHERE tenant = "+up+" AND id = 77 RETURNING count", "2")
}

func checkWhatIsSent(c *shardCluster) {
	c.expect(joinToLargeReference, c.run("SELECT count(*), sum(n % 6) FROM generate_series(1, 5000) n WHERE n % 20 = 7"))
	if text := c.run("EXPLAIN VERBOSE UPDATE stock SET count = 1 WHERE tenant = 1 RETURNING id + 1"); !regexp.MustCompile(`RETURNING id\b[^,]`).MatchString(text + "\n") {
		c.t.Errorf("more comes back than RETURNING reads:\n%s", text)
	}
	c.run("CREATE TABLE tags (k int, v varchar(5), c char(3)); SELECT create_distributed_table('tags', 'k'); INSERT INTO tags VALUES (1, 'ab', 'c'), (1, 'ab', 'c')")
	c.expect("SELECT upper(v) || c, count(*) FROM tags WHERE k = 1 GROUP BY v, c HAVING v LIKE 'a' || max(right(v, 1)) ORDER BY 1 LIMIT 5", "ABc,2")
	// A list that is too long to route by, or to leave to a prepared statement.
	c.expect("SELECT count(*) FROM visits JOIN (VALUES (0)"+strings.Repeat(", (77)", 1100)+") v ON visitor = column1", "1100")
	c.expect("SELECT count(*) FROM visits WHERE page = ANY (ARRAY(SELECT generate_series(90, 900)))", "500")
}

// checkLoneWrites tests the writes that take their COMMIT along.
func checkLoneWrites(c *shardCluster) {
	const add, read = "UPDATE stock SET count = count + 1 WHERE tenant = 1 AND id = 0", "SELECT count FROM stock WHERE tenant = 1 AND id = 0"
	c.run("UPDATE stock SET count = 0 WHERE tenant = 1")

	// One that waits for a lock holds up no reader that needs several snapshots of its server, and is made once.
	holder, writer := c.connect(), c.connect()
	holder.run("BEGIN")
	holder.run(add)
	wait := writer.start(add)
	pollUntil(c.t, "the write waits", func() bool {
		return slices.ContainsFunc(c.shards, func(shard sqlClient) bool {
			return shard.run("SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'") == "1"
		})
	})
	c.expect("SELECT count(*) FROM kinds k, LATERAL (SELECT FROM stock WHERE id >= k.id ORDER BY random() LIMIT 1) s", "5")
	holder.run("COMMIT")
	if err := wait(); err != nil {
		c.t.Fatal(err)
	}
	c.expect(read, "2")

	// What follows it in the same transaction can still undo it.
	c.fails(add+" RETURNING 1 / (count - 3)", "22012", "division by zero")
	batch := &pgconn.Batch{}
	batch.ExecParams(add, nil, nil, nil, nil)
	batch.ExecParams("INSERT INTO stock VALUES (1, 0, 0)", nil, nil, nil, nil)
	_, err := c.PgConn().ExecBatch(c.t.Context(), batch).ReadAll()
	c.expectError(err, "23505", "stock_pkey")
	c.expect(read, "2")
}

func TestRoutingToPartitionsPlacedByHand(t *testing.T) {
	t.Parallel()
	c := newShardCluster(t, pgtest.New(t, pgtest.Config{}))
	c.listed()
	c.run("INSERT INTO t SELECT n % 2, n / 2 FROM generate_series(0, 19) n")
	const query = `WITH RECURSIVE r AS (SELECT v FROM t WHERE k = %[1]d AND v = 0 UNION SELECT t.v FROM r JOIN t ON t.v = r.v + 3 AND k = %[1]d)
		SELECT count(*), (SELECT max(v) FROM t WHERE k = %[1]d) FROM r`
	for k, scans := range []int{1, 0} {
		sql := fmt.Sprintf(query, k)
		c.expect(sql, "4,9")
		if text := c.run("EXPLAIN " + sql); strings.Count(text, "Foreign Scan") != scans {
			t.Errorf("want %d foreign scans:\n%s", scans, text)
		}
	}
}
