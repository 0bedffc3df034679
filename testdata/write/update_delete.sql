CREATE TABLE t (k int PRIMARY KEY, a int DEFAULT 9, b text); INSERT INTO t SELECT g, g * 10, 'r' || g FROM generate_series(1, 6) g; CREATE TABLE s (k int, n int); INSERT INTO s VALUES (1, 5), (2, 6), (2, 6), (NULL, 7);
----
CREATE TABLE
INSERT 0 6
CREATE TABLE
INSERT 0 4

-- Every assignment reads the old row.
UPDATE t SET a = k, b = a WHERE k = 6 RETURNING *;
----
k:int4|a:int4|b:text
6|6|60

-- A row with two matches changes once.
UPDATE t SET a = a + n FROM s WHERE s.k = t.k RETURNING t.*, n;
----
k:int4|a:int4|b:text|n:int4
1|15|r1|5
2|26|r2|6

UPDATE t x SET a = y.a FROM t y WHERE y.k = x.k + 1 RETURNING x.k, x.a, y.k;
----
k:int4|a:int4|k:int4
3|40|4
4|50|5
5|6|6
1|26|2
2|30|3

UPDATE t SET (a, b) = (SELECT n, 'sub' FROM s WHERE s.k = t.k LIMIT 1) WHERE k IN (1, 3) RETURNING *;
----
k:int4|a:int4|b:text
1|5|sub
3|NULL|NULL

UPDATE t SET (a, b) = (DEFAULT, NULL) WHERE k = 4 RETURNING *;
----
k:int4|a:int4|b:text
4|9|NULL

-- A subquery sees the table as it was before the statement.
UPDATE t SET a = (SELECT sum(a) FROM t i WHERE i.k <= t.k) RETURNING k, a, (SELECT max(a) FROM t);
----
k:int4|a:int4|max:int4
6|56|30
5|50|30
2|35|30
1|5|30
3|35|30
4|44|30

-- A row that moves ahead in the index is not met again.
SET enable_seqscan = off;
----
SET

UPDATE t SET k = k + 10 WHERE k > 4;
----
UPDATE 2

RESET enable_seqscan;
----
RESET

UPDATE t SET a = 1 / (k - 3);
----
ERROR 22012: division by zero

UPDATE t SET a = 1, a = 2;
----
ERROR 42601: multiple assignments to same column "a"

UPDATE t SET a = max(k);
----
ERROR 42803: aggregate functions are not allowed in UPDATE

UPDATE t SET a = b;
----
ERROR 42804: column "a" is of type integer but expression is of type text

UPDATE t SET a = 0 FROM s LEFT JOIN s z ON z.k = s.k + 1 WHERE z.k IS NULL AND t.k = s.k RETURNING *;
----
k:int4|a:int4|b:text|k:int4|n:int4|k:int4|n:int4
2|0|r2|2|6|NULL|NULL

DELETE FROM t USING s WHERE s.k = t.k RETURNING *;
----
k:int4|a:int4|b:text|k:int4|n:int4
1|5|sub|1|5
2|0|r2|2|6

DELETE FROM t WHERE NOT EXISTS (SELECT FROM t i WHERE i.k = t.k + 1) RETURNING k;
----
k:int4
4
16

DELETE FROM t WHERE false;
----
DELETE 0

SELECT * FROM t;
----
k:int4|a:int4|b:text
3|35|NULL
15|50|r5

UPDATE t SET a = g FROM generate_series(1, t.k) g;
----
ERROR 42P10: invalid reference to FROM-clause entry for table "t"
