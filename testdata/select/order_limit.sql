CREATE TABLE t (a int, b text, c float8);
----
CREATE TABLE

INSERT INTO t VALUES (1, 'x', 0.5), (2, 'X', 'NaN'), (3, NULL, '-Infinity'), (NULL, '', NULL), (4, 'x', 'Infinity');
----
INSERT 0 5

-- NULL sorts above every value, and NaN above every number.
SELECT c FROM t ORDER BY c;
----
c:float8
-Infinity
0.5
Infinity
NaN
NULL

SELECT a FROM t ORDER BY a DESC;
----
a:int4
NULL
4
3
2
1

SELECT a, b FROM t ORDER BY b NULLS FIRST, a DESC NULLS LAST;
----
a:int4|b:text
3|NULL
NULL|""
2|X
4|x
1|x

-- A bare name means the output column; within an expression it means the input.
SELECT -a AS a FROM t ORDER BY a;
----
a:int4
-4
-3
-2
-1
NULL

SELECT -a AS a FROM t ORDER BY a + 0;
----
a:int4
-1
-2
-3
-4
NULL

-- A sort key need not be shown.
SELECT b FROM t ORDER BY -a;
----
b:text
x
NULL
X
x
""

-- Two outputs of one name are ambiguous only if they differ.
SELECT a AS x, a AS x FROM t ORDER BY x LIMIT 1;
----
x:int4|x:int4
1|1

SELECT a AS x, b AS x FROM t ORDER BY x;
----
ERROR 42702: ORDER BY "x" is ambiguous

-- Only an integer constant is a position.
SELECT a, b FROM t ORDER BY 2, 1;
----
a:int4|b:text
NULL|""
2|X
1|x
4|x
3|NULL

SELECT a FROM t ORDER BY 2;
----
ERROR 42P10: ORDER BY position 2 is not in select list

SELECT a FROM t ORDER BY 0;
----
ERROR 42P10: ORDER BY position 0 is not in select list

SELECT a FROM t ORDER BY 'a';
----
ERROR 42601: non-integer constant in ORDER BY

-- NULL means no limit, and a fraction is rounded.
SELECT a FROM t ORDER BY a LIMIT NULL OFFSET NULL;
----
a:int4
1
2
3
4
NULL

SELECT a FROM t ORDER BY a LIMIT 1.5 OFFSET '1';
----
a:int4
2
3

SELECT a FROM t ORDER BY a LIMIT 0;
----
a:int4

SELECT a FROM t ORDER BY a OFFSET 9;
----
a:int4

SELECT a FROM t ORDER BY a OFFSET 1 ROW FETCH FIRST ROW ONLY;
----
a:int4
2

-- The sum of limit and offset must not overflow.
SELECT a FROM t ORDER BY a LIMIT 9223372036854775807 OFFSET 3;
----
a:int4
4
NULL

SELECT a FROM t LIMIT -1;
----
ERROR 2201W: LIMIT must not be negative

SELECT a FROM t OFFSET -1;
----
ERROR 2201X: OFFSET must not be negative

SELECT a FROM t LIMIT a;
----
ERROR 42P10: argument of LIMIT must not contain variables

SELECT a FROM t LIMIT true;
----
ERROR 42804: argument of LIMIT must be type bigint, not type boolean

-- The window may straddle two batches.
SELECT n FROM generate_series(1, 5000) n ORDER BY n DESC LIMIT 3 OFFSET 2047;
----
n:int4
2953
2952
2951

SELECT count(*), min(n) FROM (SELECT n FROM generate_series(1, 5000) n LIMIT 2049 OFFSET 2048) s;
----
count:int8|min:int4
2049|2049
