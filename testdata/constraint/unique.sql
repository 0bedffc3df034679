CREATE TABLE t (a int, b int, c int);
----
CREATE TABLE

INSERT INTO t VALUES (1, 1, NULL), (2, 1, NULL), (NULL, 2, 3);
----
INSERT 0 3

ALTER TABLE t ADD PRIMARY KEY (b);
----
ERROR 23505: could not create unique index "t_pkey"

ALTER TABLE t ADD PRIMARY KEY (a);
----
ERROR 23502: column "a" of relation "t" contains null values

ALTER TABLE t ADD UNIQUE NULLS NOT DISTINCT (c);
----
ERROR 23505: could not create unique index "t_c_key"

ALTER TABLE t ADD UNIQUE (b, c);
----
ALTER TABLE

INSERT INTO t VALUES (3, 2, 3);
----
ERROR 23505: duplicate key value violates unique constraint "t_b_c_key"

DELETE FROM t WHERE a IS NULL;
----
DELETE 1

CREATE INDEX plain ON t (a);
----
CREATE INDEX

ALTER TABLE t ADD PRIMARY KEY USING INDEX plain;
----
ERROR 42809: "plain" is not a unique index

CREATE UNIQUE INDEX ready ON t (a);
----
CREATE INDEX

ALTER TABLE t ADD CONSTRAINT pk PRIMARY KEY USING INDEX ready;
----
NOTICE 00000: ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "ready" to "pk"
ALTER TABLE

INSERT INTO t VALUES (1);
----
ERROR 23505: duplicate key value violates unique constraint "pk"

INSERT INTO t VALUES (NULL);
----
ERROR 23502: null value in column "a" of relation "t" violates not-null constraint

ALTER TABLE t ADD PRIMARY KEY (a, b);
----
ERROR 42P16: multiple primary keys for table "t" are not allowed

-- A key and its index have one name.
ALTER INDEX pk RENAME TO pk2;
----
ALTER INDEX

ALTER TABLE t RENAME CONSTRAINT pk2 TO pk3;
----
ALTER TABLE

DROP INDEX pk3;
----
ERROR 2BP01: cannot drop index pk3 because constraint pk3 on table t requires it

ALTER TABLE t DROP CONSTRAINT pk3;
----
ALTER TABLE

INSERT INTO t VALUES (1);
----
INSERT 0 1

INSERT INTO t VALUES (NULL);
----
ERROR 23502: null value in column "a" of relation "t" violates not-null constraint

-- A deferrable key is checked when the statement ends, or the transaction.
CREATE TABLE d (a int UNIQUE DEFERRABLE, b int UNIQUE INITIALLY DEFERRED);
----
CREATE TABLE

INSERT INTO d VALUES (1, 1), (2, 2);
----
INSERT 0 2

UPDATE d SET a = a + 1;
----
UPDATE 2

UPDATE d SET a = 0;
----
ERROR 23505: duplicate key value violates unique constraint "d_a_key"

BEGIN;
----
BEGIN

UPDATE d SET b = 2 WHERE a = 2;
----
UPDATE 1

UPDATE d SET b = 1 WHERE a = 3;
----
UPDATE 1

COMMIT;
----
COMMIT

BEGIN;
----
BEGIN

UPDATE d SET b = 0;
----
UPDATE 2

COMMIT;
----
ERROR 23505: duplicate key value violates unique constraint "d_b_key"

SELECT * FROM d ORDER BY a;
----
a:int4|b:int4
2|2
3|1

CREATE TABLE p (a int PRIMARY KEY) PARTITION BY HASH (a);
----
CREATE TABLE

CREATE TABLE p0 PARTITION OF p FOR VALUES WITH (MODULUS 1, REMAINDER 0);
----
CREATE TABLE

INSERT INTO p VALUES (1), (1);
----
ERROR 23505: duplicate key value violates unique constraint "p0_pkey"

ALTER TABLE p0 DROP CONSTRAINT p0_pkey;
----
ERROR 42P16: cannot drop inherited constraint "p0_pkey" of relation "p0"

ALTER TABLE p DROP CONSTRAINT p_pkey;
----
ALTER TABLE

INSERT INTO p VALUES (1), (1);
----
INSERT 0 2
