-- The arms meet in one type, and the first names the columns.
SELECT 1 AS a UNION ALL SELECT 2.5 AS b UNION ALL SELECT NULL ORDER BY a;
----
a:numeric
1
2.5
NULL

SELECT '1' UNION ALL SELECT 5000000000;
----
?column?:int8
1
5000000000

SELECT 'a' UNION ALL SELECT NULL;
----
?column?:text
a
NULL

-- Types are settled a pair at a time, so two NULLs have become text before the integer is seen.
SELECT NULL UNION ALL SELECT NULL UNION ALL SELECT 1;
----
ERROR 42804: UNION types text and integer cannot be matched

SELECT 1 UNION ALL SELECT true;
----
ERROR 42804: UNION types integer and boolean cannot be matched

SELECT 1 UNION ALL SELECT 'x';
----
ERROR 22P02: invalid input syntax for type integer: "x"

SELECT 1 UNION ALL SELECT 1, 2;
----
ERROR 42601: each UNION query must have the same number of columns

(SELECT n FROM generate_series(1, 9) n ORDER BY n DESC LIMIT 2) UNION ALL (SELECT 1 LIMIT 0) UNION ALL SELECT 8 ORDER BY 1 LIMIT 2;
----
n:int4
8
8

SELECT 1 AS a UNION ALL SELECT 2 ORDER BY a + 1;
----
ERROR 0A000: invalid UNION/INTERSECT/EXCEPT ORDER BY clause

-- A filter on the union must not slip below an arm's limit.
SELECT * FROM ((SELECT n FROM generate_series(1, 9) n ORDER BY n LIMIT 3) UNION ALL SELECT 7) s WHERE n > 2;
----
n:int4
3
7
