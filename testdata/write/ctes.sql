CREATE TABLE t (k int PRIMARY KEY, v int); CREATE TABLE log (k int, v int); INSERT INTO t SELECT g, g FROM generate_series(1, 6) g;
----
CREATE TABLE
CREATE TABLE
INSERT 0 6

WITH moved AS (DELETE FROM t WHERE k > 4 RETURNING *) INSERT INTO log SELECT * FROM moved;
----
INSERT 0 2

-- The rest of the statement does not see the write.
WITH u AS (UPDATE t SET v = v * 10 RETURNING *) SELECT t.v, u.v FROM t JOIN u USING (k);
----
v:int4|v:int4
1|10
2|20
3|30
4|40

-- A write runs to its end, whether it is read or not.
WITH u AS (UPDATE t SET v = v + 1 RETURNING 1 AS one) SELECT * FROM u LIMIT 1;
----
one:int4
1

WITH i AS (INSERT INTO log VALUES (7, 7)) SELECT 1 WHERE false;
----
?column?:int4

WITH i AS (INSERT INTO log VALUES (8, 8) RETURNING k) SELECT * FROM i LIMIT 0;
----
k:int4

WITH i AS (INSERT INTO log VALUES (9, 9) RETURNING k) DELETE FROM t WHERE false;
----
DELETE 0

WITH u AS (UPDATE t SET v = 0 WHERE k = 20 RETURNING k) INSERT INTO t SELECT 20, 1 WHERE NOT EXISTS (SELECT FROM u) RETURNING *;
----
k:int4|v:int4
20|1

WITH a AS (INSERT INTO t VALUES (21, 1) RETURNING k), b AS (INSERT INTO log SELECT k FROM a RETURNING k) SELECT * FROM a, b;
----
k:int4|k:int4
21|21

WITH a AS (INSERT INTO t VALUES (30, 1)) INSERT INTO t VALUES (30, 2);
----
ERROR 23505: duplicate key value violates unique constraint "t_pkey"

WITH a AS (DELETE FROM t) SELECT * FROM a;
----
ERROR 0A000: WITH query "a" does not have a RETURNING clause

SELECT * FROM (WITH a AS (DELETE FROM t RETURNING k) SELECT * FROM a) s;
----
ERROR 0A000: WITH clause containing a data-modifying statement must be at the top level

SELECT * FROM t;
----
k:int4|v:int4
1|11
2|21
3|31
4|41
20|1
21|1

SELECT * FROM log;
----
k:int4|v:int4
5|5
6|6
7|7
8|8
9|9
21|NULL
