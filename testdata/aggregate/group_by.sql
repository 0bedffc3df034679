CREATE TABLE t (a int, b text, c int);
----
CREATE TABLE

SELECT a, count(*) FROM t GROUP BY a;
----
a:int4|count:int8

-- HAVING alone makes one group, even of no rows.
SELECT 1 FROM t HAVING true;
----
?column?:int4
1

INSERT INTO t VALUES (1, 'x', 10), (1, '', 20), (0, NULL, 30), (NULL, NULL, 40), (NULL, NULL, NULL);
----
INSERT 0 5

-- NULL keys group together, apart from zero and the empty string.
SELECT a, count(*), sum(c) FROM t GROUP BY a;
----
a:int4|count:int8|sum:int8
NULL|2|40
0|1|30
1|2|30

SELECT a, b, count(c) FROM t GROUP BY b, 1, a;
----
a:int4|b:text|count:int8
NULL|NULL|1
0|NULL|1
1|x|1
1|""|1

SELECT (a + 1) * 2, max(c) - min(c) FROM t GROUP BY a + 1;
----
?column?:int4|?column?:int4
NULL|0
4|10
2|0

SELECT c / 20 AS k FROM t GROUP BY k ORDER BY count(*) DESC, k;
----
k:int4
1
0
2
NULL

SELECT a FROM t GROUP BY a HAVING sum(c) = 30 AND a > 0;
----
a:int4
1

SELECT count(*) FROM t HAVING false;
----
count:int8

-- Here a name means the input column first.
SELECT c AS a FROM t GROUP BY a;
----
ERROR 42803: column "t.c" must appear in the GROUP BY clause or be used in an aggregate function

SELECT a FROM t GROUP BY a + 1;
----
ERROR 42803: column "t.a" must appear in the GROUP BY clause or be used in an aggregate function

SELECT a, count(*) FROM t;
----
ERROR 42803: column "t.a" must appear in the GROUP BY clause or be used in an aggregate function

SELECT a FROM t GROUP BY a HAVING c > 0;
----
ERROR 42803: column "t.c" must appear in the GROUP BY clause or be used in an aggregate function

SELECT a FROM t GROUP BY a ORDER BY c;
----
ERROR 42803: column "t.c" must appear in the GROUP BY clause or be used in an aggregate function

SELECT count(*) FROM t GROUP BY 1;
----
ERROR 42803: aggregate functions are not allowed in GROUP BY

SELECT a FROM t GROUP BY 2;
----
ERROR 42P10: GROUP BY position 2 is not in select list

-- Equal values group together however they are written.
SELECT count(*) FROM (VALUES (1.0), (1.00), (1), (2)) s (v) GROUP BY v;
----
count:int8
3
1

SELECT count(*) FROM (VALUES (0::float8), ('-0'), ('NaN'), ('NaN')) s (v) GROUP BY v;
----
count:int8
2
2

SELECT count(*) FROM (VALUES ('a'::bpchar), ('a  ')) s (v) GROUP BY v;
----
count:int8
2

-- Keys must not run into each other.
SELECT x, y FROM (VALUES ('ab', 'c'), ('a', 'bc')) s (x, y) GROUP BY x, y;
----
x:text|y:text
a|bc
ab|c

-- More groups than fit in a batch.
SELECT count(*), sum(k), min(size), max(size) FROM (SELECT n % 4999 AS k, count(*) AS size FROM generate_series(1, 20000) n GROUP BY 1) s;
----
count:int8|sum:int8|min:int8|max:int8
4999|12492501|4|5
