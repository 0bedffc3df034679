CREATE TABLE t (k int PRIMARY KEY, v int);
----
CREATE TABLE

BEGIN; INSERT INTO t VALUES (1, 1); SAVEPOINT a; UPDATE t SET v = 2; SAVEPOINT a; DELETE FROM t; SET LOCAL work_mem = '7MB';
----
BEGIN
INSERT 0 1
SAVEPOINT
UPDATE 1
SAVEPOINT
DELETE 1
SET

ROLLBACK TO a;
----
ROLLBACK

SELECT *, current_setting('work_mem') = '7MB' FROM t;
----
k:int4|v:int4|?column?:bool
1|2|f

-- Releasing the newer of two savepoints with one name uncovers the older.
RELEASE a; ROLLBACK TO a;
----
RELEASE
ROLLBACK

INSERT INTO t VALUES (2, 2), (1, 1);
----
ERROR 23505: duplicate key value violates unique constraint "t_pkey"

SELECT 1;
----
ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block

RELEASE a;
----
ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block

ROLLBACK TO nowhere;
----
ERROR 3B001: savepoint "nowhere" does not exist

ROLLBACK TO a;
----
ROLLBACK

INSERT INTO t VALUES (2, 2);
----
INSERT 0 1

COMMIT;
----
COMMIT

SELECT * FROM t;
----
k:int4|v:int4
1|1
2|2

SAVEPOINT a;
----
ERROR 25P01: SAVEPOINT can only be used in transaction blocks

-- Definitions roll back too.
BEGIN; ALTER TABLE t ADD w int DEFAULT 5; SAVEPOINT a; DROP TABLE t; CREATE TABLE t (other text); ROLLBACK TO a;
----
BEGIN
ALTER TABLE
SAVEPOINT
DROP TABLE
CREATE TABLE
ROLLBACK

SELECT * FROM t;
----
k:int4|v:int4|w:int4
1|1|5
2|2|5

TRUNCATE t; CREATE SCHEMA s; CREATE TABLE s.u AS SELECT 1 AS one; ROLLBACK;
----
TRUNCATE TABLE
CREATE SCHEMA
SELECT 1
ROLLBACK

SELECT * FROM t;
----
k:int4|v:int4
1|1
2|2

SELECT * FROM s.u;
----
ERROR 42P01: relation "s.u" does not exist
