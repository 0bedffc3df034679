CREATE TABLE noted (a int CONSTRAINT positive CHECK (a > 0), b int);
----
CREATE TABLE

COMMENT ON TABLE noted IS 'table';
----
COMMENT

COMMENT ON COLUMN noted.a IS 'first';
----
COMMENT

COMMENT ON COLUMN noted.b IS 'second';
----
COMMENT

COMMENT ON CONSTRAINT positive ON noted IS 'check';
----
COMMENT

-- A comment follows its object, and goes with it.
ALTER TABLE noted RENAME a TO c;
----
ALTER TABLE

ALTER TABLE noted DROP b;
----
ALTER TABLE

SELECT objsubid, description FROM pg_description WHERE objoid = 'noted'::regclass ORDER BY 1;
----
objsubid:int4|description:text
0|table
1|first

SELECT obj_description(oid, 'pg_constraint'), obj_description(oid, 'pg_class') FROM pg_constraint WHERE conname = 'positive';
----
obj_description:text|obj_description:text
check|NULL

CREATE TABLE copied (LIKE noted INCLUDING COMMENTS);
----
CREATE TABLE

CREATE TABLE bare (LIKE noted);
----
CREATE TABLE

SELECT col_description('copied'::regclass, 1), col_description('bare'::regclass, 1), obj_description('copied'::regclass);
----
col_description:text|col_description:text|obj_description:text
first|NULL|NULL

BEGIN;
----
BEGIN

COMMENT ON TABLE noted IS NULL;
----
COMMENT

SELECT obj_description('noted'::regclass);
----
obj_description:text
NULL

ROLLBACK;
----
ROLLBACK

SELECT obj_description('noted'::regclass);
----
obj_description:text
table

CREATE VIEW shown AS SELECT 1 AS one;
----
CREATE VIEW

COMMENT ON VIEW shown IS 'view';
----
COMMENT

CREATE OR REPLACE VIEW shown AS SELECT 2 AS one;
----
CREATE VIEW

SELECT obj_description('shown'::regclass);
----
obj_description:text
view

COMMENT ON VIEW noted IS 'x';
----
ERROR 42809: "noted" is not a view

COMMENT ON COLUMN noted.nope IS 'x';
----
ERROR 42703: column "nope" of relation "noted" does not exist

COMMENT ON COLUMN noted IS 'x';
----
ERROR 42601: column name must be qualified

COMMENT ON CONSTRAINT nope ON noted IS 'x';
----
ERROR 42704: constraint "nope" for table "noted" does not exist

COMMENT ON SCHEMA nope IS 'x';
----
ERROR 3F000: schema "nope" does not exist
