CREATE TABLE t (a int, b text, c int);
----
CREATE TABLE

INSERT INTO t VALUES (1, 'one', 0);
----
INSERT 0 1

CREATE VIEW v (x) AS SELECT a, b FROM t;
----
CREATE VIEW

CREATE VIEW v AS SELECT 1;
----
ERROR 42P07: relation "v" already exists

CREATE VIEW wide (x, y) AS SELECT 1;
----
ERROR 42601: CREATE VIEW specifies more column names than columns

CREATE OR REPLACE VIEW t AS SELECT 1;
----
ERROR 42809: "t" is not a view

CREATE OR REPLACE VIEW v (x) AS SELECT a FROM t;
----
ERROR 42P16: cannot drop columns from view

CREATE OR REPLACE VIEW v AS SELECT a, b FROM t;
----
ERROR 42P16: cannot change name of view column "x" to "a"

CREATE OR REPLACE VIEW v (x) AS SELECT a::bigint, b FROM t;
----
ERROR 42P16: cannot change data type of view column "x" from integer to bigint

CREATE OR REPLACE VIEW v (x) AS SELECT a + 1, b, 'new' AS extra FROM t;
----
CREATE VIEW

-- A view follows its table through renames, and holds on only to the columns that it uses.
ALTER TABLE t RENAME a TO z;
----
ALTER TABLE

ALTER TABLE t RENAME TO u;
----
ALTER TABLE

ALTER TABLE u DROP c;
----
ALTER TABLE

ALTER VIEW v RENAME TO w;
----
ALTER VIEW

ALTER VIEW w RENAME COLUMN extra TO more;
----
ALTER VIEW

SELECT * FROM w;
----
x:int4|b:text|more:text
2|one|new

ALTER TABLE u ALTER z TYPE bigint;
----
ERROR 0A000: cannot alter type of a column used by a view or rule

ALTER TABLE u DROP b;
----
ERROR 2BP01: cannot drop column b of table u because other objects depend on it

ALTER TABLE w ADD n int;
----
ERROR 42809: ALTER action ADD COLUMN cannot be performed on relation "w"

ALTER VIEW u RENAME TO x;
----
ERROR 42809: "u" is not a view

CREATE INDEX ON w (x);
----
ERROR 42809: cannot create index on relation "w"

ALTER TABLE u DROP b CASCADE;
----
NOTICE 00000: drop cascades to view w
ALTER TABLE

CREATE TEMP TABLE scratch (a int);
----
CREATE TABLE

CREATE VIEW over_scratch AS SELECT * FROM scratch;
----
NOTICE 00000: view "over_scratch" will be a temporary view
CREATE VIEW

-- session: other
SELECT * FROM over_scratch;
----
ERROR 42P01: relation "over_scratch" does not exist

-- A view needs the primary key that lets it read an ungrouped column.
CREATE TABLE keyed (id int PRIMARY KEY, label text);
----
CREATE TABLE

CREATE VIEW grouped AS SELECT label FROM keyed GROUP BY id;
----
CREATE VIEW

ALTER TABLE keyed DROP CONSTRAINT keyed_pkey;
----
ERROR 2BP01: cannot drop constraint keyed_pkey on table keyed because other objects depend on it

ALTER TABLE keyed DROP CONSTRAINT keyed_pkey CASCADE;
----
NOTICE 00000: drop cascades to view grouped
ALTER TABLE

-- A regclass literal keeps its meaning too.
CREATE SEQUENCE tickets START 7;
----
CREATE SEQUENCE

CREATE VIEW next_ticket AS SELECT nextval('tickets');
----
CREATE VIEW

ALTER SEQUENCE tickets RENAME TO old_tickets;
----
ALTER SEQUENCE

CREATE SEQUENCE tickets;
----
CREATE SEQUENCE

SELECT * FROM next_ticket;
----
nextval:int8
7

DROP SEQUENCE old_tickets;
----
ERROR 2BP01: cannot drop sequence old_tickets because other objects depend on it
