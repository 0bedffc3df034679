-- A standard body follows the fields of its arguments, and those that it assigns to, through renames.
CREATE TYPE pair AS (x int, y int); CREATE TABLE t (id int, a int, c pair); INSERT INTO t VALUES (1, 2, (3, 4));
----
CREATE TYPE
CREATE TABLE
INSERT 0 1

CREATE FUNCTION f_field(r t) RETURNS int RETURN r.a; CREATE FUNCTION f_qualified(p pair) RETURNS int RETURN f_qualified.p.y;
----
CREATE FUNCTION
CREATE FUNCTION

CREATE FUNCTION f_assign() RETURNS text BEGIN ATOMIC UPDATE t SET c.y = (c).y + 1 RETURNING c::text; END;
----
CREATE FUNCTION

ALTER TABLE t DROP a;
----
ERROR 2BP01: cannot drop column a of table t because other objects depend on it

ALTER TABLE t ALTER a TYPE text;
----
ERROR 0A000: cannot alter type of a column used by a function or procedure

ALTER TABLE t RENAME a TO tmp; ALTER TABLE t RENAME id TO a; ALTER TYPE pair RENAME ATTRIBUTE y TO z; ALTER TYPE pair RENAME ATTRIBUTE x TO y;
----
ALTER TABLE
ALTER TABLE
ALTER TYPE
ALTER TYPE

SELECT f_field(t), f_qualified(c) FROM t;
----
f_field:int4|f_qualified:int4
2|4

SELECT f_assign();
----
f_assign:text
(3,5)

DO $$ DECLARE f oid; BEGIN FOR f IN SELECT oid FROM pg_proc WHERE proname LIKE 'f\_%' LOOP EXECUTE pg_get_functiondef(f); END LOOP; END $$;
----
DO

SELECT f_field(t), f_qualified(c) FROM t;
----
f_field:int4|f_qualified:int4
2|5

SELECT f_assign();
----
f_assign:text
(3,6)

-- ON CONFLICT looks for its index when it runs. A dump creates functions before indexes.
CREATE TABLE u (id int, n int); CREATE VIEW total AS SELECT sum(n) AS n FROM u; CREATE VIEW doubled AS SELECT id, n * 2 AS n FROM u; CREATE VIEW plain AS SELECT id AS k, n FROM u;
----
CREATE TABLE
CREATE VIEW
CREATE VIEW
CREATE VIEW

CREATE FUNCTION g_put(int) RETURNS void BEGIN ATOMIC INSERT INTO u VALUES ($1, 1) ON CONFLICT (id) DO UPDATE SET n = u.n + 1; END;
----
CREATE FUNCTION

CREATE FUNCTION quoted(int) RETURNS void LANGUAGE sql AS 'INSERT INTO u VALUES ($1, 1) ON CONFLICT (id) DO NOTHING';
----
CREATE FUNCTION

SELECT g_put(1);
----
ERROR 42P10: there is no unique or exclusion constraint matching the ON CONFLICT specification

-- Likewise a view need not be writable yet, as its triggers come later.
SET check_function_bodies = off;
----
SET

CREATE FUNCTION g_views() RETURNS void BEGIN ATOMIC INSERT INTO total VALUES (5); INSERT INTO doubled VALUES (8, 6); INSERT INTO plain VALUES (1, 0) ON CONFLICT (k) DO UPDATE SET n = plain.n + excluded.n + 100; UPDATE plain SET n = n + 10 WHERE k = 1; END;
----
CREATE FUNCTION

SELECT g_views();
----
ERROR 55000: cannot insert into view "total"

DO $$ DECLARE f oid; BEGIN FOR f IN SELECT oid FROM pg_proc WHERE proname LIKE 'g\_%' LOOP EXECUTE pg_get_functiondef(f); END LOOP; END $$;
----
DO

CREATE UNIQUE INDEX ON u (id); CREATE FUNCTION store() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO u VALUES (NULL, new.n); RETURN new; END';
----
CREATE INDEX
CREATE FUNCTION

CREATE TRIGGER store INSTEAD OF INSERT ON total FOR EACH ROW EXECUTE FUNCTION store(); CREATE TRIGGER store INSTEAD OF INSERT ON doubled FOR EACH ROW EXECUTE FUNCTION store();
----
CREATE TRIGGER
CREATE TRIGGER

SELECT g_put(1), g_put(1), quoted(1), g_views();
----
g_put:void|g_put:void|quoted:void|g_views:void
NULL|NULL|NULL|NULL

SELECT * FROM u ORDER BY n;
----
id:int4|n:int4
NULL|5
NULL|6
1|112
