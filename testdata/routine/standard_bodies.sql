-- A RETURN or BEGIN ATOMIC body follows objects, and not names.
CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE SEQUENCE ids; CREATE TABLE t (id int CONSTRAINT key PRIMARY KEY, v int, m mood); INSERT INTO t VALUES (1, 10, 'glad');
----
CREATE TYPE
CREATE SEQUENCE
CREATE TABLE
INSERT 0 1

CREATE FUNCTION twice(n int) RETURNS int RETURN n * 2;
----
CREATE FUNCTION

CREATE FUNCTION total() RETURNS bigint RETURN (SELECT sum(twice(v)) FROM t WHERE m = 'glad');
----
CREATE FUNCTION

CREATE FUNCTION pick(id int) RETURNS int BEGIN ATOMIC SELECT v FROM t WHERE t.id = pick.id; END;
----
CREATE FUNCTION

CREATE FUNCTION next_id() RETURNS bigint RETURN nextval('ids');
----
CREATE FUNCTION

CREATE FUNCTION put(k int, amount int) RETURNS int BEGIN ATOMIC INSERT INTO t (id, v, m) VALUES (k, amount, 'glad') ON CONFLICT ON CONSTRAINT key DO UPDATE SET v = t.v + excluded.v; MERGE INTO t USING (SELECT -k AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = v + 1 WHEN NOT MATCHED THEN INSERT (id, v) VALUES (s.id, 0); DELETE FROM t WHERE v < 0; UPDATE t SET v = v + 1 WHERE id = k RETURNING v; END;
----
CREATE FUNCTION

CREATE TABLE pair (a int, b int); CREATE FUNCTION pairs() RETURNS TABLE (a int, b int) BEGIN ATOMIC INSERT INTO pair VALUES (1, 2); SELECT * FROM pair; END;
----
CREATE TABLE
CREATE FUNCTION

SELECT pg_get_function_sqlbody(oid) FROM pg_proc WHERE proname IN ('twice', 'pick', 'next_id') ORDER BY proname;
----
pg_get_function_sqlbody:text
RETURN nextval('ids'::regclass)
"BEGIN ATOMIC\n SELECT t.v\n    FROM t\n   WHERE (t.id = pick.id);\nEND"
RETURN (n * 2)

ALTER TABLE t RENAME TO old; ALTER TABLE old RENAME v TO amount; ALTER TABLE old RENAME id TO v; ALTER TABLE old ADD k int; ALTER TABLE old RENAME CONSTRAINT key TO other_key;
----
ALTER TABLE
ALTER TABLE
ALTER TABLE
ALTER TABLE
ALTER TABLE

ALTER TYPE mood RENAME VALUE 'glad' TO 'merry'; ALTER TYPE mood RENAME VALUE 'sad' TO 'glad'; ALTER FUNCTION twice RENAME TO doubled; ALTER FUNCTION pick RENAME TO picked; ALTER SEQUENCE ids RENAME TO old_ids; ALTER TABLE pair ADD c int;
----
ALTER TYPE
ALTER TYPE
ALTER FUNCTION
ALTER FUNCTION
ALTER SEQUENCE
ALTER TABLE

CREATE TABLE t (id int PRIMARY KEY, v int, m mood); CREATE SEQUENCE ids START 100; CREATE FUNCTION twice(n int) RETURNS int RETURN 0;
----
CREATE TABLE
CREATE SEQUENCE
CREATE FUNCTION

SELECT total(), picked(1), next_id();
----
total:int8|picked:int4|next_id:int8
20|10|1

SELECT put(1, 5), put(2, 7), put(2, 1);
----
put:int4|put:int4|put:int4
16|8|10

SELECT * FROM old;
----
v:int4|amount:int4|m:user-defined|k:int4
-1|0|NULL|NULL
1|16|merry|NULL
-2|1|NULL|NULL
2|10|merry|NULL

SELECT * FROM pairs();
----
a:int4|b:int4
1|2

ALTER TABLE old DROP amount;
----
ERROR 2BP01: cannot drop column amount of table old because other objects depend on it

ALTER TABLE old ALTER amount TYPE bigint;
----
ERROR 0A000: cannot alter type of a column used by a function or procedure

ALTER TABLE pair DROP b CASCADE;
----
NOTICE 00000: drop cascades to function pairs()
ALTER TABLE

DROP SEQUENCE old_ids;
----
ERROR 2BP01: cannot drop sequence old_ids because other objects depend on it

-- What is printed defines the same functions.
DO $$ DECLARE f oid; BEGIN FOR f IN SELECT oid FROM pg_proc WHERE proname IN ('total', 'picked', 'next_id', 'put') LOOP EXECUTE pg_get_functiondef(f); END LOOP; END $$;
----
DO

SELECT put(1, 5), total(), picked(1), next_id();
----
put:int4|total:int8|picked:int4|next_id:int8
22|64|22|2

SELECT * FROM old;
----
v:int4|amount:int4|m:user-defined|k:int4
-2|1|NULL|NULL
2|10|merry|NULL
-1|1|NULL|NULL
1|22|merry|NULL

CREATE TYPE point2 AS (x int, y int); CREATE TABLE wide (id int GENERATED ALWAYS AS IDENTITY UNIQUE, list int[], p point2, d date);
----
CREATE TYPE
CREATE TABLE

CREATE PROCEDURE forms(p point2, n int) BEGIN ATOMIC INSERT INTO wide DEFAULT VALUES; INSERT INTO wide AS w OVERRIDING SYSTEM VALUE VALUES (-1, '{1}', p, DEFAULT), (-2, NULL, NULL, '2020-01-01') ON CONFLICT (id) DO NOTHING; INSERT INTO wide (p.x, p.y) VALUES (p.*); INSERT INTO wide (d, list[2]) SELECT '2021-01-01', g FROM generate_series(1, $2) g; UPDATE wide SET (d, list) = (DEFAULT, '{7}'), p.x = (forms.p).y WHERE id = -2; UPDATE wide w SET (d, list) = (SELECT d + 1, list FROM wide o WHERE o.id = w.id) FROM (VALUES (3)) v (n) WHERE w.id = v.n; WITH gone AS (DELETE FROM wide USING (SELECT 1 AS n) s WHERE id = s.n RETURNING id * 100 AS big) INSERT INTO wide (list) SELECT ARRAY[big] FROM gone; END;
----
CREATE PROCEDURE

DO $$ BEGIN EXECUTE pg_get_functiondef('forms'::regproc); END $$;
----
DO

CALL forms((3, 4), 1);
----
CALL

SELECT * FROM wide;
----
id:int4|list:_int4|p:user-defined|d:date
-1|{1}|(3,4)|NULL
2|NULL|(3,4)|NULL
-2|{7}|(4,)|NULL
3|[2:2]={1}|NULL|2021-01-02
4|{100}|NULL|NULL
