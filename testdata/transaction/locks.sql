CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t SELECT g, 0 FROM generate_series(1, 4) g;
----
CREATE TABLE
INSERT 0 4

-- Only the rows that are returned are locked.
BEGIN; SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE; SELECT k FROM t WHERE k = 2 FOR KEY SHARE;
----
BEGIN
k:int4
1
k:int4
2

-- session: other
SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED;
----
k:int4
3

-- session: other
SELECT k FROM t FOR NO KEY UPDATE SKIP LOCKED;
----
k:int4
2
3
4

-- session: other
SELECT k FROM t FOR SHARE NOWAIT;
----
ERROR 55P03: could not obtain lock on row in relation "t"

-- session: other
UPDATE t SET v = 1 WHERE k = (SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING k;
----
k:int4
3

-- session: other
WITH job AS (SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED) UPDATE t SET v = 2 FROM job WHERE t.k = job.k RETURNING t.k;
----
k:int4
3

-- session: other
SET lock_timeout = '20ms';
----
SET

-- session: other
DELETE FROM t WHERE k = 2;
----
ERROR 55P03: canceling statement due to lock timeout

-- session: other
RESET lock_timeout;
----
RESET

-- session: other
BEGIN; LOCK t IN EXCLUSIVE MODE NOWAIT;
----
BEGIN
ERROR 55P03: could not obtain lock on relation "t"

-- session: other
ROLLBACK;
----
ROLLBACK

-- Rolling back to a savepoint gives up the locks taken since.
SAVEPOINT a; LOCK t; ROLLBACK TO a;
----
SAVEPOINT
LOCK TABLE
ROLLBACK

-- session: other
SELECT count(*) FROM t;
----
count:int8
4

COMMIT;
----
COMMIT

SELECT count(*) FROM t FOR UPDATE;
----
ERROR 0A000: FOR UPDATE is not allowed with aggregate functions

-- A session's advisory lock is counted, and outlasts a rollback.
BEGIN; SELECT pg_advisory_lock(1), pg_advisory_lock(1), pg_advisory_xact_lock(2), pg_advisory_lock_shared(0, 3); ROLLBACK;
----
BEGIN
pg_advisory_lock:void|pg_advisory_lock:void|pg_advisory_xact_lock:void|pg_advisory_lock_shared:void
""|""|""|""
ROLLBACK

SELECT pg_advisory_unlock(1), pg_advisory_unlock(2);
----
WARNING 01000: you don't own a lock of type ExclusiveLock
pg_advisory_unlock:bool|pg_advisory_unlock:bool
t|f

-- session: other
SELECT pg_try_advisory_lock(1), pg_try_advisory_lock(2), pg_try_advisory_lock_shared(0, 3), pg_try_advisory_lock(0, 3), pg_try_advisory_lock(3);
----
pg_try_advisory_lock:bool|pg_try_advisory_lock:bool|pg_try_advisory_lock_shared:bool|pg_try_advisory_lock:bool|pg_try_advisory_lock:bool
f|t|t|f|t

SELECT pg_advisory_unlock_all();
----
pg_advisory_unlock_all:void
""

-- session: other
SELECT pg_try_advisory_xact_lock(1);
----
pg_try_advisory_xact_lock:bool
t

SET statement_timeout = '200ms';
----
SET

SELECT pg_advisory_lock(2);
----
ERROR 57014: canceling statement due to statement timeout

WITH RECURSIVE endless (n) AS (SELECT 1 UNION ALL SELECT n FROM endless) SELECT n FROM endless WHERE n = 0;
----
ERROR 57014: canceling statement due to statement timeout
