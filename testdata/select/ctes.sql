CREATE TABLE edge (a int, b int); INSERT INTO edge VALUES (1, 2), (2, 3), (3, 1), (3, 4), (5, NULL); CREATE SEQUENCE q;
----
CREATE TABLE
INSERT 0 5
CREATE SEQUENCE

WITH x (n) AS (SELECT a FROM edge), y AS (SELECT n + 1 AS n FROM x) SELECT * FROM x JOIN y USING (n);
----
n:int4
2
3
3

-- A name hides a table only after its own definition.
WITH edge AS (SELECT a * 10 AS a FROM edge) SELECT max(a) FROM edge;
----
max:int4
50

-- A volatile query runs once, and one that nothing reads does not run.
WITH x AS (SELECT nextval('q') AS n), unread AS (SELECT nextval('q')) SELECT x.n, y.n FROM x, x y;
----
n:int8|n:int8
1|1

WITH x AS (SELECT nextval('q') AS n) SELECT a, (SELECT n + a FROM x) FROM edge;
----
a:int4|?column?:int8
1|3
2|4
3|5
3|5
5|7

SELECT a, (WITH x AS MATERIALIZED (SELECT b FROM edge i WHERE i.a = o.a) SELECT (SELECT sum(b) FROM x) + count(*) FROM x) FROM edge o;
----
a:int4|?column?:int8
1|3
2|4
3|7
3|7
5|NULL

SELECT a, n FROM edge o, LATERAL (WITH x AS (SELECT o.a AS n) SELECT n FROM x WHERE n IN (SELECT n FROM x)) s;
----
a:int4|n:int4
1|1
2|2
3|3
3|3
5|5

-- UNION ends a cycle.
WITH RECURSIVE reach (n) AS (VALUES (1) UNION SELECT b FROM edge JOIN reach ON a = n) SELECT * FROM reach;
----
n:int4
1
2
3
4

WITH RECURSIVE endless (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) SELECT * FROM endless LIMIT 3;
----
n:int4
1
2
3

WITH RECURSIVE later AS (SELECT sum(n) FROM c), c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 100) SELECT * FROM later;
----
sum:int8
5050

SELECT a, (WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < a) SELECT sum(n) FROM c) FROM edge;
----
a:int4|sum:int8
1|1
2|3
3|6
3|6
5|15

WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL (WITH w AS (SELECT * FROM c) SELECT x.n + y.n FROM w x, w y WHERE x.n < 9)) SELECT * FROM c;
----
n:int4
1
2
4
8
16

-- A filter outside must not cut the recursion short.
WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 5) SELECT * FROM c WHERE n > 3;
----
n:int4
4
5

WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 0.5 FROM c WHERE n < 5) SELECT * FROM c;
----
ERROR 42804: recursive query "c" column 1 has type integer in non-recursive term but type numeric overall

WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT x.n FROM c x, c y) SELECT * FROM c;
----
ERROR 42P19: recursive reference to query "c" must not appear more than once

WITH x AS (SELECT 1), x AS (SELECT 2) SELECT 3;
----
ERROR 42712: WITH query name "x" specified more than once

WITH RECURSIVE c (n) AS (SELECT 1.5::numeric(2, 1) UNION ALL SELECT n * 1.5 FROM c WHERE n < 4) SELECT * FROM c;
----
ERROR 42804: recursive query "c" column 1 has type numeric(2,1) in non-recursive term but type numeric overall
