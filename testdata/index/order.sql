CREATE TABLE t (k int NOT NULL, a int, b text); INSERT INTO t SELECT g, nullif(g % 7, 0), nullif('b' || g % 5, 'b0') FROM generate_series(1, 35) g;
----
CREATE TABLE
INSERT 0 35

CREATE INDEX ON t (a DESC NULLS LAST, b); CREATE INDEX ON t ((-k)); CREATE INDEX ON t (b, k DESC) WHERE a > 3;
----
CREATE INDEX
CREATE INDEX
CREATE INDEX

CREATE TABLE p (LIKE t) PARTITION BY HASH (k); CREATE TABLE p0 PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER 0); CREATE INDEX ON p (a, b); CREATE TABLE p1 PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER 1); INSERT INTO p SELECT * FROM t;
----
CREATE TABLE
CREATE TABLE
CREATE INDEX
CREATE TABLE
INSERT 0 35

-- An index gives the order only if its directions and its NULLs agree, read forward or backward.
SET enable_seqscan = off;
----
SET

SELECT a, b FROM t ORDER BY a DESC NULLS LAST, b LIMIT 2 OFFSET 4;
----
a:int4|b:text
6|NULL
5|b1

SELECT a, b FROM t ORDER BY a NULLS FIRST, b DESC LIMIT 2;
----
a:int4|b:text
NULL|NULL
NULL|b4

SELECT a, b FROM t ORDER BY a DESC, b LIMIT 2;
----
a:int4|b:text
NULL|b1
NULL|b2

SELECT a, b FROM t WHERE a > 0 ORDER BY a, b LIMIT 2;
----
a:int4|b:text
1|b1
1|b2

SELECT a, b FROM t WHERE a IN (5, 2) ORDER BY a, b DESC LIMIT 2 OFFSET 4;
----
a:int4|b:text
2|b1
5|NULL

SELECT b FROM t WHERE a IN (5, 2) ORDER BY b LIMIT 2;
----
b:text
b1
b1

SELECT k FROM t ORDER BY -k LIMIT 2;
----
k:int4
35
34

SELECT k FROM t WHERE a > 3 AND b = 'b1' ORDER BY k LIMIT 2;
----
k:int4
6
11

SELECT (SELECT min(a) FROM t), (SELECT max(b) FROM t WHERE a = 2), (SELECT max(a) FROM t WHERE a > 9);
----
min:int4|max:text|max:int4
1|b4|NULL

SELECT a, b FROM p WHERE a >= 5 ORDER BY a, b LIMIT 3;
----
a:int4|b:text
5|b1
5|b2
5|b3

SELECT k FROM p WHERE a = 3 AND b IN ('b1', 'b2');
----
k:int4
17
31

SET enable_seqscan = on;
----
SET

SELECT a, b FROM t ORDER BY a DESC NULLS LAST, b LIMIT 2 OFFSET 4;
----
a:int4|b:text
6|NULL
5|b1

SELECT a, b FROM t ORDER BY a NULLS FIRST, b DESC LIMIT 2;
----
a:int4|b:text
NULL|NULL
NULL|b4

SELECT a, b FROM t ORDER BY a DESC, b LIMIT 2;
----
a:int4|b:text
NULL|b1
NULL|b2

SELECT a, b FROM t WHERE a > 0 ORDER BY a, b LIMIT 2;
----
a:int4|b:text
1|b1
1|b2

SELECT a, b FROM t WHERE a IN (5, 2) ORDER BY a, b DESC LIMIT 2 OFFSET 4;
----
a:int4|b:text
2|b1
5|NULL

SELECT b FROM t WHERE a IN (5, 2) ORDER BY b LIMIT 2;
----
b:text
b1
b1

SELECT k FROM t ORDER BY -k LIMIT 2;
----
k:int4
35
34

SELECT k FROM t WHERE a > 3 AND b = 'b1' ORDER BY k LIMIT 2;
----
k:int4
6
11

SELECT (SELECT min(a) FROM t), (SELECT max(b) FROM t WHERE a = 2), (SELECT max(a) FROM t WHERE a > 9);
----
min:int4|max:text|max:int4
1|b4|NULL

SELECT a, b FROM p WHERE a >= 5 ORDER BY a, b LIMIT 3;
----
a:int4|b:text
5|b1
5|b2
5|b3

SELECT k FROM p WHERE a = 3 AND b IN ('b1', 'b2');
----
k:int4
17
31
