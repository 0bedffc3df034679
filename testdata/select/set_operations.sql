CREATE TABLE a (v int); CREATE TABLE b (v numeric); INSERT INTO a VALUES (1), (1), (1), (2), (NULL), (NULL); INSERT INTO b VALUES (1), (3), (NULL);
----
CREATE TABLE
CREATE TABLE
INSERT 0 6
INSERT 0 3

-- NULLs are equal here.
SELECT v FROM a UNION SELECT v FROM b;
----
v:numeric
NULL
2
3
1

SELECT v FROM a INTERSECT SELECT v FROM b;
----
v:numeric
NULL
1

SELECT v FROM a INTERSECT ALL SELECT v FROM a WHERE v IS NULL OR v = 2;
----
v:int4
NULL
NULL
2

SELECT v FROM a EXCEPT SELECT v FROM b;
----
v:numeric
2

SELECT v FROM a EXCEPT ALL SELECT v FROM b ORDER BY 1 NULLS FIRST;
----
v:numeric
NULL
1
1
2

SELECT 5 UNION SELECT v FROM a INTERSECT SELECT v FROM b;
----
?column?:numeric
NULL
1
5

(SELECT v FROM a ORDER BY v LIMIT 1) UNION ALL (SELECT v FROM b ORDER BY v DESC LIMIT 2) ORDER BY v LIMIT 2;
----
v:numeric
1
3

SELECT * FROM (SELECT v FROM a EXCEPT ALL SELECT v FROM b) s WHERE v = 1;
----
v:numeric
1
1

SELECT '7' UNION SELECT 7;
----
?column?:int4
7

SELECT NULL UNION SELECT NULL UNION SELECT 1;
----
ERROR 42804: UNION types text and integer cannot be matched

SELECT count(*) FROM (SELECT FROM a UNION SELECT FROM b) s;
----
count:int8
1

SELECT count(*) FROM (SELECT FROM a EXCEPT ALL SELECT FROM b) s;
----
count:int8
3

SELECT v FROM a UNION SELECT v FROM b ORDER BY v + 1;
----
ERROR 0A000: invalid UNION/INTERSECT/EXCEPT ORDER BY clause

SELECT 1 EXCEPT SELECT 1, 2;
----
ERROR 42601: each EXCEPT query must have the same number of columns

SELECT 1 INTERSECT SELECT 'a'::text;
----
ERROR 42804: INTERSECT types integer and text cannot be matched
