CREATE TABLE t (a int, p bool, q bool);
----
CREATE TABLE

INSERT INTO t VALUES (0, true, NULL), (1, false, NULL), (2, NULL, NULL), (NULL, true, false);
----
INSERT 0 4

-- Logic has three values.
SELECT p, q, p AND q, p OR q, NOT p, p IS NOT TRUE, p IS UNKNOWN FROM t;
----
p:bool|q:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool
t|NULL|NULL|t|f|f|f
f|NULL|f|NULL|t|t|f
NULL|NULL|NULL|NULL|NULL|t|t
t|f|f|t|f|f|f

SELECT a FROM t WHERE NOT (p AND q);
----
a:int4
1
NULL

SELECT a FROM t WHERE a = NULL;
----
a:int4

SELECT a FROM t WHERE a IS DISTINCT FROM 1;
----
a:int4
0
2
NULL

SELECT a, a IN (1, NULL), a NOT IN (1, NULL), a NOT IN (1, 2) FROM t;
----
a:int4|?column?:bool|?column?:bool|?column?:bool
0|NULL|NULL|t
1|t|f|f
2|NULL|NULL|f
NULL|NULL|NULL|NULL

SELECT a, a BETWEEN 2 AND 1, a BETWEEN SYMMETRIC 2 AND 1, a NOT BETWEEN 1 AND NULL FROM t;
----
a:int4|?column?:bool|?column?:bool|?column?:bool
0|f|f|t
1|f|t|NULL
2|f|t|NULL
NULL|NULL|NULL|NULL

-- A branch that is not taken cannot fail.
SELECT CASE WHEN a = 0 THEN -1 ELSE 10 / a END, coalesce(a, 10 / a), 10 / nullif(a, 0) FROM t;
----
case:int4|coalesce:int4|?column?:int4
-1|0|NULL
10|1|10
5|2|5
NULL|NULL|NULL

SELECT 10 / a FROM t WHERE a <> 0;
----
?column?:int4
10
5

SELECT 10 / a FROM t;
----
ERROR 22012: division by zero

SELECT a FROM t WHERE a;
----
ERROR 42804: argument of WHERE must be type boolean, not type integer

SELECT a FROM t WHERE p AND a;
----
ERROR 42804: argument of AND must be type boolean, not type integer

SELECT a FROM t WHERE 'yes';
----
a:int4
0
1
2
NULL

SELECT 1 WHERE NULL;
----
?column?:int4
