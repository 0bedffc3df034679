CREATE TABLE t (a int PRIMARY KEY, b text);
----
CREATE TABLE

INSERT INTO t VALUES (1, '10'), (2, NULL);
----
INSERT 0 2

-- Old rows keep the default that the column had when it was added.
ALTER TABLE t ADD c int DEFAULT 5, ADD d text;
----
ALTER TABLE

ALTER TABLE t ALTER c SET DEFAULT 6;
----
ALTER TABLE

INSERT INTO t (a) VALUES (3);
----
INSERT 0 1

SELECT * FROM t ORDER BY a;
----
a:int4|b:text|c:int4|d:text
1|10|5|NULL
2|NULL|5|NULL
3|NULL|6|NULL

ALTER TABLE t ADD c int;
----
ERROR 42701: column "c" of relation "t" already exists

ALTER TABLE t ADD IF NOT EXISTS c int;
----
NOTICE 42701: column "c" of relation "t" already exists, skipping
ALTER TABLE

ALTER TABLE t ADD e int NOT NULL;
----
ERROR 23502: column "e" of relation "t" contains null values

ALTER TABLE t ADD e int DEFAULT 0 CHECK (e > 0);
----
ERROR 23514: check constraint "t_e_check" of relation "t" is violated by some row

ALTER TABLE t ADD e int DEFAULT 0 UNIQUE;
----
ERROR 23505: could not create unique index "t_e_key"

ALTER TABLE t ADD e serial UNIQUE, ADD f int GENERATED ALWAYS AS (a * c) STORED;
----
ALTER TABLE

-- local
SELECT * FROM t ORDER BY a;
----
a:int4|b:text|c:int4|d:text|e:int4|f:int4
1|10|5|NULL|1|5
2|NULL|5|NULL|2|10
3|NULL|6|NULL|3|18

ALTER TABLE t DROP c;
----
ERROR 2BP01: cannot drop column c of table t because other objects depend on it

ALTER TABLE t ALTER c TYPE bigint;
----
ERROR 0A000: cannot alter type of a column used by a generated column

ALTER TABLE t ALTER f DROP EXPRESSION;
----
ALTER TABLE

-- A column that returns under a dropped one's name has none of its values.
ALTER TABLE t ADD c text, DROP c, DROP e, DROP IF EXISTS z;
----
NOTICE 00000: column "z" of relation "t" does not exist, skipping
ALTER TABLE

SELECT * FROM t ORDER BY a;
----
a:int4|b:text|d:text|f:int4|c:text
1|10|NULL|5|NULL
2|NULL|NULL|10|NULL
3|NULL|NULL|18|NULL

ALTER TABLE t ALTER b SET NOT NULL;
----
ERROR 23502: column "b" of relation "t" contains null values

ALTER TABLE t ALTER a DROP NOT NULL;
----
ERROR 42P16: column "a" is in a primary key

ALTER TABLE t ALTER z SET NOT NULL;
----
ERROR 42703: column "z" of relation "t" does not exist

ALTER TABLE t DROP xmin;
----
ERROR 0A000: cannot drop system column "xmin"

ALTER TABLE t ALTER b TYPE int;
----
ERROR 42804: column "b" cannot be cast automatically to type integer

ALTER TABLE t ALTER b TYPE int USING b || 'x';
----
ERROR 42804: result of USING clause for column "b" cannot be cast automatically to type integer

ALTER TABLE t ALTER b TYPE varchar(1);
----
ERROR 22001: value too long for type character varying(1)

ALTER TABLE t ALTER a TYPE int USING 0;
----
ERROR 23505: could not create unique index "t_pkey"

-- Each USING sees the row as it was.
ALTER TABLE t ALTER b TYPE int USING f, ALTER f TYPE text USING b;
----
ALTER TABLE

SELECT * FROM t ORDER BY a;
----
a:int4|b:int4|d:text|f:text|c:text
1|5|NULL|10|NULL
2|10|NULL|NULL|NULL
3|18|NULL|NULL|NULL

-- Checks, indexes and defaults follow a change of type.
ALTER TABLE t ADD CHECK (b < 100), ALTER b SET DEFAULT 1;
----
ALTER TABLE

CREATE UNIQUE INDEX ON t ((b + 1));
----
CREATE INDEX

ALTER TABLE t ALTER b TYPE numeric USING b * 10;
----
ERROR 23514: check constraint "t_b_check" of relation "t" is violated by some row

ALTER TABLE t ALTER b TYPE boolean USING b > 0;
----
ERROR 42804: default for column "b" cannot be cast automatically to type boolean

ALTER TABLE t ALTER b TYPE numeric USING b / 2.0;
----
ALTER TABLE

INSERT INTO t (a, b) VALUES (4, 2.5);
----
ERROR 23505: duplicate key value violates unique constraint "t_expr_idx"

INSERT INTO t (a, b) VALUES (4, 99.9), (5, DEFAULT) RETURNING b;
----
b:numeric
99.9
1

ALTER TABLE t RENAME b TO a;
----
ERROR 42701: column "a" of relation "t" already exists

ALTER TABLE t RENAME z TO y;
----
ERROR 42703: column "z" does not exist

ALTER TABLE t RENAME b TO amount;
----
ALTER TABLE

INSERT INTO t (a, amount) VALUES (6, 100);
----
ERROR 23514: new row for relation "t" violates check constraint "t_b_check"

ALTER TABLE t DROP amount;
----
ALTER TABLE

ALTER TABLE t DROP CONSTRAINT t_b_check;
----
ERROR 42704: constraint "t_b_check" of relation "t" does not exist

BEGIN;
----
BEGIN

ALTER TABLE t ALTER a TYPE text, DROP d;
----
ALTER TABLE

ROLLBACK;
----
ROLLBACK

SELECT * FROM t WHERE a = 1;
----
a:int4|d:text|f:text|c:text
1|NULL|10|NULL

ALTER TABLE t SET (fillfactor = 50), OWNER TO CURRENT_USER;
----
ALTER TABLE

ALTER TABLE t OWNER TO nobody;
----
ERROR 42704: role "nobody" does not exist

ALTER TABLE IF EXISTS absent ADD a int;
----
NOTICE 00000: relation "absent" does not exist, skipping
ALTER TABLE

CREATE SCHEMA s;
----
CREATE SCHEMA

ALTER TABLE t ADD n serial;
----
ALTER TABLE

ALTER TABLE t SET SCHEMA s;
----
ALTER TABLE

ALTER TABLE s.t RENAME TO t_pkey;
----
ERROR 42P07: relation "t_pkey" already exists

SELECT nextval('s.t_n_seq');
----
nextval:int8
6

ALTER SEQUENCE s.t_n_seq SET SCHEMA public;
----
ERROR 0A000: cannot move an owned sequence into another schema

-- USING may read a column that the same statement drops.
CREATE TABLE merged (a int, b int);
----
CREATE TABLE

INSERT INTO merged VALUES (1, 2);
----
INSERT 0 1

ALTER TABLE merged DROP b, ALTER a TYPE text USING a || '/' || b;
----
ALTER TABLE

SELECT * FROM merged;
----
a:text
1/2

ALTER TABLE merged DROP a, ALTER a TYPE varchar;
----
ERROR 42703: column "a" of relation "merged" does not exist

ALTER TABLE merged SET UNLOGGED;
----
ALTER TABLE
