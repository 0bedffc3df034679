CREATE TABLE sales (region text, amount int);
----
CREATE TABLE

INSERT INTO sales VALUES ('east', 1), ('east', 2), ('west', 5);
----
INSERT 0 3

CREATE MATERIALIZED VIEW totals (region, total) AS SELECT region, sum(amount) FROM sales GROUP BY region;
----
SELECT 2

CREATE MATERIALIZED VIEW IF NOT EXISTS totals AS SELECT 1;
----
NOTICE 42P07: relation "totals" already exists, skipping
CREATE MATERIALIZED VIEW

INSERT INTO sales VALUES ('north', 7);
----
INSERT 0 1

SELECT * FROM totals ORDER BY 1;
----
region:text|total:int8
east|3
west|5

REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
----
ERROR 55000: cannot refresh materialized view "public.totals" concurrently

CREATE UNIQUE INDEX ON totals (region);
----
CREATE INDEX

REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
----
REFRESH MATERIALIZED VIEW

SELECT * FROM totals WHERE region = 'north';
----
region:text|total:int8
north|7

BEGIN;
----
BEGIN

DELETE FROM sales;
----
DELETE 4

REFRESH MATERIALIZED VIEW totals;
----
REFRESH MATERIALIZED VIEW

SELECT count(*) FROM totals;
----
count:int8
0

ROLLBACK;
----
ROLLBACK

SELECT count(*) FROM totals;
----
count:int8
3

INSERT INTO totals VALUES ('south', 1);
----
ERROR 42809: cannot change materialized view "totals"

DELETE FROM totals;
----
ERROR 42809: cannot change materialized view "totals"

TRUNCATE totals;
----
ERROR 42809: "totals" is not a table

SELECT * FROM totals FOR UPDATE;
----
ERROR 42809: cannot lock rows in materialized view "totals"

ALTER TABLE totals ADD COLUMN extra int;
----
ERROR 42809: ALTER action ADD COLUMN cannot be performed on relation "totals"

CREATE TABLE heir () INHERITS (totals);
----
ERROR 42809: inherited relation "totals" is not a table or foreign table

CREATE TABLE refers (region text REFERENCES totals (region));
----
ERROR 42809: referenced relation "totals" is not a table

DROP TABLE totals;
----
ERROR 42809: "totals" is not a table

DROP TABLE sales;
----
ERROR 2BP01: cannot drop table sales because other objects depend on it

ALTER TABLE sales DROP COLUMN amount;
----
ERROR 2BP01: cannot drop column amount of table sales because other objects depend on it

REFRESH MATERIALIZED VIEW sales;
----
ERROR 0A000: "sales" is not a materialized view

REFRESH MATERIALIZED VIEW totals WITH NO DATA;
----
REFRESH MATERIALIZED VIEW

SELECT * FROM totals;
----
ERROR 55000: materialized view "totals" has not been populated

CREATE VIEW shown AS SELECT total FROM totals;
----
CREATE VIEW

CREATE MATERIALIZED VIEW best AS SELECT max(total) FROM shown WITH NO DATA;
----
CREATE MATERIALIZED VIEW

CREATE INDEX ON best (max);
----
CREATE INDEX

REFRESH MATERIALIZED VIEW best;
----
ERROR 55000: materialized view "totals" has not been populated

SELECT matviewname, hasindexes, ispopulated FROM pg_matviews ORDER BY 1;
----
matviewname:name|hasindexes:bool|ispopulated:bool
best|t|f
totals|t|f

ALTER TABLE sales RENAME COLUMN amount TO price;
----
ALTER TABLE

ALTER MATERIALIZED VIEW totals RENAME COLUMN total TO sum;
----
ALTER MATERIALIZED VIEW

ALTER MATERIALIZED VIEW totals RENAME TO sums;
----
ALTER MATERIALIZED VIEW

COMMENT ON MATERIALIZED VIEW sums IS 'by region';
----
COMMENT

REFRESH MATERIALIZED VIEW sums;
----
REFRESH MATERIALIZED VIEW

REFRESH MATERIALIZED VIEW best;
----
REFRESH MATERIALIZED VIEW

SELECT * FROM best;
----
max:int8
7

DROP MATERIALIZED VIEW best;
----
DROP MATERIALIZED VIEW

DROP VIEW shown;
----
DROP VIEW

DROP TABLE sales CASCADE;
----
NOTICE 00000: drop cascades to materialized view sums
DROP TABLE

-- Definitions that change no answer are kept for dumps.
SET client_min_messages = warning;
----
SET

CREATE UNLOGGED TABLE notes (id int, tags text[], body jsonb, code text COLLATE "C");
----
CREATE TABLE

INSERT INTO notes VALUES (1, '{a,b}', '{"k": 1}', 'x');
----
INSERT 0 1

ALTER TABLE notes ALTER id TYPE bigint;
----
ALTER TABLE

SELECT id FROM notes WHERE id = 1 AND tags @> '{a}' AND body @> '{"k": 1}';
----
id:int8
1

SELECT relpersistence, attcollation FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relname = 'notes' AND attname = 'code';
----
relpersistence:char|attcollation:oid
u|950

ALTER TABLE notes SET LOGGED;
----
ALTER TABLE

SELECT relpersistence FROM pg_class WHERE relname = 'notes';
----
relpersistence:char
p

ALTER TABLE notes ADD PRIMARY KEY (id), REPLICA IDENTITY FULL, CLUSTER ON notes_pkey;
----
ALTER TABLE

SELECT relreplident, indexrelid::regclass FROM pg_class c JOIN pg_index ON indrelid = c.oid WHERE relname = 'notes' AND indisclustered;
----
relreplident:char|indexrelid:regclass
f|notes_pkey
