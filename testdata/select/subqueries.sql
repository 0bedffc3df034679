CREATE TABLE t (k int, v int); INSERT INTO t SELECT nullif(g % 6, 0), g FROM generate_series(1, 60) g; CREATE TABLE s (k int, w int); INSERT INTO s VALUES (1, 7), (1, 13), (2, 2), (NULL, 6), (3, NULL); ANALYZE;
----
CREATE TABLE
INSERT 0 60
CREATE TABLE
INSERT 0 5
ANALYZE

-- One NULL in the list leaves NOT IN with no rows, and an empty list passes even NULL.
SELECT count(*) FROM t WHERE k NOT IN (SELECT k FROM s);
----
count:int8
0

SELECT count(*) FROM t WHERE k NOT IN (SELECT k FROM s WHERE false);
----
count:int8
60

SELECT v, (k, v) IN (SELECT k, w FROM s), v > ALL (SELECT w FROM s), v < ANY (SELECT w FROM s) FROM t WHERE v < 8;
----
v:int4|?column?:bool|?column?:bool|?column?:bool
1|f|f|t
2|t|f|t
3|NULL|f|t
4|f|f|t
5|f|f|t
6|NULL|f|t
7|t|f|t

-- A count over no rows is 0, which a join would miss.
SELECT count(*) FROM t WHERE (SELECT count(*) FROM s WHERE s.k = t.k) = 0;
----
count:int8
30

SELECT v FROM t WHERE v = (SELECT max(w) FROM s WHERE s.k = t.k);
----
v:int4
2
13

-- These forms use their left side more than once.
SELECT v FROM t WHERE (SELECT max(w) FROM s WHERE s.k = t.k AND w > 1) IN (v, v + 6);
----
v:int4
2
7
13

SELECT v FROM t WHERE ((SELECT max(w) FROM s WHERE s.k = t.k AND w > 1), 3) > (v, k);
----
v:int4
1
2
7
13

SELECT count(*) FROM t WHERE (EXISTS (SELECT FROM s WHERE s.k = t.k AND w > 2), v) > (false, 50);
----
count:int8
19

SELECT count(*) FROM t WHERE (SELECT min(w) FROM s WHERE s.k = t.k) BETWEEN k AND v;
----
count:int8
19

SELECT count(*) FROM t JOIN s ON (SELECT max(w) FROM s x WHERE x.k = t.k) = s.w;
----
count:int8
20

SELECT count(*) FROM t WHERE EXISTS (SELECT max(w) FROM s WHERE s.k = t.k);
----
count:int8
60

SELECT count(*) FROM t WHERE NOT EXISTS (SELECT FROM s WHERE s.k = t.k AND t.v > 30);
----
count:int8
45

SELECT count(*) FROM t WHERE EXISTS (SELECT FROM s WHERE s.k = t.k AND EXISTS (SELECT FROM s x WHERE x.w = t.v AND x.k = s.k));
----
count:int8
3

-- The select list of EXISTS is not computed.
SELECT EXISTS (SELECT 1 / (w - w) FROM s);
----
exists:bool
t

SELECT (SELECT w FROM s WHERE k = 1);
----
ERROR 21000: more than one row returned by a subquery used as an expression

SELECT CASE WHEN k = 2 THEN (SELECT w FROM s WHERE s.k = t.k) END FROM t WHERE v < 3;
----
case:int4
NULL
2

-- An aggregate of outer columns belongs to the outer query.
SELECT k, (SELECT sum(v) + count(*) FROM s) FROM t GROUP BY k;
----
k:int4|?column?:int8
NULL|335
1|285
3|305
5|325
4|315
2|295

SELECT (SELECT max(v)) FROM t;
----
max:int4
60

SELECT k, (SELECT v) FROM t GROUP BY k;
----
ERROR 42803: subquery uses ungrouped column "t.v" from outer query

SELECT v FROM t ORDER BY v LIMIT (SELECT min(w) FROM s) OFFSET (SELECT 1);
----
v:int4
2
3

SELECT (SELECT 1, 2);
----
ERROR 42601: subquery must return only one column

-- A subquery that reads nothing of the outer row runs once, however many partitions there are.
CREATE SEQUENCE q; CREATE TABLE p (k int) PARTITION BY LIST (k); CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1); CREATE TABLE p2 PARTITION OF p DEFAULT; INSERT INTO p VALUES (1), (2), (3);
----
CREATE SEQUENCE
CREATE TABLE
CREATE TABLE
CREATE TABLE
INSERT 0 3

SELECT * FROM p WHERE k = (SELECT nextval('q'));
----
k:int4
1

SELECT * FROM p WHERE k IN (SELECT nextval('q'));
----
k:int4
2

SELECT * FROM (SELECT k FROM p1 UNION ALL SELECT k FROM p2) u WHERE k = (SELECT nextval('q'));
----
k:int4
3

SELECT k, (SELECT nextval('q')) FROM p;
----
k:int4|nextval:int8
1|4
2|4
3|4

SELECT (SELECT nextval('q')) IN (k + 4, k + 5) FROM p1;
----
?column?:bool
t

-- So it can be looked up in an index.
CREATE INDEX ON t (v); SET enable_seqscan = off;
----
CREATE INDEX
SET

SELECT setval('q', 20);
----
setval:int8
20

SELECT v FROM t WHERE v = (SELECT nextval('q'));
----
v:int4
21
