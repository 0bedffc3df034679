CREATE TABLE t (k int PRIMARY KEY, a smallint, b text, n numeric, f real, d date, c char(3));
----
CREATE TABLE

INSERT INTO t SELECT g, nullif(g % 7, 0), nullif('b' || g % 5, 'b0'), g / 4.0, g / 10.0, date '2020-01-01' + g, g % 20 FROM generate_series(1, 40) g;
----
INSERT 0 40

CREATE INDEX ON t (a, b DESC); CREATE INDEX ON t (n DESC); CREATE INDEX ON t (f); CREATE INDEX ON t (d); CREATE INDEX ON t (c); CREATE INDEX ON t (upper(b)); CREATE INDEX ON t (b) WHERE k > 30;
----
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX

-- Old index entries must lead nowhere.
UPDATE t SET a = 6, n = n + 1 WHERE k = 8; DELETE FROM t WHERE k = 15;
----
UPDATE 1
DELETE 1

SET enable_seqscan = off;
----
SET

SELECT k FROM t WHERE k IN (3, 15, 3, NULL, 5000000000);
----
k:int4
3

SELECT k FROM t WHERE k > 37.5 AND k < 5000000000;
----
k:int4
38
39
40

SELECT k FROM t WHERE a = 1 AND b < 'b3';
----
k:int4
22
1
36

SELECT k FROM t WHERE a IS NULL AND b IS NULL;
----
k:int4
35

SELECT k FROM t WHERE a = ANY ('{6,5,6}') AND b = 'b3';
----
k:int4
33
13
8

SELECT k FROM t WHERE n > 1.50 AND n <= 2.25 OR n = 3;
----
k:int4
7
9
12
8

SELECT k FROM t WHERE n BETWEEN 2 AND 3 AND n < 2.5;
----
k:int4
9

SELECT k FROM t WHERE f = 0.1 OR f = 0.5;
----
k:int4
5

SELECT k FROM t WHERE d < timestamp '2020-01-03 00:00:01';
----
k:int4
1
2

SELECT k FROM t WHERE c = '7 ';
----
k:int4
7
27

SELECT k FROM t WHERE upper(b) = 'B2' AND k < 13;
----
k:int4
2
7
12

SELECT k FROM t WHERE b = 'b1' AND k > 25;
----
k:int4
26
31
36

SELECT k FROM t WHERE b = 'b1' AND k > 31;
----
k:int4
36

SELECT k FROM t WHERE (a, b) > (6, 'b2');
----
k:int4
34
13
8

SET enable_seqscan = on;
----
SET

SELECT k FROM t WHERE k IN (3, 15, 3, NULL, 5000000000);
----
k:int4
3

SELECT k FROM t WHERE k > 37.5 AND k < 5000000000;
----
k:int4
38
39
40

SELECT k FROM t WHERE a = 1 AND b < 'b3';
----
k:int4
1
22
36

SELECT k FROM t WHERE a IS NULL AND b IS NULL;
----
k:int4
35

SELECT k FROM t WHERE a = ANY ('{6,5,6}') AND b = 'b3';
----
k:int4
13
33
8

SELECT k FROM t WHERE n > 1.50 AND n <= 2.25 OR n = 3;
----
k:int4
7
9
12
8

SELECT k FROM t WHERE n BETWEEN 2 AND 3 AND n < 2.5;
----
k:int4
9

SELECT k FROM t WHERE f = 0.1 OR f = 0.5;
----
k:int4
5

SELECT k FROM t WHERE d < timestamp '2020-01-03 00:00:01';
----
k:int4
1
2

SELECT k FROM t WHERE c = '7 ';
----
k:int4
7
27

SELECT k FROM t WHERE upper(b) = 'B2' AND k < 13;
----
k:int4
2
7
12

SELECT k FROM t WHERE b = 'b1' AND k > 25;
----
k:int4
26
31
36

SELECT k FROM t WHERE b = 'b1' AND k > 31;
----
k:int4
36

SELECT k FROM t WHERE (a, b) > (6, 'b2');
----
k:int4
13
34
8
