CREATE TABLE t (n int) PARTITION BY RANGE (n); CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (2000); CREATE TABLE high PARTITION OF t DEFAULT; INSERT INTO t SELECT generate_series(1, 4000);
----
CREATE TABLE
CREATE TABLE
CREATE TABLE
INSERT 0 4000

SELECT (SELECT count(*) FROM t TABLESAMPLE SYSTEM (100)), (SELECT count(*) FROM t TABLESAMPLE BERNOULLI (0));
----
count:int8|count:int8
4000|0

SELECT count(*) BETWEEN 700 AND 1300, max(n) > 3000 FROM t AS x TABLESAMPLE BERNOULLI (25);
----
?column?:bool|?column?:bool
t|t

-- A seed gives the same rows each time, and another seed gives others.
SELECT count(*) FROM (SELECT * FROM t TABLESAMPLE SYSTEM (50) REPEATABLE (7) EXCEPT SELECT * FROM t TABLESAMPLE SYSTEM (50) REPEATABLE (7)) d;
----
count:int8
0

SELECT count(*) > 0 FROM (SELECT * FROM t TABLESAMPLE BERNOULLI (50) REPEATABLE (7) EXCEPT SELECT * FROM t TABLESAMPLE BERNOULLI (50) REPEATABLE (8)) d;
----
?column?:bool
t

SELECT p, (SELECT count(*) FROM low TABLESAMPLE BERNOULLI (p)) FROM (VALUES (0), (100)) v (p) ORDER BY 1;
----
p:int4|count:int8
0|0
100|1999

SELECT p, count(*) FROM (VALUES (0), (100)) v (p), low TABLESAMPLE BERNOULLI (p) GROUP BY 1;
----
ERROR 42703: column "p" does not exist

CREATE VIEW v AS SELECT n FROM t TABLESAMPLE SYSTEM (10 * 2) REPEATABLE (2);
----
CREATE VIEW

SELECT pg_get_viewdef('v');
----
pg_get_viewdef:text
" SELECT n\n   FROM t TABLESAMPLE system ((10 * 2)) REPEATABLE (2);"

SELECT * FROM v TABLESAMPLE SYSTEM (1);
----
ERROR 0A000: TABLESAMPLE clause can only be applied to tables and materialized views

SELECT * FROM t TABLESAMPLE SYSTEM (101);
----
ERROR 2202H: sample percentage must be between 0 and 100

SELECT * FROM t TABLESAMPLE SYSTEM (NULL);
----
ERROR 2202H: TABLESAMPLE parameter cannot be null

SELECT * FROM t TABLESAMPLE SYSTEM (1) REPEATABLE (NULL);
----
ERROR 2202G: TABLESAMPLE REPEATABLE parameter cannot be null

SELECT * FROM t TABLESAMPLE other (1);
----
ERROR 42704: tablesample method other does not exist
