CREATE TABLE t (k int PRIMARY KEY, v int NOT NULL CHECK (v >= 0), note text);
----
CREATE TABLE

INSERT INTO t SELECT n, n, 'n' || n FROM generate_series(1, 3000) n;
----
INSERT 0 3000

-- Every row changes its key, and most their partition, exactly once.
UPDATE t SET k = k + 10000, v = v + 1;
----
UPDATE 3000

BEGIN;
----
BEGIN

UPDATE t SET k = k - 10000, v = v + 1 WHERE k > 10010;
----
UPDATE 2990

UPDATE t SET k = k - 10000, v = v + 1 WHERE k > 10000 RETURNING k, v;
----
k:int4|v:int4
1|3
2|4
3|5
4|6
5|7
6|8
7|9
8|10
9|11
10|12

SELECT count(*), sum(k), sum(v) FROM t;
----
count:int8|sum:int8|sum:int8
3000|4501500|4507500

COMMIT;
----
COMMIT

DELETE FROM t WHERE k > 12;
----
DELETE 2988

-- The table's own constraints hold for a change that a shard makes by itself.
UPDATE t SET v = v - 10;
----
ERROR 23514: new row for relation "t" violates check constraint "t_v_check"

UPDATE t SET v = nullif(v, 5);
----
ERROR 23502: null value in column "v" of relation "t" violates not-null constraint

UPDATE t SET note = upper(note) WHERE note < 'n2' RETURNING *;
----
k:int4|v:int4|note:text
11|13|N11
12|14|N12
1|3|N1
10|12|N10

UPDATE t SET v = v WHERE k < 5;
----
UPDATE 4

-- A row that a join yields twice is changed once.
UPDATE t SET v = v + 100 FROM (VALUES (1), (1), (2), (3), (3)) d (k) WHERE t.k = d.k RETURNING t.k, v;
----
k:int4|v:int4
1|103
2|104
3|105

UPDATE t SET v = (SELECT max(v) FROM t) + 1 WHERE k < 7;
----
UPDATE 6

DELETE FROM t USING t AS u WHERE t.k = u.k + 10 RETURNING t.k;
----
k:int4
11
12

-- No part of a statement sees what another writes, in a transaction that has written before too.
BEGIN;
----
BEGIN

UPDATE t SET note = 'x';
----
UPDATE 10

WITH up AS (UPDATE t SET v = 0 WHERE k > 5 RETURNING k) SELECT count(*), (SELECT sum(v) FROM t) FROM up;
----
count:int8|sum:int8
5|678

WITH gone AS (DELETE FROM t WHERE k > 7 RETURNING k) SELECT k, (SELECT v FROM t WHERE t.k = gone.k) FROM gone;
----
k:int4|v:int4
8|0
9|0
10|0

WITH made AS (INSERT INTO t SELECT n, 1 FROM generate_series(5, 12) n ON CONFLICT DO NOTHING RETURNING k) SELECT k, 'new' FROM made UNION ALL SELECT k, 'old' FROM t WHERE k > 4;
----
k:int4|?column?:text
8|new
9|new
10|new
11|new
12|new
5|old
6|old
7|old

INSERT INTO t SELECT k + 1, v FROM t ON CONFLICT (k) DO UPDATE SET v = t.v + excluded.v RETURNING k, v;
----
k:int4|v:int4
2|212
3|212
4|212
5|212
6|106
7|0
8|1
9|2
10|2
11|2
12|2
13|1

-- Nor does a cursor see later writes.
DECLARE early CURSOR FOR SELECT k, v FROM t ORDER BY k;
----
DECLARE CURSOR

DECLARE late CURSOR FOR SELECT n, (SELECT v FROM t WHERE k = n AND random() < 2) FROM generate_series(1, 4) n;
----
DECLARE CURSOR

FETCH 2 FROM early;
----
k:int4|v:int4
1|106
2|212

SAVEPOINT a;
----
SAVEPOINT

UPDATE t SET v = 7;
----
UPDATE 13

FETCH 2 FROM late;
----
n:int4|v:int4
1|106
2|212

ROLLBACK TO a;
----
ROLLBACK

DELETE FROM t WHERE k > 3;
----
DELETE 10

FETCH 3 FROM early;
----
k:int4|v:int4
3|212
4|212
5|212

FETCH ALL FROM late;
----
n:int4|v:int4
3|212
4|212

CLOSE ALL;
----
CLOSE CURSOR ALL

SAVEPOINT b;
----
SAVEPOINT

TRUNCATE t;
----
TRUNCATE TABLE

SELECT count(*) FROM t;
----
count:int8
0

ROLLBACK TO b;
----
ROLLBACK

COMMIT;
----
COMMIT

SELECT * FROM t;
----
k:int4|v:int4|note:text
1|106|x
2|212|x
3|212|x

INSERT INTO t VALUES (20, 1), (20, 2) ON CONFLICT (k) DO UPDATE SET v = excluded.v;
----
ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time

INSERT INTO t SELECT n % 3 + 1, n FROM generate_series(1, 4) n ON CONFLICT (k) DO UPDATE SET v = excluded.v;
----
ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time

INSERT INTO t SELECT n, n FROM generate_series(1, 6) n ON CONFLICT (k) DO UPDATE SET note = t.note || excluded.v WHERE t.k <> 2 RETURNING *;
----
k:int4|v:int4|note:text
1|106|x1
3|212|x3
4|4|NULL
5|5|NULL
6|6|NULL

MERGE INTO t USING generate_series(3, 9) n ON k = n WHEN MATCHED AND n = 4 THEN DELETE WHEN MATCHED THEN UPDATE SET k = k + 30 WHEN NOT MATCHED THEN INSERT VALUES (n, 0);
----
MERGE 7

SELECT * FROM t;
----
k:int4|v:int4|note:text
2|212|x
1|106|x1
33|212|x3
35|5|NULL
36|6|NULL
7|0|NULL
8|0|NULL
9|0|NULL

-- A limit locks only the rows that it returns.
BEGIN;
----
BEGIN

SELECT k FROM t ORDER BY k LIMIT 2 FOR UPDATE SKIP LOCKED;
----
k:int4
1
2

-- session: other
SELECT k FROM t ORDER BY k LIMIT 3 FOR UPDATE SKIP LOCKED;
----
k:int4
7
8
9

-- session: other
SELECT k FROM t FOR SHARE SKIP LOCKED;
----
k:int4
33
35
36
7
8
9

-- session: other
SELECT k FROM t WHERE k < 3 FOR SHARE NOWAIT;
----
ERROR 55P03: could not obtain lock on row in relation "t"

SAVEPOINT c;
----
SAVEPOINT

SELECT count(*) FROM (SELECT FROM t FOR UPDATE) locked;
----
count:int8
8

-- session: other
SELECT k FROM t FOR UPDATE SKIP LOCKED;
----
k:int4

ROLLBACK TO c;
----
ROLLBACK

-- session: other
DELETE FROM t WHERE k = (SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING k;
----
k:int4
7

-- It sees what others have committed since.
SELECT k FROM t;
----
k:int4
2
1
33
35
36
8
9

COMMIT;
----
COMMIT

-- A statement that fails on one row undoes its work everywhere, and only its own.
BEGIN;
----
BEGIN

UPDATE t SET v = 50;
----
UPDATE 7

SAVEPOINT d;
----
SAVEPOINT

UPDATE t SET k = k + 100, v = 1 + 0 / (k - 9);
----
ERROR 22012: division by zero

ROLLBACK TO d;
----
ROLLBACK

UPDATE t SET v = v + 1 + 0 / (k - 9);
----
ERROR 22012: division by zero

ROLLBACK TO d;
----
ROLLBACK

INSERT INTO t VALUES (40, 1), (41, 1), (42, 1), (9, 1) RETURNING k;
----
ERROR 23505: duplicate key value violates unique constraint "t_pkey"

ROLLBACK TO d;
----
ROLLBACK

COMMIT;
----
COMMIT

SELECT count(*), sum(k), sum(v) FROM t;
----
count:int8|sum:int8|sum:int8
7|124|350
