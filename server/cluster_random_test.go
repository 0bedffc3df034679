package server_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/threshold"
)

const shopSchema = `
	CREATE TABLE kinds (id int PRIMARY KEY, weight int);
	CREATE TABLE notes (id int PRIMARY KEY, kind int);
	CREATE TABLE users (tenant int, id int, email text UNIQUE, score int CHECK (score < 900), PRIMARY KEY (tenant, id));
	CREATE TABLE orders (tenant bigint, id int, buyer int, kind int REFERENCES kinds, total int, PRIMARY KEY (tenant, id),
		FOREIGN KEY (tenant, buyer) REFERENCES users ON DELETE CASCADE ON UPDATE CASCADE);
	CREATE TABLE stock (tenant int, id int, count int NOT NULL CHECK (count < 40), version int DEFAULT 0, was int, at timestamptz, PRIMARY KEY (tenant, id));
	CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.version := OLD.version + 1; NEW.was = OLD.count + NEW.version; RETURN NEW; END';
	CREATE FUNCTION delay() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.at := NEW.at + NEW.version * interval '1 day'; RETURN NEW; END$$;
	CREATE TRIGGER a BEFORE UPDATE ON stock FOR EACH ROW EXECUTE FUNCTION bump();
	CREATE TRIGGER b BEFORE UPDATE OF count ON stock FOR EACH ROW WHEN (NEW.count > 5) EXECUTE FUNCTION delay();
	CREATE FUNCTION spent(t bigint, int) RETURNS int LANGUAGE sql STABLE STRICT AS
		'SELECT total FROM orders WHERE tenant = t AND EXISTS (SELECT FROM users WHERE tenant = t AND id = buyer AND id <= $2) ORDER BY id DESC';
	INSERT INTO stock SELECT n % 8, n / 8, n % 5, 0, NULL, '2021-03-13 20:00Z'::timestamptz + n * interval '1 hour' FROM generate_series(0, 39) n;
	INSERT INTO kinds SELECT n, n % 3 FROM generate_series(0, 5) n;
	INSERT INTO notes SELECT n, nullif(n % 7, 3) FROM generate_series(0, 9) n;
	INSERT INTO users SELECT n / 6, n % 6, 'u' || n, nullif(n % 9, 4) FROM generate_series(0, 47) n;
	INSERT INTO orders SELECT n % 8, n / 8, nullif(n % 5, 2), nullif(n % 6, 1), n % 11 FROM generate_series(0, 79) n;`

// In shopStatements each # is a digit. A write can fail in one way only, and a query has one order.
var shopStatements = []string{
	"SELECT * FROM users WHERE email = 'u##'",
	"SELECT u.id, count(o.id), sum(k.weight) FROM users u LEFT JOIN orders o ON (o.tenant, o.buyer) = (u.tenant, u.id) LEFT JOIN kinds k ON k.id = o.kind WHERE u.tenant = # GROUP BY 1 ORDER BY 1",
	"SELECT k.id, count(o.id) FROM kinds k LEFT JOIN orders o ON o.kind = k.id AND o.total > # GROUP BY 1 ORDER BY 1",
	"SELECT k.id, o.id FROM kinds k LEFT JOIN orders o ON o.kind = k.id AND o.tenant = # ORDER BY 1, 2",
	"SELECT count(*), count(u.id), count(o.id) FROM users u FULL JOIN orders o ON o.tenant = u.tenant AND o.total = u.score + #",
	"SELECT count(*) FROM users u JOIN orders o ON o.buyer = u.id WHERE u.tenant = # AND o.tenant = #",
	"SELECT id FROM kinds k WHERE NOT EXISTS (SELECT FROM orders WHERE kind = k.id AND total = #) ORDER BY 1",
	"SELECT count(*) FROM users WHERE score NOT IN (SELECT buyer FROM orders WHERE total = #)",
	"SELECT tenant, id, (SELECT max(total) FROM orders WHERE tenant = u.tenant AND buyer = u.id) FROM users u ORDER BY 1, 2 LIMIT # OFFSET #",
	"SELECT u.tenant, u.id, o.id FROM users u, LATERAL (SELECT id FROM orders WHERE tenant = u.tenant ORDER BY total, id LIMIT 2) o WHERE score = # ORDER BY 1, 2, 3",
	"SELECT tenant, id, rank() OVER (PARTITION BY tenant ORDER BY total), sum(total) OVER (PARTITION BY kind) FROM orders WHERE total > # ORDER BY 1, 2",
	"SELECT tenant, kind, count(DISTINCT buyer) FROM orders WHERE total < # GROUP BY ROLLUP (tenant, kind) ORDER BY 1, 2, 3",
	"SELECT n.id, sum(o.total) FROM notes n JOIN orders o USING (kind) WHERE tenant IN (#, #) GROUP BY 1 ORDER BY 1",
	"SELECT tenant FROM users WHERE score = # UNION ALL SELECT id FROM kinds UNION ALL SELECT tenant FROM orders WHERE total = # ORDER BY 1",
	"SELECT id FROM users WHERE tenant = # EXCEPT SELECT buyer FROM orders WHERE tenant = # ORDER BY 1",
	"WITH o AS MATERIALIZED (SELECT * FROM orders WHERE tenant = #) SELECT count(*), array_agg(a.id ORDER BY a.id), (SELECT count(*) FROM users) FROM o a JOIN o b USING (kind)",
	"SELECT id FROM orders WHERE tenant = # ORDER BY total, id LIMIT 2 FOR UPDATE",
	"SELECT (SELECT count(*) FROM users WHERE tenant = 1), EXISTS (SELECT FROM orders o JOIN kinds k ON k.id = o.kind WHERE tenant = # AND weight = #)",
	"SELECT id, spent(tenant, score), CASE WHEN id > # THEN spent(#, id) END FROM users WHERE tenant IN (#, #) ORDER BY tenant, id",
	"SELECT spent(tenant, #), count(*) FROM users WHERE tenant = # GROUP BY spent(tenant, 3), tenant",
	"SELECT kind, count(*), count(DISTINCT tenant), avg(DISTINCT tenant) FROM orders WHERE total > # GROUP BY 1 ORDER BY 1",
	"SELECT u.score, sum(o.total), count(*) FROM orders o JOIN users u ON u.id = o.buyer WHERE u.tenant <> # GROUP BY 1 ORDER BY 1",
	"SELECT k.weight, count(*), max(o.total) FROM orders o LEFT JOIN notes n USING (kind) LEFT JOIN kinds k ON k.id = n.id + # GROUP BY 1 ORDER BY 1",
	"SELECT u.email FROM (SELECT * FROM orders ORDER BY total, tenant, id LIMIT #) o JOIN users u ON u.id = o.buyer ORDER BY 1",
	"SELECT v.t, u.id FROM (VALUES (#), (#), (NULL)) v (t) LEFT JOIN users u ON u.tenant = v.t AND u.score > # ORDER BY 1, 2",
	"SELECT t, count(*) FROM unnest(ARRAY[#, #]) t JOIN orders ON tenant = t GROUP BY 1 ORDER BY 1",
	"SELECT date_trunc('day', at), to_char(at, 'HH24 TZ'), count(*) FROM stock WHERE tenant = # OR extract(hour FROM at) = # GROUP BY 1, 2 ORDER BY 1, 2",
	"SELECT (at AT TIME ZONE 'Asia/Kolkata')::date, count(*) FROM stock WHERE (at AT TIME ZONE 'Europe/Paris')::time > '0#:00' GROUP BY 1 ORDER BY 1",
	"SELECT id, (SELECT sum(total) OVER (ORDER BY id ROWS u.id PRECEDING) FROM orders WHERE tenant = u.tenant ORDER BY id DESC LIMIT 1) FROM users u WHERE tenant IN (#, #) ORDER BY 1, 2",
	"SELECT count(*) FROM stock WHERE extract(quarter FROM age('2020-01-1#', at)) = 1",
	"UPDATE stock SET was = current_setting('app.unset')::int WHERE tenant = # AND count = # + 20",
	"SET TimeZone = 'America/New_York'", "SET TimeZone = -#", "SET TimeZone = 'UTC'",
	"INSERT INTO stock VALUES (#, #, ##) RETURNING id",
	"INSERT INTO stock VALUES (#, #, #) ON CONFLICT (tenant, id) DO UPDATE SET count = stock.count + excluded.count RETURNING *",
	"UPDATE stock SET count = count + # WHERE tenant = # RETURNING 12 / (count - 7) * 0",
	"UPDATE stock SET was = #, version = # WHERE id = #",
	"UPDATE stock s SET count = v.c FROM (VALUES (#, #, ##), (#, 9, 1)) v (t, id, c) WHERE (s.tenant, s.id) = (v.t, v.id)",
	"MERGE INTO stock s USING (VALUES (#, #, #)) v (t, id, c) ON (s.tenant, s.id) = (v.t, v.id) WHEN MATCHED AND s.count > # THEN DELETE WHEN MATCHED THEN UPDATE SET count = c WHEN NOT MATCHED THEN INSERT VALUES (t, v.id, c)",
	"MERGE INTO stock s USING users u ON (s.tenant, s.id) = (u.tenant, u.id + #) AND s.count < 30 WHEN MATCHED AND score = # THEN DO NOTHING WHEN MATCHED THEN UPDATE SET was = score WHEN NOT MATCHED AND score = # THEN INSERT VALUES (u.tenant, u.id + 1###, 1)",
	"DELETE FROM users WHERE score = # AND id = # OR tenant = # AND id > 3",
	"INSERT INTO users VALUES (#, ##, 'u##', #)",
	"INSERT INTO orders VALUES (#, #, NULL, #, #) ON CONFLICT (tenant, id) DO UPDATE SET total = orders.total + excluded.total RETURNING *",
	"INSERT INTO orders SELECT tenant, id + ###, buyer, kind, total FROM orders WHERE total = # AND id < 9 ON CONFLICT DO NOTHING",
	"INSERT INTO orders SELECT #, 1### + id, NULL, id, weight FROM kinds WHERE weight = 1",
	"INSERT INTO orders SELECT buyer, 2### + tenant * 10 + id, NULL, kind, # FROM orders WHERE total = # AND id < 9 AND buyer > 0",
	"UPDATE users SET email = 'u##' WHERE tenant = # AND id = #",
	"UPDATE users SET tenant = # WHERE email = 'u##'",
	"UPDATE users u SET score = (SELECT sum(total) * # FROM orders WHERE tenant = u.tenant AND buyer = u.id) WHERE id = #",
	"UPDATE orders o SET total = k.weight + # FROM kinds k WHERE k.id = o.kind AND tenant = #",
	"UPDATE orders SET kind = # WHERE total = # AND id < 3",
	"WITH c AS (SELECT tenant, id FROM orders WHERE tenant = # ORDER BY total, id LIMIT 1 FOR UPDATE) UPDATE orders o SET total = # FROM c WHERE (o.tenant, o.id) = (c.tenant, c.id) RETURNING o.id",
	"UPDATE kinds SET weight = # WHERE id = #",
	"DELETE FROM kinds WHERE id = #",
	"DELETE FROM users WHERE email = 'u##' RETURNING tenant",
	"DELETE FROM orders o USING users u WHERE (o.tenant, o.buyer) = (u.tenant, u.id) AND u.score = # AND o.total = #",
	"ALTER TABLE orders ADD c# int DEFAULT #",
	"ALTER TABLE orders DROP c#",
	"ALTER TABLE orders ALTER c# TYPE bigint USING total + #",
	"ALTER TABLE orders RENAME c# TO c#",
	"CREATE INDEX i# ON orders (total) WHERE kind > #",
	"DROP INDEX i#",
	"BEGIN", "COMMIT", "ROLLBACK",
}

// randomStatements is how many each seed runs.
var randomStatements = threshold.Of(250, 120)

func TestRandomWorkOnDistributedTables(t *testing.T) {
	t.Parallel()
	postgres := newSQLClient(t, pgtest.New(t, pgtest.Config{Major: 16}).URL("postgres"))
	servers, digit := newShardServers(t, 16, pgtest.Newest()), regexp.MustCompile("#")
	for seed, rules := range []string{"", "route_statements", "route_by_global_key, merge_shards", "push_colocated", "push_remote_write", "push_remote_keys, aggregate_early"} {
		c := newCluster(t, servers)
		postgres.run("ROLLBACK")
		postgres.run("SET TimeZone = 'UTC'; DROP SCHEMA public CASCADE; CREATE SCHEMA public;" + shopSchema)
		c.run(shopSchema + `SELECT create_reference_table('kinds');
			SELECT create_distributed_table('users', 'tenant'); SELECT create_distributed_table('orders', 'tenant');
			SELECT create_distributed_table('stock', 'tenant')`)
		c.run("SET disabled_rules = '" + rules + "'")
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		for i := range randomStatements {
			sql := digit.ReplaceAllStringFunc(shopStatements[random.IntN(len(shopStatements))], func(string) string { return fmt.Sprint(random.IntN(8)) })
			if i%10 == 9 {
				sql = "SELECT (SELECT array_agg(u ORDER BY tenant, id) FROM users u), (SELECT array_agg(o ORDER BY tenant, id) FROM orders o), " +
					"(SELECT array_agg(s ORDER BY tenant, id) FROM stock s)"
			}
			if got, want := c.outcome(sql), postgres.outcome(sql); got != want {
				t.Fatalf("without %q, statement %d: %s\n got: %s\nwant: %s", rules, i, sql, got, want)
			}
		}
		c.run("ROLLBACK")
	}
}

// outcome returns a statement's rows, or the code of its error.
func (c sqlClient) outcome(sql string) string {
	rows, err := c.try(sql)
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return "error " + failure.Code
	} else if err != nil {
		c.t.Fatal(err)
	}
	return rows
}
