CREATE TABLE t (a int, "B" text);
----
CREATE TABLE

INSERT INTO t VALUES (1, 'x');
----
INSERT 0 1

-- Where output names come from.
SELECT a, t.a, public.t.a, "B", a + 1, a::text, 1::bigint, true, CASE WHEN true THEN 1 END, coalesce(a, 0) FROM t;
----
a:int4|a:int4|a:int4|B:text|?column?:int4|a:text|int8:int8|?column?:bool|case:int4|coalesce:int4
1|1|1|x|2|1|1|t|1|1

SELECT t.*, * FROM t;
----
a:int4|B:text|a:int4|B:text
1|x|1|x

SELECT FROM t;
----
(no columns)
(no columns)

SELECT *;
----
ERROR 42601: SELECT * with no tables specified is not valid

SELECT b FROM t;
----
ERROR 42703: column "b" does not exist

SELECT t.z FROM t;
----
ERROR 42703: column t.z does not exist

SELECT u.a FROM t;
----
ERROR 42P01: missing FROM-clause entry for table "u"

SELECT 1 FROM missing;
----
ERROR 42P01: relation "missing" does not exist

-- An alias hides the table's name, and may rename only some columns.
SELECT t.a FROM t AS u;
----
ERROR 42P01: invalid reference to FROM-clause entry for table "t"

SELECT * FROM t AS u (x);
----
x:int4|B:text
1|x

SELECT * FROM t AS u (x, y, z);
----
ERROR 42P10: table "u" has 2 columns available but 3 columns specified

-- WHERE cannot see output names.
SELECT a AS x FROM t WHERE x = 1;
----
ERROR 42703: column "x" does not exist

-- A subquery needs no alias, and may repeat a name until it is used.
SELECT * FROM (SELECT 1 AS a, 2 AS a);
----
a:int4|a:int4
1|2

SELECT a FROM (SELECT 1 AS a, 2 AS a) s;
----
ERROR 42702: column reference "a" is ambiguous

SELECT * FROM (VALUES (1, 'a'), (2, NULL)) v;
----
column1:int4|column2:text
1|a
2|NULL

VALUES (1), (1, 2);
----
ERROR 42601: VALUES lists must all be the same length

SELECT * FROM generate_series(1, 2);
----
generate_series:int4
1
2

SELECT * FROM generate_series(1, 2) g;
----
g:int4
1
2
