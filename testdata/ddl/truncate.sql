CREATE TABLE a (id serial PRIMARY KEY);
----
CREATE TABLE

CREATE TABLE b (id int PRIMARY KEY REFERENCES a);
----
CREATE TABLE

CREATE TABLE c (id int REFERENCES b);
----
CREATE TABLE

INSERT INTO a VALUES (DEFAULT), (DEFAULT);
----
INSERT 0 2

INSERT INTO b VALUES (1);
----
INSERT 0 1

TRUNCATE a;
----
ERROR 0A000: cannot truncate a table referenced in a foreign key constraint

TRUNCATE a, b;
----
ERROR 0A000: cannot truncate a table referenced in a foreign key constraint

-- Both the rows and the sequence come back after a rollback.
BEGIN;
----
BEGIN

TRUNCATE a RESTART IDENTITY CASCADE;
----
NOTICE 00000: truncate cascades to table "b"
NOTICE 00000: truncate cascades to table "c"
TRUNCATE TABLE

INSERT INTO a DEFAULT VALUES RETURNING id;
----
id:int4
1

ROLLBACK;
----
ROLLBACK

INSERT INTO a DEFAULT VALUES RETURNING id;
----
id:int4
3

SELECT count(*) FROM b;
----
count:int8
1

TRUNCATE c, b, a;
----
TRUNCATE TABLE

INSERT INTO a VALUES (1), (DEFAULT) RETURNING id;
----
id:int4
1
4

TRUNCATE a_id_seq;
----
ERROR 42809: "a_id_seq" is not a table

LOCK TABLE a;
----
ERROR 25P01: LOCK TABLE can only be used in transaction blocks

BEGIN;
----
BEGIN

LOCK TABLE a IN SHARE MODE;
----
LOCK TABLE

-- session: other
BEGIN;
----
BEGIN

-- session: other
LOCK TABLE a IN ROW SHARE MODE NOWAIT;
----
LOCK TABLE

-- session: other
LOCK TABLE a IN ROW EXCLUSIVE MODE NOWAIT;
----
ERROR 55P03: could not obtain lock on relation "a"

-- session: other
ROLLBACK;
----
ROLLBACK

LOCK TABLE a_id_seq;
----
ERROR 42809: cannot lock relation "a_id_seq"

ROLLBACK;
----
ROLLBACK
