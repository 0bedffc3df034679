CREATE TABLE crowd AS SELECT n FROM generate_series(1, 1000) n;
----
SELECT 1000

SELECT count(*) FROM crowd TABLESAMPLE system_rows (10);
----
ERROR 42704: tablesample method system_rows does not exist

CREATE EXTENSION tsm_system_rows;
----
CREATE EXTENSION

SELECT count(*), count(DISTINCT n) FROM crowd TABLESAMPLE system_rows (100);
----
count:int8|count:int8
100|100

SELECT (SELECT count(*) FROM crowd TABLESAMPLE system_rows (0)), (SELECT count(*) FROM crowd TABLESAMPLE system_rows (5000));
----
count:int8|count:int8
0|1000

-- A condition applies to the sample.
SELECT count(*) < 10 FROM crowd TABLESAMPLE system_rows (10) WHERE n % 10 = 0;
----
?column?:bool
t

SELECT k, count(*) FROM generate_series(1, 3) k, LATERAL (SELECT n FROM crowd TABLESAMPLE system_rows (k)) s GROUP BY k ORDER BY k;
----
k:int4|count:int8
1|1
2|2
3|3

SELECT * FROM crowd TABLESAMPLE system_rows (-1);
----
ERROR 2202H: sample size must not be negative

SELECT * FROM crowd TABLESAMPLE system_rows (1) REPEATABLE (0);
----
ERROR 0A000: tablesample method system_rows does not support REPEATABLE

CREATE VIEW few AS SELECT n FROM crowd TABLESAMPLE system_rows (3);
----
CREATE VIEW

SELECT count(*), pg_get_viewdef('few') FROM few;
----
count:int8|pg_get_viewdef:text
3|" SELECT n\n   FROM crowd TABLESAMPLE system_rows (3);"

DROP EXTENSION tsm_system_rows;
----
ERROR 2BP01: cannot drop extension tsm_system_rows because other objects depend on it
