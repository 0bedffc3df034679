-- Ranges of an index, whose rows are fetched together: from the image, from versions, and with long strings among them.
CREATE TABLE r (a int, b int, k int, name text, price numeric, body text, PRIMARY KEY (a, b));
----
CREATE TABLE

INSERT INTO r SELECT i / 100, i % 100, nullif(i * 37 % 600, 5), nullif('n' || i * 7 % 600, 'n14'), CASE WHEN i % 3 = 0 THEN 1e25 + i ELSE i / 4.0::numeric(2,1) END::numeric(30,2),
    CASE WHEN i = 305 THEN repeat('x', 9000) WHEN i % 5 > 0 THEN 'b' || i END FROM generate_series(0, 599) i;
----
INSERT 0 600

CREATE INDEX ON r (k);
----
CREATE INDEX

CREATE INDEX ON r (name DESC);
----
CREATE INDEX

ALTER TABLE r ADD COLUMN added text DEFAULT 'old';
----
ALTER TABLE

SET enable_seqscan = off;
----
SET

SELECT b, k, name, price, length(body), added FROM r WHERE a = 0 AND b BETWEEN 0 AND 6 ORDER BY b;
----
b:int4|k:int4|name:text|price:numeric|length:int4|added:text
0|0|n0|10000000000000000000000000.00|NULL|old
1|37|n7|0.25|2|old
2|74|NULL|0.50|2|old
3|111|n21|10000000000000000000000003.00|2|old
4|148|n28|1.00|2|old
5|185|n35|1.25|NULL|old
6|222|n42|10000000000000000000000006.00|2|old

SELECT k FROM r WHERE k BETWEEN 3 AND 7 OR k IN (100, 6, NULL) OR k = 599 OR k BETWEEN 6 AND 9 ORDER BY k DESC;
----
k:int4
599
100
9
8
7
6
4
3

-- Cached entries follow later writes.
UPDATE r SET k = 8, added = 'new' WHERE a = 3 AND b IN (2, 4);
----
UPDATE 2

DELETE FROM r WHERE a = 3 AND b = 3 OR k = 7;
----
DELETE 2

INSERT INTO r VALUES (3, 3, 4, 'n300x', 0.5, 'again'), (9, 9, 100, NULL, NULL, NULL);
----
INSERT 0 2

SELECT b, k, price, length(body), added FROM r WHERE a = 3 AND b < 8 ORDER BY b DESC;
----
b:int4|k:int4|price:numeric|length:int4|added:text
7|559|76.75|4|old
6|522|10000000000000000000000306.00|4|old
5|485|76.25|9000|old
4|8|76.00|4|new
3|4|0.5|5|old
2|8|75.50|4|new
1|337|75.25|4|old
0|300|10000000000000000000000300.00|NULL|old

SELECT k, a, b FROM r WHERE k BETWEEN 3 AND 7 OR k IN (100, 6, NULL) OR k = 599 OR k BETWEEN 6 AND 9 ORDER BY k, a, b;
----
k:int4|a:int4|b:int4
3|5|19
4|2|92
4|3|3
6|4|38
8|3|2
8|3|4
8|5|84
9|3|57
100|1|0
100|9|9
599|2|27

SELECT name FROM r WHERE name >= 'n300' ORDER BY name LIMIT 3;
----
name:text
n300
n300x
n301

-- One statement has a plan for each class of sizes, and each must suit any values.
PREPARE span (int, int, int, int, int) AS
SELECT count(*), sum(k) FROM (SELECT k FROM r WHERE k BETWEEN $1 AND $2 OR k > $3 AND k <= $3 + $4 ORDER BY k LIMIT $5) s;
----
PREPARE

RESET enable_seqscan;
----
RESET

EXECUTE span (1, 3, 10, 2, 100);
----
count:int8|sum:int8
5|29

EXECUTE span (20, 22, 21, 3, 100);
----
count:int8|sum:int8
5|110

EXECUTE span (0, 500, 400, 150, NULL);
----
count:int8|sum:int8
550|150400

EXECUTE span (NULL, 3, 10, 2, 1);
----
count:int8|sum:int8
1|11

EXECUTE span (9, 3, 10, -2, 100);
----
count:int8|sum:int8
0|NULL

EXECUTE span (1, 3, 10, 2, -1);
----
ERROR 2201W: LIMIT must not be negative

EXECUTE span (30, 32, 40, 2, 100);
----
count:int8|sum:int8
5|176

-- A condition that the spans enforce is not tested again, and any other still is.
SET enable_seqscan = off;
----
SET

SELECT k FROM r WHERE k IN (1, 2, 30, 40) AND (k < 4 OR k = 31 OR k = 40) ORDER BY k;
----
k:int4
1
2
40

SELECT a, b FROM r WHERE a IN (1, 2) AND (a = 0 AND b < 2 OR a = 1 AND b > 97 OR b = 50) ORDER BY a, b;
----
a:int4|b:int4
1|50
1|98
1|99
2|50

SELECT a, b FROM r WHERE k = 9 OR a IN (1, 2) AND (a = 0 AND b < 2 OR a = 1 AND b > 97) ORDER BY a, b;
----
a:int4|b:int4
1|98
1|99
3|57

SELECT a, b FROM r WHERE a IN (1, 2) AND b IN (3, 4) AND b > 3 AND a <> 2 ORDER BY a, b;
----
a:int4|b:int4
1|4

SELECT k FROM r WHERE k > 595 AND k >= 597 AND k < 5000000000 AND k = ANY ('{596, 598, NULL}') ORDER BY k;
----
k:int4
598
