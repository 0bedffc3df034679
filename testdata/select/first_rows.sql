-- The first rows of a sorted join, which an index or each shard can find. Times repeat, and some sales have no shop, kind or time.
CREATE TABLE shop (id int PRIMARY KEY, region int, name text);
----
CREATE TABLE

CREATE TABLE sale (shop int NOT NULL, id int NOT NULL, kind int, at timestamp, total numeric(8, 2), tags text[], PRIMARY KEY (shop, id));
----
CREATE TABLE

CREATE TABLE kind (id int PRIMARY KEY, label text);
----
CREATE TABLE

INSERT INTO shop SELECT n, nullif(n % 5, 0), 'shop ' || n FROM generate_series(0, 59) n WHERE n % 7 <> 3;
----
INSERT 0 51

INSERT INTO kind SELECT n, 'kind ' || n FROM generate_series(0, 8) n WHERE n <> 4;
----
INSERT 0 8

INSERT INTO sale SELECT n % 61, n, nullif(n % 11, 10), timestamp '2024-03-01' + nullif(n * 37 % 1999, 5) * interval '7 minutes', nullif(n * 13 % 97, 1), ARRAY['t' || n % 3, 'u' || n % 2] FROM generate_series(1, 2400) n;
----
INSERT 0 2400

CREATE INDEX ON sale (at); CREATE INDEX ON sale (shop, at); ANALYZE;
----
CREATE INDEX
CREATE INDEX
ANALYZE

-- Inner joins drop some of the index's first rows. The index has only the first key.
SELECT s.id, name, label FROM sale s JOIN shop ON shop.id = s.shop JOIN kind k ON k.id = s.kind ORDER BY at DESC, s.id LIMIT 5;
----
id:int4|name:text|label:text
1729|shop 21|kind 2
2053|shop 40|kind 7
2107|shop 33|kind 6
162|shop 40|kind 8
2161|shop 26|kind 5

SELECT s.id, name FROM shop JOIN sale s ON shop.id = s.shop WHERE region = 2 ORDER BY at, s.id DESC LIMIT 4 OFFSET 3;
----
id:int4|name:text
1405|shop 2
1135|shop 37
703|shop 32
271|shop 27

SELECT at FROM sale s JOIN shop ON shop.id = s.shop ORDER BY at LIMIT 6;
----
at:timestamp
2024-03-01 00:00:00
2024-03-01 00:07:00
2024-03-01 00:14:00
2024-03-01 00:21:00
2024-03-01 00:28:00
2024-03-01 00:42:00

SELECT id FROM sale ORDER BY at DESC, total, id LIMIT 5 OFFSET 1;
----
id:int4
2053
54
2107
108
2161

SELECT at FROM sale ORDER BY at, kind LIMIT 0;
----
at:timestamp

-- A row with no match keeps its place in the order.
SELECT at, name IS NULL FROM sale s LEFT JOIN shop ON shop.id = s.shop JOIN kind k ON k.id = s.kind WHERE s.id <= 1999 ORDER BY at LIMIT 12;
----
at:timestamp|?column?:bool
2024-03-01 00:00:00|f
2024-03-01 00:21:00|f
2024-03-01 00:28:00|f
2024-03-01 00:42:00|f
2024-03-01 00:56:00|f
2024-03-01 01:03:00|f
2024-03-01 01:10:00|f
2024-03-01 01:17:00|f
2024-03-01 01:38:00|f
2024-03-01 01:45:00|f
2024-03-01 01:52:00|f
2024-03-01 01:59:00|f

SELECT at FROM sale s WHERE NOT EXISTS (SELECT FROM shop WHERE id = s.shop) AND EXISTS (SELECT FROM kind WHERE id = s.kind) ORDER BY at LIMIT 4;
----
at:timestamp
2024-03-01 03:16:00
2024-03-01 03:30:00
2024-03-01 05:50:00
2024-03-01 05:57:00

SELECT s.id FROM sale s LEFT JOIN shop ON shop.id = s.shop WHERE coalesce(region, 9) = 9 ORDER BY at, s.id LIMIT 4;
----
id:int4
1891
1621
1189
757

-- A left join yields one row or more for each, so the limit is needed again above it.
SELECT s.id, k.id FROM sale s LEFT JOIN kind k ON k.id IN (s.kind, s.kind + 1) ORDER BY total DESC NULLS LAST, s.id, k.id LIMIT 7;
----
id:int4|id:int4
82|5
82|6
179|3
276|1
276|2
373|NULL
470|8

SELECT s.id FROM sale s LEFT JOIN kind k ON k.id IN (s.kind, s.kind + 1) ORDER BY total DESC NULLS LAST, s.id LIMIT 5 OFFSET 2;
----
id:int4
179
276
276
373
470

SELECT count(*) FROM (SELECT FROM sale s LEFT JOIN kind k ON k.id > s.kind ORDER BY total FETCH FIRST 2 ROWS WITH TIES) tied;
----
count:int8
72

SELECT count(*) FROM (SELECT FROM sale s LEFT JOIN kind k ON k.id = s.kind LIMIT 9 OFFSET 2395) last;
----
count:int8
5

SELECT s.id FROM sale s LEFT JOIN kind k ON k.id = s.kind ORDER BY s.id LIMIT 2 OFFSET -1;
----
ERROR 2201X: OFFSET must not be negative

SELECT s.id FROM sale s LEFT JOIN kind k ON k.id = s.kind ORDER BY s.id LIMIT NULL OFFSET 2398;
----
id:int4
2399
2400

SELECT name, n FROM shop, LATERAL (SELECT count(*) AS n FROM sale WHERE shop = shop.id AND kind = 2) s ORDER BY name DESC LIMIT 3;
----
name:text|n:int8
shop 9|3
shop 8|3
shop 7|4

-- A list filters the rows on each shard, and so each of those that come has a match.
SELECT id, v.label FROM sale JOIN (VALUES (2, 'a'), (2, 'a'), (5, 'b'), (NULL, 'c')) v (kind, label) USING (kind) ORDER BY total, id LIMIT 5;
----
id:int4|label:text
291|b
970|a
970|a
1358|b
2037|a

SELECT id FROM sale JOIN (VALUES (2, 90), (5, 95)) v (kind, least) ON sale.kind = v.kind AND total > least ORDER BY total, id LIMIT 3;
----
id:int4
783
1850
992

-- Rows that tie with the last.
SELECT count(*), min(total) FROM (SELECT total FROM sale WHERE total > 0 ORDER BY total DESC FETCH FIRST 30 ROWS WITH TIES) tied;
----
count:int8|min:numeric
49|95.00

SELECT count(*), max(kind) FROM (SELECT kind FROM sale WHERE shop = 5 ORDER BY kind OFFSET 2 FETCH FIRST 4 ROWS WITH TIES) tied;
----
count:int8|max:int4
6|1

SELECT count(*) FROM (SELECT FROM sale ORDER BY kind, kind, shop OFFSET 70 FETCH FIRST 60 ROWS WITH TIES) tied;
----
count:int8
62

-- A page with the number of all the rows.
SELECT id, count(*) OVER (), sum(total) FILTER (WHERE kind = 1) OVER () FROM sale WHERE kind < 9 ORDER BY at, id LIMIT 3 OFFSET 2;
----
id:int4|count:int8|sum:numeric
1783|1964|10437.00
1675|1964|10437.00
1621|1964|10437.00

SELECT s.id, round(100 * total / max(total) OVER ()) FROM sale s JOIN shop ON shop.id = s.shop ORDER BY 2 DESC NULLS LAST, 1 LIMIT 2;
----
id:int4|round:numeric
82|100
179|100

SELECT id, count(*) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW) FROM sale ORDER BY id LIMIT 1;
----
id:int4|count:int8
1|2399

SELECT id, count(*) OVER () FROM sale ORDER BY id LIMIT 3 OFFSET 2400;
----
id:int4|count:int8

-- The first rows of each group, where groups span shards and where they do not.
SELECT kind, id, n FROM (SELECT *, row_number() OVER (PARTITION BY kind ORDER BY total DESC, id) n FROM sale) s WHERE n <= 2 AND id % 2 = 0 ORDER BY 1, 3;
----
kind:int4|id:int4|n:int8
0|1276|2
1|694|1
2|112|1
3|1664|2
4|1082|2
5|500|1
6|2052|2
7|1470|2
8|888|1
9|306|1
NULL|1858|2

SELECT kind, r, d, count(*) FROM (SELECT *, rank() OVER w r, dense_rank() OVER w d FROM sale WINDOW w AS (PARTITION BY kind ORDER BY total)) s WHERE d < 3 AND kind < 2 GROUP BY 1, 2, 3 ORDER BY 1, 2;
----
kind:int4|r:int8|d:int8|count:int8
0|1|1|2
0|3|2|2
1|1|1|2
1|3|2|2

SELECT total, count(*) FROM (SELECT total, rank() OVER (ORDER BY total) r FROM sale) s WHERE 25 = r GROUP BY 1;
----
total:numeric|count:int8
2.00|25

SELECT count(*) FROM (SELECT row_number() OVER (PARTITION BY kind) n FROM sale) s WHERE n <= 3;
----
count:int8
33

SELECT sum(s.id), count(*) FROM shop, LATERAL (SELECT id FROM sale WHERE shop = shop.id ORDER BY at DESC, id LIMIT 2) s;
----
sum:int8|count:int8
123945|102

SELECT name, (SELECT at FROM sale WHERE shop = shop.id ORDER BY at LIMIT 1) FROM shop WHERE region = 1 ORDER BY id LIMIT 4;
----
name:text|at:timestamp
shop 1|2024-03-01 04:19:00
shop 6|2024-03-01 03:23:00
shop 11|2024-03-01 02:27:00
shop 16|2024-03-01 01:31:00

SELECT k.id, s.id FROM kind k LEFT JOIN LATERAL (SELECT id FROM sale WHERE kind = k.id + 7 ORDER BY total, id LIMIT 2) s ON true ORDER BY 1, 2;
----
id:int4|id:int4
0|194
0|1261
1|679
1|1746
2|97
2|1164
3|NULL
5|NULL
6|NULL
7|NULL
8|NULL

-- Both ends of an index, and of two.
SELECT min(at), max(at), max(shop) FROM sale WHERE kind <> 3;
----
min:timestamp|max:timestamp|max:int4
2024-03-01 00:00:00|2024-03-10 17:06:00|60

SELECT min(at), max(at) FROM sale WHERE shop = 99;
----
min:timestamp|max:timestamp
NULL|NULL

-- A total that reads an outer row is another for each.
SELECT k, s, n FROM generate_series(1, 2) k, LATERAL (SELECT sum(id + k) OVER () s, count(*) FILTER (WHERE id > k) OVER () n FROM sale ORDER BY id LIMIT 1) page ORDER BY k;
----
k:int4|s:int8|n:int8
1|2883600|2399
2|2886000|2398
