CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t VALUES (1);
----
CREATE TABLE
INSERT 0 1

BEGIN; INSERT INTO t VALUES (2); DELETE FROM t WHERE k = 1; CREATE TABLE u (a int); PREPARE TRANSACTION 'first';
----
BEGIN
INSERT 0 1
DELETE 1
CREATE TABLE
PREPARE TRANSACTION

SELECT gid, database FROM pg_prepared_xacts;
----
gid:text|database:name
first|golden

-- It keeps its locks, and shows nothing yet.
SELECT * FROM t;
----
k:int4
1

SELECT * FROM t FOR UPDATE NOWAIT;
----
ERROR 55P03: could not obtain lock on row in relation "t"

BEGIN; PREPARE TRANSACTION 'first';
----
BEGIN
ERROR 42710: transaction identifier "first" is already in use

BEGIN; COMMIT PREPARED 'first';
----
BEGIN
ERROR 25001: COMMIT PREPARED cannot run inside a transaction block

ROLLBACK;
----
ROLLBACK

-- session: other
COMMIT PREPARED 'first';
----
COMMIT PREPARED

SELECT * FROM t LEFT JOIN u ON true;
----
k:int4|a:int4
2|NULL

COMMIT PREPARED 'first';
----
ERROR 42704: prepared transaction with identifier "first" does not exist

BEGIN; DROP TABLE t; PREPARE TRANSACTION 'second';
----
BEGIN
DROP TABLE
PREPARE TRANSACTION

ROLLBACK PREPARED 'second';
----
ROLLBACK PREPARED

SELECT * FROM t;
----
k:int4
2

BEGIN; CREATE TEMP TABLE mine (a int); PREPARE TRANSACTION 'third';
----
BEGIN
CREATE TABLE
ERROR 0A000: cannot PREPARE a transaction that has operated on temporary objects

PREPARE TRANSACTION 'nothing';
----
WARNING 25P01: there is no transaction in progress
ROLLBACK

SELECT count(*) FROM pg_prepared_xacts;
----
count:int8
0
