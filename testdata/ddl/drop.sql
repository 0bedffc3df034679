CREATE TABLE parent (id serial PRIMARY KEY, note text);
----
CREATE TABLE

CREATE TABLE child (id int REFERENCES parent);
----
CREATE TABLE

CREATE VIEW notes AS SELECT note FROM parent;
----
CREATE VIEW

CREATE VIEW more_notes AS SELECT * FROM notes;
----
CREATE VIEW

DROP TABLE parent;
----
ERROR 2BP01: cannot drop table parent because other objects depend on it

DROP TABLE parent, child;
----
ERROR 2BP01: cannot drop desired object(s) because other objects depend on them

DROP TABLE notes;
----
ERROR 42809: "notes" is not a table

DROP VIEW parent;
----
ERROR 42809: "parent" is not a view

DROP INDEX parent_pkey;
----
ERROR 2BP01: cannot drop index parent_pkey because constraint parent_pkey on table parent requires it

DROP SEQUENCE parent_id_seq;
----
ERROR 2BP01: cannot drop sequence parent_id_seq because other objects depend on it

DROP TABLE IF EXISTS absent, nowhere.absent;
----
NOTICE 00000: table "absent" does not exist, skipping
NOTICE 00000: schema "nowhere" does not exist, skipping
DROP TABLE

DROP INDEX absent;
----
ERROR 42704: index "absent" does not exist

DROP SEQUENCE absent;
----
ERROR 42P01: sequence "absent" does not exist

DROP VIEW notes CASCADE;
----
NOTICE 00000: drop cascades to view more_notes
DROP VIEW

-- CASCADE takes a foreign key, and not its table.
DROP TABLE parent CASCADE;
----
NOTICE 00000: drop cascades to constraint child_id_fkey on table child
DROP TABLE

INSERT INTO child VALUES (1);
----
INSERT 0 1

SELECT nextval('parent_id_seq');
----
ERROR 42P01: relation "parent_id_seq" does not exist

-- It takes a default, and not its column.
CREATE SEQUENCE shared;
----
CREATE SEQUENCE

CREATE TABLE counted (n int DEFAULT nextval('shared'));
----
CREATE TABLE

DROP SEQUENCE shared CASCADE;
----
NOTICE 00000: drop cascades to default value for column n of table counted
DROP SEQUENCE

INSERT INTO counted DEFAULT VALUES RETURNING n;
----
n:int4
NULL

CREATE SCHEMA s;
----
CREATE SCHEMA

CREATE SCHEMA s;
----
ERROR 42P06: schema "s" already exists

CREATE SCHEMA IF NOT EXISTS s;
----
NOTICE 42P06: schema "s" already exists, skipping
CREATE SCHEMA

CREATE SCHEMA pg_mine;
----
ERROR 42939: unacceptable schema name "pg_mine"

CREATE TABLE s.a (id serial PRIMARY KEY);
----
CREATE TABLE

CREATE VIEW outside AS SELECT * FROM s.a;
----
CREATE VIEW

ALTER SCHEMA s RENAME TO s2;
----
ALTER SCHEMA

INSERT INTO s2.a DEFAULT VALUES;
----
INSERT 0 1

SELECT * FROM outside;
----
id:int4
1

DROP SCHEMA s2;
----
ERROR 2BP01: cannot drop schema s2 because other objects depend on it

DROP SCHEMA s2 CASCADE;
----
NOTICE 00000: drop cascades to 2 other objects
DROP SCHEMA

SELECT * FROM outside;
----
ERROR 42P01: relation "outside" does not exist

DROP SCHEMA IF EXISTS s2;
----
NOTICE 00000: schema "s2" does not exist, skipping
DROP SCHEMA

DROP DATABASE golden;
----
ERROR 55006: cannot drop the currently open database

DROP DATABASE IF EXISTS absent;
----
NOTICE 00000: database "absent" does not exist, skipping
DROP DATABASE

CREATE DATABASE golden;
----
ERROR 42P04: database "golden" already exists

BEGIN;
----
BEGIN

CREATE DATABASE inside;
----
ERROR 25001: CREATE DATABASE cannot run inside a transaction block

ROLLBACK;
----
ROLLBACK

-- The elements of a schema see each other, and sequences come first wherever they are written.
CREATE SCHEMA filled CREATE TABLE a (id int PRIMARY KEY DEFAULT nextval('n')) CREATE TABLE b (id int REFERENCES a) CREATE SEQUENCE n;
----
CREATE SCHEMA

INSERT INTO filled.a DEFAULT VALUES RETURNING id;
----
id:int4
1

DROP SCHEMA filled CASCADE;
----
NOTICE 00000: drop cascades to 3 other objects
DROP SCHEMA

CREATE SCHEMA filled CREATE TABLE public.a (id int);
----
ERROR 42P15: CREATE specifies a schema (public) different from the one being created (filled)
