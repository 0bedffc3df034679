CREATE TABLE t (a int, b text, c int); INSERT INTO t VALUES (1, 'x', 1), (1, 'y', 2), (2, 'x', 4), (NULL, 'x', 8), (NULL, NULL, 16), (1, 'x', 32); CREATE SEQUENCE q;
----
CREATE TABLE
INSERT 0 6
CREATE SEQUENCE

SELECT DISTINCT a, b FROM t;
----
a:int4|b:text
NULL|NULL
1|x
2|x
NULL|x
1|y

SELECT DISTINCT ON (a) a, c FROM t ORDER BY a DESC, c DESC;
----
a:int4|c:int4
NULL|16
2|4
1|32

-- The filter applies after the first row of each group is chosen.
SELECT * FROM (SELECT DISTINCT ON (a) a, c FROM t ORDER BY a, c) s WHERE c > 1;
----
a:int4|c:int4
2|4
NULL|8

SELECT DISTINCT ON (a) a FROM t ORDER BY c;
----
ERROR 42P10: SELECT DISTINCT ON expressions must match initial ORDER BY expressions

SELECT DISTINCT a FROM t ORDER BY c;
----
ERROR 42P10: for SELECT DISTINCT, ORDER BY expressions must appear in select list

SELECT count(DISTINCT a), sum(DISTINCT a), string_agg(DISTINCT b, ',' ORDER BY b DESC), sum(c) FILTER (WHERE b = 'x') FROM t;
----
count:int8|sum:int8|string_agg:text|sum:int8
2|3|y,x|45

SELECT a, b, grouping(a, b), sum(c) FROM t GROUP BY ROLLUP (a, b);
----
a:int4|b:text|grouping:int4|sum:int8
NULL|NULL|3|63
NULL|NULL|0|16
1|x|0|33
2|x|0|4
NULL|x|0|8
1|y|0|2
NULL|NULL|1|24
2|NULL|1|4
1|NULL|1|35

SELECT a, b, count(DISTINCT c % 2) FROM t GROUP BY CUBE (a, b) HAVING a IS NULL;
----
a:int4|b:text|count:int8
NULL|x|1
NULL|NULL|1
NULL|NULL|1
NULL|NULL|2
NULL|x|2
NULL|y|1
NULL|NULL|1

SELECT a + 1, sum(a) FROM t GROUP BY GROUPING SETS (a + 1, (), ());
----
?column?:int4|sum:int8
NULL|5
NULL|5
NULL|NULL
3|2
2|3

SELECT a, count(*) FROM t GROUP BY DISTINCT ROLLUP (a), ROLLUP (a);
----
a:int4|count:int8
NULL|6
NULL|2
2|1
1|3

SELECT a, b, count(*) FROM t GROUP BY DISTINCT ROLLUP (b, a), ROLLUP (a, b);
----
a:int4|b:text|count:int8
NULL|NULL|6
NULL|NULL|1
2|x|1
1|x|2
1|y|1
NULL|x|1
NULL|NULL|1
NULL|y|1
NULL|x|4
NULL|NULL|2
2|NULL|1
1|NULL|3

SELECT a, count(*) FROM t GROUP BY DISTINCT ROLLUP (a, a);
----
a:int4|count:int8
NULL|6
NULL|2
2|1
1|3

SELECT 1 AS one, sum(c) + 1 FROM t GROUP BY ROLLUP (one);
----
one:int4|?column?:int8
1|64
NULL|64

-- The empty set has a row even when the table has none.
SELECT a, count(*) FROM t WHERE false GROUP BY ROLLUP (a);
----
a:int4|count:int8
NULL|0

SELECT a, (SELECT a + 1), (SELECT grouping(a)) FROM t GROUP BY ROLLUP (a) ORDER BY grouping(a), a;
----
a:int4|?column?:int4|grouping:int4
1|2|0
2|3|0
NULL|NULL|0
NULL|NULL|1

-- Every set sees the same value of a volatile argument.
SELECT b IS NULL, sum(nextval('q')) FROM t WHERE b = 'x' GROUP BY ROLLUP (1);
----
?column?:bool|sum:numeric
NULL|10
f|10

SELECT grouping(c) FROM t GROUP BY a;
----
ERROR 42803: arguments to GROUPING must be grouping expressions of the associated query level

-- local
SELECT c FROM t ORDER BY b FETCH FIRST 1 ROW WITH TIES;
----
c:int4
1
4
8
32

SELECT DISTINCT nextval('q'), nextval('q') FROM t WHERE a = 2;
----
nextval:int8|nextval:int8
5|6

SELECT DISTINCT ON (a) a, generate_series(1, a) FROM t ORDER BY a;
----
a:int4|generate_series:int4
1|1
2|1
2|2

-- A subquery that is written twice is one key.
SELECT (SELECT max(c) FROM t i WHERE i.a = t.a), count(*) FROM t GROUP BY (SELECT max(c) FROM t i WHERE i.a = t.a);
----
max:int4|count:int8
4|1
32|3
NULL|2

SELECT DISTINCT (SELECT a + 1) FROM t ORDER BY (SELECT a + 1);
----
?column?:int4
2
3
NULL

SELECT DISTINCT (SELECT a + 1) FROM t ORDER BY (SELECT a + 2);
----
ERROR 42P10: for SELECT DISTINCT, ORDER BY expressions must appear in select list
