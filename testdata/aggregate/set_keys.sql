CREATE TABLE t (id int, tags text[]); INSERT INTO t VALUES (1, '{a,b}'), (2, '{b,c,b}'), (3, '{}');
----
CREATE TABLE
INSERT 0 3

SELECT unnest(tags), count(*), sum(id) FROM t GROUP BY 1 ORDER BY 1;
----
unnest:text|count:int8|sum:int8
a|1|1
b|3|5
c|1|2

SELECT upper(unnest(tags)) AS tag, count(*) FROM t GROUP BY unnest(tags) HAVING count(*) < 3 ORDER BY 1;
----
tag:text|count:int8
A|1
C|1

SELECT count(*) FROM t GROUP BY unnest(tags) ORDER BY 1;
----
count:int8
1
1
3

-- Calls in GROUP BY run side by side before grouping, and the others after it.
SELECT unnest(tags) AS tag, generate_series(1, 2) AS n, count(*) FROM t GROUP BY 1, 2 ORDER BY 1, 2;
----
tag:text|n:int4|count:int8
a|1|1
b|1|1
b|2|1
b|NULL|1
c|2|1
NULL|1|1
NULL|2|1

SELECT unnest(tags) AS tag, generate_series(1, count(*)) AS n FROM t GROUP BY 1 ORDER BY 1, 2;
----
tag:text|n:int8
a|1
b|1
b|2
b|3
c|1

SELECT generate_series(1, generate_series(1, id)) AS n, count(*) FROM t GROUP BY ROLLUP (1) ORDER BY 1;
----
n:int4|count:int8
1|6
2|3
3|1
NULL|10

SELECT rank() OVER (ORDER BY id) FROM t GROUP BY 1;
----
ERROR 42P20: window functions are not allowed in GROUP BY

CREATE VIEW v AS SELECT unnest(tags) AS tag, count(*) FROM t GROUP BY 1;
----
CREATE VIEW

SELECT pg_get_viewdef('v');
----
pg_get_viewdef:text
" SELECT unnest(tags) AS tag,\n    count(*) AS count\n   FROM t\n  GROUP BY (unnest(tags));"
