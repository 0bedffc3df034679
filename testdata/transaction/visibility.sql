CREATE TABLE t (a int);
----
CREATE TABLE

BEGIN;
----
BEGIN

INSERT INTO t VALUES (0);
----
INSERT 0 1

-- Enough rows to fill pages of their own.
INSERT INTO t SELECT generate_series FROM generate_series(1, 5000);
----
INSERT 0 5000

CREATE TABLE hidden (a int);
----
CREATE TABLE

-- Nothing shows before the commit.
-- session: reader
SELECT count(*) FROM t;
----
count:int8
0

-- session: reader
SELECT * FROM hidden;
----
ERROR 42P01: relation "hidden" does not exist

-- session: frozen
BEGIN ISOLATION LEVEL REPEATABLE READ;
----
BEGIN

-- session: frozen
SELECT count(*) FROM t;
----
count:int8
0

-- session: late
BEGIN ISOLATION LEVEL REPEATABLE READ;
----
BEGIN

-- session: reader
BEGIN;
----
BEGIN

COMMIT;
----
COMMIT

-- READ COMMITTED takes a snapshot for each statement.
-- session: reader
SELECT count(*) FROM t;
----
count:int8
5001

-- REPEATABLE READ keeps the snapshot of its first query, not of its BEGIN.
-- session: frozen
SELECT count(*) FROM t;
----
count:int8
0

-- session: late
SELECT count(*) FROM t;
----
count:int8
5001

-- session: late
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
----
ERROR 25001: SET TRANSACTION ISOLATION LEVEL must be called before any query

-- Vacuum must not disturb an open snapshot.
VACUUM t;
----
VACUUM

-- session: frozen
SELECT count(*) FROM t;
----
count:int8
0
