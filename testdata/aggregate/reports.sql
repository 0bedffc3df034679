-- Groupings that shards can answer with few rows only in parts. Some sales have no shop, kind, time or total.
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

-- DISTINCT beside other calls. A group whose key is NULL must meet itself again.
SELECT count(DISTINCT kind), count(DISTINCT shop), count(*), sum(total) FROM sale;
----
count:int8|count:int8|count:int8|sum:numeric
10|61|2400|115134.00

SELECT count(DISTINCT kind), max(total), count(*) FROM sale WHERE id < 0;
----
count:int8|max:numeric|count:int8
0|NULL|0

SELECT kind, count(DISTINCT tags[1]), sum(DISTINCT id % 4), count(DISTINCT shop) FILTER (WHERE total > 90), avg(total) FROM sale GROUP BY 1 ORDER BY 1;
----
kind:int4|count:int8|sum:int8|count:int8|avg:numeric
0|3|6|14|48.8325581395348837
1|3|6|13|48.0967741935483871
2|3|6|13|48.4722222222222222
3|3|6|14|48.7314814814814815
4|3|6|14|48.6000000000000000
5|3|6|14|48.4768518518518519
6|3|6|13|48.5740740740740741
7|3|6|14|48.6712962962962963
8|3|6|14|48.3194444444444444
9|3|6|13|47.9675925925925926
NULL|3|6|13|48.5138888888888889

SELECT region, string_agg(DISTINCT tags[2], ','), count(*) FROM sale s LEFT JOIN shop ON shop.id = s.shop GROUP BY 1 HAVING count(DISTINCT kind) > 1 ORDER BY 1;
----
region:int4|string_agg:text|count:int8
1|u0,u1|434
2|u0,u1|393
3|u0,u1|393
4|u0,u1|394
NULL|u0,u1|786

-- Aggregates with no partial results, of few values.
SELECT percentile_cont(0.3) WITHIN GROUP (ORDER BY total), mode() WITHIN GROUP (ORDER BY total), count(*), count(total) FROM sale;
----
percentile_cont:float8|mode:numeric|count:int8|count:int8
29|2.00|2400|2375

SELECT kind, percentile_disc(0.5) WITHIN GROUP (ORDER BY kind), count(*) FROM sale WHERE kind IS DISTINCT FROM 3 GROUP BY 1 ORDER BY 1;
----
kind:int4|percentile_disc:int4|count:int8
0|0|218
1|1|219
2|2|219
4|4|218
5|5|218
6|6|218
7|7|218
8|8|218
9|9|218
NULL|NULL|218

SELECT avg(at - timestamp '2024-03-01'), sum(at - at) FILTER (WHERE id < 0) FROM sale;
----
avg:interval|sum:interval
4 days 20:15:16.781992|NULL

-- A calendar keeps its days that have no sales, and each time that it lists one.
SELECT day, count(id), sum(total) FROM generate_series(timestamp '2024-03-08', '2024-03-12', '1 day') day LEFT JOIN sale ON date_trunc('day', at) = day GROUP BY 1 ORDER BY 1;
----
day:timestamp|count:int8|sum:numeric
2024-03-08 00:00:00|245|11857.00
2024-03-09 00:00:00|248|11937.00
2024-03-10 00:00:00|175|8241.00
2024-03-11 00:00:00|0|NULL
2024-03-12 00:00:00|0|NULL

SELECT day, count(id), max(total) FILTER (WHERE kind = 1) FROM generate_series(timestamp '2024-03-08', '2024-03-12', '1 day') day LEFT JOIN sale ON at >= day AND at < day + interval '1 day' GROUP BY 1 ORDER BY 1;
----
day:timestamp|count:int8|max:numeric
2024-03-08 00:00:00|245|95.00
2024-03-09 00:00:00|248|96.00
2024-03-10 00:00:00|175|95.00
2024-03-11 00:00:00|0|NULL
2024-03-12 00:00:00|0|NULL

SELECT name, count(total), min(id) FROM (VALUES ('a', 0, 9), ('a', 0, 9), ('b', 5, 50), ('c', NULL, 7), ('d', 200, 300)) v (name, low, high) LEFT JOIN sale ON total BETWEEN low AND high GROUP BY 1 ORDER BY 1;
----
name:text|count:int8|min:int4
a|444|8
b|1139|1
c|0|NULL
d|0|NULL

SELECT low, count(*), count(id) FROM (VALUES (90), (200)) v (low) LEFT JOIN sale ON total > low GROUP BY 1 ORDER BY 1;
----
low:int4|count:int8|count:int8
90|149|149
200|1|0

SELECT low, count(id) FROM (VALUES (90), (NULL)) v (low) LEFT JOIN sale ON total > low OR kind = 1 GROUP BY 1 ORDER BY 1;
----
low:int4|count:int8
90|355
NULL|219

SELECT id % 3, label, sum(total) FROM sale JOIN (VALUES (0, 'even'), (1, 'odd')) v (rest, label) ON id % 2 = rest GROUP BY 1, 2 ORDER BY 1, 2;
----
?column?:int4|label:text|sum:numeric
0|even|19175.00
0|odd|19094.00
1|even|19251.00
1|odd|19268.00
2|even|19133.00
2|odd|19213.00

-- The elements of arrays are counted where the arrays are.
SELECT tag, count(*), sum(total) FROM sale, unnest(tags) tag GROUP BY 1 ORDER BY 1;
----
tag:text|count:int8|sum:numeric
t0|800|38269.00
t1|800|38519.00
t2|800|38346.00
u0|1200|57559.00
u1|1200|57575.00

-- Each reader of a WITH query may group it for itself.
WITH big AS (SELECT kind, total, total * 2 AS twice FROM sale WHERE id > 9) SELECT kind, sum(twice), (SELECT max(total) FROM big WHERE kind = 3) FROM big GROUP BY 1 ORDER BY 1 LIMIT 3;
----
kind:int4|sum:numeric|max:numeric
0|20998.00|96.00
1|20848.00|96.00
2|20888.00|96.00

-- Each kind's largest sales.
SELECT kind, count(*), min(id) FROM sale s WHERE total = (SELECT max(total) FROM sale WHERE kind = s.kind AND id < 300) GROUP BY 1 ORDER BY 1;
----
kind:int4|count:int8|min:int4
0|3|231
1|2|276
2|3|134
3|3|179
4|3|246
5|3|82
6|3|149
7|3|216
8|3|261
9|3|119

-- A list that is sent keeps what its NULLs mean.
SELECT count(*) FROM sale WHERE kind NOT IN (SELECT region FROM shop WHERE region > 1);
----
count:int8
1527

SELECT count(*) FROM sale WHERE kind NOT IN (SELECT region FROM shop);
----
count:int8
0

SELECT count(*) FROM sale WHERE kind NOT IN (SELECT region FROM shop WHERE id < 0);
----
count:int8
2400

SELECT count(*) FROM sale WHERE (kind IN (SELECT region FROM shop)) IS NULL OR total IN (SELECT id FROM kind);
----
count:int8
1587

-- The first groups in the order of their keys, each with all of its rows.
SELECT total, count(*), sum(id) FROM sale GROUP BY 1 ORDER BY 1 DESC LIMIT 3 OFFSET 1;
----
total:numeric|count:int8|sum:int8
96.00|24|28740
95.00|25|30775
94.00|25|30400

SELECT kind, count(*) FROM (SELECT kind, total FROM sale GROUP BY 1, 2 HAVING count(*) > 0 ORDER BY kind LIMIT 120) g GROUP BY 1 ORDER BY 1;
----
kind:int4|count:int8
0|97
1|23

SELECT sum(n) FROM (SELECT count(*) AS n FROM sale GROUP BY kind, total ORDER BY kind FETCH FIRST 2 ROWS WITH TIES) g;
----
sum:numeric
218

SELECT DISTINCT total, kind FROM sale ORDER BY total, kind DESC LIMIT 3;
----
total:numeric|kind:int4
0.00|NULL
0.00|9
0.00|8

SELECT EXISTS (SELECT FROM sale), EXISTS (SELECT FROM sale WHERE id < 0), EXISTS (SELECT FROM sale OFFSET 2399), EXISTS (SELECT FROM sale OFFSET 2400);
----
exists:bool|exists:bool|exists:bool|exists:bool
t|f|t|f

-- A function's rows keep their numbers, and meet conditions on both sides.
SELECT n, count(*) FROM sale, unnest(tags, ARRAY[kind]) WITH ORDINALITY u (tag, k, n) WHERE tag <> 't1' AND (k IS NULL OR k < shop) GROUP BY 1 ORDER BY 1;
----
n:int8|count:int8
1|1462
2|2400

-- Quotients are rounded, and arrays of few or many elements are compared.
SELECT sum(round(total * 1000 / 7, 2)), sum(trunc(-total * 1000 / 3, 1)), sum(round(-total / 200000.0000000000000, 3)) FROM sale;
----
sum:numeric|sum:numeric|sum:numeric
16447714.28|-38377921.6|0.000

SELECT count(*) FILTER (WHERE tags @> '{u1,t1}'), count(*) FILTER (WHERE '{a,t0,b,u0,NULL,c}' @> tags), count(*) FILTER (WHERE tags && '{NULL,t2}'), count(*) FILTER (WHERE ARRAY[1, kind, 3, 3, 5] <@ ARRAY[5, 3, 1, 2]) FROM sale;
----
count:int8|count:int8|count:int8|count:int8
400|400|800|874
