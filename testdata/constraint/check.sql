CREATE TABLE t (a int CHECK (a > 0) CHECK (a < 100), b int, CHECK (a <> b));
----
CREATE TABLE

INSERT INTO t VALUES (0, 1);
----
ERROR 23514: new row for relation "t" violates check constraint "t_a_check"

INSERT INTO t VALUES (100, 1);
----
ERROR 23514: new row for relation "t" violates check constraint "t_a_check1"

INSERT INTO t VALUES (1, 1);
----
ERROR 23514: new row for relation "t" violates check constraint "t_check"

-- An unknown result passes.
INSERT INTO t VALUES (NULL, NULL), (1, -1);
----
INSERT 0 2

UPDATE t SET b = a;
----
ERROR 23514: new row for relation "t" violates check constraint "t_check"

ALTER TABLE t ADD CONSTRAINT positive CHECK (b > 0);
----
ERROR 23514: check constraint "positive" of relation "t" is violated by some row

-- NOT VALID spares the old rows only, even when they are rewritten.
ALTER TABLE t ADD CONSTRAINT positive CHECK (b > 0) NOT VALID;
----
ALTER TABLE

INSERT INTO t VALUES (2, -2);
----
ERROR 23514: new row for relation "t" violates check constraint "positive"

ALTER TABLE t ALTER b TYPE bigint;
----
ALTER TABLE

ALTER TABLE t VALIDATE CONSTRAINT positive;
----
ERROR 23514: check constraint "positive" of relation "t" is violated by some row

DELETE FROM t WHERE b < 0;
----
DELETE 1

ALTER TABLE t VALIDATE CONSTRAINT positive;
----
ALTER TABLE

ALTER TABLE t RENAME CONSTRAINT positive TO t_check;
----
ERROR 42710: constraint "t_check" for relation "t" already exists

ALTER TABLE t RENAME CONSTRAINT positive TO above_zero;
----
ALTER TABLE

INSERT INTO t VALUES (2, -2);
----
ERROR 23514: new row for relation "t" violates check constraint "above_zero"

ALTER TABLE t DROP CONSTRAINT above_zero, DROP CONSTRAINT IF EXISTS positive;
----
NOTICE 00000: constraint "positive" of relation "t" does not exist, skipping
ALTER TABLE

INSERT INTO t VALUES (2, -2);
----
INSERT 0 1

ALTER TABLE t ADD CONSTRAINT t_check CHECK (true);
----
ERROR 42710: constraint "t_check" for relation "t" already exists

ALTER TABLE t ADD CHECK (a);
----
ERROR 42804: argument of CHECK must be type boolean, not type integer

ALTER TABLE t ADD CHECK (a IN (SELECT 1));
----
ERROR 0A000: cannot use subquery in check constraint

ALTER TABLE t ADD CHECK (sum(a) > 0);
----
ERROR 42803: aggregate functions are not allowed in check constraints

CREATE TABLE bad (a int CONSTRAINT c CHECK (a > 0), CONSTRAINT c CHECK (a > 1));
----
ERROR 42710: check constraint "c" already exists

CREATE TABLE g (a int, b int NOT NULL GENERATED ALWAYS AS (a * 2) STORED CHECK (b < 10));
----
CREATE TABLE

INSERT INTO g VALUES (NULL);
----
ERROR 23502: null value in column "b" of relation "g" violates not-null constraint

INSERT INTO g VALUES (5);
----
ERROR 23514: new row for relation "g" violates check constraint "g_b_check"

INSERT INTO g VALUES (1, 2);
----
ERROR 428C9: cannot insert a non-DEFAULT value into column "b"

INSERT INTO g VALUES (1);
----
INSERT 0 1

UPDATE g SET a = 4 RETURNING b;
----
b:int4
8

CREATE TABLE bad (a float GENERATED ALWAYS AS (random()) STORED);
----
ERROR 42P17: generation expression is not immutable

CREATE TABLE bad (a int GENERATED ALWAYS AS (b) STORED, b int GENERATED ALWAYS AS (1) STORED);
----
ERROR 42P17: cannot use generated column "b" in column generation expression
