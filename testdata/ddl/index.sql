CREATE TABLE t (a int, b text, c timestamptz);
----
CREATE TABLE

INSERT INTO t VALUES (1, 'x'), (1, 'X'), (NULL, 'y'), (NULL, 'z');
----
INSERT 0 4

CREATE UNIQUE INDEX ON t (a);
----
ERROR 23505: could not create unique index "t_a_idx"

CREATE UNIQUE INDEX ON t (lower(b));
----
ERROR 23505: could not create unique index "t_lower_idx"

CREATE UNIQUE INDEX ON t (a) NULLS NOT DISTINCT WHERE b > 'x';
----
ERROR 23505: could not create unique index "t_a_idx"

CREATE UNIQUE INDEX ON t (a) WHERE b >= 'x';
----
CREATE INDEX

INSERT INTO t VALUES (1, 'A');
----
INSERT 0 1

INSERT INTO t VALUES (1, 'y');
----
ERROR 23505: duplicate key value violates unique constraint "t_a_idx"

CREATE INDEX ON t (a DESC NULLS LAST);
----
CREATE INDEX

CREATE INDEX ON t ((a + 1), (a + 2), b text_pattern_ops) INCLUDE (c);
----
CREATE INDEX

CREATE INDEX CONCURRENTLY ON t USING hash (b);
----
CREATE INDEX

SELECT b FROM t WHERE a + 1 = 2 ORDER BY b;
----
b:text
A
X
x

DROP INDEX t_a_idx1, t_expr_expr1_b_c_idx, t_b_idx;
----
DROP INDEX

CREATE INDEX t_a_idx ON t (b);
----
ERROR 42P07: relation "t_a_idx" already exists

CREATE INDEX IF NOT EXISTS t_a_idx ON t (b);
----
NOTICE 42P07: relation "t_a_idx" already exists, skipping
CREATE INDEX

ALTER INDEX t_a_idx RENAME TO renamed;
----
ALTER INDEX

INSERT INTO t VALUES (1, 'y');
----
ERROR 23505: duplicate key value violates unique constraint "renamed"

DROP INDEX CONCURRENTLY renamed;
----
DROP INDEX

INSERT INTO t VALUES (1, 'y');
----
INSERT 0 1

CREATE INDEX ON t (z);
----
ERROR 42703: column "z" does not exist

CREATE INDEX ON t ((c::date));
----
ERROR 42P17: functions in index expression must be marked IMMUTABLE

CREATE INDEX ON t (a) WHERE random() < 0.5;
----
ERROR 42P17: functions in index predicate must be marked IMMUTABLE

CREATE INDEX ON t (a) WHERE a;
----
ERROR 42804: argument of WHERE must be type boolean, not type integer

CREATE INDEX ON t (a text_ops);
----
ERROR 42804: operator class "text_ops" does not accept data type integer

CREATE INDEX ON t (a nosuch_ops);
----
ERROR 42704: operator class "nosuch_ops" does not exist for access method "btree"

CREATE INDEX ON t USING nosuch (a);
----
ERROR 42704: access method "nosuch" does not exist

CREATE UNIQUE INDEX ON t USING hash (a);
----
ERROR 0A000: access method "hash" does not support unique indexes

CREATE INDEX ON t (a) INCLUDE ((a + 1));
----
ERROR 0A000: expressions are not supported in included columns

BEGIN;
----
BEGIN

CREATE INDEX CONCURRENTLY ON t (a);
----
ERROR 25001: CREATE INDEX CONCURRENTLY cannot run inside a transaction block

ROLLBACK;
----
ROLLBACK
