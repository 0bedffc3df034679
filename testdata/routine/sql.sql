CREATE TABLE item (id int PRIMARY KEY, label text, price numeric(6,2));
----
CREATE TABLE

INSERT INTO item VALUES (1, 'nut', 0.5), (2, 'Bolt', 1.25), (3, NULL, 4);
----
INSERT 0 3

CREATE FUNCTION plus(a int, b int DEFAULT 10) RETURNS int LANGUAGE sql IMMUTABLE STRICT AS 'SELECT a + $2';
----
CREATE FUNCTION

CREATE FUNCTION plus(a text, b text) RETURNS text LANGUAGE sql RETURN a || b;
----
CREATE FUNCTION

SELECT plus(1), plus(1, 2), plus(b => 3, a => 4), plus('x', 'y'), plus(NULL::int);
----
plus:int4|plus:int4|plus:int4|plus:text|plus:int4
11|3|7|xy|NULL

SELECT plus(1.5);
----
ERROR 42883: function plus(numeric) does not exist

CREATE FUNCTION plus(a int, b int) RETURNS int LANGUAGE sql AS 'SELECT 1';
----
ERROR 42723: function "plus" already exists with same argument types

CREATE OR REPLACE FUNCTION plus(a int, b int DEFAULT 10) RETURNS text LANGUAGE sql AS 'SELECT 1';
----
ERROR 42P13: cannot change return type of existing function

CREATE FUNCTION wrong() RETURNS int LANGUAGE sql AS 'SELECT now()';
----
ERROR 42P13: return type mismatch in function declared to return integer

CREATE FUNCTION total(VARIADIC n numeric[]) RETURNS numeric LANGUAGE sql AS 'SELECT sum(x) FROM unnest(n) x';
----
CREATE FUNCTION

SELECT total(1, 2.5), total(VARIADIC ARRAY[3, 4]);
----
total:numeric|total:numeric
3.5|7

CREATE FUNCTION pair(x anyelement, OUT one anyelement, OUT two anyarray) LANGUAGE sql AS 'SELECT x, ARRAY[x, x]';
----
CREATE FUNCTION

SELECT *, pair(2) FROM pair('a'::text);
----
one:text|two:_text|pair:record
a|{a,a}|(2,"{2,2}")

CREATE FUNCTION dearer(than numeric) RETURNS SETOF item LANGUAGE sql STABLE AS 'SELECT * FROM item WHERE price > than';
----
CREATE FUNCTION

SELECT i.id, d.id FROM item i, dearer(i.price) d ORDER BY 1, 2;
----
id:int4|id:int4
1|2
1|3
2|3

SELECT (dearer(2)).price;
----
price:numeric
4.00

CREATE FUNCTION labels() RETURNS TABLE (n int, word text) LANGUAGE sql BEGIN ATOMIC SELECT id, label FROM item; END;
----
CREATE FUNCTION

-- local
SELECT * FROM labels() WITH ORDINALITY ORDER BY n;
----
n:int4|word:text|ordinality:int8
1|nut|1
2|Bolt|2
3|NULL|3

CREATE FUNCTION anything() RETURNS SETOF record LANGUAGE sql AS $$VALUES (1, 'a'), (2, 'b')$$;
----
CREATE FUNCTION

SELECT * FROM anything() t (n int, s text);
----
n:int4|s:text
1|a
2|b

SELECT * FROM anything();
----
ERROR 42601: a column definition list is required for functions returning "record"

-- A user's function is not the built-in one of its name.
CREATE FUNCTION min(a int, b int) RETURNS int LANGUAGE sql AS 'SELECT greatest(a, b)';
----
CREATE FUNCTION

SELECT min(id), min(1, 2) FROM item;
----
min:int4|min:int4
1|2

SELECT plus(id % 2), count(*) FROM item GROUP BY plus(id % 2) ORDER BY 1;
----
plus:int4|count:int8
10|1
11|2

-- A stable function sees what its caller sees, and a volatile one what has been done so far.
CREATE FUNCTION count_stable() RETURNS bigint LANGUAGE sql STABLE AS 'SELECT count(*) FROM item';
----
CREATE FUNCTION

CREATE FUNCTION add_item(n int) RETURNS bigint LANGUAGE sql AS 'INSERT INTO item (id) VALUES (n); SELECT count(*) FROM item';
----
CREATE FUNCTION

SELECT add_item(n), count_stable() FROM generate_series(4, 5) n;
----
add_item:int8|count_stable:int8
4|3
5|3

CREATE FUNCTION sneaky() RETURNS void LANGUAGE sql STABLE AS 'DELETE FROM item';
----
CREATE FUNCTION

SELECT sneaky();
----
ERROR 0A000: DELETE is not allowed in a non-volatile function

CREATE FUNCTION digits() RETURNS text LANGUAGE sql SET extra_float_digits = 2 AS $$SELECT current_setting('extra_float_digits')$$;
----
CREATE FUNCTION

SELECT digits(), current_setting('extra_float_digits') <> '2' AS restored;
----
digits:text|restored:bool
2|t

CREATE FUNCTION folded(t text) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT lower(t)';
----
CREATE FUNCTION

CREATE UNIQUE INDEX item_folded ON item (folded(label));
----
CREATE INDEX

INSERT INTO item VALUES (9, 'BOLT');
----
ERROR 23505: duplicate key value violates unique constraint "item_folded"

CREATE TABLE checked (n int DEFAULT plus(1) CHECK (plus(n) < 30));
----
CREATE TABLE

INSERT INTO checked DEFAULT VALUES RETURNING n;
----
n:int4
11

INSERT INTO checked VALUES (20);
----
ERROR 23514: new row for relation "checked" violates check constraint "checked_n_check"

CREATE VIEW sums AS SELECT plus(id) AS n FROM item WHERE id < 3;
----
CREATE VIEW

ALTER FUNCTION plus(int, int) RENAME TO added;
----
ALTER FUNCTION

SELECT * FROM sums;
----
n:int4
11
12

SELECT pg_get_viewdef('sums'), pg_get_indexdef('item_folded'::regclass) LIKE '%(folded(label))' AS by_name;
----
pg_get_viewdef:text|by_name:bool
" SELECT added(id) AS n\n   FROM item\n  WHERE (id < 3);"|t

DROP FUNCTION added;
----
ERROR 2BP01: cannot drop function added(integer,integer) because other objects depend on it

DROP FUNCTION added CASCADE;
----
NOTICE 00000: drop cascades to 3 other objects
DROP FUNCTION

INSERT INTO checked VALUES (20), (DEFAULT) RETURNING n;
----
n:int4
20
NULL

SELECT proname, pg_get_function_arguments(oid), pg_get_function_result(oid) FROM pg_proc WHERE proname IN ('pair', 'total', 'labels') ORDER BY 1;
----
proname:name|pg_get_function_arguments:text|pg_get_function_result:text
labels|""|TABLE(n integer, word text)
pair|x anyelement, OUT one anyelement, OUT two anyarray|record
total|VARIADIC n numeric[]|numeric

CREATE FUNCTION longer(a text, b text) RETURNS text LANGUAGE sql STRICT AS 'SELECT CASE WHEN length(b) > length(a) THEN b ELSE a END';
----
CREATE FUNCTION

CREATE AGGREGATE longest(text) (sfunc = longer, stype = text, finalfunc = folded);
----
CREATE AGGREGATE

SELECT longest(label) FROM item;
----
longest:text
bolt

CREATE PROCEDURE doubled(INOUT n int, OUT was int) LANGUAGE sql AS 'SELECT n * 2, n';
----
CREATE PROCEDURE

CALL doubled(4, NULL);
----
n:int4|was:int4
8|4

SELECT doubled(4, NULL);
----
ERROR 42883: function doubled(integer, unknown) does not exist

CREATE FUNCTION forever(n int) RETURNS int LANGUAGE sql AS 'SELECT forever(n + 1)';
----
CREATE FUNCTION

SELECT forever(0);
----
ERROR 54001: stack depth limit exceeded
