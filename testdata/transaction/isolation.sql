CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0), (2, 0);
----
CREATE TABLE
INSERT 0 2

-- The snapshot is taken by the first query, not by BEGIN.
BEGIN ISOLATION LEVEL REPEATABLE READ;
----
BEGIN

-- session: other
UPDATE t SET v = 1;
----
UPDATE 2

SELECT sum(v) FROM t;
----
sum:int8
2

-- session: other
UPDATE t SET v = 2 WHERE k = 1; INSERT INTO t VALUES (3, 0);
----
UPDATE 1
INSERT 0 1

SELECT * FROM t;
----
k:int4|v:int4
1|1
2|1

UPDATE t SET v = 5 WHERE k = 2;
----
UPDATE 1

SAVEPOINT a;
----
SAVEPOINT

INSERT INTO t VALUES (3, 0) ON CONFLICT DO NOTHING;
----
ERROR 40001: could not serialize access due to concurrent update

ROLLBACK TO a;
----
ROLLBACK

UPDATE t SET v = 5 WHERE k = 1;
----
ERROR 40001: could not serialize access due to concurrent update

ROLLBACK;
----
ROLLBACK

BEGIN;
----
BEGIN

SELECT sum(v) FROM t;
----
sum:int8
3

-- session: other
DELETE FROM t WHERE k = 1;
----
DELETE 1

SELECT sum(v) FROM t;
----
sum:int8
1

COMMIT;
----
COMMIT

-- Write skew: each changes a row that the other has read.
BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT sum(v) FROM t;
----
BEGIN
sum:int8
1

-- session: other
BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT sum(v) FROM t; UPDATE t SET v = 10 WHERE k = 2;
----
BEGIN
sum:int8
1
UPDATE 1

UPDATE t SET v = 10 WHERE k = 3;
----
UPDATE 1

COMMIT;
----
COMMIT

-- session: other
COMMIT;
----
ERROR 40001: could not serialize access due to read/write dependencies among transactions

SELECT * FROM t;
----
k:int4|v:int4
2|1
3|10
