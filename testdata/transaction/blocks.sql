CREATE TABLE t (a int NOT NULL);
----
CREATE TABLE

-- Out of place, these only warn.
COMMIT;
----
WARNING 25P01: there is no transaction in progress
COMMIT

ROLLBACK;
----
WARNING 25P01: there is no transaction in progress
ROLLBACK

BEGIN;
----
BEGIN

BEGIN;
----
WARNING 25001: there is already a transaction in progress
BEGIN

INSERT INTO t VALUES (1);
----
INSERT 0 1

-- A statement does not see its own rows.
INSERT INTO t SELECT a + 1 FROM t;
----
INSERT 0 1

COMMIT;
----
COMMIT

-- After an error only the end of the block is accepted, and COMMIT rolls back.
START TRANSACTION;
----
START TRANSACTION

INSERT INTO t VALUES (3);
----
INSERT 0 1

INSERT INTO t VALUES (NULL);
----
ERROR 23502: null value in column "a" of relation "t" violates not-null constraint

SELECT 1;
----
ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block

COMMIT;
----
ROLLBACK

SELECT * FROM t;
----
a:int4
1
2

-- A syntax error fails the block too.
BEGIN;
----
BEGIN

SELEC 1;
----
ERROR 42601: syntax error at or near "SELEC"

SELECT 1;
----
ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block

ABORT;
----
ROLLBACK

-- Statements sent together are one transaction, unless a COMMIT divides them.
INSERT INTO t VALUES (4); SELECT 1 / 0;
----
INSERT 0 1
ERROR 22012: division by zero

BEGIN; INSERT INTO t VALUES (5); COMMIT; INSERT INTO t VALUES (6); SELECT 1 / 0;
----
BEGIN
INSERT 0 1
COMMIT
INSERT 0 1
ERROR 22012: division by zero

SELECT * FROM t;
----
a:int4
1
2
5

-- Definitions and settings roll back.
BEGIN;
----
BEGIN

DROP TABLE t;
----
DROP TABLE

CREATE TABLE t (other text);
----
CREATE TABLE

SET extra_float_digits = 0;
----
SET

ROLLBACK;
----
ROLLBACK

SELECT * FROM t;
----
a:int4
1
2
5

SHOW extra_float_digits;
----
extra_float_digits:text
1

BEGIN;
----
BEGIN

SET LOCAL extra_float_digits = 2;
----
SET

SHOW extra_float_digits;
----
extra_float_digits:text
2

END;
----
COMMIT

SHOW extra_float_digits;
----
extra_float_digits:text
1

BEGIN READ ONLY;
----
BEGIN

INSERT INTO t VALUES (7);
----
ERROR 25006: cannot execute INSERT in a read-only transaction

ROLLBACK;
----
ROLLBACK

BEGIN;
----
BEGIN

VACUUM t;
----
ERROR 25001: VACUUM cannot run inside a transaction block

ROLLBACK;
----
ROLLBACK

BEGIN;
----
BEGIN

CREATE DATABASE never;
----
ERROR 25001: CREATE DATABASE cannot run inside a transaction block

ROLLBACK;
----
ROLLBACK
