CREATE TABLE k (id int, b int, n numeric, raw bytea);
----
CREATE TABLE

INSERT INTO k SELECT g, g * 10, CASE g WHEN 1 THEN NULL WHEN 2 THEN 'NaN' ELSE g::numeric END, '\x000100' FROM generate_series(1, 9) g;
----
INSERT 0 9

CREATE TEMP TABLE l AS SELECT 1 AS x;
----
SELECT 1

-- Join keys that read an outer row are computed again for each.
SELECT g, (SELECT b FROM l JOIN k ON id = x + g) FROM generate_series(1, 4) g;
----
g:int4|b:int4
1|20
2|30
3|40
4|50

SELECT g FROM generate_series(1, 12) g WHERE EXISTS (SELECT FROM l JOIN k ON id = x + g);
----
g:int4
1
2
3
4
5
6
7
8

SELECT g, b FROM generate_series(1, 4) g, LATERAL (SELECT b FROM k WHERE id IN (SELECT x + g FROM l)) q;
----
g:int4|b:int4
1|20
2|30
3|40
4|50

SELECT g, (WITH w AS MATERIALIZED (SELECT g + x AS y FROM l) SELECT b FROM w JOIN k ON id = y) FROM generate_series(1, 4) g;
----
g:int4|b:int4
1|20
2|30
3|40
4|50

WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT b / 10 + 2 FROM r JOIN k ON id = i) SELECT i FROM r;
----
i:int4
1
3
5
7
9
11

-- A value that reads no column is computed ahead, but its error counts only if a row needs it.
SELECT g, (SELECT count(*) FROM k WHERE CASE WHEN g = 0 THEN false ELSE b < 50 / g END) FROM generate_series(0, 1) g;
----
g:int4|count:int8
0|0
1|4

SELECT g, (SELECT count(*) FROM k WHERE g = 0 OR b < 50 / g) FROM generate_series(0, 1) g;
----
g:int4|count:int8
0|9
1|4

SELECT g, (SELECT count(*) FROM k WHERE g <> 0 AND b < 50 / g) FROM generate_series(0, 1) g;
----
g:int4|count:int8
0|0
1|4

SELECT g, (SELECT sum(CASE WHEN b > 1000 THEN 1 / g ELSE coalesce(b, 1 / g) END) FROM k) FROM generate_series(0, 1) g;
----
g:int4|sum:int8
0|450
1|450

SELECT g, (SELECT count(*) FROM k WHERE CASE WHEN b > 0 THEN b < 50 / g END) FROM generate_series(0, 1) g;
----
ERROR 22012: division by zero

SELECT count(*) FROM k WHERE CASE WHEN b < 0 THEN id = (SELECT generate_series(1, 2)) ELSE true END;
----
count:int8
9

PREPARE find (text) AS SELECT count(*) FROM k WHERE CASE WHEN $1 ~ '^[0-9]+$' THEN id = $1::int ELSE b::text = $1 END;
----
PREPARE

EXECUTE find('abc');
----
count:int8
0

EXECUTE find('3');
----
count:int8
1

EXECUTE find('99999999999');
----
ERROR 22003: value "99999999999" is out of range for type integer

UPDATE k SET b = CASE WHEN id < 0 THEN 1 / (SELECT x - 1 FROM l) ELSE b + 1 END;
----
UPDATE 9

SELECT sum(b) FROM k;
----
sum:int8
459

-- PostgreSQL 13 has no infinite numeric, no scale outside the precision, and no ltrim of bytea.
SELECT count(*) FROM k WHERE n < 'Infinity';
----
count:int8
7

SELECT count(*) FROM k WHERE n > '-Infinity' AND n <> ALL ('{Infinity,3}');
----
count:int8
7

SELECT count(*) FROM k WHERE coalesce(n, 'Infinity') > 7;
----
count:int8
4

SELECT count(*) FROM k WHERE n + 'Infinity' > 7 AND n * '-Infinity' < 0;
----
count:int8
7

SELECT v, (SELECT count(*) FROM k WHERE n >= v) FROM unnest('{Infinity,-Infinity,5}'::numeric[]) v;
----
v:numeric|count:int8
Infinity|1
-Infinity|8
5|6

SELECT count(*) FROM k WHERE numrange(4, 'Infinity') @> n;
----
count:int8
6

SELECT count(*) FROM k WHERE n::numeric(2, -1) = 10;
----
count:int8
5

SELECT count(*) FROM k WHERE ltrim(raw, '\x00') = '\x0100' AND rtrim(raw, '\x00') = '\x0001';
----
count:int8
9
