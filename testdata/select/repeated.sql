-- A statement that differs from an earlier one only in its literals reuses its plan, and must not reuse its answer.
CREATE TABLE t (k int PRIMARY KEY, s varchar(3), d date, i interval year); INSERT INTO t SELECT g, 's' || g, date '2020-01-01' + g FROM generate_series(-3, 3) g; CREATE INDEX ON t (s) WHERE k > 0; SET enable_seqscan = off;
----
CREATE TABLE
INSERT 0 7
CREATE INDEX
SET

SELECT k FROM t WHERE k = -1;
----
k:int4
-1

SELECT k FROM t WHERE k = -2;
----
k:int4
-2

SELECT k FROM t WHERE k = -2147483648;
----
k:int4

SELECT k FROM t WHERE k = -2.0;
----
k:int4
-2

SELECT k, 1 FROM t WHERE k > 1 ORDER BY 1 DESC LIMIT 1;
----
k:int4|?column?:int4
3|1

SELECT k, 2 FROM t WHERE k > 0 ORDER BY 1 DESC LIMIT 2;
----
k:int4|?column?:int4
3|2
2|2

SELECT k FROM t WHERE s >= 's' AND k > 2;
----
k:int4
3

SELECT k FROM t WHERE s >= 's' AND k > -2;
----
k:int4
-1
0
1
2
3

SELECT k FROM t WHERE k IN (SELECT k + 1 FROM t WHERE k = 1);
----
k:int4
2

SELECT k FROM t WHERE k IN (SELECT k + 1 FROM t WHERE k = 2);
----
k:int4
3

SELECT k FROM t WHERE k = 1 AND s = 's1' OR k = 1 AND s = 's2';
----
k:int4
1

SELECT k FROM t WHERE k = 1 AND s = 's1' OR k = 2 AND s = 's2';
----
k:int4
1
2

SELECT k FROM t WHERE d = '01/02/2020';
----
k:int4
1

SELECT k FROM t WHERE d = '13/02/2020';
----
ERROR 22008: date/time field value out of range: "13/02/2020"

SET DateStyle = 'ISO, DMY';
----
SET

SELECT k FROM t WHERE d = '02/01/2020';
----
k:int4
1

INSERT INTO t VALUES (10, 'abc', NULL, '2') RETURNING s, i;
----
s:varchar|i:interval
abc|2 years

INSERT INTO t VALUES (11, 'ab   ', NULL, '3') RETURNING s, i;
----
s:varchar|i:interval
"ab "|3 years

INSERT INTO t VALUES (12, 'abcd', NULL, '4') RETURNING s, i;
----
ERROR 22001: value too long for type character varying(3)

-- Nor may it outlive what it was bound to.
SELECT * FROM t WHERE s = 's1';
----
k:int4|s:varchar|d:date|i:interval
1|s1|2020-01-02|NULL

ALTER TABLE t DROP d, DROP i, ALTER s TYPE int USING k * 2;
----
ALTER TABLE

SELECT * FROM t WHERE s = '04';
----
k:int4|s:int4
2|4

CREATE TEMP TABLE t AS SELECT '04' AS s;
----
SELECT 1

SELECT * FROM t WHERE s = '04';
----
s:text
04

PREPARE p (int) AS SELECT count(*) FROM public.t WHERE k > $1;
----
PREPARE

EXECUTE p (2);
----
count:int8
3

BEGIN; TRUNCATE public.t;
----
BEGIN
TRUNCATE TABLE

EXECUTE p (2);
----
count:int8
0

ROLLBACK;
----
ROLLBACK

EXECUTE p (NULL);
----
count:int8
0

EXECUTE p (-10);
----
count:int8
9
