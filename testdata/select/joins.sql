CREATE TABLE l (k int, a text); CREATE TABLE r (k bigint, b numeric); INSERT INTO l VALUES (1, 'x'), (2, 'y'), (2, NULL), (NULL, 'n'); INSERT INTO r VALUES (2, 1.0), (2, 1.00), (3, 3), (NULL, 0);
----
CREATE TABLE
CREATE TABLE
INSERT 0 4
INSERT 0 4

-- A NULL key matches nothing, and the merged column has the wider type.
SELECT * FROM l FULL JOIN r USING (k);
----
k:int8|a:text|b:numeric
1|x|NULL
2|y|1.0
2|NULL|1.0
2|y|1.00
2|NULL|1.00
NULL|n|NULL
3|NULL|3
NULL|NULL|0

SELECT * FROM l NATURAL RIGHT JOIN r;
----
k:int8|a:text|b:numeric
2|y|1.0
2|NULL|1.0
2|y|1.00
2|NULL|1.00
3|NULL|3
NULL|NULL|0

SELECT j.k, l.k, r.k FROM l LEFT JOIN r USING (k) AS j;
----
k:int8|k:int4|k:int8
1|1|NULL
2|2|2
2|2|2
2|2|2
2|2|2
NULL|NULL|NULL

SELECT * FROM (l JOIN r USING (k)) j (x, y) WHERE x = 2 AND y IS NULL;
----
x:int8|y:text|b:numeric
2|NULL|1.0
2|NULL|1.00

-- ON decides what matches, and WHERE what is left.
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND l.a = 'y';
----
k:int4|a:text|k:int8|b:numeric
1|x|NULL|NULL
2|y|2|1.0
2|y|2|1.00
2|NULL|NULL|NULL
NULL|n|NULL|NULL

SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE r.k IS NULL;
----
k:int4|a:text|k:int8|b:numeric
1|x|NULL|NULL
NULL|n|NULL|NULL

SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE coalesce(r.b, 0) = 0;
----
k:int4|a:text|k:int8|b:numeric
1|x|NULL|NULL
NULL|n|NULL|NULL

SELECT * FROM l FULL JOIN r ON false;
----
k:int4|a:text|k:int8|b:numeric
NULL|NULL|2|1.0
NULL|NULL|2|1.00
NULL|NULL|3|3
NULL|NULL|NULL|0
1|x|NULL|NULL
2|y|NULL|NULL
2|NULL|NULL|NULL
NULL|n|NULL|NULL

-- A constant on the nullable side is NULL where there is no match.
SELECT * FROM l LEFT JOIN (SELECT k, 7 AS seven FROM r) s USING (k) WHERE seven IS DISTINCT FROM 7;
----
k:int8|a:text|seven:int4
1|x|NULL
NULL|n|NULL

SELECT * FROM l JOIN r ON l.k IS NOT DISTINCT FROM r.k;
----
k:int4|a:text|k:int8|b:numeric
2|y|2|1.0
2|y|2|1.00
2|NULL|2|1.0
2|NULL|2|1.00
NULL|n|NULL|0

SELECT l.k, s.* FROM l LEFT JOIN LATERAL (SELECT b FROM r WHERE r.k > l.k ORDER BY b DESC LIMIT 1) s ON true;
----
k:int4|b:numeric
1|3
2|3
2|3
NULL|NULL

SELECT k, g FROM l, generate_series(1, k) g WHERE g = k;
----
k:int4|g:int4
1|1
2|2
2|2

SELECT * FROM l, LATERAL (SELECT l.k + 1 AS n) s JOIN LATERAL (SELECT n + l.k AS m) u ON m > 3;
----
k:int4|a:text|n:int4|m:int4
2|y|3|5
2|NULL|3|5

SELECT * FROM l, LATERAL (SELECT l.k AS v UNION ALL SELECT r.k FROM r WHERE r.k > l.k + 1) s;
----
k:int4|a:text|v:int8
1|x|1
1|x|3
2|y|2
2|NULL|2
NULL|n|NULL

SELECT count(*) FROM l a FULL JOIN l b USING (k) FULL JOIN r USING (k);
----
count:int8
13

-- Keys of different types are equal by value.
SELECT * FROM (VALUES (date '2020-01-01')) a (v) JOIN (VALUES (timestamp '2020-01-01')) b (v) USING (v);
----
v:timestamp
2020-01-01 00:00:00

SELECT * FROM (VALUES ('a'::char(3))) a (v) JOIN (VALUES ('a'::varchar), ('a ')) b (w) ON v = w;
----
v:bpchar|w:varchar
"a  "|a
"a  "|"a "

SELECT * FROM (VALUES (0::float4), ('NaN')) a (v) JOIN (VALUES ('-0'::float8), ('NaN')) b (w) ON v = w;
----
v:float4|w:float8
0|-0
NaN|NaN

SELECT k FROM l, r;
----
ERROR 42702: column reference "k" is ambiguous

SELECT * FROM l JOIN r USING (a);
----
ERROR 42703: column "a" specified in USING clause does not exist in right table

SELECT * FROM l, l;
----
ERROR 42712: table name "l" specified more than once
