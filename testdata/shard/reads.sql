-- Values that a server with another collation, time zone or float format would get wrong.
CREATE TABLE "odd; 'one'" (id int PRIMARY KEY, "select" text, "$1" float8, "a ""b" numeric, at timestamptz, span interval, small real);
----
CREATE TABLE

INSERT INTO "odd; 'one'" VALUES (1, 'apple', 'NaN', 'NaN', '2021-03-28 00:30+00', '1 mon -1 day', 0.1), (2, 'Banana', 'Infinity', 1.50, 'infinity', '30 days', 0.5), (3, '_x', '-Infinity', 1.5, '-infinity', NULL, NULL), (4, 'élan', 0.1, NULL, NULL, '-00:00:01.5', 2), (5, E'it''s \\ $1', 1e-300, -7, '2021-03-27 23:30+00', '1 day', 4), (6, NULL, NULL, 0, '0001-01-01 00:00+00 BC', '24 hours', 8), (7, '', '-0', 2, '2021-03-28 18:45+00', '0', 1), (8, 'Zoo', 0.30000000000000004, 2, '2021-03-28 19:00+00', '1 year', 3);
----
INSERT 0 8

CREATE VIEW o AS SELECT id, "select" AS s, "$1" AS f, "a ""b" AS n, at, span, small FROM "odd; 'one'";
----
CREATE VIEW

SELECT * FROM o ORDER BY id;
----
id:int4|s:text|f:float8|n:numeric|at:timestamptz|span:interval|small:float4
1|apple|NaN|NaN|2021-03-28 00:30:00+00|1 mon -1 days|0.1
2|Banana|Infinity|1.50|infinity|30 days|0.5
3|_x|-Infinity|1.5|-infinity|NULL|NULL
4|élan|0.1|NULL|NULL|-00:00:01.5|2
5|it's \ $1|1e-300|-7|2021-03-27 23:30:00+00|1 day|4
6|NULL|NULL|0|0001-01-01 00:00:00+00 BC|24:00:00|8
7|""|-0|2|2021-03-28 18:45:00+00|00:00:00|1
8|Zoo|0.30000000000000004|2|2021-03-28 19:00:00+00|1 year|3

SELECT id FROM o ORDER BY s;
----
id:int4
7
2
8
3
1
5
4
6

SELECT id FROM o ORDER BY s DESC NULLS LAST LIMIT 3 OFFSET 1;
----
id:int4
5
1
3

SELECT id FROM o ORDER BY f NULLS FIRST LIMIT 9223372036854775807 OFFSET 1;
----
id:int4
3
7
5
4
8
2
1

SELECT id FROM o ORDER BY f DESC LIMIT NULL OFFSET 5;
----
id:int4
5
7
3

SELECT n FROM o WHERE n > 1.5 ORDER BY n > 2, n FETCH FIRST 1 ROWS WITH TIES;
----
n:numeric
2
2

SELECT count(*) FROM (SELECT FROM o WHERE n >= 2 ORDER BY n FETCH FIRST 1 ROW WITH TIES) tied;
----
count:int8
2

SELECT id FROM o WHERE s < 'a' OR s = E'it''s \\ $1';
----
id:int4
2
3
5
7
8

SELECT id FROM o WHERE f = 0.30000000000000004 OR f = 'NaN' OR f < '-1e308';
----
id:int4
1
3
8

SELECT id FROM o WHERE (s, id) > ('Zoo', 3) AND (n, id) <> (0, 6);
----
id:int4
1
3
4
5
8

SELECT id FROM o WHERE CASE WHEN n > 1 THEN s ELSE 'B' END < 'a' AND coalesce(small, 9) > 0.1;
----
id:int4
2
3
4
5
6
7
8

SELECT id FROM o WHERE at::date = '2021-03-28' AND at < now();
----
id:int4
1
7
8

SELECT date_trunc('day', at), count(*) FROM o WHERE isfinite(at) GROUP BY 1;
----
date_trunc:timestamptz|count:int8
2021-03-27 00:00:00+00|1
0001-01-01 00:00:00+00 BC|1
2021-03-28 00:00:00+00|3

SELECT span = '1 day', count(*) FROM o GROUP BY 1;
----
?column?:bool|count:int8
NULL|1
f|5
t|2

SELECT min(s), max(s), min(f), max(f), max(n), sum(f), avg(n), min(at) FROM o;
----
min:text|max:text|min:float8|max:float8|max:numeric|sum:float8|avg:numeric|min:timestamptz
""|élan|-Infinity|NaN|NaN|NaN|NaN|-infinity

SELECT var_samp(id), stddev_pop(id), variance(n) FILTER (WHERE id > 1), var_pop(small) FILTER (WHERE id IN (4, 5)), stddev(f) FROM o;
----
var_samp:numeric|stddev_pop:numeric|variance:numeric|var_pop:float8|stddev:float8
6.0000000000000000|2.2912878474779200|12.3000000000000000|1|NaN

SELECT id % 2, var_pop(id), avg(id), stddev_samp(n) FROM o GROUP BY 1;
----
?column?:int4|var_pop:numeric|avg:numeric|stddev_samp:numeric
0|5.0000000000000000|5.0000000000000000|1.04083299973306636764
1|5.0000000000000000|4.0000000000000000|NaN

SELECT count(DISTINCT s), count(DISTINCT id % 3) FROM o;
----
count:int8|count:int8
7|3

SELECT count(DISTINCT n), count(DISTINCT n::text) FROM o;
----
count:int8|count:int8
5|6

SELECT DISTINCT id % 3, s > 'a' FROM o;
----
?column?:int4|?column?:bool
1|t
1|f
2|f
0|f
0|NULL
2|t

-- One shard, none, and shards with no matching row.
SELECT count(*), sum(n), var_pop(id) FROM o WHERE id = 4 HAVING count(*) > 0;
----
count:int8|sum:numeric|var_pop:numeric
1|NULL|0

SELECT count(*), sum(n), max(s) FROM o WHERE id = 1 AND id = 2;
----
count:int8|sum:numeric|max:text
0|NULL|NULL

SELECT count(*), avg(id), variance(small), variance(n) FROM o WHERE s = 'absent';
----
count:int8|avg:numeric|variance:float8|variance:numeric
0|NULL|NULL|NULL

PREPARE among (int[], int, int) AS SELECT id FROM o WHERE id = ANY ($1) ORDER BY s LIMIT $2 OFFSET $3;
----
PREPARE

EXECUTE among ('{1,2,3,NULL,8}', 2, 1);
----
id:int4
8
3

EXECUTE among ('{1,2,3}', NULL, NULL);
----
id:int4
2
3
1

EXECUTE among ('{1,2,3}', -1, 0);
----
ERROR 2201W: LIMIT must not be negative

-- Joins of tables that are partitioned alike.
CREATE TABLE parts (id int, s text, qty int);
----
CREATE TABLE

INSERT INTO parts VALUES (1, 'apple', 1), (1, 'Apple', 2), (2, 'b', 3), (4, NULL, 4), (7, '', 5), (9, 'z', 6), (11, 'y', 7), (NULL, 'n', 8);
----
INSERT 0 8

SELECT o.id, qty FROM o JOIN parts p ON o.id = p.id AND o.s >= p.s;
----
id:int4|qty:int4
1|1
1|2
7|5

SELECT o.id, qty FROM o LEFT JOIN parts p ON o.id = p.id AND qty > 1 WHERE o.id < 5;
----
id:int4|qty:int4
1|2
2|3
4|4
3|NULL

SELECT o.id, one FROM o LEFT JOIN (SELECT id, 1 AS one FROM parts) p USING (id);
----
id:int4|one:int4
1|1
1|1
2|1
4|1
7|1
5|NULL
8|NULL
6|NULL
3|NULL

SELECT o.id, qty FROM o FULL JOIN parts p ON o.id = p.id;
----
id:int4|qty:int4
1|1
1|2
2|3
4|4
7|5
NULL|6
NULL|7
NULL|8
5|NULL
8|NULL
6|NULL
3|NULL

SELECT o.id, qty FROM (SELECT * FROM o WHERE id > 2) o FULL JOIN parts p ON o.id = p.id WHERE o.s IS NULL;
----
id:int4|qty:int4
NULL|1
NULL|2
NULL|3
NULL|6
NULL|7
NULL|8
6|NULL

SELECT id FROM o WHERE EXISTS (SELECT FROM parts p WHERE p.id = o.id AND qty > 2);
----
id:int4
2
4
7

SELECT id FROM o WHERE NOT EXISTS (SELECT FROM parts p WHERE p.id = o.id AND p.s = o.s);
----
id:int4
8
6
4
3
2
5

SELECT o.s, sum(a.qty * b.qty) FROM o JOIN parts a USING (id) JOIN parts b USING (id) GROUP BY 1;
----
s:text|sum:int8
élan|16
""|25
Banana|9
apple|9

-- The keys of a small local side.
SELECT id, tag FROM o JOIN (VALUES ('Zoo', 1), ('zoo', 2), (NULL, 3), ('Zoo', 4)) v (s, tag) USING (s);
----
id:int4|tag:int4
8|4
8|1

SELECT id, k FROM o RIGHT JOIN (VALUES (2::bigint), (3000000000)) v (k) ON id = k;
----
id:int4|k:int8
2|2
NULL|3000000000

SELECT id, k FROM o LEFT JOIN (VALUES (2), (30)) v (k) ON id = k;
----
id:int4|k:int4
1|NULL
2|2
3|NULL
4|NULL
5|NULL
6|NULL
7|NULL
8|NULL

-- Types whose OIDs differ from server to server.
CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
----
CREATE TYPE

CREATE DOMAIN score AS int CHECK (VALUE >= 0);
----
CREATE DOMAIN

CREATE TYPE spot AS (m mood, at timestamptz, x float8);
----
CREATE TYPE

CREATE TABLE typed (id int PRIMARY KEY, m mood, s score, p spot, ms mood[], ss score[]);
----
CREATE TABLE

INSERT INTO typed SELECT n, (enum_range(NULL::mood))[n % 3 + 1], n, ROW('fine', '2020-01-02 03:04+00', n / 3.0::float8)::spot, '{glad,NULL}', ARRAY[n] FROM generate_series(1, 600) n;
----
INSERT 0 600

SELECT * FROM typed WHERE m > 'sad' AND s < 5::score ORDER BY m DESC, id LIMIT 3;
----
id:int4|m:user-defined|s:int4|p:user-defined|ms:user-defined|ss:user-defined
2|glad|2|(fine,"2020-01-02 03:04:00+00",0.6666666666666666)|{glad,NULL}|{2}
1|fine|1|(fine,"2020-01-02 03:04:00+00",0.3333333333333333)|{glad,NULL}|{1}
4|fine|4|(fine,"2020-01-02 03:04:00+00",1.3333333333333333)|{glad,NULL}|{4}

SELECT m, max(s), count(*) FROM typed WHERE 'glad' = ANY (ms) GROUP BY m ORDER BY m;
----
m:user-defined|max:int4|count:int8
sad|600|200
fine|598|200
glad|599|200

UPDATE typed SET m = 'sad', p.x = 0.1 WHERE id < 3 RETURNING *;
----
id:int4|m:user-defined|s:int4|p:user-defined|ms:user-defined|ss:user-defined
1|sad|1|(fine,"2020-01-02 03:04:00+00",0.1)|{glad,NULL}|{1}
2|sad|2|(fine,"2020-01-02 03:04:00+00",0.1)|{glad,NULL}|{2}

UPDATE typed SET s = s - 5 WHERE id = 4;
----
ERROR 23514: value for domain score violates check constraint "score_check"

SELECT m, p, ss FROM typed WHERE id IN (1, 2, 4);
----
m:user-defined|p:user-defined|ss:user-defined
fine|(fine,"2020-01-02 03:04:00+00",1.3333333333333333)|{4}
sad|(fine,"2020-01-02 03:04:00+00",0.1)|{1}
sad|(fine,"2020-01-02 03:04:00+00",0.1)|{2}
