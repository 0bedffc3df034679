CREATE TABLE t (a int); CREATE SEQUENCE q; CREATE TEMP TABLE mine (a int); CREATE TEMP TABLE emptied (a int) ON COMMIT DELETE ROWS;
----
CREATE TABLE
CREATE SEQUENCE
CREATE TABLE
CREATE TABLE

SET default_transaction_read_only = on;
----
SET

INSERT INTO t VALUES (1);
----
ERROR 25006: cannot execute INSERT in a read-only transaction

WITH d AS (DELETE FROM t) SELECT 1;
----
ERROR 25006: cannot execute SELECT in a read-only transaction

SELECT * FROM t FOR SHARE;
----
ERROR 25006: cannot execute SELECT FOR SHARE in a read-only transaction

SELECT nextval('q');
----
ERROR 25006: cannot execute nextval() in a read-only transaction

TRUNCATE t;
----
ERROR 25006: cannot execute TRUNCATE TABLE in a read-only transaction

CREATE TABLE u AS SELECT 1;
----
ERROR 25006: cannot execute CREATE TABLE AS in a read-only transaction

EXPLAIN ANALYZE UPDATE t SET a = 1;
----
ERROR 25006: cannot execute UPDATE in a read-only transaction

-- Temporary tables may be written all the same.
INSERT INTO mine VALUES (1);
----
INSERT 0 1

BEGIN READ WRITE; INSERT INTO t VALUES (1); INSERT INTO emptied VALUES (1); CREATE TEMP TABLE brief ON COMMIT DROP AS SELECT 1 AS a;
----
BEGIN
INSERT 0 1
INSERT 0 1
SELECT 1

SELECT * FROM emptied, brief;
----
a:int4|a:int4
1|1

COMMIT;
----
COMMIT

SELECT * FROM emptied;
----
a:int4

SELECT * FROM brief;
----
ERROR 42P01: relation "brief" does not exist

-- session: other
SELECT * FROM mine;
----
ERROR 42P01: relation "mine" does not exist

SELECT * FROM pg_temp.mine;
----
a:int4
1

DISCARD TEMP;
----
DISCARD TEMP

SELECT * FROM mine;
----
ERROR 42P01: relation "mine" does not exist
